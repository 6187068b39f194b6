"""One residual that is too large."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import special

from bayesreport.arrays import FloatArray
from bayesreport.result.checks import Check, CheckWords
from bayesreport.sections.checks import remedies
from bayesreport.sections.checks.improvements import price
from bayesreport.sections.checks.kind import OUTCOME, Attempt, CheckKind, Misfit, Remedy
from bayesreport.sections.checks.residuals import TINY, Batch, ModelledResiduals
from bayesreport.sections.checks.statistic import ResidualStatistic
from bayesreport.sections.checks.survey import Survey

_STUDENT = Remedy("student", "If they are real, try a likelihood with heavier tails, such as Student’s t.")


class OutlierCheck(CheckKind):
    name = "outliers"
    place = 10

    def statistics(self, survey: Survey) -> list[ResidualStatistic]:
        residuals, unit = survey.residuals, "standard deviations"
        if residuals.discrete and not residuals.counts:
            return []  # no yes, no or grade is out of range
        alike = residuals.projection.rank == 1 and not residuals.projection.groups
        twin = (lambda y: y.max(axis=1)) if alike else None
        if isinstance(residuals, ModelledResiduals) and residuals.discrete:
            return [
                ResidualStatistic(
                    self.name,
                    _most_surprising,
                    lambda: residuals.extensions.outliers(),
                    unit=unit,
                    wobble=0.05,
                    twin=twin,
                )
            ]
        seen = residuals.observed.standard[0]
        return [
            ResidualStatistic(
                self.name, _furthest, lambda: heavy_tail_improvement(seen), unit=unit, twin=twin
            )
        ]

    def words(self, check: Check) -> CheckWords:
        return CheckWords(
            fault="the outliers",
            title="the largest residual",
            looks_for="outliers and heavy tails",
            suggests=f"some values of {OUTCOME} are more extreme than the model allows",
            finding="Some outcomes lie further from the predictions than the model allows.",
            advice="Check the most extreme rows for mistakes, and for anything that sets them apart.",
            consequence=remedies.EXTREMES_WRONG,
        )

    def remedy(self, misfit: Misfit) -> Remedy | None:
        if not remedies.is_measured(misfit):
            return remedies.more_spread(misfit) if misfit.check.is_high else None
        # Discounting extreme values that lie on one side would lose the mean.
        symmetric = not misfit.rows.tied and "skew" not in misfit.flagged
        normal = misfit.identity_link and misfit.family.name == "gaussian"
        return remedies.for_outcome(misfit) or (_STUDENT if normal and symmetric else None)

    def repairs(self, misfit: Misfit, survey: Survey) -> Iterator[Attempt]:
        if misfit.family.discrete:
            yield from remedies.wider_counts(misfit)
        else:
            yield from remedies.other_shapes(misfit, survey, symmetric="skew" not in misfit.flagged)
        yield from remedies.spread_formula(misfit, survey)


def _furthest(batch: Batch) -> FloatArray:
    return np.asarray(np.maximum(batch.standard.max(axis=1), -batch.standard.min(axis=1)))


def _most_surprising(batch: Batch) -> FloatArray:
    """The largest deviance residual. Only the rows furthest out on each side need their density."""
    (conditional, y), raw = batch.simulated, batch.raw
    # A count far above a tiny mean has a huge Pearson residual and yet is no great surprise.
    lean = 1 / np.sqrt(conditional.variance() + TINY)
    rough = raw * raw / (1 + np.maximum(raw, 0) * lean / 3)
    rows = np.column_stack([rough.argmax(axis=1), raw.argmax(axis=1), raw.argmin(axis=1)])

    def at(values: FloatArray) -> FloatArray:
        return np.take_along_axis(np.broadcast_to(values, raw.shape), rows, axis=1)

    size = None if conditional.size is None else at(conditional.size)
    there = replace(
        conditional, eta=at(conditional.eta), auxiliary=tuple(map(at, conditional.auxiliary)), size=size
    )
    below = np.floor(there.mean())
    above = np.where(there.cdf(below) < 1, below + 1, below)
    drop = np.maximum(there.log_density(below), there.log_density(above)) - there.log_density(at(y))
    return np.asarray(np.sqrt(2 * np.maximum(drop, 0)).max(axis=1))


def heavy_tail_improvement(z: FloatArray) -> float:
    """Student's t against the normal, or a few rows set aside if that gains more."""
    rows, squares = len(z), np.sort((z - np.median(z)) ** 2) / (z.var() + 1e-300)
    best = -np.inf
    for nu in (1.5, 3, 6, 12):
        variance = 1.0
        for _ in range(25):
            variance = max(float(np.mean((nu + 1) * squares * variance / (nu * variance + squares))), 1e-12)
        constant = -special.betaln(nu / 2, 0.5) - np.log(nu * variance) / 2
        best = max(best, rows * constant - (nu + 1) / 2 * np.log1p(squares / (nu * variance)).sum())
    aside = np.arange(1, max(rows // 20, 1) + 1)
    rest = np.log(squares.cumsum()[rows - 1 - aside] / (rows - aside) + 1e-12)
    wild = np.log(squares[::-1].cumsum()[aside - 1] / aside + 1e-12)
    mixed = aside * (np.log(aside / rows) - wild / 2) + (rows - aside) * (np.log1p(-aside / rows) - rest / 2)
    return float(max(best + rows / 2 * (np.log(2 * np.pi) + 1), mixed.max()) - price(rows))


KIND = OutlierCheck()
