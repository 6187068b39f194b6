"""Faults in a whole write-up, where sentences are long and a fluke has many chances."""

import pytest

from bayesreport.lint.vocabulary import tokens

OPENING = "We drew from the posterior distribution by MCMC in PyMC, for a Bayesian analysis.\n\n"
FILLER = "The hives were weighed by the same keeper on every day of the season.\n\n" * 120


@pytest.fixture
def late(faults):
    return lambda text: faults(f"{OPENING}{FILLER}## The harvest\n\n{text}")


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        (
            "confidence-interval",
            "The confidence interval would be narrower had the keeper stayed for the autumn.",
        ),
        ("hidden-threshold", "Clover is not statistically meaningful. Its credible interval contains zero."),
        ("bare-winner", "For the honey fair we chose the spline model, whose elpd is highest."),
        ("bare-winner", "There is much uncertainty about the weather. The spline model has the lowest WAIC."),
        ("vacuous-check", "Rhat is equal to 1.00 for every apiary, indicating good model fit."),
        ("vacuous-check", "As R-hat is below 1.05 at both farms, both models are well specified."),
        ("vacuous-check", "The replicated share of queenless hives agrees with the observed share."),
        (
            "vacuous-check",
            "The survey took us three long summers, and the posterior predictive mean matches the observed mean.",
        ),
        ("default-prior", "The spread is a standard deviation. Diffuse priors were given to all parameters."),
        ("false-certainty", "Heather pays, then, for P (gain > 0) = 1 on the moor."),
        ("false-precision", "A strong colony makes 23.48192 kg more."),
        (
            "causal-claim",
            "The slope is positive, implying that hedgerows increase the likelihood of a swarm.",
        ),
        ("causal-claim", "It follows that shelter from the wind results in a heavier comb."),
        ("causal-claim", "We found that the loss of queens is caused by damp."),
        ("causal-claim", "Mites sharply reduce the weight of a hive."),
    ],
)
def test_a_fault_is_found_among_many_sentences(rule, text, late):
    assert late(text) == [rule]


@pytest.mark.parametrize(
    "text",
    [
        "We also ran a t-test. Its 95% confidence interval is 2 to 5 kg.",
        "The credible interval is no confidence interval.",
        "The credible interval for clover contains zero.",
        "Over the 3 days of sampling, the smoke was a significant nuisance.",
        "The spline model has the lowest WAIC, by 14 with a standard error of 4.",
        "The chains mixed well. Replicates of the heaviest hive show that the model fits.",
        "The trace plots look good, so the model has converged well.",
        "The chains converged, so we have a good and accurate picture of the posterior distribution.",
        "R-hat is 1.00, so the draws give an accurate account of the model parameters.",
        "The replicates match the observed mean, but they miss the heaviest hives.",
        "The replicated maximum agrees with the observed maximum.",
        "The posterior mean is close to the sample mean.",
        "The apiary lies at latitude 53.48192.",
        "We found that the log transform reduces the skew.",
        "We found that hives near clover have much lower losses.",
        "We do not find that mites reduce the weight of a hive.",
        "We expected that mites reduce the weight of a hive.",
        "The plot shows that the weight increases steadily with age.",
        "Hives were randomly assigned to two feeds. We found that syrup raises the yield.",
    ],
)
def test_a_look_alike_is_left_alone(text, late):
    assert late(text) == []


def test_a_long_figure_in_the_opening_describes_the_data(faults):
    assert faults(f"## The bees\n\nA frame holds 23.48192 kg.\n\n{FILLER}{OPENING}") == []


def test_the_errors_of_coefficients_do_not_qualify_a_winner(late):
    table = "| term | mean | SE |\n|---|---|---|\n| clover | 1.2 | 0.3 |"
    assert late(f"{table}\n\nThe spline model has the lowest DIC, so we chose it.") == ["bare-winner"]


@pytest.mark.parametrize(
    ("word", "inflected"),
    [("delay", "delays"), ("destroy", "destroyed"), ("obey", "obeying"), ("warning", "warnings")],
)
def test_an_ending_does_not_change_a_words_kind(word, inflected):
    assert tokens(inflected)[0].kind == tokens(word)[0].kind != ""


def test_praise_does_not_rest_on_diagnostics_across_another_subject(late):
    diagnostics, praise = "The trace plots are stable.", "This shows that the model fits well."
    assert late(f"{diagnostics} {praise}") == ["vacuous-check"]
    assert late(f"{diagnostics} The keeper's own ledger lists the same yields. {praise}") == []


@pytest.mark.parametrize("word", ["imply", "verify", "vary"])
def test_a_participle_keeps_its_verbs_kind(word):
    assert tokens(f"{word}ing")[0].kind == tokens(word)[0].kind != ""
