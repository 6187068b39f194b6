"""A family is one file: these two get a whole report with no code of their own elsewhere."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

import bayesreport as br
from bayesreport.lint.check import gate
from bayesreport.render import render_html

# Each family as SciPy has it, given the linear predictor and the auxiliary parameter.
REFERENCES = {
    "gamma": lambda eta, shape: stats.gamma(shape, scale=np.exp(eta) / shape),
    "beta": lambda eta, phi: stats.beta(phi * special.expit(eta), phi * special.expit(-eta)),
}
OWN = {"gamma": "shape", "beta": "phi"}
FORMULA = "y ~ x + offset(known)"


@pytest.fixture(scope="module", params=REFERENCES)
def case(request):
    rng, name = np.random.default_rng(3), request.param
    rows = pd.DataFrame({"x": rng.normal(size=300), "known": rng.uniform(-1.5, 1.5, 300)})
    rows["y"] = REFERENCES[name](0.3 * rows.x + rows.known - 0.5, 10).rvs(random_state=rng)
    return name, rows, br.Analysis(data=rows, model=br.Regression(FORMULA, family=name)).run()


def test_the_posterior_under_an_offset_is_the_likelihoods(case):
    """With 300 rows it is nearly normal about the maximum, which SciPy finds."""
    name, rows, result = case

    def loss(theta):
        return (
            -REFERENCES[name](theta[0] + theta[1] * rows.x + rows.known, np.exp(theta[2]))
            .logpdf(rows.y)
            .sum()
        )

    best = optimize.minimize(loss, [0, 0, 1], method="Nelder-Mead", options={"xatol": 1e-6})
    draws = br.Regression(FORMULA, family=name).fit(rows).draws
    for found, expected in zip(
        (draws["Intercept"], draws["x"], np.log(draws[OWN[name]])), best.x, strict=True
    ):
        assert found.mean() == pytest.approx(expected, abs=0.25 * found.std())
    # Leaving a row out costs about one unit for each of the three parameters (Stone 1977).
    assert result.checks.comparison.main.elpd.value == pytest.approx(-best.fun - 3, abs=1)


def test_page_one_reads_the_effect_on_the_outcomes_scale(case):
    name, rows, result = case
    html = render_html(result)
    first = re.sub(r"\s+", " ", re.sub(r"<[^>]+>", "", html[: html.index('<section id="question"')]))
    unit, scale = (" percentage points", 100) if name == "beta" else ("", 1)
    said = re.search(
        rf"Averaged over the data, the mean y is about ([\d.]+){unit} higher for an increase of 1 in x", first
    )
    effect = result.summaries.answers[0].estimates[0]
    assert float(said[1]) == pytest.approx(scale * effect.centre.value, rel=0.02)
    lower, upper = (REFERENCES[name](0.3 * (rows.x + step) + rows.known - 0.5, 10) for step in (-0.5, 0.5))
    assert effect.centre.value == pytest.approx((upper.mean() - lower.mean()).mean(), abs=4 * effect.sd.value)
    assert not gate(html, "report.html")


def test_checks_and_sensitivity_run_and_a_misfit_is_flagged(case):
    name, rows, result = case
    assert sum(check.verdict == "passed" for check in result.checks.main.checks) >= 4
    assert len(result.sensitivity.variations) >= 2
    bent = rows.assign(y=REFERENCES[name](0.4 * rows.x**2 + rows.known - 1, 10).rvs(random_state=4))
    checks = (
        br.Analysis(data=bent, model=br.Regression(FORMULA, family=name), repair=False)
        .run()
        .checks.main.checks
    )
    assert "curvature" in {check.kind for check in checks if check.verdict == "flagged"}
