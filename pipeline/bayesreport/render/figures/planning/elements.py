"""Marks and words that the plans of several figures share."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from bayesreport.render import numbers, selection
from bayesreport.render.figures.charts import Ink, IntervalBar, ReferenceLine, Trace
from bayesreport.render.numbers import named, plain
from bayesreport.result import Interval, Quantity, printed
from bayesreport.result.digits import loose
from bayesreport.result.effects import Observed
from bayesreport.result.estimates import Estimate
from bayesreport.result.quantity import Curve, Tail

INKS: dict[str, Ink] = {"credible": "posterior", "predictive": "predictive"}
_FAR = 3  # widths of the intervals


def curve_trace(curve: Curve, ink: Ink, label: str = "") -> Trace:
    if ink == "prior":
        return Trace("rings" if curve.discrete else "line", ink, curve.x, curve.y, label=label)
    return Trace("bars" if curve.discrete else "area", ink, curve.x, curve.y, label=label)


def interval_span(interval: Interval, centre: Quantity | None, label: str = "") -> IntervalBar:
    ink = INKS.get(interval.kind, "predictive")
    return IntervalBar(ink, interval.low.value, interval.high.value, centre.value if centre else None, label)


def interval_words(interval: Interval, unit: bool = False) -> str:
    return f"{named(interval)} {plain(numbers.span(interval, unit))}"


def threshold_rules(tails: Sequence[Tail], percent: bool = False) -> tuple[ReferenceLine, ...]:
    shown = numbers.chance if percent else numbers.number
    amounts = {at.value: plain(shown(at)) for t in tails if t.side != "exactly" for at in t.limits}
    # Several lines close together have room only for their values.
    word = "threshold " * (len(amounts) == 1)
    return tuple(ReferenceLine(at, word + label, dashed=True) for at, label in list(amounts.items())[:3])


def abreast(count: int) -> int:
    return 2 if count == 4 else min(count, 3)


def estimate_rules(
    estimates: Sequence[Estimate], thresholds: bool = True, always: bool = False
) -> tuple[ReferenceLine, ...]:
    """The first one's thresholds, and the line of no effect unless reaching it would shrink every interval to a dot."""
    first = estimates[0]
    rules: tuple[ReferenceLine, ...] = ()
    if thresholds and not selection.is_directional(first):
        rules = threshold_rules(first.tails, selection.in_percent(first))
    ends = [end.value for one in estimates for end in (one.intervals[0].low, one.intervals[0].high)]
    reach = math.inf if always else _FAR * (max(ends) - min(ends))
    low, high, none = min(ends), max(ends), first.no_effect
    if none is None or any(rule.at == none for rule in rules) or max(low - none, none - high) > reach:
        return rules
    return *rules, ReferenceLine(none)


def with_interval(estimate: Estimate) -> str:
    """For a column of figures: "0.49 (0.33 to 0.71)"."""
    centre, low, high = _figures(estimate)
    return f"{centre} ({low} to {high})"


def interval_alone(estimate: Estimate) -> str:
    return " to ".join(_figures(estimate)[1:])


def _figures(estimate: Estimate) -> list[str]:
    """The centre and the ends, with the digits that the text gives them.

    A column has little room, so a digit that would need its Monte Carlo error is dropped if it can be spared.
    """
    low, high = estimate.intervals[0].low, estimate.intervals[0].high
    places = [
        numbers.no_finer(estimate.centre, estimate.intervals[0]).place,
        printed(low, high).place,
        printed(high, low).place,
    ]
    no_effect = () if estimate.no_effect is None else (estimate.no_effect,)

    def text(one: Quantity, start: int) -> str:
        looser = (one, loose(one, no_effect), loose(one), replace(one, rounding=None))
        shown = next((form for form in looser if not printed(form, start=start).error), looser[-1])
        return plain(numbers.at_place(shown, start))

    figures = list(map(text, (estimate.centre, low, high), places))
    # A centre that needs a digit more than its ends, only to stay off zero, has no digit worth giving.
    if (
        estimate.no_effect == 0
        and low.value < 0 < high.value
        and abs(estimate.centre.value) < 10.0 ** min(places[1:]) / 2
    ):
        figures[0] = "≈0"
    return figures


def observed_words(observed: Observed | None, briefly: bool = False) -> str:
    """The events and what they are out of, or else the mean and the rows behind it."""
    if observed is None:
        return "–"
    rows, events, out_of, mean = (
        one and plain(numbers.cell(one))
        for one in (observed.rows, observed.events, observed.out_of, observed.mean)
    )
    if events and briefly:
        return f"{events}/{out_of or rows}"
    if events and observed.mean:
        if observed.mean.scale == "proportion":
            return f"{events} of {out_of} ({plain(numbers.observed_share(observed.mean))})"
        return f"{mean} ({events}/{out_of})"
    if events:
        return f"{events} of {out_of or rows}"
    return f"{mean} (n = {rows})" if mean else f"n = {rows}"
