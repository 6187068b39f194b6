"""Differences between probabilities in percentage points, which a per cent sign would misstate."""

from typing import Any

from msgspec.structs import replace

from bayesreport.result import Interval, Quantity
from bayesreport.result.quantity import POINTS, restated
from bayesreport.result.report import Part, rewritten
from bayesreport.result.sensitivity import Position
from bayesreport.result.summaries import Estimate


def in_points(part: Part) -> Part:
    """Any part of a result, with each such number in it restated."""
    return rewritten(part, _hundredfold)


def in_millions(estimates: tuple[Estimate, ...]) -> tuple[Estimate, ...]:
    """If every one is that large: "1.52 million" for "1520 thousand"."""
    if not all(one.centre.unit.startswith("thousand") and one.centre.value >= 1000 for one in estimates):
        return estimates
    return rewritten(estimates, _thousandth)


def as_sizes(before: Position, after: Position) -> tuple[Position, Position]:
    """Two negative differences without their signs, for a reader who has been told "so much lower"."""

    def turned(one: Position) -> Position:
        centre, interval = negated(one.centre, one.interval)
        return replace(one, centre=centre, interval=interval)

    return (
        (turned(before), turned(after))
        if max(before.centre.value, after.centre.value) < 0
        else (before, after)
    )


def negated(centre: Quantity, interval: Interval) -> tuple[Quantity, Interval]:
    centre, low, high = (
        restated(one, f"{one.name}/size", one.unit, -1) for one in (centre, interval.high, interval.low)
    )
    return centre, replace(interval, low=low, high=high)


def _thousandth(part: Any) -> Any:
    if isinstance(part, Quantity) and part.unit.startswith("thousand"):
        return restated(part, f"{part.name}/millions", part.unit.replace("thousand", "million", 1), 0.001)
    return part


def _hundredfold(part: Any) -> Any:
    if isinstance(part, Quantity) and part.scale == "proportion difference":
        return restated(part, f"{part.name}/points", POINTS, 100)
    if isinstance(part, Estimate) and part.centre.scale == "proportion difference":
        curve, prior_curve = (
            one and replace(one, x=tuple(100 * x for x in one.x)) for one in (part.curve, part.prior_curve)
        )
        return replace(part, curve=curve, prior_curve=prior_curve)
    return part
