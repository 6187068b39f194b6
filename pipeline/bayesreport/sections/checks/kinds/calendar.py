"""A weekly or yearly cycle, where the rows' order comes from dates."""

from collections.abc import Iterator

import numpy as np

from bayesreport.models.regression.changes import Cycle
from bayesreport.result.checks import Check, CheckWords
from bayesreport.sections.checks.columns import Covariate
from bayesreport.sections.checks.directions import Candidate, in_mean
from bayesreport.sections.checks.kind import OUTCOME, Attempt, CheckKind, Misfit, first_label
from bayesreport.sections.checks.statistic import ResidualStatistic
from bayesreport.sections.checks.survey import Survey

_YEAR = 365.25  # days


class CalendarCheck(CheckKind):
    name = "calendar"
    place = 140

    def statistics(self, survey: Survey) -> list[ResidualStatistic]:
        time = survey.order.time if survey.order and survey.order.temporal else None
        if time is None or time in survey.predictors:
            return []
        if not (time.dated and np.isfinite(time.values).all() and time.levels >= 14):
            return []
        weekday = Covariate(time.name, np.floor(time.values) % 7, category=True)
        daily = np.median(np.diff(np.unique(time.values))) < 7
        cycles = [Candidate((time.name,), weekday.linear)] if daily else []
        if np.ptp(time.values) > 2 * 365:
            angles = 2 * np.pi * time.values[:, None] / _YEAR * np.array([1, 2])
            cycles.append(Candidate((time.name,), np.hstack([np.sin(angles), np.cos(angles)])))
        return in_mean(self.name, survey.residuals, cycles)

    def words(self, check: Check) -> CheckWords:
        return CheckWords(
            fault="the weekly or yearly cycle",
            title=f"the weekly or yearly cycle in the residuals over {first_label(check)}",
            looks_for="days or seasons that differ",
            suggests=f"the model misses a weekly or yearly cycle in {OUTCOME}",
            finding="The model misses a cycle in the data that follows the calendar.",
            advice="Try adding the day of the week or the season as a predictor.",
        )

    def repairs(self, misfit: Misfit, survey: Survey) -> Iterator[Attempt]:
        yield Cycle(misfit.columns[0], 7, 6), Cycle(misfit.columns[0], _YEAR, 6)


KIND = CalendarCheck()
