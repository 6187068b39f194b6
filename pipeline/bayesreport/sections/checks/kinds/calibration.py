"""Whether outcomes follow the fitted values at low, middle and high ones (Tukey 1949; Stukel 1988)."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from bayesreport.models.regression.changes import Powers, Product, Smooth, Together
from bayesreport.result.checks import Check, CheckWords
from bayesreport.sections.checks import remedies
from bayesreport.sections.checks.directions import Candidate, in_mean
from bayesreport.sections.checks.kind import Attempt, CheckKind, Misfit
from bayesreport.sections.checks.statistic import ResidualStatistic
from bayesreport.sections.checks.survey import Survey

_VAGUENESS = 4.0  # in units of log likelihood


class CalibrationCheck(CheckKind):
    name = "calibration"
    place = 70

    def statistics(self, survey: Survey) -> list[ResidualStatistic]:
        residuals, predictors, level = survey.residuals, survey.predictors, survey.level
        numbers = sum(not column.factor and column.name not in survey.smoothed() for column in predictors)
        # With a single measured predictor this would repeat the check of curvature, in other words.
        if len(predictors) < (1 if residuals.yes_no and numbers else 2) or level.factor:
            return []
        terms = [Candidate((), np.hstack([level.tamed**2, level.tamed**3]))]
        if len(predictors) > 1:
            terms.append(Candidate((), level.linear**2))
        # It gathers a little of every missing curve and interaction, so one that can be named goes first.
        return [_less(statistic, _VAGUENESS) for statistic in in_mean(self.name, residuals, terms)]

    def words(self, check: Check) -> CheckWords:
        return CheckWords(
            fault="a bend in the data’s overall pattern",
            title="the calibration of low and high predictions",
            looks_for="predictions that are too extreme or too timid",
            suggests="the model tends to predict too much for some kinds of case and too little for others",
            finding="The model’s predictions are too high for some kinds of case and too low for others.",
            advice="Try curves in the strongest predictors, or interactions among them.",
        )

    def repairs(self, misfit: Misfit, survey: Survey) -> Iterator[Attempt]:
        chief = remedies.strongest(survey, 3)
        numbers = [
            column.name for column in chief if not column.factor and column.name not in survey.smoothed()
        ]
        products = tuple(Product(first.name, second.name) for first, second in combinations(chief, 2))
        links = remedies.links(misfit, survey)
        yield *(Together(some) for some in (tuple(map(Powers, numbers)), products) if some), *links
        yield from map(Smooth, numbers[:1])


def _less(statistic: ResidualStatistic, price: float) -> ResidualStatistic:
    return replace(statistic, improvement=lambda: statistic.improvement() - price)


KIND = CalibrationCheck()
