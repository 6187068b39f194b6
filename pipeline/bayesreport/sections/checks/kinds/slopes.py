"""Effects that differ between groups although the model gives them all the same one."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from bayesreport.arrays import FloatArray, stream
from bayesreport.models.regression.changes import VaryingSlope
from bayesreport.result.checks import Check, CheckWords
from bayesreport.sections.checks import remedies
from bayesreport.sections.checks.directions import Candidate, in_mean, indicators
from bayesreport.sections.checks.kind import OUTCOME, Attempt, CheckKind, Misfit, labels
from bayesreport.sections.checks.projection import ResidualProjection
from bayesreport.sections.checks.statistic import ResidualStatistic
from bayesreport.sections.checks.survey import MOST_PAIRED, Survey


class SlopesCheck(CheckKind):
    name = "slopes"
    place = 90

    def statistics(self, survey: Survey) -> list[ResidualStatistic]:
        residuals, groups, predictors = survey.residuals, survey.groups, survey.predictors
        terms, weights = [], residuals.weight**2
        for group in groups:
            for column in [column for column in predictors if column.dense][:MOST_PAIRED]:
                slopes = []
                for x in column.linear.T:
                    means = np.bincount(group.codes, weights * x) / np.bincount(group.codes, weights)
                    within = np.where(abs(x - means[group.codes]) > 1e-9, x - means[group.codes], 0)
                    slope = indicators(group.codes, within)
                    if not _spanned(
                        residuals.whitened(slope),
                        residuals.weight,
                        residuals.projection.groups.get(group.name),
                    ):
                        slopes.append(slope)
                if slopes:
                    terms.append(Candidate((column.name, group.name), sparse.hstack(slopes, format="csr")))
        return in_mean(self.name, residuals, terms)

    def words(self, check: Check) -> CheckWords:
        one, group = labels(check)
        return CheckWords(
            fault=f"slopes that vary by {group or 'group'}",
            title=f"the variation in the slope on {one} by {group}"
            if one
            else "the variation in slopes between groups",
            looks_for="slopes that differ between groups",
            suggests=f"the link between {OUTCOME} and {one or 'a predictor'} "
            f"differs from one {group or 'group'} to another",
            finding=f"The {f'association with {one} differs' if one else 'slopes differ'} from one {group or 'group'} "
            "to another, which the model does not allow for.",
            advice=f"Try letting the slope on {one} vary by {group}."
            if one
            else "Try letting slopes vary by group.",
            consequence=remedies.ONE_FIGURE,
        )

    def repairs(self, misfit: Misfit, survey: Survey) -> Iterator[Attempt]:
        if misfit.columns:
            yield VaryingSlope(*misfit.columns)


def _spanned(slopes: Any, weight: FloatArray, effects: Any) -> bool:
    """Whether a grouping's own effects can already make these slopes, as shown by one random mix of them."""
    mix = (weight * (slopes @ stream(0, "slopes").standard_normal(slopes.shape[1])))[None]
    if effects is None or not mix.any():
        return not mix.any()
    lengths = np.sqrt((effects**2).sum(axis=0)) + 1e-300
    free = ResidualProjection(np.zeros((len(weight), 0)), {"": effects @ sparse.diags_array(1e4 / lengths)})
    return bool((free(mix) ** 2).sum() < 0.01 * (mix**2).sum())


KIND = SlopesCheck()
