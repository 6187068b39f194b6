"""Neighbours in time that err together, or in turn."""

from collections.abc import Iterator

import numpy as np

from bayesreport.arrays import FloatArray
from bayesreport.models.protocols import Serial
from bayesreport.models.regression.changes import Smooth
from bayesreport.result.checks import Check, CheckWords
from bayesreport.sections.checks import remedies
from bayesreport.sections.checks.kind import Attempt, CheckKind, Misfit, Remedy, first_label
from bayesreport.sections.checks.order import RowOrder
from bayesreport.sections.checks.residuals import TINY, Batch, Residuals
from bayesreport.sections.checks.statistic import Direction, ResidualStatistic
from bayesreport.sections.checks.survey import Survey

_FEWEST_PAIRS = 5


class AutocorrelationCheck(CheckKind):
    name = "autocorrelation"
    place = 150
    of_order = True

    def statistics(self, survey: Survey) -> list[ResidualStatistic]:
        order = survey.order
        if order is None or not order.temporal or isinstance(survey.fit, Serial):
            return []  # a series fits this very correlation
        return neighbours(self.name, survey.residuals, order, "either")

    def words(self, check: Check) -> CheckWords:
        one, more = first_label(check), "more" if check.is_high else "less"
        rows = f"that are close in {one}" if one else "listed together in the file"
        advice = (
            "Try a model made for series"
            if one
            else "Find out how the file was ordered: if by place or batch, add that as a grouping; "
            "if by time, try a model made for series"
        )
        return CheckWords(
            fault=f"the correlation between {f'rows close in {one}' if one else 'neighbouring rows of the file'}",
            title="the correlation of each residual with the next" + (f" in order of {one}" if one else ""),
            looks_for="neighbouring rows that are not independent",
            suggests=f"cases {f'close in {one}' if one else 'next to each other in the data file'} "
            f"are {more} alike than the model assumes",
            finding=f"Rows {rows} are {more} alike than the model assumes.",
            advice=f"{advice}; until then the intervals may be {'too narrow' if check.is_high else 'too wide'}.",
            consequence=remedies.wrong_width(too_narrow=check.is_high),
        )

    def remedy(self, misfit: Misfit) -> Remedy | None:
        rows = misfit.rows
        if misfit.family.as_normal(rows.y[:1]) is not None and rows.size is None and rows.censoring is None:
            return Remedy("ar1", "In the formula, ar1() gives a model for series.")
        if misfit.check.is_high:
            return Remedy(
                "smooth in time", "With this likelihood, a smooth in time, s(), can follow the slow changes."
            )
        return None

    def repairs(self, misfit: Misfit, survey: Survey) -> Iterator[Attempt]:
        yield from remedies.in_order(survey)
        yield from map(Smooth, () if survey.filed else misfit.columns)


def neighbours(kind: str, residuals: Residuals, order: RowOrder, side: Direction) -> list[ResidualStatistic]:
    """The correlation between each residual and the next."""
    before, after = order.positions[:-1], order.positions[1:]
    if order.series is not None:
        together = order.series.codes[before] == order.series.codes[after]
        before, after = before[together], after[together]
    # A yes or no that is all but certain says nothing, so under separation hardly a pair of neighbours counts.
    worth = (
        (residuals.weight[before] * residuals.weight[after]) ** 2
        if residuals.yes_no
        else np.ones(len(before))
    )
    if worth.sum() ** 2 < _FEWEST_PAIRS * (worth @ worth) or not len(before):
        return []
    in_place = len(before) == len(residuals.y) - 1 and (np.diff(order.positions) == 1).all()

    def correlation(batch: Batch) -> FloatArray:
        z = np.clip(batch.standard, -3, 3)
        pairs = (z[:, :-1], z[:, 1:]) if in_place else (z[:, before], z[:, after])
        return np.asarray(np.einsum("sr,sr->s", *pairs) / len(before) / (np.vecdot(z, z) / z.shape[1] + TINY))

    def improvement() -> float:
        square = min(float(correlation(residuals.observed)[0]) ** 2, 1 - 1e-9)
        return float(-len(before) / 2 * np.log1p(-square) - np.log(len(before)) / 2)

    about = (order.time.name,) if order.time else ()
    return [ResidualStatistic(kind, correlation, improvement, side, about=about)]


KIND = AutocorrelationCheck()
