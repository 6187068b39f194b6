"""Patterns in the residuals' sizes (Glejser 1969), which a few outliers disturb less than their squares."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from bayesreport.arrays import FloatArray
from bayesreport.result.checks import Check, CheckWords
from bayesreport.sections.checks import remedies
from bayesreport.sections.checks.directions import Candidate, Search, indicators, searched
from bayesreport.sections.checks.kind import OUTCOME, Attempt, CheckKind, Misfit, Remedy, first_label
from bayesreport.sections.checks.projection import ResidualProjection
from bayesreport.sections.checks.residuals import TINY, Batch
from bayesreport.sections.checks.statistic import ResidualStatistic
from bayesreport.sections.checks.survey import Survey


class UnequalVarianceCheck(CheckKind):
    name = "fanning"
    heading = "unequal variance"
    place = 80

    def statistics(self, survey: Survey) -> list[ResidualStatistic]:
        residuals, level = survey.residuals, survey.level
        if residuals.discrete or survey.timed:
            return []
        crowded = [group for group in survey.groups if group.levels <= len(residuals.y) / 3]
        columns = survey.predictors + survey.elsewhere + crowded + survey.sizes
        columns = [column for column in columns if column.name not in survey.smoothed(1)]
        terms = []
        for column in (*columns, *([level] if len(columns) > 1 else [])):
            about = (column.name,) if column.name else ()
            if column.factor:
                terms.append(Candidate(about, column.linear if column.dense else indicators(column.codes)))
            else:
                terms += [Candidate(about, column.ranks[:, None]), Candidate(about, column.waves(2))]
        counts = np.asarray(residuals.projection.share > 1e-6, dtype=float)
        fitted = ResidualProjection(counts[:, None] * residuals.own_spread)
        search = Search(terms, counts, fitted)

        def squares(batch: Batch) -> FloatArray:
            sizes = fitted(np.minimum(abs(batch.standard), 3))
            return np.asarray(
                search.squares(sizes) * counts.sum() / (np.vecdot(sizes, sizes)[:, None] + TINY)
            )

        def improvement(term: Candidate) -> float:
            return variance_improvement(residuals.observed.standard[0], term.columns)

        return searched(self.name, search, residuals, squares, improvement)

    def words(self, check: Check) -> CheckWords:
        one = first_label(check)
        return CheckWords(
            fault=f"scatter that varies with {one}" if one else "unequal scatter",
            title=f"the change in the residuals’ spread with {one or 'the predictors'}",
            looks_for="unequal variance",
            suggests=f"the spread of {OUTCOME} depends on {one} in a way that the model misses"
            if one
            else f"the spread of {OUTCOME} varies in a way that the model misses",
            finding=f"The spread of the data changes with {one or 'the predicted value'}, and the model misses that.",
            advice="As it stands, the predictive intervals are too narrow for some rows and too wide for others."
            + ("" if check.remedy else " Try fitting the noisier rows apart."),
            consequence=remedies.EXTREMES_WRONG,
        )

    def remedy(self, misfit: Misfit) -> Remedy | None:
        if not remedies.is_measured(misfit):
            return None
        fitted = misfit.fit.fitted().mean()[0]
        seen = misfit.rows.limits.sides(misfit.rows.y) == 0
        grows = np.abs(misfit.rows.y - fitted)[seen] @ (fitted[seen] - fitted[seen].mean()) > 0
        other = remedies.for_outcome(misfit) or (remedies.logarithm(misfit) if grows else None)
        spread, about = misfit.fit.linear_predictors()[1:2], misfit.check.about
        if not spread:
            return other
        if about and about[0].name in spread[0].columns:
            return Remedy(
                "spread formula", f"Try a smooth in {about[0].label}, in the formula for the spread."
            )
        follows = first_label(misfit.check) or "the predictors"
        return other or Remedy(
            "spread formula", f"Try a formula for the spread, so that it can change with {follows}."
        )

    def repairs(self, misfit: Misfit, survey: Survey) -> Iterator[Attempt]:
        formulas = list(remedies.spread_formula(misfit, survey))
        yield *formulas[:1], *(remedies.for_amounts(misfit, survey) if misfit.identity_link else ())
        yield from formulas[1:]


def variance_improvement(z: FloatArray, columns: Any) -> float:
    """A log variance that is linear in the columns (Harvey 1976), or one for each level if they are sparse."""
    squares = z**2 / (np.mean(z**2) + 1e-300) + 1e-9
    if sparse.issparse(columns):
        members = (columns != 0).astype(float)
        sizes = members.sum(axis=0)
        return float(-sizes @ np.log(members.T @ squares / sizes) / 2)
    design = np.column_stack([np.ones(len(z)), columns])
    solve, log_variance = np.linalg.pinv(design), np.zeros(len(z))
    for _ in range(30):
        step = design @ (solve @ (squares * np.exp(-log_variance) - 1))
        log_variance += step / max(1, abs(step).max())
    return float((squares.sum() - (log_variance + squares * np.exp(-log_variance)).sum()) / 2)


KIND = UnequalVarianceCheck()
