"""Whether the counts above zero are as often small, middling and large as a model of two parts expects."""

from collections.abc import Iterator

import numpy as np

from bayesreport.arrays import FloatArray
from bayesreport.distributions.families.base import Conditional
from bayesreport.models.regression.changes import Likelihood
from bayesreport.result.checks import Check, CheckWords
from bayesreport.sections.checks import remedies
from bayesreport.sections.checks.directions import Candidate, in_features
from bayesreport.sections.checks.kind import Attempt, CheckKind, Misfit
from bayesreport.sections.checks.residuals import TINY, ModelledResiduals
from bayesreport.sections.checks.statistic import ResidualStatistic
from bayesreport.sections.checks.survey import Survey

_SHARES = (0.0, 0.25, 0.5, 0.75, 0.93)


class PositiveCountsCheck(CheckKind):
    name = "positive counts"
    place = 34

    def statistics(self, survey: Survey) -> list[ResidualStatistic]:
        residuals = survey.residuals
        if not (
            isinstance(residuals, ModelledResiduals) and residuals.counts and residuals.fit.family.two_part
        ):
            return []
        if len(residuals.conditional.auxiliary) < 2:
            return []  # with no spread of their own, the counts have the check of dispersion
        expected = residuals.refit.pilot[residuals.refit.pilot > 0]
        limits = np.unique(np.quantile(expected, _SHARES, method="lower")) if expected.size else expected

        def surplus(conditional: Conditional, y: FloatArray) -> list[FloatArray]:
            """Given a count above zero, whether it lies between two limits, less the chance of that."""
            above = np.array([1 - conditional.cdf(limit) for limit in (0, *limits)])
            chances = -np.diff(above, axis=0) / (above[0] + TINY)
            place = np.searchsorted(limits, y)
            return [(y > 0) * ((place == k) - chance) for k, chance in enumerate(chances)]

        terms = [Candidate((), np.ones((len(residuals.y), 1)))] if limits.size else []
        return in_features(self.name, residuals, surplus, terms)

    def words(self, check: Check) -> CheckWords:
        return CheckWords(
            fault="the mix of small and large counts",
            title="the mix of small and large counts above zero",
            looks_for="counts whose distribution has another shape",
            suggests="the model gets the mix of small and large counts wrong",
            finding="Leaving the zeros aside, the model misses the data’s mix of small and large counts.",
            advice="Look for favourite values, such as ones or round numbers, "
            "and for a column that parts small counts from large.",
            consequence=remedies.EXTREMES_WRONG,
        )

    def repairs(self, misfit: Misfit, survey: Survey) -> Iterator[Attempt]:
        yield Likelihood("hurdle_negbinomial")
        yield from remedies.spread_formula(misfit, survey)


KIND = PositiveCountsCheck()
