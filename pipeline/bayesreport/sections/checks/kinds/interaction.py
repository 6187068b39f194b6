"""A product of two predictors that the model lacks."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from bayesreport.models.regression.changes import Intercepts, Product
from bayesreport.result.checks import Check, CheckWords, Skipped
from bayesreport.sections.checks import remedies
from bayesreport.sections.checks.directions import Candidate, in_mean, indicators
from bayesreport.sections.checks.kind import OUTCOME, Attempt, CheckKind, Misfit, labels
from bayesreport.sections.checks.statistic import ResidualStatistic
from bayesreport.sections.checks.survey import MOST_PAIRED, Survey

_WIDEST_PRODUCT = 12


class InteractionCheck(CheckKind):
    name = "interaction"
    place = 60

    def statistics(self, survey: Survey) -> list[ResidualStatistic]:
        residuals, predictors = survey.residuals, survey.predictors
        columns = [column for column in predictors if column.dense]
        if len(columns) > MOST_PAIRED:
            strength = [abs(np.corrcoef(column.linear[:, 0], residuals.y)[0, 1]) for column in columns]
            columns = [columns[k] for k in sorted(np.argsort(strength)[-MOST_PAIRED:])]
        terms = []
        for first, second in combinations(columns, 2):
            about = (first.name, second.name)
            if first.linear.shape[1] * second.linear.shape[1] <= _WIDEST_PRODUCT:
                product = first.linear[:, :, None] * second.linear[:, None, :]
                terms.append(Candidate(about, product.reshape(len(product), -1)))
            else:
                cells = np.unique(first.codes * second.levels + second.codes, return_inverse=True)[1]
                terms.append(Candidate(about, indicators(cells)))
        return in_mean(self.name, residuals, terms)

    def skipped(self, survey: Survey) -> list[Skipped]:
        if sum(column.dense for column in survey.predictors) <= MOST_PAIRED:
            return []
        sentence = (
            "With so many predictors, "
            "interactions were sought only among those most closely tied to the outcome."
        )
        return [Skipped(self.name, "too many predictors", sentence=sentence)]

    def words(self, check: Check) -> CheckWords:
        one, other = labels(check)
        pair = f"{one} and {other}" if one else ""
        depends = f"{one or 'one predictor'} depends on {other or 'another'}"
        return CheckWords(
            fault=f"the interaction of {pair}" if pair else "an interaction",
            title=f"the interaction of {pair or 'pairs of predictors'}",
            looks_for="a slope or gap that depends on another predictor",
            suggests=f"the link between {OUTCOME} and {depends}, though the model assumes that it does not",
            finding=f"The association with {depends}, which the model does not allow for.",
            advice=f"Try adding the interaction of {pair or 'those predictors'}.",
            consequence=remedies.ONE_FIGURE,
        )

    def repairs(self, misfit: Misfit, survey: Survey) -> Iterator[Attempt]:
        if misfit.columns:
            yield remedies.with_links(Product(*misfit.columns), misfit, survey)
            # Where some combinations have no rows, the others can still share their strength.
            if all(column.factor for column in survey.predictors if column.name in misfit.columns):
                yield Intercepts(misfit.columns)


KIND = InteractionCheck()
