"""What one kind of check provides: when it applies, its statistic, its words, its advice and its repairs."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from msgspec import structs

from bayesreport.distributions.families import Family
from bayesreport.inference.problem import Response
from bayesreport.models.fit import Fit
from bayesreport.models.parts import FittedRows
from bayesreport.models.protocols import HasFamily
from bayesreport.models.regression.changes import Change
from bayesreport.result import naming
from bayesreport.result.checks import Check, CheckWords, Skipped
from bayesreport.sections.checks.quantities import Outcomes, OutcomeStatistic
from bayesreport.sections.checks.statistic import ResidualStatistic
from bayesreport.sections.checks.survey import Survey

OUTCOME = "{outcome}"  # in `CheckWords.suggests`, where it gives way to the outcome's label

# A change to try, or several rivals, of which the one that predicts best is tried.
Attempt = Change | tuple[Change, ...]


class Remedy(NamedTuple):
    """A change of model that suits a flag and these data, and the sentence that advises it."""

    name: str
    sentence: str


@dataclass(frozen=True)
class Misfit:
    """A flag on a model whose likelihood is known. `flagged` names the kinds of all its flags."""

    check: Check
    fit: HasFamily
    rows: FittedRows
    family: Family
    flagged: Collection[str]

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self.check.about)

    @property
    def own_parameters(self) -> tuple[str, ...]:
        """The family's, with its spread first and any chance of a zero last."""
        return tuple(
            one.name for one in self.family.parameters(Response(self.rows.y, self.rows.size)) if one.link
        )

    @property
    def identity_link(self) -> bool:
        return bool(np.ptp(np.diff(self.family.link.inverse(np.arange(3.0)))) < 1e-9)


class CheckKind(ABC):
    """`name` is the result's `Check.kind`, and opens each check's name unless there is a `heading`.

    `place` orders the checks that passed. After a repair, a kind that is not `always_rechecked` is run again only
    if it had a flag.
    """

    name: ClassVar[str]
    heading: ClassVar[str | None] = None
    place: ClassVar[float] = 100
    always_rechecked: ClassVar[bool] = True
    of_order: ClassVar[bool] = False  # whether its repairs take the rows' order for time

    def statistics(self, survey: Survey) -> Sequence[ResidualStatistic]:
        """Judged against refitted replicates, within the shared allowance. None where the kind does not apply."""
        return ()

    def outcome_statistics(self, outcomes: Outcomes) -> Sequence[OutcomeStatistic]:
        """Judged against posterior predictive replicates, and tested for whether they could have failed."""
        return ()

    def skipped(self, survey: Survey) -> Sequence[Skipped]:
        """What a reader would expect this kind to have looked at, and it did not."""
        return ()

    @abstractmethod
    def words(self, check: Check) -> CheckWords: ...

    def remedy(self, misfit: Misfit) -> Remedy | None:
        """Only a change that these data allow, and that the model has not made already."""
        return None

    def repairs(self, misfit: Misfit, survey: Survey) -> Iterable[Attempt]:
        """The smallest extension first. One that the model has already, or that the data refuse, is passed over."""
        return ()

    def explained(self, check: Check, fit: Fit, flagged: Collection[str] = ()) -> Check:
        """The check with its words and, if it is flagged, its remedy."""
        remedy = None
        # A fit made elsewhere does not say what it has tried.
        if check.verdict == "flagged" and fit.rows and isinstance(fit, HasFamily):
            remedy = self.remedy(Misfit(check, fit, fit.rows, fit.family, flagged))
        check = structs.replace(check, remedy=remedy.name if remedy else None)
        words = self.words(check)
        suggests = words.suggests.replace(OUTCOME, _outcome(fit))
        words = structs.replace(words, suggests=suggests, remedy=remedy.sentence if remedy else "")
        return structs.replace(check, words=words)


def _outcome(fit: Fit) -> str:
    if not fit.rows:
        return "the outcome"
    outcome = fit.rows.outcome
    return naming.stated(outcome.label) if outcome.from_name else naming.with_article(outcome.label)


def first_label(check: Check) -> str:
    """Of the column that the check is about; empty if none stands out."""
    return check.about[0].label if check.about else ""


def labels(check: Check) -> tuple[str, str]:
    """Of the pair of columns that the check is about; both empty if none stands out."""
    return (check.about[0].label, check.about[1].label) if check.about else ("", "")


def column_words(check: Check) -> str:
    """`first_label`, marked as a column if the author gave it no label, since it could pass for an ordinary word."""
    bare = check.about and check.about[0].label == check.about[0].name and check.verdict != "cannot-fail"
    return f"the column “{first_label(check)}”" if bare else first_label(check)
