"""Lopsided noise."""

from collections.abc import Iterator

import numpy as np

from bayesreport.arrays import FloatArray
from bayesreport.distributions.families.two_part import TwoPart
from bayesreport.result.checks import Check, CheckWords
from bayesreport.sections.checks import remedies
from bayesreport.sections.checks.improvements import price
from bayesreport.sections.checks.kind import OUTCOME, Attempt, CheckKind, Misfit, Remedy
from bayesreport.sections.checks.residuals import TINY, Batch
from bayesreport.sections.checks.statistic import ResidualStatistic
from bayesreport.sections.checks.survey import Survey

# By the family in use, and whether the data lean further to the right than it does.
_OTHER_TAIL = {
    ("gamma", True): Remedy(
        "lognormal", "Try the lognormal in place of the gamma: its upper tail is longer."
    ),
    ("lognormal", False): Remedy(
        "gamma", "Try the gamma in place of the lognormal: its upper tail is shorter."
    ),
}


class SkewCheck(CheckKind):
    name = "skew"
    place = 20

    def statistics(self, survey: Survey) -> list[ResidualStatistic]:
        if survey.residuals.discrete or survey.timed:
            return []
        seen = survey.residuals.observed.standard[0]
        return [ResidualStatistic(self.name, _skewness, lambda: skew_improvement(seen), "either")]

    def words(self, check: Check) -> CheckWords:
        side = "above" if check.is_high else "below"
        return CheckWords(
            fault="the skew",
            title="the skew of the residuals",
            looks_for="lopsided noise",
            suggests=f"the distribution of {OUTCOME} is skewed in a way that the model misses",
            finding=f"The data are lopsided: they stray further {side} the predictions than the model allows.",
            advice="Averages suffer less from this than forecasts of extreme values do.",
            consequence=remedies.EXTREMES_WRONG,
        )

    def remedy(self, misfit: Misfit) -> Remedy | None:
        if not remedies.is_measured(misfit):
            return None
        family, high = misfit.family, misfit.check.is_high
        amounts = family.base if isinstance(family, TwoPart) else family
        other = _OTHER_TAIL.get((amounts.name, high)) or (remedies.logarithm(misfit) if high else None)
        return remedies.for_outcome(misfit) or other

    def repairs(self, misfit: Misfit, survey: Survey) -> Iterator[Attempt]:
        yield from remedies.other_shapes(misfit, survey)


def _skewness(batch: Batch) -> FloatArray:
    # Drawing in the far residuals leaves outliers to their own check.
    z = np.clip(batch.standard, -2.5, 2.5)
    z -= z.mean(axis=1, keepdims=True)
    squares = z * z
    return np.asarray(np.einsum("sr,sr->s", squares, z) / z.shape[1] / (squares.mean(axis=1) + TINY) ** 1.5)


def skew_improvement(z: FloatArray) -> float:
    """A normal with its own spread on each side of the mode (Fechner 1897) against a symmetric one."""
    z = (z - z.mean()) / (z.std() + 1e-300)
    gaps = z - np.quantile(z, np.linspace(0.02, 0.98, 25))[:, None]
    sides = sum(np.cbrt((part**2).mean(axis=1)) for part in (np.minimum(gaps, 0), np.maximum(gaps, 0)))
    return float(-len(z) / 2 * np.log(np.min(sides) ** 3 / 4 + 1e-12) - price(len(z)))


KIND = SkewCheck()
