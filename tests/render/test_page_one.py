"""Page one: its length, its opening word, and sentences that hold for any label."""

import re
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

import bayesreport as br
from bayesreport.errors import ModelError
from bayesreport.render import numbers, render_html
from bayesreport.render.environment import tidy
from bayesreport.result import Interval, read_result
from bayesreport.result.digits import in_answer
from bayesreport.result.quantity import computed

RELEASED = sorted((Path(__file__).parents[1] / "result/released").rglob("*.json"))


def first_page(html):
    """The title and the conclusion as a reader has them, without the contents."""
    parts = re.search(r"(?s)(<header>.*?</header>).*?(<div id=\"conclusion\">.*?)<section", html).groups()
    return " ".join(unescape(re.sub(r"<[^>]*>", "", re.sub("</t[dh]>", " ", " ".join(parts)))).split())


def told(result):
    return first_page(render_html(result, figures={}))


def pages(signed_up, **fields):
    model = br.Proportion(
        "sign-ups", by="page", successes={"A": 100, "B": signed_up}, trials={"A": 1000, "B": 1000}
    )
    return br.Analysis(question="Is page B better?", model=model, **fields).run()


@pytest.fixture(scope="module")
def trial():
    arm, rng = np.repeat(["placebo", "drug"], 100), np.random.default_rng(4)
    relapse = np.concatenate([np.arange(100) < 45, np.arange(100) < 15])
    data = pd.DataFrame({"relapsed": relapse, "arm": arm, "body_mass_kg": rng.normal(70, 9, 200)})
    return br.Analysis(
        data=data.sample(frac=1, random_state=1),
        model=br.Regression('relapsed ~ C(arm, ref="placebo") + body_mass_kg', family="bernoulli"),
        yes_if=br.Effect("arm", below=0),
        asks=[br.Estimate("arm", ratio=True, below=0.8)],
        randomised=["arm"],
        repair=False,
    ).run()


@pytest.mark.parametrize("name", ["help_desk", "water_utility", "choice", "many_predictors", "many_groups"])
def test_page_one_is_under_200_words_with_its_caption(page, name):
    text = first_page(page(name).html)
    assert "Figure 1." in text and "Chief doubt" in text
    assert len(text.split()) < 200


def test_released_results_leave_room_for_a_caption():
    assert RELEASED
    for path in RELEASED:
        result = read_result(path)
        padded = replace(result, cover=replace(result.cover, title=result.cover.title + " word" * 30))
        assert len(told(padded).split()) < 200, path


def test_a_long_question_costs_the_remarks_and_not_the_answer(trial):
    text = told(replace(trial, question=replace(trial.question, text="Why? " * 110)))
    assert len(text.split()) < 200
    assert "lowered the probability" in text and "Chief doubt" in text
    assert "The odds ratio" in told(trial) and "The odds ratio" not in text


def test_a_flag_is_named_however_little_room_is_left(trial):
    main = trial.checks.main
    check = replace(main.checks[0], verdict="flagged", consequence="harmless")
    flagged = replace(trial.checks, main=replace(main, checks=(check, *main.checks[1:])))
    text = told(replace(trial, checks=flagged, question=replace(trial.question, text="Why? " * 200)))
    assert f"A check found that {check.words.suggests}." in text and "passed all" not in text


def test_a_trial_gives_the_counts_then_the_effect_then_the_odds(trial):
    text = told(trial)
    assert re.search(
        r"Yes\. The outcome “relapsed” occurred in 15 of 100 cases \(15\.0%\) in the drug group, "
        r"against 45 of 100 \(45\.0%\) in the placebo group\. "
        r"Adjusted for body mass, assignment to the drug group lowered the probability "
        r"by about \d+ percentage points \(95% credible interval \d+ to \d+ points\)\."
        r".* The chance that the odds ratio is below 0\.8 is ",
        text,
    )
    assert "association" not in text


def test_without_randomisation_no_cause_is_claimed():
    text = told(pages(160, asks=[br.Effect("page")]))
    assert "higher for page B" in text and "association" in text
    assert not re.search("assignment|raised|causal|Yes", text)


# The counts put the difference about 4, 1.5, 0, -1.5 and -4 standard errors from zero.
@pytest.mark.parametrize(
    ("signed_up", "word"),
    [(160, "Yes."), (121, "Probably."), (100, "It is unclear."), (81, "Probably not."), (53, "No.")],
)
def test_the_opening_word_follows_the_authors_threshold(signed_up, word):
    assert f"better? {word} " in told(pages(signed_up, yes_if=br.Effect("page", above=0), randomised="page"))


@pytest.mark.parametrize(("signed_up", "word"), [(160, "Yes"), (121, "Probably")])
def test_a_comparison_that_was_not_randomised_says_yes_only_as_an_association(signed_up, word):
    text = told(pages(signed_up, yes_if=br.Effect("page", above=0)))

    assert f"better? {word}, but only as an association. " in text


@pytest.mark.parametrize(
    ("signed_up", "said"),
    [
        (121, "higher). It could be lower instead."),
        (
            104,
            "is not clearly higher or lower for page B. Our best estimate is",
        ),
    ],
)
def test_an_unsettled_difference_says_how_unsettled(signed_up, said):
    assert said in told(pages(signed_up, asks=[br.Effect("page")]))


def test_a_yes_or_no_question_with_no_reply_gets_a_next_step():
    assert any("yes_if=" in step for step in pages(100).next_steps)
    assert not any("yes_if=" in step for step in pages(100, yes_if=br.Effect("page", above=0)).next_steps)


def test_a_survival_trial_does_not_disown_its_randomisation():
    rng = np.random.default_rng(2)
    data = pd.DataFrame({"arm": rng.choice(["drug", "placebo"], 80), "age": rng.normal(size=80), "died": 1})
    data = data.assign(days=rng.weibull(1.5, 80) * np.exp(0.3 * data.age), died=rng.random(80) < 0.8)
    model = br.Regression("Surv(days, died) ~ arm + age", family="weibull")
    result = br.Analysis(data=data, model=model, randomised=["arm"], repair=False).run()
    assert "observational" not in {limit.kind for limit in result.limits.limits}


def test_a_decision_can_be_the_reply_unless_it_is_withheld():
    choice = br.Decision(
        br.Effect("page", above=0), "switch", cost_if_unneeded=1, cost_if_missed=1, owner="we"
    )
    result = pages(70, yes_if=choice)
    assert "better? No. Do not switch." in told(result)
    made = result.summaries.decision
    doubted = replace(made, rulings=(replace(made.rulings[0], withheld=True),))
    text = told(replace(result, summaries=replace(result.summaries, decision=doubted)))
    assert "no verdict on whether to switch" in text and "No." not in text


@pytest.mark.parametrize("ask", [br.Effect("page"), br.Effect("page", above=[0, 1]), "yes"])
def test_yes_needs_one_threshold(ask):
    with pytest.raises(ModelError, match="one threshold"):
        pages(100, yes_if=ask)


def test_a_bound_at_an_intervals_end_is_a_sign():
    low, high = (computed(name, value, 0.3, spread=2) for name, value in (("low", 0.1), ("high", 3)))
    assert numbers.plain(numbers.span(Interval("credible", 0.95, low, high))) == "<1 to 3"


def test_a_sentence_says_about_once():
    one = "about <data >1.5</data>"
    assert tidy(f"From {one} to {one}. Then {one}.").count("about") == 2


def unasked(formula, family="gaussian", **data):
    return told(br.Analysis(data=data, model=br.Regression(formula, family), repair=False).run())


def test_a_clear_predictor_is_put_in_words_when_the_first_is_not_clear():
    idle, dose = np.tile([-1.0, 0, 1, 0], 10), np.repeat(np.arange(10.0), 4)
    page = unasked("gain ~ idle + dose", idle=idle, dose=dose, gain=dose + np.tile([1, -1], 20))
    assert re.search(r"not clearly higher or lower.* higher for an increase of 1 in dose", page)


def test_a_power_law_is_told_as_a_ratio_and_another_curved_effect_as_an_average():
    size = np.linspace(1, 20, 40)
    mass = size**2 * np.exp(np.random.default_rng(1).normal(0, 0.05, 40))
    assert re.search(
        r"is higher by a factor of about [34]\.\d+ for a doubling",
        unasked("log(mass) ~ log(size)", mass=mass, size=size),
    )
    assert "Averaged over the data" in unasked("log(mass) ~ size", mass=mass, size=size)
    assert "Averaged over the data" not in unasked("mass ~ size", mass=mass, size=size)


def test_a_poisson_refit_is_no_doubt_about_a_model_that_allows_extra_spread():
    rng = np.random.default_rng(2)
    x = rng.normal(size=150)
    counts = rng.negative_binomial(0.5, 0.5 / (0.5 + np.exp(3 + x)))
    result = br.Analysis(
        data={"x": x, "visits": counts}, model=br.Regression("visits ~ x", "negbinomial")
    ).run()
    (poisson,) = (one for one in result.sensitivity.variations if one.kind == "likelihood")
    moved = replace(poisson.positions[0], centre=replace(poisson.positions[0].centre, value=500.0))
    moved = replace(moved, shift=replace(moved.shift, value=5.0))

    def page(name):
        variations = (replace(poisson, name=name, positions=(moved,)),)
        return told(replace(result, sensitivity=replace(result.sensitivity, variations=variations)))

    assert "(zero-inflated negative binomial), the difference" in page("zero_inflated_negbinomial")
    assert "Poisson" not in page("poisson")


def test_numbers_that_the_formula_treats_as_levels_get_a_survival_curve_each():
    stage = np.repeat([1, 2, 3], 30)
    time = np.random.default_rng(3).exponential(10 / stage**2)
    page = unasked(
        "Surv(time, died) ~ C(stage)", "weibull", time=time, died=np.arange(90) % 5 > 0, stage=stage
    )
    assert re.search(r"ranges from .* where stage is 3 to .* where stage is 1", page)


def test_an_error_printed_beside_a_number_is_explained():
    result = pages(140)
    answer, *others = result.summaries.answers
    estimate = answer.estimates[0]
    rough = replace(estimate.gap.size, basis="simulated", mcse=estimate.gap.size.value / 3)
    noisy = replace(
        answer, estimates=(replace(estimate, gap=replace(estimate.gap, size=rough)),), effect=None
    )

    page = told(replace(result, summaries=replace(result.summaries, answers=(noisy, *others))))

    assert "(± " in page and "± shows how far" in page
    assert "±" not in told(result)


def test_two_columns_with_the_same_levels_are_each_named():
    task, report = np.tile(["spoken", "written"], 40), np.repeat(["spoken", "written"], 40)
    time = 130 + 9 * ((task == "written") & (report == "written")) + np.random.default_rng(0).normal(size=80)
    text = told(
        br.Analysis(
            data={"task": task, "report": report, "time": time},
            model=br.Regression("time ~ report * task"),
            asks=[br.Effect("report", by="task")],
            repair=False,
        ).run()
    )
    assert f"is {time[40:].mean():.1f}" in text  # as finely as the model's mean
    assert "higher where report is written" in text and "higher where task is written" in text
    assert " group" not in text.partition("Figure 1")[0]


def two_arms(arms, question, **fields):
    """The first arm's mean is 10, and the second's 13."""
    gain = np.tile([10, 13], 40) + np.random.default_rng(0).normal(size=80)
    data = {"arm": np.tile(arms, 40), "gain": gain}
    return br.Analysis(
        question=question, data=data, model=br.Regression("gain ~ arm"), repair=False, **fields
    ).run()


@pytest.mark.parametrize(
    ("arms", "question", "said"),
    [
        (["drug", "placebo"], "Is placebo worse?", "assignment to the drug group lowered"),
        (["placebo", "zinc"], "Does it work?", "assignment to the zinc group raised"),
        (["thick", "thin"], "Does thick solder help?", "assignment to the thick group lowered"),
        (["thick", "thin"], "Is thin worse than thick?", "assignment to the thin group raised"),
    ],
)
def test_a_comparison_is_said_the_way_round_that_it_was_asked(arms, question, said):
    text = told(two_arms(arms, question, randomised=["arm"]))
    assert f"{said} the mean by about 3" in text
    assert f"really {'lower' if 'lowered' in said else 'higher'} is over 99" in text


def test_a_threshold_keeps_a_comparison_the_authors_way_round():
    text = told(two_arms(["drug", "placebo"], "Does the drug help?", asks=[br.Effect("arm", above=1)]))
    assert "higher in the placebo group" in text and "more than 1 higher is over 99" in text


def test_levels_that_two_predictors_share_are_named_with_their_column():
    victim, accused = np.tile(["black", "white"], 40), np.repeat(["black", "white"], 40)
    term = 20 + 5 * (victim == "white") + np.random.default_rng(0).normal(size=80)
    page = unasked("term ~ victim + accused", term=term, victim=victim, accused=accused)
    assert "higher where victim is white" in page and "white group" not in page


def test_an_adjustment_that_reverses_the_observed_gap_is_marked():
    rng = np.random.default_rng(0)
    arm = np.repeat(["first", "second"], 60)
    age = rng.normal(size=120) + 2 * (arm == "second")
    risk = 3 * age - 2 * (arm == "second") + rng.normal(size=120)
    assert "Adjusted for age, however, the mean" in unasked("risk ~ arm + age", risk=risk, arm=arm, age=age)
    assert "however" not in unasked("risk ~ arm + age", risk=risk + 4 * (arm == "second"), arm=arm, age=age)


@pytest.mark.parametrize(("value", "said"), [(1.046, "0.25 to just over 1"), (1.6, "0.25 to 1.6")])
def test_an_end_beside_no_effect_takes_words_and_not_an_error(value, said):
    ends = computed("low", 0.25, 0.001, spread=0.2), computed("high", value, 0.005, spread=0.5)
    low, high = (in_answer(one, Interval("credible", 0.95, *ends), "ratio", [1]) for one in ends)
    assert numbers.plain(numbers.ends_near(Interval("credible", 0.95, low, high), 1)) == said
