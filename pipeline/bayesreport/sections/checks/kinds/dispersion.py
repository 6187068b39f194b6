"""More variation than a likelihood with no spread of its own allows, or less."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from bayesreport.arrays import FloatArray
from bayesreport.distributions.families.base import Conditional
from bayesreport.distributions.families.two_part import ZeroInflated
from bayesreport.models.regression.changes import Intercepts, Likelihood
from bayesreport.result.checks import Check, CheckWords
from bayesreport.sections.checks import remedies
from bayesreport.sections.checks.kind import OUTCOME, Attempt, CheckKind, Misfit, Remedy
from bayesreport.sections.checks.refit import AdjustedSums
from bayesreport.sections.checks.residuals import TINY, Batch, ModelledResiduals
from bayesreport.sections.checks.statistic import ResidualStatistic
from bayesreport.sections.checks.survey import Survey

_ROW_EFFECTS = Remedy("row effects", "Try a varying intercept for each row.")


class DispersionCheck(CheckKind):
    name = "dispersion"
    place = 40

    def statistics(self, survey: Survey) -> list[ResidualStatistic]:
        residuals = survey.residuals
        if not isinstance(residuals, ModelledResiduals) or residuals.yes_no or not _fixed_spread(residuals):
            return []
        if residuals.conditional.family.two_part:
            return [_beside_zeros(residuals)]
        if residuals.discrete:
            return [_dispersion(residuals)]
        return [
            ResidualStatistic(self.name, lambda batch: batch.variance, lambda: 0.0, "either", twin=_spread)
        ]

    def words(self, check: Check) -> CheckWords:
        more = check.is_high
        return CheckWords(
            fault=f"unusually {'variable' if more else 'steady'} counts",
            title="the variance seen over the variance expected",
            looks_for="more variation than the model allows (overdispersion), or less",
            suggests=f"there is {'more' if more else 'less'} variation in {OUTCOME} than the model allows",
            finding=f"The data vary {'more' if more else 'less'} than the model allows "
            f"({'over' if more else 'under'}dispersion).",
            advice="As it stands, the predictive intervals are too narrow, and the credible ones may be."
            if more
            else "Check whether the values were capped, smoothed or repeated; "
            "as they stand, the intervals are wider than they need be.",
            consequence=remedies.wrong_width(too_narrow=more),
        )

    def remedy(self, misfit: Misfit) -> Remedy | None:
        if not misfit.check.is_high:
            return None
        return remedies.more_spread(misfit) or _ROW_EFFECTS

    def repairs(self, misfit: Misfit, survey: Survey) -> Iterator[Attempt]:
        if misfit.check.is_high:
            yield from remedies.wider_counts(misfit) or (Intercepts(),)
        elif misfit.family.discrete and misfit.rows.size is None:
            # No likelihood for counts is narrower than the Poisson, but those for measurements can be.
            yield Likelihood("gamma"), Likelihood("gaussian")


def _fixed_spread(residuals: ModelledResiduals) -> bool:
    """Whether the spread follows from the mean, with no parameter and no group for each row to take it up."""
    if len(residuals.conditional.auxiliary) > residuals.conditional.family.two_part:
        return False
    return all(
        (abs(z).sum(axis=0) > 0).sum() < 0.9 * len(residuals.y) for z in residuals.projection.groups.values()
    )


def _spread(y: FloatArray) -> FloatArray:
    return np.asarray(y.std(axis=1))


def _dispersion(residuals: ModelledResiduals) -> ResidualStatistic:
    """The variance seen over that expected, freed of the mean as in Dean (1992).

    Its weights come from each set's own distribution: fitted group effects would tie them to the data.
    """

    def ratio(batch: Batch) -> FloatArray:
        assert batch.conditional is not None
        conditional, variance = batch.conditional, batch.conditional.variance()
        nearby = replace(conditional, eta=conditional.eta + 1e-4)
        growth = np.clip(
            (nearby.variance() - variance) / (nearby.mean() - conditional.mean() + 1e-300), -1, 1
        )
        # Large counts say most about it; the root keeps a few of them from having the only say.
        weights = np.sqrt(variance + TINY)
        left, kept = (batch.raw, 1.0) if residuals.by_draw else (batch.left, residuals.projection.share)
        squares = np.vecdot(left * left, weights) / (weights * kept).sum(axis=1)
        return np.asarray(squares - np.vecdot(batch.raw, growth) / weights.sum(axis=1))

    return ResidualStatistic(
        DispersionCheck.name, ratio, lambda: residuals.extensions.dispersion, "either", twin=_spread
    )


def _beside_zeros(residuals: ModelledResiduals) -> ResidualStatistic:
    """The same for the Poisson counts of a zero-inflated model, by the score test of Ridout et al. (2001)."""

    def counted(conditional: Conditional, y: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The counts' mean, and the chance that each row is one of them and no extra zero."""
        assert isinstance(conditional.family, ZeroInflated)
        mean, extra = (
            conditional.family.base.mean(conditional.eta, (), conditional.size),
            conditional.auxiliary[-1],
        )
        return mean, np.where(y > 0, 1, 1 - extra / (extra + (1 - extra) * np.exp(-mean)))

    def excess(conditional: Conditional, y: FloatArray) -> list[FloatArray]:
        mean, share = counted(conditional, y)
        return [share * ((y - mean) ** 2 - y) / np.sqrt(mean + TINY)]

    mean, share = counted(residuals.conditional, residuals.y)
    sums = AdjustedSums(
        residuals.refit, excess, np.ones((len(residuals.y), 1)) / (share * np.sqrt(mean)).sum()
    )
    return ResidualStatistic(
        DispersionCheck.name,
        lambda batch: 1 + sums(*batch.simulated)[:, 0],
        lambda: residuals.extensions.dispersion,
        "either",
    )


KIND = DispersionCheck()
