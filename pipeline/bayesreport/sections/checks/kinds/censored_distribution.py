"""The distribution of a censored measurement, against Kaplan-Meier's estimate of it."""

from collections.abc import Iterator

from bayesreport.result.checks import Check, CheckWords
from bayesreport.sections.checks import remedies
from bayesreport.sections.checks.censored import CensoredResiduals
from bayesreport.sections.checks.kind import OUTCOME, Attempt, CheckKind, Misfit, Remedy
from bayesreport.sections.checks.statistic import ResidualStatistic
from bayesreport.sections.checks.survey import Survey


class CensoredDistributionCheck(CheckKind):
    name = "censored distribution"
    place = 2

    def statistics(self, survey: Survey) -> list[ResidualStatistic]:
        residuals = survey.residuals
        return (
            residuals.overall(self.name)
            if isinstance(residuals, CensoredResiduals) and not survey.timed
            else []
        )

    def words(self, check: Check) -> CheckWords:
        return CheckWords(
            fault="the shape of the distribution",
            title="the widest gap between the fitted and observed distributions",
            looks_for="a distribution of the wrong shape",
            aside="allowing for the limits",
            suggests=f"the model has the wrong shape for the distribution of {OUTCOME}",
            finding="The data do not follow the model’s distribution, even allowing for the censoring.",
            advice="Try another family, or model only whether the outcome passes the limit.",
            consequence="So what it says of values beyond the limit, and of averages, may be wrong.",
        )

    def remedy(self, misfit: Misfit) -> Remedy | None:
        return remedies.logarithm(misfit)

    def repairs(self, misfit: Misfit, survey: Survey) -> Iterator[Attempt]:
        yield from remedies.other_shapes(misfit, survey)


KIND = CensoredDistributionCheck()
