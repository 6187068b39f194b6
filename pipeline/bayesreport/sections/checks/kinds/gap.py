"""A difference in the residuals between the levels of a category.

For a category that the model fits, it is listed to show that it cannot fail.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import structs

from bayesreport.arrays import FloatArray
from bayesreport.result.checks import Check, CheckWords
from bayesreport.sections.checks.columns import Covariate
from bayesreport.sections.checks.directions import Candidate, in_mean, indicators
from bayesreport.sections.checks.kind import Attempt, CheckKind, Misfit, column_words
from bayesreport.sections.checks.kinds import omitted
from bayesreport.sections.checks.quantities import Outcomes, OutcomeStatistic
from bayesreport.sections.checks.statistic import ResidualStatistic
from bayesreport.sections.checks.survey import Survey


class GapCheck(CheckKind):
    name = "gap"
    place = 110
    always_rechecked = False

    def statistics(self, survey: Survey) -> list[ResidualStatistic]:
        return in_mean(self.name, survey.residuals, differences(survey.unused + survey.elsewhere))

    def outcome_statistics(self, outcomes: Outcomes) -> list[OutcomeStatistic]:
        fitted = [column for column in outcomes.found.predictors if column.factor and outcomes.complete]
        return [outcomes.weighted_mean(self.name, _contrast(column), (column.name,)) for column in fitted[:1]]

    def words(self, check: Check) -> CheckWords:
        column = column_words(check)
        which = column or "a category that it leaves out"
        errs = f"predicts too much for some values of {which} and too little for others"
        return structs.replace(
            omitted.KIND.words(check),
            title=f"the gap in the residuals by {column or 'the unused categories'}",
            looks_for="a difference between groups of rows that the model misses",
            aside="this column is not in the model" if check.unused else "",
            suggests=f"the model {errs}",
            finding=f"The model {errs}.",
        )

    def repairs(self, misfit: Misfit, survey: Survey) -> Iterator[Attempt]:
        yield from omitted.KIND.repairs(misfit, survey)


def differences(columns: Sequence[Covariate]) -> list[Candidate]:
    return [Candidate((c.name,), c.linear if c.dense else indicators(c.codes)) for c in columns if c.factor]


def _contrast(factor: Covariate) -> FloatArray:
    """Weights for the mean in a factor's last level less the mean in the others."""
    last = factor.codes == factor.levels - 1
    return np.asarray(last / last.sum() - ~last / (~last).sum())


KIND = GapCheck()
