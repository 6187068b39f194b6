"""What a report says of a time to an event, and of any other outcome that is censored."""

from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from bayesreport.render.points import in_points
from bayesreport.render.statements.base import Brief, Lead, Statement
from bayesreport.result import Quantity, Result, naming
from bayesreport.result.quantity import Variable
from bayesreport.result.question import Data
from bayesreport.result.summaries import Answer, Arm, Estimate, Survival


class _Words(Statement):
    template = "survival_words.html.j2"


@dataclass(frozen=True)
class SurvivalRemark(_Words):
    """A sentence that needs no figures; `about` are the columns that it names."""

    case: Literal[
        "averaged_over",
        "may_differ",
        "no_pooling",
        "means_extrapolate",
    ]
    about: tuple[Variable, ...] = ()


@dataclass(frozen=True)
class Named:
    """`name` is for a table, and `place` says where in a sentence: "in the placebo group"."""

    name: str
    arm: Arm
    place: str = ""


@dataclass(frozen=True)
class OfArms(_Words):
    """`time` is the headline time, and `arms` are those that the sentence concerns."""

    case: Literal[
        "events_in_all",
        "events_by_arm",
        "survival_in_all",
        "survival_in_two",
        "survival_in_several",
        "ratios_of_two",
        "hazard_ratio",
        "median_in_all",
        "medians",
        "higher_in_one",
        "median_beyond_in_all",
        "survival_term",
        "curves_caption",
        "survival_table",
        "median_table",
        "comparison_table",
    ]
    survival: Survival
    arms: tuple[Named, ...]
    asides: tuple[Statement | None, ...] = ()

    @property
    def time(self) -> Quantity:
        return self.survival.times[self.survival.headline]

    @property
    def event(self) -> str:
        return self.survival.event or "the event"

    @property
    def is_death(self) -> bool:
        """For any other event, a reader would take "survival" to mean staying alive."""
        return "death" in self.event.casefold()


@dataclass(frozen=True)
class SurvivalSeveral(_Words):
    case: Literal["in_turn", "paragraph"]
    parts: tuple[Statement | None, ...]


@dataclass(frozen=True)
class AtLimits(_Words):
    case: Literal["below_limit", "above_limit", "beyond_limits"]
    outcome: Variable
    data: Data


def lead(result: Result) -> Lead | None:
    survival, data = result.summaries.survival, result.question.data
    pooling = SurvivalRemark("no_pooling") if data.censored and data.groups else None
    if survival:
        return _of_times(result, in_points(survival), pooling)
    if not data.censored:
        return None
    below, above = data.censored_below, data.censored_above
    said = AtLimits(
        "beyond_limits" if below and above else "below_limit" if below else "above_limit",
        result.model.outcome,
        data,
    )
    return Lead(Brief.of(said), "", said, False, SurvivalSeveral("paragraph", (said, pooling)))


def arm_name(survival: Survival, arm: Arm) -> str:
    """With its column's label, where the level alone would not tell: "stage 2", but "placebo"."""
    telling = any(len(one.name) > 3 and any(map(str.isalpha, one.name)) for one in survival.arms)
    return arm.name if telling or survival.by is None else f"{survival.by.label} {arm.name}"


def _of_times(result: Result, survival: Survival, pooling: SurvivalRemark | None) -> Lead:
    answers, label = result.summaries.answers, survival.by.label if survival.by else ""
    names = [arm.name for arm in survival.arms]
    arms = tuple(
        Named(arm_name(survival, arm), arm, naming.at_level(label, arm.name, among=names))
        for arm in survival.arms
    )
    alone, pair = len(arms) == 1, len(arms) == 2
    ratios = arms[-1].arm.against[1:]
    beyond = not all(_reached(one.arm) for one in arms)
    averaged = SurvivalRemark("averaged_over", survival.others) if survival.others else None
    ranked = sorted(arms, key=lambda one: one.arm.survival[survival.headline].centre.value)
    sentences = Brief.of(
        OfArms("events_by_arm", survival, arms)
        if pair
        else OfArms("events_in_all", survival, arms)
        if alone
        else None,
        OfArms("survival_in_two", survival, arms)
        if pair
        else OfArms("survival_in_all" if alone else "survival_in_several", survival, (ranked[0], ranked[-1])),
        OfArms("ratios_of_two", survival, arms) if pair and ratios else None,
        OfArms("hazard_ratio", survival, arms) if pair and ratios[1:] else None,
        OfArms("higher_in_one", survival, arms)
        if pair and (result.summaries.asked or result.question.randomised)
        else None,
        spare=(
            OfArms("median_in_all" if alone else "medians", survival, arms)
            if not beyond and not arms[2:]
            else None,
            OfArms("median_beyond_in_all", survival, arms) if beyond and alone else None,
        ),
    )
    own = [
        answer
        for answer in answers
        if answer.estimates and answer.estimates[0].parameter in survival.parameters
    ]
    # The table of answers has the ratios that were asked for.
    compared = (
        tuple(Named(one.name, replace(one.arm, against=one.arm.against[:1])) for one in arms) if own else arms
    )
    expects = any(answer.kind != "estimate" for answer in answers) and result.question.data.censored
    details = (
        SurvivalSeveral(
            "paragraph",
            (
                OfArms("survival_term", survival, arms),
                averaged,
                SurvivalRemark("means_extrapolate") if expects else None,
                pooling,
            ),
        ),
        OfArms("survival_table", survival, arms),
        OfArms("median_table", survival, arms),
        None if alone else OfArms("comparison_table", survival, compared),
    )
    return Lead(
        sentences,
        "survival",
        OfArms(
            "curves_caption",
            survival,
            arms,
            (averaged, SurvivalRemark("may_differ") if averaged and not alone else None),
        ),
        first=not result.summaries.asked or answers[0] in own or answers[0].kind == "prediction",
        details=SurvivalSeveral("in_turn", details),
        replaces=answers
        if alone and not (result.summaries.asked or survival.others)
        else tuple(answer for answer in own if ratios and not _has_threshold(answer)),
    )


def _reached(arm: Arm) -> bool:
    return arm.median.centre.value <= arm.follow_up.value


def _has_threshold(answer: Answer) -> bool:
    main: Estimate = answer.estimates[0]
    return any(tail.threshold.value != main.no_effect for tail in main.tails)
