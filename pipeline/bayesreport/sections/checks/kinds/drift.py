"""A trend, a step or slow waves. Where time is a predictor, that is its curvature instead."""

from collections.abc import Iterator

import numpy as np

from bayesreport.models.regression.changes import Smooth
from bayesreport.result.checks import Check, CheckWords
from bayesreport.sections.checks import remedies
from bayesreport.sections.checks.columns import Covariate
from bayesreport.sections.checks.directions import Candidate, in_mean, indicators
from bayesreport.sections.checks.kind import OUTCOME, Attempt, CheckKind, Misfit, first_label
from bayesreport.sections.checks.statistic import ResidualStatistic
from bayesreport.sections.checks.survey import Survey


class DriftCheck(CheckKind):
    name = "drift"
    place = 130
    of_order = True

    def statistics(self, survey: Survey) -> list[ResidualStatistic]:
        residuals, order, predictors = survey.residuals, survey.order, survey.predictors
        if order is None or not order.temporal or order.time in predictors:
            return []
        rows = len(residuals.y)
        time = order.time or Covariate("", np.arange(rows, dtype=float))
        about = (time.name,) if time.name else ()
        shapes = [time.ranks[:, None] - 0.5, *(time.waves(k) for k in (4, 10, 24) if rows >= 4 * k)]
        if order.time is None and order.series is not None:
            # The file runs through one category after another, so its order means time only within each.
            codes = order.series.codes
            first, sizes = np.unique(codes, return_index=True)[1], np.bincount(codes)
            within = Covariate("", (np.arange(rows) - first[codes] + 0.5) / sizes[codes])
            shapes += [within.ranks[:, None] - 0.5, within.waves(4)]
            if order.series.name not in {column.name for column in predictors}:
                by_level = indicators(codes)
                shapes = [shape - by_level @ (by_level.T @ shape / sizes[:, None]) for shape in shapes]
        return in_mean(self.name, residuals, [Candidate(about, shape) for shape in shapes])

    def words(self, check: Check) -> CheckWords:
        one = first_label(check)
        course = f"as {one} advances" if one else "from one part of the file to another"
        drifts = f"drifts {course}" if one else "runs higher in some stretches of rows than in others"
        return CheckWords(
            fault=f"a trend with {one}" if one else f"drift {course}",
            title=f"the drift of the residuals {f'in order of {one}' if one else 'through the file'}",
            looks_for="a trend, a step or slow waves",
            suggests=f"the model misses a trend in {OUTCOME} {course}"
            if one
            else "there is an unexplained pattern in the order of the rows",
            finding=f"The outcome {drifts}, and the model does not allow for that.",
            advice=f"Find out what changed, and try {one} as a predictor, with a curve if need be."
            if one
            else "If the file’s order follows time, place or batch, try adding that to the model.",
        )

    def repairs(self, misfit: Misfit, survey: Survey) -> Iterator[Attempt]:
        yield from map(Smooth, () if survey.filed else misfit.columns)
        yield from remedies.in_order(survey)


KIND = DriftCheck()
