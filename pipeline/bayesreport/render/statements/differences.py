"""One sentence for how much higher or lower an outcome is, whether from a coefficient, a contrast or an effect."""

import math
from dataclasses import dataclass
from typing import Literal

from bayesreport.render import selection
from bayesreport.render.statements.base import Statement
from bayesreport.render.statements.thresholds import Way, way
from bayesreport.result import Quantity, printed
from bayesreport.result.summaries import Estimate, Gap

_MOST_AS_PERCENTAGE = 2  # "150% higher" is often misread
_LEANS = (
    1 / 6
)  # of a 95% interval that lies beyond no difference, at which the chance of that is about a tenth

Finding = Literal["differs", "leans", "does_not_clearly_differ", "caused"]


class _Difference(Statement):
    template = "difference_words.html.j2"


@dataclass(frozen=True)
class Size(_Difference):
    """So much higher or lower. One that is `next_to_nothing` has no digit worth giving."""

    case: Literal["by_amount", "by_factor", "next_to_nothing"]
    estimate: Estimate
    gap: Gap
    way: Way


@dataclass(frozen=True)
class Reach(_Difference):
    """The interval, which may start on the other side of no difference."""

    case: Literal["one_way", "both_ways", "from_no_difference", "of_ratio", "of_factor"]
    estimate: Estimate
    gap: Gap
    way: Way


@dataclass(frozen=True)
class Difference(_Difference):
    """`opening` says what was held or adjusted for, and `scope` what is compared. A `cause` was assigned at random."""

    case: Finding
    opening: Statement | None
    subject: str
    plural: bool
    size: Size
    scope: Statement | str
    reach: Reach | None
    cause: str = ""


def difference(
    estimate: Estimate,
    gap: Gap,
    *,
    scope: Statement | str = "",
    opening: Statement | None = None,
    subject: str = "",
    cause: str = "",
) -> Difference:
    amount = size(estimate, gap)
    case: Finding = "caused" if cause else "differs"
    if is_unsettled(estimate):
        case = "leans" if has_direction(estimate) else "does_not_clearly_differ"
    if case == "does_not_clearly_differ" and opening and opening.case == "by_the_model":
        opening = None  # the next sentence says whose estimate it is
    plural = selection.is_of_odds(estimate)
    subject, scope = subject or gap.subject, scope or gap.scope
    return Difference(case, opening, subject, plural, amount, scope, reach(estimate, gap), cause)


def is_unsettled(estimate: Estimate) -> bool:
    main, null = estimate.intervals[0], estimate.no_effect
    return null is not None and main.low.value <= null <= main.high.value


def has_direction(estimate: Estimate) -> bool:
    """Whether its sentence says "higher" or "lower"."""
    if estimate.gap is None or size(estimate, estimate.gap).case == "next_to_nothing":
        return False
    return not is_unsettled(estimate) or _leans(estimate)


def size(estimate: Estimate, gap: Gap) -> Size:
    shown = printed(gap.size)
    if is_unsettled(estimate) and (_prints_as_zero(gap.size) or shown.is_bound or shown.error):
        return Size("next_to_nothing", estimate, gap, way(gap.higher))
    return Size("by_factor" if _is_large_ratio(estimate) else "by_amount", estimate, gap, way(gap.higher))


def reach(estimate: Estimate, gap: Gap) -> Reach:
    parts = estimate, gap, way(gap.higher)
    if estimate.no_effect == 1:
        return Reach("of_factor" if _is_large_ratio(estimate) else "of_ratio", *parts)
    # Such an end would need its error beside it, in brackets within brackets, only to show its sign.
    barely = printed(gap.interval.low, gap.interval.high).is_barely_off(gap.interval.low.value)
    if barely or (gap.reverse and _prints_as_zero(gap.reverse)):
        return Reach("from_no_difference", *parts)
    return Reach("both_ways" if gap.reverse else "one_way", *parts)


def _leans(estimate: Estimate) -> bool:
    """Whether no difference lies near an end of the interval."""
    ends = estimate.intervals[0].low.value, estimate.intervals[0].high.value
    low, high = map(math.log, ends) if estimate.no_effect == 1 and ends[0] > 0 else ends
    return min(-low, high) <= _LEANS * (high - low)


def _is_large_ratio(estimate: Estimate) -> bool:
    return estimate.no_effect == 1 and estimate.centre.value >= _MOST_AS_PERCENTAGE


def _prints_as_zero(quantity: Quantity) -> bool:
    shown = printed(quantity)
    return not (shown.text.strip("0.") or shown.is_bound or shown.error)
