"""Whether a series' one-step errors resemble those of a year, a week or a day before."""

from collections.abc import Iterator

from bayesreport.arrays import FloatArray
from bayesreport.models.protocols import Serial
from bayesreport.models.regression.changes import Cycle
from bayesreport.result.checks import Check, CheckWords
from bayesreport.sections.checks.improvements import price
from bayesreport.sections.checks.kind import OUTCOME, Attempt, CheckKind, Misfit, first_label
from bayesreport.sections.checks.kinds.remaining_correlation import correlation, pairs_apart
from bayesreport.sections.checks.residuals import Batch, ModelledResiduals
from bayesreport.sections.checks.statistic import ResidualStatistic
from bayesreport.sections.checks.survey import Survey

_MONTH = 365.25 / 12  # days
_MOST_CURVES = 11


class SeasonalCorrelationCheck(CheckKind):
    name = "seasonal correlation"
    place = 155

    def statistics(self, survey: Survey) -> list[ResidualStatistic]:
        fit, residuals = survey.fit, survey.residuals
        if (
            not isinstance(fit, Serial)
            or not isinstance(residuals, ModelledResiduals)
            or not fit.series.season
        ):
            return []
        pairs = pairs_apart(fit, residuals.index, round(fit.series.season))
        if pairs is None:
            return []

        def size(batch: Batch) -> FloatArray:
            return correlation(batch, *pairs)

        def improvement() -> float:
            return float(size(residuals.observed)[0] ** 2 / 2 - price(len(residuals.y)))

        return [
            ResidualStatistic(
                self.name, size, improvement, unit="standard errors", about=(fit.series.column,)
            )
        ]

    def words(self, check: Check) -> CheckWords:
        return CheckWords(
            fault="the seasonal pattern",
            title=f"the correlation of residuals one seasonal cycle apart in {first_label(check)}",
            looks_for="a seasonal pattern that the model lacks",
            suggests=f"the model misses part of the seasonal pattern in {OUTCOME}",
            finding="The model’s errors repeat from one seasonal cycle to the next.",
            advice="Try the month, the day of the week or the hour as a predictor; "
            "if the model has it already, the pattern itself is changing, and recent data may forecast better.",
            consequence="So its forecasts may be too high in some seasons and too low in others.",
        )

    def repairs(self, misfit: Misfit, survey: Survey) -> Iterator[Attempt]:
        assert isinstance(misfit.fit, Serial)
        series = misfit.fit.series
        if season := series.season:
            period = season * series.step * (_MONTH if series.monthly else 1)
            yield Cycle(series.column, period, min(season - 1, _MOST_CURVES))


KIND = SeasonalCorrelationCheck()
