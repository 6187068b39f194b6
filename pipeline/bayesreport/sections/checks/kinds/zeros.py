"""Too many zeros among counts, or too few."""

from collections.abc import Iterator

import numpy as np

from bayesreport.arrays import FloatArray
from bayesreport.distributions.families.base import Conditional
from bayesreport.distributions.families.two_part import Hurdle
from bayesreport.models.protocols import family_of
from bayesreport.models.regression.changes import Likelihood, Terms, Together
from bayesreport.result.checks import Check, CheckWords
from bayesreport.sections.checks import remedies
from bayesreport.sections.checks.kind import Attempt, CheckKind, Misfit, Remedy
from bayesreport.sections.checks.quantities import Outcomes, OutcomeStatistic
from bayesreport.sections.checks.refit import AdjustedSums
from bayesreport.sections.checks.residuals import Batch, ModelledResiduals
from bayesreport.sections.checks.statistic import ResidualStatistic
from bayesreport.sections.checks.survey import Survey

_INFLATED = Remedy("zero inflation", "A zero-inflated likelihood, or one with a hurdle, does that.")
_HURDLE = Remedy("hurdle", "A negative binomial with a hurdle allows any share of zeros.")


class ZerosCheck(CheckKind):
    name = "zeros"
    place = 30

    def statistics(self, survey: Survey) -> list[ResidualStatistic]:
        residuals = survey.residuals
        if (
            isinstance(residuals, ModelledResiduals)
            and residuals.counts
            and not residuals.fit.family.two_part
        ):
            return [_zeros(residuals)]
        return []

    def outcome_statistics(self, outcomes: Outcomes) -> list[OutcomeStatistic]:
        """Where the model has, or may have, a parameter for the zeros, and so the check may be unable to fail."""
        family = family_of(outcomes.fit)
        wanted = family.two_part if family else outcomes.found.residuals.counts and outcomes.complete
        return [OutcomeStatistic(self.name, lambda y, _: _count(y))] if wanted else []

    def words(self, check: Check) -> CheckWords:
        many = check.is_high
        return CheckWords(
            fault="the extra zeros" if many else "the lack of zeros",
            title="the number of zeros",
            looks_for="too many zeros, or too few",
            suggests=f"the data have {'more' if many else 'fewer'} zeros than the model expects",
            finding=f"The data have {'more' if many else 'fewer'} zeros than the model expects.",
            advice="Find out whether some rows could only ever be zero, "
            "and try modelling separately whether there is any count and how large it is."
            if many
            else "Find out whether rows with a zero went unrecorded; if so, the model must allow for that.",
            consequence=remedies.EXTREMES_WRONG,
        )

    def remedy(self, misfit: Misfit) -> Remedy | None:
        if misfit.family.size_option == "trials":
            return remedies.more_spread(misfit) if misfit.check.is_high else None
        if isinstance(misfit.family, Hurdle):
            return None
        return _INFLATED if misfit.check.is_high and not misfit.family.two_part else _HURDLE

    def repairs(self, misfit: Misfit, survey: Survey) -> Iterator[Attempt]:
        if misfit.family.size_option == "trials":
            yield from remedies.wider_counts(misfit)
            return
        if misfit.check.is_high and not misfit.family.two_part:
            inflated = [
                Likelihood(f"zero_inflated_{name}")
                for name in dict.fromkeys((misfit.family.name, "negbinomial"))
            ]
            # One chance of a zero for all rows would take an effect on the counts for the effect on the mean.
            if columns := tuple(column.name for column in remedies.strongest(survey)):
                yield tuple(Together((one, Terms(columns, "zi"))) for one in inflated)
            yield tuple(inflated)
        yield Likelihood("hurdle_negbinomial")


def _count(y: FloatArray) -> FloatArray:
    return np.asarray((y == 0).sum(axis=-1), dtype=float)


def _surplus(conditional: Conditional, y: FloatArray) -> list[FloatArray]:
    return [(y == 0) - np.exp(conditional.log_density(np.zeros(y.shape[-1])))]


def _zeros(residuals: ModelledResiduals) -> ResidualStatistic:
    """The number of zeros, less the part of it that refitting the parameters would take up."""
    sums = (
        None if residuals.by_draw else AdjustedSums(residuals.refit, _surplus, np.ones((len(residuals.y), 1)))
    )

    def excess(batch: Batch) -> FloatArray:
        return np.asarray((sums(*batch.simulated) if sums else _surplus(*batch.simulated)[0]).sum(axis=1))

    return ResidualStatistic(
        ZerosCheck.name,
        excess,
        lambda: residuals.extensions.zeros(),
        "either",
        count=float(_count(residuals.y)),
        twin=_count,
    )


KIND = ZerosCheck()
