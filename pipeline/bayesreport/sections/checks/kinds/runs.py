"""Neighbours in a predictor that err together, where the file is sorted by it."""

from collections.abc import Iterator

from bayesreport.models.regression.changes import Autoregression, Powers, Smooth
from bayesreport.result.checks import Check, CheckWords
from bayesreport.sections.checks import remedies
from bayesreport.sections.checks.kind import OUTCOME, Attempt, CheckKind, Misfit, first_label
from bayesreport.sections.checks.kinds.autocorrelation import neighbours
from bayesreport.sections.checks.statistic import ResidualStatistic
from bayesreport.sections.checks.survey import Survey


class RunsCheck(CheckKind):
    name = "runs"
    place = 150

    def statistics(self, survey: Survey) -> list[ResidualStatistic]:
        order = survey.order
        return neighbours(self.name, survey.residuals, order, "high") if order and not order.temporal else []

    def words(self, check: Check) -> CheckWords:
        one = first_label(check)
        return CheckWords(
            fault=f"the correlation between rows close in {one}",
            title=f"the correlation of residuals with similar {one}",
            looks_for="a shape that the model lacks",
            suggests=f"the link between {OUTCOME} and {one} needs a more flexible curve",
            finding=f"The model predicts too much over some stretches of {one} and too little over others.",
            advice=f"Try a spline of {one} or, if it measures time, a model made for series.",
        )

    def repairs(self, misfit: Misfit, survey: Survey) -> Iterator[Attempt]:
        # The check of curvature would have found a smooth shape, so noise that carries over is likelier.
        (column,) = misfit.columns
        yield from (Autoregression(column), Smooth(column), Powers(column))
        yield from remedies.in_order(survey)


KIND = RunsCheck()
