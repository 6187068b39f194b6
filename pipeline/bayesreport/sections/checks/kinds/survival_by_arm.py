"""An effect that changes with time, as where curves cross: each class's survival curve against all the rows'."""

from collections.abc import Iterator

import numpy as np

from bayesreport.arrays import BoolArray, FloatArray
from bayesreport.result.checks import Check, CheckWords
from bayesreport.sections.checks import remedies
from bayesreport.sections.checks.censored import CensoredResiduals
from bayesreport.sections.checks.columns import Covariate
from bayesreport.sections.checks.kind import Attempt, CheckKind, Misfit, Remedy, first_label
from bayesreport.sections.checks.kinds import survival_curve
from bayesreport.sections.checks.statistic import ResidualStatistic
from bayesreport.sections.checks.survey import Survey

_MOST_PREDICTORS, _MOST_LEVELS, _FEWEST_ROWS = 8, 12, 10


class SurvivalByArmCheck(CheckKind):
    name = "survival by arm"
    place = 3

    def statistics(self, survey: Survey) -> list[ResidualStatistic]:
        residuals = survey.residuals
        if not survey.timed or not isinstance(residuals, CensoredResiduals):
            return []
        everyone = np.ones(len(residuals.y), dtype=bool)
        times = residuals.times(everyone)
        classes = [
            (column.name, rows, np.isin(times, residuals.times(rows)))
            for column in survey.predictors[:_MOST_PREDICTORS]
            for rows in _classes(column)
            if rows.sum() >= _FEWEST_ROWS
        ]
        if not (about := [name for name, _, kept in classes for _ in times[kept]]):
            return []

        def curves(y: FloatArray) -> FloatArray:
            overall = residuals.curve(y, everyone, times)
            return np.hstack(
                [(residuals.curve(y, rows, times) - overall)[:, kept] for _, rows, kept in classes]
            )

        return [residuals.widest_gap(self.name, curves, about)]

    def words(self, check: Check) -> CheckWords:
        one = first_label(check) or "the predictors"
        return CheckWords(
            fault="an effect that changes with time",
            title=f"the widest gap from the Kaplan-Meier curves by {one}",
            looks_for="an effect that changes with time, as where curves cross",
            suggests=f"the difference by {one} changes over time in a way that the model misses",
            finding=f"The survival curves differ by {one} in a way that the model misses.",
            advice="Compare survival at stated times, and not by one ratio.",
            consequence="So one ratio may hide a difference that grows, fades or reverses with time.",
        )

    def remedy(self, misfit: Misfit) -> Remedy | None:
        if not misfit.check.about or any(one.submodel for one in misfit.fit.parameters):
            return None
        own = next(one.name for one in misfit.fit.parameters if one.role == "noise")
        return Remedy(
            "own shape",
            f"Try letting the curves cross, with a second formula: “{own} ~ {misfit.check.about[0].name}”.",
        )

    def repairs(self, misfit: Misfit, survey: Survey) -> Iterator[Attempt]:
        yield from remedies.spread_formula(misfit, survey)
        yield from survival_curve.KIND.repairs(misfit, survey)


def _classes(column: Covariate) -> Iterator[BoolArray]:
    """A factor's levels, or the two halves of a number's rows."""
    if not column.factor:
        yield from (column.ranks <= 0.5, column.ranks > 0.5)
    elif column.levels <= _MOST_LEVELS:
        yield from (column.codes == level for level in range(column.levels))


KIND = SurvivalByArmCheck()
