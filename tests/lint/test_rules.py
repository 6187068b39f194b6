import re
from itertools import permutations
from pathlib import Path

import pytest

from bayesreport.lint.check import check
from bayesreport.lint.readers import read
from bayesreport.lint.rules import EXPLANATIONS, RULES

SIX_FAULTS = (Path(__file__).parent / "data/six-faults.md").read_text("utf-8").strip()
SIX_RULES = sorted(
    [
        "confidence-interval",
        "default-prior",
        "vacuous-check",
        "true-model",
        "false-precision",
        "hidden-threshold",
    ]
)
FILLER = "The counts were recorded by the same observer on every day of the season.\n\n" * 30

SECTIONS = {
    "question": "We want to know how many calls reach the desk in an hour.",
    "model": "Hourly counts follow a Poisson distribution.",
    "priors": "The prior for the rate is Gamma(3, 2), worth two hours of data.",
    "computation": "Everything is in closed form.",
    "checks": "Replicated data sets reproduce the busiest hour.",
    "summaries": "The posterior mean is 5.0, and the 95% credible interval is 3.7 to 6.5.",
    "sensitivity": "Under a wider prior the answer barely moved.",
    "limits": "These figures do not generalise to weekends.",
}


def missing(text):
    findings = check(read(text.encode(), Path("a.md")), "a.md").findings
    return [finding.message.split('"')[1] for finding in findings if finding.rule == "missing-section"]


def test_the_shipped_weights_fit_their_training_text(faults):
    """They stop fitting if the vocabulary or the features change and `make wording` is not run."""
    wanted, found = set(), set()
    for path in (Path(__file__).parents[2] / "training/passages").glob("*.txt"):
        for line in path.read_text("utf-8").splitlines()[::6]:
            marks = re.findall(r"⟦(?:([a-z,-]+)\|)?", line)
            wanted |= {(line, rule) for mark in marks for rule in (mark or path.stem).split(",")}
            text = re.sub(r"⟦(?:[a-z,-]+\|)?|⟧", "", line).replace("¶", "\n")
            found |= {(line, rule) for rule in faults(f"# A Bayesian analysis\n\n{text}")}
    assert len(found & wanted) > 0.93 * max(len(found), len(wanted)), sorted(found ^ wanted)


def test_six_faults_are_found_in_any_order(faults):
    for order in permutations(re.split(r"(?<=\.) ", SIX_FAULTS)):
        assert sorted(faults(" ".join(order))) == SIX_RULES, order


def test_six_faults_are_found_among_other_pages(faults):
    assert sorted(faults(f"{FILLER}## Results\n\n{SIX_FAULTS}\n\n## Notes\n\n{FILLER}")) == SIX_RULES


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Table 2 has the WAIC of each fit, and from it we see that the cubic is the true model.", "true"),
        ("For the heights of the 40 seedlings in the trays we chose vague priors, as before.", "vague"),
        ("In these observational data from 12 towns, street lighting prevents burglary.", "prevents"),
    ],
)
def test_a_finding_points_at_the_words_at_fault(text, words):
    (finding,) = check(read(text.encode(), Path("a.md")), "a.md", {"missing-section"}).findings
    marked = finding.excerpt[slice(*finding.mark)]
    assert words in marked and len(marked) < len(text) / 2


def test_an_excuse_counts_only_in_its_own_section(faults):
    claim = "LOO favours the cubic, so it is the true model."
    simulated = "We simulated the data from a known curve."
    assert faults(f"## Test\n\n{simulated}\n\nIt has 50 rows. None is missing. It is sorted.\n\n{claim}") != [
        "true-model"
    ]
    assert faults(f"## Test\n\n{simulated}\n\n## Real data\n\n{claim}") == ["true-model"]


@pytest.mark.parametrize("rule", sorted(set(RULES) - {"missing-section", "raw-output"}))
def test_each_rule_agrees_with_the_examples_in_its_explanation(rule, faults):
    faulty, repaired = re.findall(r'(?:Faulty|Repaired): "([^"]+)"', EXPLANATIONS[rule])
    assert faults(f"The analysis is Bayesian. {faulty}") == [rule]
    assert faults(f"The analysis is Bayesian. {repaired}") == []


def test_sections_are_found_by_content_under_no_heading():
    assert missing("\n\n".join(SECTIONS.values())) == []


@pytest.mark.parametrize("name", SECTIONS)
def test_each_section_is_missed_when_its_content_goes(name):
    # The sentence on sensitivity names a prior too.
    gone = [name, "sensitivity"] if name == "priors" else [name]
    assert missing("\n\n".join(text for other, text in SECTIONS.items() if other not in gone)) == gone


@pytest.mark.parametrize(
    "stand_in",
    [
        "## Sensitivity",
        "## Sensitivity\n\nTODO",
        "No sensitivity analysis was done.",
        "We should try other priors.",
    ],
)
def test_a_heading_or_a_promise_is_no_section(stand_in):
    written = SECTIONS | {"sensitivity": f"{stand_in}\n\n## Limits"}
    assert missing("\n\n".join(written.values())) == ["sensitivity"]


@pytest.mark.parametrize(
    "spelled",
    [
        "The slope has a Normal(0, 2) prior.",
        "```stan\nbeta ~ normal(0, 2);\n```",
        "| Parameter | Prior |\n|---|---|\n| slope | Normal(0, 2) |",
    ],
)
def test_a_prior_spelled_out_pages_away_clears_its_label(spelled, faults):
    label = "We ran MCMC with weakly informative priors, and give posterior means."
    assert faults(f"{FILLER}{label}") == ["default-prior"]
    assert faults(f"{spelled}\n\n{FILLER}{label}") == []


def test_defaults_for_the_rest_are_not_cleared_by_one_chosen_prior(faults):
    assert faults("The slope has a Normal(0, 2) prior. All other priors were left at their defaults.") == [
        "default-prior"
    ]


def test_a_vague_prior_for_the_rest_is_not_cleared_by_one_chosen_prior(faults):
    assert faults("The trend has a Normal(0, 1) prior. The remaining parameters have vague priors.") == [
        "default-prior"
    ]


def test_defaults_may_be_spelled_out_just_before(faults):
    spelled = "The priors are Normal(0, 2.5) for each slope. We sampled in rstanarm."
    assert faults(f"{spelled} We used its default priors.") == []


def test_a_threshold_justified_once_may_be_used_later(faults):
    use = "The posterior probability is above 0.9, so we recall the lot."
    reason = "The plant manager set the threshold at 0.9, since a recall costs nine times a return."
    assert faults(f"{FILLER}{use}") == ["hidden-threshold"]
    assert faults(f"{reason}\n\n{FILLER}{use}") == []


def test_a_table_of_long_numbers_is_one_finding(faults):
    rows = "".join(f"| b{row} | 0.{row + 10}4817 | 1.00012 |\n" for row in range(40))
    assert faults(f"| term | posterior mean | R-hat |\n|---|---|---|\n{rows}") == ["false-precision"]


def test_many_bare_outputs_are_three_findings(faults):
    fit = "## A fit\n\n```\n   mean  sd  r_hat\nb  0.4  0.1  1.00\n```\n\n"
    assert faults(fit * 20) == ["raw-output"] * 10


@pytest.mark.parametrize(("mcse", "expected"), [("0.00002", []), ("0.002", ["false-precision"])])
def test_a_column_of_errors_decides_for_its_row(mcse, expected, faults):
    assert faults(f"| term | posterior mean | MCSE |\n|---|---|---|\n| b | 1.2345 | {mcse} |") == expected


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("The spline has the lowest WAIC, so we chose the spline.", "bare-winner"),
        ("LOO favours the hierarchical model.", "bare-winner"),
        ("The spline predicts better by 31 in elpd.", "bare-winner"),
        ("By LOO, model B is preferred over model A.", "bare-winner"),
        ("LOO favours the hierarchical model (difference 31, SE 7).", None),
        ("The model with the lowest WAIC is usually the best choice.", None),
        ("In the MCMC draws, the posterior probability that the slope is positive is 1.", "false-certainty"),
        ("Our 4,000 posterior draws give a 0% chance of a loss.", "false-certainty"),
        ("From the MCMC draws, P(β > 0 | y) = 1.00.", "false-certainty"),
        ("The posterior probability of a positive effect was 100% (4,000 draws).", "false-certainty"),
        ("We are 100% certain of a gain, as every posterior draw is positive.", "false-certainty"),
        ("The MCMC draws put the probability of a gain at 100%.", "false-certainty"),
        ("The posterior probability that B beats A is 100%.", "false-certainty"),
        ("MCMC results:\n\n| term | P(β > 0) |\n|---|---|\n| x | 1.00 |", "false-certainty"),
        ("MCMC results:\n\n| Event | Posterior |\n|---|---|\n| Chance that it is exactly 0 | 0.9% |", None),
        ("Each study has a confidence interval from its standard error. The posterior pools them.", None),
        ("The MCMC draws give a 90% chance of a loss.", None),
        ("From the MCMC draws, the posterior probability is 0.1.", None),
        ("The posterior draws show that the probability of a gain is over 0.999.", None),
        ("A negative rate has posterior probability 0 by construction, in all draws.", None),
        ("R-hat was 1.32 for the slope. Its posterior mean is about 0.4.", "ignored-diagnostics"),
        ("The smallest bulk ESS was 61. The posterior mean is about 0.4.", "ignored-diagnostics"),
        ("Stan reported 212 divergent transitions. Sales increased by about 4%.", "ignored-diagnostics"),
        ("With an R-hat of 1.15, the chains converged well.", "ignored-diagnostics"),
        ("There were 40 divergent transitions, which is no problem.", "ignored-diagnostics"),
        (
            "The posterior slope is near 0.4.\n\n```\n   mean  sd  r_hat\nb  0.4  0.1  1.24\n```",
            "ignored-diagnostics",
        ),
        (
            "The posterior slope is near 0.4.\n\n| term | mean | ESS |\n|---|---|---|\n| b | 0.4 | 35 |",
            "ignored-diagnostics",
        ),
        ("R-hat was 1.32, so the chains have not converged and the results are provisional.", None),
        ("Stan reported 212 divergent transitions, so we moved to a non-centred form.", None),
        ("All R-hat values were below 1.05, the ESS was above 200, and there were 0 divergences.", None),
        ("The Beta(4, 4) prior has an effective sample size of 8.", None),
    ],
)
def test_winners_certainty_and_diagnostics(text, rule, faults):
    assert faults(text) == ([rule] if rule else [])


@pytest.mark.parametrize(
    "text",
    [
        "The posterior cingulate cortex was thinner than the anterior (95% confidence interval 0.1 to 0.3 mm).",
        "Prior to surgery, models were chosen by the Bayesian information criterion. The true model has two terms.",
        f"{FILLER * 3}Future work could be Bayesian. The 95% confidence interval is 1 to 3.",
        "The supply chain draws a warning. The model converged after 10 epochs.",
        "",
    ],
)
def test_other_writing_is_left_alone(text, lint):
    Path("a.md").write_text(text)
    assert lint("a.md") == (0, [], "a.md: no Bayesian analysis found, so nothing to lint\n")


@pytest.mark.parametrize(
    ("name", "text", "counts"),
    [
        ("sensitivity", "We tested different hyperpriors to see what would move.", True),
        ("sensitivity", "Regardless of the prior, the answer is the same.", True),
        ("sensitivity", "Optional extras can include a sensitivity analysis.", False),
        ("checks", "The fitted curve is a close fit to the counts.", True),
        ("checks", "This histogram replicates figure 3 of the book.", False),
        ("limits", "The main problem with this approach is that callers are not independent.", True),
        ("limits", "Small rates are favoured, to discourage unrealistic extremes.", False),
        ("computation", "We went through many iterations of the design.", False),
        ("model", "Rain raises the likelihood of a call.", False),
    ],
)
def test_a_section_is_known_by_meaning_and_not_by_a_word(name, text, counts):
    assert missing("\n\n".join((SECTIONS | {name: text}).values())) == ([] if counts else [name])


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("β ~ N(0, σ²)", ["default-prior"]),
        ("β ~ N(0, σ²), with σ = 2", []),
        ("β ~ \U0001d441(0, 2)", []),
    ],
)
def test_only_a_distribution_with_its_values_clears_a_label(formula, expected, faults):
    assert faults(f"Each slope has {formula}.\n\n{FILLER}We ran MCMC with vague priors.") == expected


@pytest.mark.parametrize(
    ("others", "expected"), [("", ["default-prior"]), (" The scale has an Exponential(1) prior.", [])]
)
def test_one_prior_elsewhere_does_not_spell_out_the_priors(others, expected, faults):
    first = f"# Sales\n\nThe mean has a Normal(4, 1) prior.{others}"
    assert faults(f"{first}\n\n# Returns\n\nWe ran MCMC with vague priors on all parameters.") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "MCMC results:\n\n| parameter | a | b |\n|---|---|---|\n| depth | 2.718342 | 3.1 |",
            ["false-precision"],
        ),
        ("MCMC results:\n\n| site | a | b |\n|---|---|---|\n| north | 2.718342 | 3.1 |", []),
        ("Our MCMC run says that the wall leans by 2.71834 degrees.", ["false-precision"]),
        ("Our MCMC run had a step size of 0.271834.", []),
    ],
)
def test_an_estimate_needs_no_usual_name(text, expected, faults):
    assert faults(text) == expected


def test_everyday_words_are_bayesian_in_statistical_company(faults):
    assert faults("Both chains reached convergence, which proves that the model is correct.") == [
        "vacuous-check"
    ]


def test_a_jekyll_listing_is_code():
    listing = "{% highlight r %}\nprior(normal(0, 2))\n{% endhighlight %}"
    assert [block.kind for block in read(listing.encode(), Path("a.md")).blocks] == ["code"]


def test_table_labels_that_run_together_foretell_nothing(faults):
    header = "Quantity Mean 95% credible interval Chance of an increase"
    assert faults(f"{header} Slope 0.5 0.2 to 0.8 99% Interaction of any two predictors") == []


def test_the_authors_own_priors_do_not_spell_out_the_defaults(faults):
    own = "# First fit\n\nThe slope has a Normal(0, 2) prior, and the scale an Exponential(1) prior."
    again = "# Second fit\n\nThis time we used the default priors of brms."
    assert faults(f"{own}\n\n{again}") == ["default-prior"]
    assert faults(f"{own}\n\n{again} They put a Student-t(3, 0, 2.5) prior on the scale.") == []


@pytest.mark.parametrize(
    ("code", "comment", "expected"),
    [
        ("fit <- stan(model); mean(slope)", "The slope is positive.", ["false-precision"]),
        ("fit <- stan(model); mean(slope)", "The slope is about 0.48.", []),
        ("mean(rows$height)", "The posterior comes later.", []),
    ],
)
def test_a_printed_figure_is_the_answer_unless_a_sentence_rounds_it(code, comment, expected, faults):
    assert (
        faults(f"# A Bayesian fit\n\n```r\n{code}\n```\n\n```\n## [1] 0.4817362\n```\n\n{comment}")
        == expected
    )


@pytest.mark.parametrize(
    ("heading", "expected"), [("Interpretation", []), ("Another data set", ["raw-output"])]
)
def test_a_comment_under_another_heading_is_about_something_else(heading, expected, faults):
    output = "```\n   mean  sd  r_hat\nb  0.4  0.1  1.00\n```"
    assert faults(f"{output}\n\n## {heading}\n\nSales are about a fifth higher at weekends.") == expected


@pytest.mark.parametrize("word", ["significant", "signficant", "significannt", "singificant"])
def test_a_slip_in_a_term_of_art_hides_nothing(word, faults):
    assert faults(f"{FILLER}Its credible interval excludes zero, so age is {word}.") == ["hidden-threshold"]


def test_a_summary_leaves_the_sections_to_its_report():
    assert missing(SECTIONS["summaries"])
    assert missing(f"{SECTIONS['summaries']} This is page one of the full report.") == []


LEVER = "The posterior is in Table 2. We conclude that the best way to raise sales is to increase the staff."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (FILLER + LEVER, ["causal-claim"]),
        (LEVER, []),
        (f"Stores were randomly assigned to two levels of staffing.\n\n{FILLER}{LEVER}", []),
        (f"{FILLER}The posterior is in Table 2. We conclude that more staff go with higher sales.", []),
    ],
    ids=["whole", "extract", "experiment", "association"],
)
def test_a_whole_write_up_needs_an_experiment_to_conclude_a_cause(text, expected, faults):
    assert faults(f"We fitted a Bayesian model by MCMC.\n\n{text}") == expected


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("", ["vacuous-check"]),
        ("The intercept guarantees this, so it is no test.", []),
        ("The replicates also reproduce the longest run of dry days.", []),
    ],
)
def test_a_predictive_check_of_the_mean_alone_is_vacuous(more, expected, faults):
    check = "Our test statistic is the total of the replicated counts, compared with the observed total."
    assert faults(f"{FILLER}# Posterior predictive check\n\n{check} {more}") == expected


@pytest.mark.parametrize(
    ("order", "expected"), [(1, ["confidence-interval"]), (-1, [])], ids=["sampled last", "sampled first"]
)
def test_an_interval_belongs_to_the_analysis_that_came_last(order, expected, faults):
    fits = ["We ran a t-test.", "We took 4,000 posterior draws by MCMC."][::order]
    plot = "The forecasts are plotted below. They rise in summer. We add their 95% confidence intervals."
    assert faults(" ".join([*fits, plot])) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "With stock priors the chains mixed well, so the growth model is right.",
            ["default-prior", "vacuous-check"],
        ),
        ("The posterior gives an interval of confidence from 2 to 5.", ["confidence-interval"]),
        (
            "No posterior replicate was negative, nor was any count, so the model fits well.",
            ["vacuous-check"],
        ),
        ("A bonus adds $3.81274 to the bill, on average over the posterior draws.", ["false-precision"]),
        ("We ran the Gibbs sampler overnight. The answer is 0.73182.", ["false-precision"]),
        (
            "The credible interval for the mean is 4 to 5 kg. A new hive should yield 1 to 9 kg. "
            "That range comes from the posterior predictive distribution.",
            [],
        ),
    ],
)
def test_short_passages(text, expected, faults):
    assert sorted(faults(text)) == expected
