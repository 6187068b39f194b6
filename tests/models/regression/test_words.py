import numpy as np
import pandas as pd
import pytest
from matplotlib.mathtext import MathTextParser
from scipy import special

import bayesreport as br
from bayesreport.models.regression.phrases import plural, singular
from bayesreport.tables.glossary import Glossary

GLOSSARY = Glossary(
    {"y": "yield", "x": "depth", "z": "rain", "sigma": "the scatter"}, {"x": "metres", "y": "kg"}
)


def fitted(frame, formula, family="gaussian", **options):
    return br.Regression(formula, family, **options).fit(frame, glossary=GLOSSARY)


@pytest.mark.parametrize(
    ("right", "name", "label"),
    [
        ("x", "x", "the change in yield for each extra metre of depth"),
        ("x", "sigma", "the scatter"),
        ("I(x / 100)", "I(x/100)", "the change in yield for each extra 100 metres of depth"),
        ("scale(x)", "scale(x)", "the change in yield for each extra standard deviation of depth"),
        ("flag", "flag", "the difference in yield where flag is 1 rather than 0"),
        ("I(x > 9)", "I(x>9)", "the difference in yield where depth is above 9 rather than not"),
        (
            "I(x > z) + I(2**z)",
            "Intercept",
            "the mean yield, where depth is not above rain and 2 to the power rain is 0",
        ),
        ("site", "site[west]", "the difference in yield where site is “west” rather than “north”"),
        ("0 + site", "site[west]", "the mean yield, where site is “west”"),
        ("x*site", "x", "the change in yield for each extra metre of depth, where site is “north”"),
        (
            "center(x)*z",
            "z",
            "the change in yield for each increase of 1 in rain, where depth is at its mean",
        ),
        ("z + I(x*z)", "Intercept", "the mean yield, where rain is 0 and depth times rain is 0"),
        ("site/x", "site[west]:x", "the change in yield for each extra metre of depth, where site is “west”"),
        ("log(x) + I(z - 5)", "Intercept", "the mean yield, where depth is 1 metre and rain is 5"),
        ("x + I(x**2)", "I(x**2)", "the coefficient of the square of depth"),
        ("day", "Intercept", "the mean yield, where day is 1970-01-01"),
        ("(1 | shop)", "sd(Intercept|shop)", "the standard deviation between shops of the mean yield"),
    ],
)
def test_a_label_says_exactly_what_the_parameter_is(frame, right, name, label):
    assert fitted(frame, f"y ~ {right}").parameter(name).label == label


@pytest.mark.parametrize(
    ("formula", "family", "label", "at_one"),
    [
        (
            "won ~ I(x)",
            "bernoulli",
            "the odds ratio for won for each extra 100 metres of depth",
            np.e**100,
        ),
        ("y ~ log(x)", "gaussian", "the change in yield for each doubling of depth", np.log(2)),
        ("y ~ log10(x)", "gaussian", "the change in yield for each doubling of depth", np.log10(2)),
        ("log2(y) ~ flag", "gaussian", "the ratio of the median yield where flag is 1 rather than 0", 2),
        ("y ~ day", "gaussian", "the change in yield for each 30 days by which day is later", 30),
    ],
)
def test_a_plain_reading_takes_a_readable_step(frame, formula, family, label, at_one):
    plain = fitted(frame.assign(x=frame.x * 30), formula, family).parameters[1].plain
    assert (plain.label, plain.rising(np.asarray(1.0))) == (label, pytest.approx(at_one))


def assert_within_a_fiftieth_of_an_sd(average, expected):
    """Draw by draw. Most draws evaluate only a sample of the rows."""
    assert np.sqrt(np.mean((average.marginal.draws.ravel() - expected) ** 2)) < 0.02 * expected.std()


def test_the_average_change_in_probability_runs_through_interactions(frame):
    fit = fitted(frame, "won ~ x*flag", "bernoulli")
    a, b, c, d = (draws.reshape(-1, 1) for draws in fit.draws.values())
    x = frame.x.to_numpy()
    change = special.expit(a + c + (b + d) * x) - special.expit(a + b * x)
    (average,) = fit.related("flag")
    assert_within_a_fiftieth_of_an_sd(average, 100 * change.mean(axis=1))
    assert average.unit == "percentage points"
    assert fit.related("x:flag") == fit.related("Intercept") == ()


def test_the_average_change_in_a_count_uses_each_row_s_exposure(frame):
    fit = fitted(frame, "count ~ center(x)", "poisson", exposure="hours")
    expected = fit.conditional().mean().mean(axis=1) * np.expm1(fit.draws["center(x)"].ravel())
    assert_within_a_fiftieth_of_an_sd(fit.related("center(x)")[0], expected)
    assert fitted(frame, "count ~ x + I(x**2)", "poisson").related("x") == ()


@pytest.mark.parametrize(
    "right",
    [
        "1",
        "0 + x + offset(z)",
        "x*site + (x | shop)",
        "(x + z + flag + site + hours)^3",
        "x + (1 | shop) + (1 | site) + (z || hours)",
    ],
)
def test_equations_are_short_mathtext_with_no_user_text(frame, right):
    model = fitted(frame, f"y ~ {right}").description()
    for math in (*model.equations, *(symbol.math for symbol in model.symbols)):
        assert MathTextParser("path").parse(f"${math}$").width < 400
        assert not any(word in math for word in ("depth", "site", "shop"))
    assert len(model.symbols) < 16


def test_pooling_is_the_textbook_shrinkage_in_a_balanced_design(frame):
    priors = {"sigma": br.Gamma(1e6, 1e6), "sd(Intercept | shop)": br.Gamma(1e6, 4e6)}
    (pooling,) = br.Regression("y ~ (1 | shop)", priors=priors).fit(frame).pooling(0.9)
    share, raw = 1 / (1 + 9 * 0.25**2), frame.groupby("shop").y.mean().sort_values()
    assert pooling.pooled_share.value == pytest.approx(share, abs=1e-3)
    assert (pooling.names, pooling.raw) == (tuple(map(str, raw.index)), pytest.approx(raw.tolist()))
    assert pooling.pooled == pytest.approx((share * raw.mean() + (1 - share) * raw).tolist(), abs=0.02)


def test_plurals_and_units():
    nouns = ["batch", "county", "child", "school district", "Subject", "ID", "day"]
    assert list(map(plural, nouns)) == [
        *("batches", "counties", "children", "school districts", "Subjects", "values of ID", "days")
    ]
    units = ["inches", "feet", "degrees Celsius", "miles per hour", "calories", "ms", "million gallons", "°F"]
    assert list(map(singular, units)) == [
        *("inch", "foot", "degree Celsius", "mile per hour", "calorie", "ms", "million gallons", "°F")
    ]


def test_a_difference_in_year_zero_has_no_ratio_but_has_an_average(frame):
    year = frame.x + 2000
    fit = fitted(frame.assign(year=year), "y ~ year*flag")
    expected = fit.draws["flag"] + year.mean() * fit.draws["year:flag"]
    assert fit.related("flag")[0].marginal.draws == pytest.approx(expected)
    intercept, _, flag, _ = fitted(frame.assign(year=year), "count ~ year*flag", "poisson").parameters
    assert intercept.plain is flag.plain is None


def test_the_logarithm_of_a_column_as_an_offset_is_an_exposure(frame):
    written = fitted(frame, "count ~ x + offset(log(hours))", "poisson")
    named = fitted(frame, "count ~ x", "poisson", exposure="hours")
    assert (written.draws["x"] == named.draws["x"]).all()
    assert written.parameters[0].plain.label == "the rate of count per hour, where depth is 0"


def test_a_prior_that_an_interaction_shares_names_no_one_level():
    rng = np.random.default_rng(1)
    data = pd.DataFrame({"x": rng.normal(size=36), "g": ["Jan", "Feb", "Mar"] * 12, "y": rng.normal(size=36)})
    fit = br.Regression("y ~ x * g + I(x**2)").fit(data, seed=1, ess=400)
    assert "x times any one level of g" in fit.prior_subject("x:g").label
