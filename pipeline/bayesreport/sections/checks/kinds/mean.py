"""The mean residual, which an intercept fits. It is listed to show that it cannot fail."""

import numpy as np

from bayesreport.result.checks import Check, CheckWords
from bayesreport.sections.checks.kind import CheckKind
from bayesreport.sections.checks.quantities import Outcomes, OutcomeStatistic


class MeanResidualCheck(CheckKind):
    name = "mean"
    heading = "mean residual"
    place = 5
    always_rechecked = False

    def outcome_statistics(self, outcomes: Outcomes) -> list[OutcomeStatistic]:
        if not outcomes.complete or outcomes.totals:
            return []
        return [outcomes.weighted_mean(self.name, np.full(len(outcomes.y), 1 / len(outcomes.y)))]

    def words(self, check: Check) -> CheckWords:
        above = check.is_high
        return CheckWords(
            fault="the overall level",
            title="the mean residual",
            looks_for="a wrong overall level",
            suggests=f"the model predicts too {'little' if above else 'much'} on average",
            finding=f"On average, the model predicts too {'little' if above else 'much'}.",
            advice="Check that the model has an intercept, and that no prior holds it away from the data.",
        )


KIND = MeanResidualCheck()
