"""A curve along a predictor that the model lacks."""

from collections.abc import Iterator

import numpy as np

from bayesreport.arrays import FloatArray
from bayesreport.models.regression.changes import Powers, Smooth, Spline
from bayesreport.result.checks import Check, CheckWords
from bayesreport.sections.checks import remedies
from bayesreport.sections.checks.columns import Covariate
from bayesreport.sections.checks.directions import Candidate, in_mean
from bayesreport.sections.checks.kind import OUTCOME, Attempt, CheckKind, Misfit, Remedy, first_label
from bayesreport.sections.checks.statistic import ResidualStatistic
from bayesreport.sections.checks.survey import Survey


class CurvatureCheck(CheckKind):
    name = "curvature"
    place = 50

    def statistics(self, survey: Survey) -> list[ResidualStatistic]:
        smoothed = survey.smoothed()
        numbers, rows = (
            (column for column in survey.predictors if not column.factor and column.name not in smoothed),
            len(survey.residuals.y),
        )
        terms = [term for column in numbers for term in _bends((column.name,), column, rows)]
        return in_mean(self.name, survey.residuals, terms)

    def words(self, check: Check) -> CheckWords:
        one = first_label(check)
        return CheckWords(
            fault=f"the shape of the curve in {one}" if one else "the shape of the curve",
            title=f"the curve in the residuals along {one or 'the predictors'}",
            looks_for="curvature that the model lacks",
            suggests=f"the link between {OUTCOME} and {one or 'a predictor'} needs a more flexible curve",
            finding=f"The data follow a curve along {one or 'one of the predictors'}, which the model misses.",
            advice=f"Try a more flexible curve in {one or 'that predictor'}, such as a spline, "
            "or a separate level for each value if there are few.",
        )

    def remedy(self, misfit: Misfit) -> Remedy | None:
        return remedies.SMOOTH

    def repairs(self, misfit: Misfit, survey: Survey) -> Iterator[Attempt]:
        for column in misfit.columns:
            # A smooth samples slowly beside heavy tails or a second formula, and may never finish.
            awkward = "student" in misfit.family.name or any(one.submodel for one in misfit.fit.parameters)
            first, second = (Spline, Smooth) if awkward else (Smooth, Spline)
            yield remedies.with_links(first(column), misfit, survey)
            yield from (second(column), Powers(column))


def _bends(about: tuple[str, ...], column: Covariate, rows: int) -> Iterator[Candidate]:
    yield Candidate(about, column.tamed**2)
    if rows >= 40 and column.levels > 3:
        yield Candidate(about, _knots(column, 4))
    if rows >= 100 and column.levels > 8:
        yield Candidate(about, _knots(column, 8))


def _knots(column: Covariate, pieces: int) -> FloatArray:
    """Changes of slope at evenly spaced quantiles."""
    x = column.linear
    return np.asarray(np.maximum(x - np.quantile(x, np.arange(1, pieces) / pieces), 0))


KIND = CurvatureCheck()
