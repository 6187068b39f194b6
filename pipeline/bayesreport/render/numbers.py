"""Quantities as page text: each in a <data> element, with its qualifier and its unit."""

import unicodedata
from collections.abc import Sequence
from decimal import Decimal

from markupsafe import Markup, escape
from msgspec.structs import replace

from bayesreport.render.words import as_html, singular
from bayesreport.result import Interval, Quantity, printed
from bayesreport.result.digits import Printed, rough, shortfall, usual_place
from bayesreport.result.quantity import POINTS, Rounding, Tail
from bayesreport.result.summaries import Setting

Cell = Quantity | Interval | None

_MULTIPLES = ("thousand", "million", "billion")
_BASES = {
    "exact": "Exact: computed without simulation",
    "observed": "Observed: counted or measured, not estimated",
    "assumed": "Assumed: an input to the analysis",
}


def number(quantity: Quantity, other_end: Quantity | None = None) -> Markup:
    """For a table: the digits alone, unless they are a bound."""
    return _written(quantity, printed(quantity, other_end))


def amount(quantity: Quantity, unit: bool = True, about: bool = True) -> Markup:
    """For prose: "about 4.85 million gallons"."""
    return _written(quantity, printed(quantity), *_affixes(quantity, unit=unit), about=about)


def chance(quantity: Quantity, about: bool = True) -> Markup:
    """A probability or a share, as a percentage with the same digits."""
    return _written(quantity, _as_percentage(printed(quantity)), about=about)


def among(
    quantity: Quantity, others: Sequence[Quantity], percent: bool = False, unit: bool = False
) -> Markup:
    """For a table: no finer than the least precise of its kind, so that rounding cannot pass for a move.

    Numbers that lack the draws for a needed digit do not set the precision, since theirs would hide real moves.
    """
    error = max(one.mcse or 0 for one in (quantity, *(one for one in others if shortfall(one) <= 1)))
    alike = replace(quantity, spread=others[0].spread)
    shown = printed(
        alike, start=usual_place(replace(alike, basis="simulated", mcse=error)) if error else None
    )
    if percent or quantity.form == "probability":
        return _written(quantity, _as_percentage(shown))
    return _written(quantity, shown, *_affixes(quantity, unit=True) if unit else ())


def at_place(quantity: Quantity, place: int) -> Markup:
    """For a column of figures: as coarse as `place` if its meaning allows, and with 0 for a bound such as "under 1".

    A proportion is a percentage, and keeps its bound.
    """
    shown = printed(quantity, start=place)
    if shown.is_bound and quantity.scale != "proportion":
        shown = Printed(f"{0:.{max(-shown.place, 0)}f}", "", shown.place)
    return _written(quantity, _as_percentage(shown) if quantity.scale == "proportion" else shown)


def between(low: Quantity, high: Quantity, unit: bool = True, word: str = "to") -> Markup:
    """Two ends at the same precision, with one unit."""
    before, after = _affixes(low, high, unit=unit)
    first = _written(low, printed(low, high), before, "%" * (after == "%"), end=True)
    return first + f" {word}\xa0" + _written(high, printed(high, low), before, after, end=True)


def ends(interval: Interval) -> Markup:
    """For a table whose headings name the interval and its unit."""
    pairs = (interval.low, interval.high), (interval.high, interval.low)
    low, high = (_written(one, printed(one, other), end=True) for one, other in pairs)
    return low + " to\xa0" + high


def ends_near(interval: Interval, no_effect: float) -> Markup:
    """For brackets, which have no room for an error: an end that needs one to stay off no effect is "just over 1"."""

    def end(one: Quantity, other: Quantity) -> Markup:
        shown = printed(rough(one, other), other)
        if shown.is_barely_off(one.value - no_effect):
            return Markup("just {} {:g}").format("over" if one.value > no_effect else "under", no_effect)
        return _written(one, shown, end=True)

    return end(interval.low, interval.high) + " to\xa0" + end(interval.high, interval.low)


def reach(interval: Interval) -> Markup:
    """For the brackets after a difference: "2 to 11 points"."""
    return between(_short(interval.low), _short(interval.high))


def briefly(quantity: Quantity) -> Markup:
    """One end of such an interval, after an estimate that has given the unit: "2 points", but "2" for 2 kg."""
    return amount(_short(quantity), quantity.unit in (POINTS, "%"), about=False)


def share(quantity: Quantity, about: bool = False) -> Markup:
    """A share in whole per cent, unless it is near either end."""
    nearer = min(quantity.value, 1 - quantity.value)
    start = -2 if nearer >= 0.05 or not nearer else -3
    start = max(start, usual_place(quantity)) if quantity.mcse else start
    return _written(quantity, _as_percentage(printed(quantity, start=start)), about=about)


def observed_share(quantity: Quantity) -> Markup:
    """Beside its counts, to a tenth of a per cent."""
    return at_place(quantity, -3)


def _short(quantity: Quantity) -> Quantity:
    return replace(quantity, unit="points") if quantity.unit == POINTS else quantity


def span(interval: Interval, unit: bool = True) -> Markup:
    """For prose: "about 4.62 to 5.08 million gallons"."""
    return _qualified(_about(interval), between(interval.low, interval.high, unit))


def percentages(interval: Interval, about: bool = True) -> Markup:
    """An interval for a probability or a proportion: "about 45% to 51%"."""
    pairs = (interval.low, interval.high), (interval.high, interval.low)
    low, high = (_written(one, _as_percentage(printed(one, other)), end=True) for one, other in pairs)
    return _qualified(_about(interval) if about else "", low + " to\xa0" + high)


def cell(content: Cell, percent: bool = True) -> Markup:
    """For a table: a number, an interval or a dash. A probability or a proportion is a percentage."""
    if content is None:
        return Markup("–")
    if isinstance(content, Interval):
        share = percent and content.low.scale == "proportion"
        return percentages(content, about=False) if share else ends(content)
    share = percent and (content.scale == "proportion" or content.form == "probability")
    return chance(content, about=False) if share else number(content)


def rounded(quantity: Quantity, interval: Interval, percent: bool = False, unit: bool = True) -> Markup:
    """For a headline: no finer than the interval beside it."""
    shown = no_finer(quantity, interval)
    if percent:
        return _written(quantity, _as_percentage(shown), about=True)
    return _written(quantity, shown, *_affixes(quantity, unit=unit), about=True)


def like(quantity: Quantity, first: Quantity, interval: Interval, percent: bool = False) -> Markup:
    """What a headline's figure becomes under other assumptions: no finer than the `first` was given."""
    shown = _like(quantity, first, interval)
    if shown.error and abs(quantity.value) <= 10.0 ** no_finer(first, interval).place:
        return Markup("almost zero")
    if percent:
        return _written(quantity, _as_percentage(shown), about=True)
    return _written(quantity, shown, *_affixes(quantity, unit=True), about=True)


def _like(quantity: Quantity, first: Quantity, interval: Interval) -> Printed:
    marks = Rounding(landmarks=quantity.rounding.landmarks) if quantity.rounding else None
    return printed(
        replace(quantity, spread=first.spread, rounding=marks), start=no_finer(first, interval).place
    )


def print_alike(quantity: Quantity, first: Quantity, interval: Interval) -> bool:
    """Whether the `first` would read the same, at the digits that `like` gives the other."""
    return (
        _like(quantity, first, interval).text
        == _like(replace(quantity, value=first.value), first, interval).text
    )


def beside(quantity: Quantity, interval: Interval) -> Markup:
    """For a table: `rounded`, with no qualifier or unit."""
    shown = no_finer(quantity, interval)
    return _written(quantity, _as_percentage(shown) if quantity.scale == "proportion" else shown)


def no_finer(quantity: Quantity, interval: Interval) -> Printed:
    ends = [replace(end, spread=quantity.spread) for end in (interval.low, interval.high)]
    places = (*map(usual_place, ends), *(printed(end).place for end in ends))
    return printed(quantity, start=max(usual_place(quantity), *places))


def event(tail: Tail, unit: bool = True) -> Markup:
    """The values that a tail covers: "more than 5 million gallons", or "9 or more calls"."""
    if tail.upper:
        return "between " + between(tail.threshold, tail.upper, unit, "and")
    threshold = amount(tail.threshold, unit, about=False)
    if tail.side == "at_least":
        counts = unit and tail.threshold.unit.isalpha() and tail.threshold.unit.endswith("s")
        bare = number(tail.threshold)
        return bare + " or more" + _unit(tail.threshold.unit) if counts else threshold + " or more"
    word = {"above": "more than", "below": "less than", "at_most": "at most", "exactly": "exactly"}[tail.side]
    return f"{word}\xa0" + threshold


def value(setting: Setting) -> Markup:
    """What a scenario sets a column to: a level, or a number with its unit."""
    return as_html(setting.value) if isinstance(setting.value, str) else amount(setting.value, about=False)


def named(interval: Interval) -> str:
    return f"{level(interval.level)} {interval.kind} interval"


def level(share: float) -> str:
    return f"{100 * share:.10g}%"


def plain(html: Markup) -> str:
    """The same words without markup, for a figure."""
    return " ".join(html.striptags().split()).replace("\u2067", "").replace("\u2069", "")


def _about(interval: Interval) -> str:
    simulated = interval.low.mcse or interval.high.mcse
    return "about" if simulated and not printed(interval.low, interval.high).is_bound else ""


def _written(
    quantity: Quantity,
    shown: Printed,
    before: str = "",
    unit: str = "",
    about: bool = False,
    end: bool = False,
) -> Markup:
    """Its qualifier, currency, digits, any error and unit: "about $84 (± 1) per hour".

    At the `end` of an interval a bound is a sign, since "under 1 to 3" would read as under all of it.
    """
    html = before + _element(quantity, shown.text, bool(shown.error))
    if shown.error:
        sign = "%" * unit.startswith("%")
        html += sign + Markup('<span class="error"> (±\xa0{}{})</span>').format(shown.error, sign)
        unit = unit.removeprefix(sign).lstrip()
    elif shown.text in ("1", "−1") and not end:
        unit = unit.replace(POINTS, POINTS[:-1]) if unit.startswith(POINTS) else singular(unit)
    if end and shown.is_bound:
        return escape({"under": "<", "over": ">"}[shown.qualifier]) + html + _unit(unit)
    html += _unit(unit) + " in size" * (shown.qualifier == "under" and quantity.value < 0)
    return _qualified(shown.qualifier if about or shown.is_bound else "", html)


def _element(quantity: Quantity, text: str, error_shown: bool = False) -> Markup:
    if quantity.mcse is None:
        error, note = "", _BASES[quantity.basis]
    else:
        error = f' data-mcse="{quantity.mcse!r}"' + " data-error-shown" * error_shown
        size = f"{Decimal(f'{quantity.mcse:.1e}'):f}"
        size = _hundredfold(size).replace("%", " percentage points") if text.endswith("%") else size
        note = f"Simulated: Monte Carlo error {size}"
    return Markup(
        '<data value="{!r}" data-name="{}" data-basis="{}"{} data-note="{}" tabindex="0">{}</data>'
    ).format(quantity.value, quantity.name, quantity.basis, Markup(error), note, text.replace(" ", "\xa0"))


def _as_percentage(shown: Printed) -> Printed:
    if "×" in shown.text:
        return shown
    return Printed(
        _hundredfold(shown.text), shown.qualifier, shown.place, shown.error and _hundredfold(shown.error)
    )


def _hundredfold(text: str) -> str:
    """Move the decimal point, which keeps the digits that `printed` chose."""
    if "×" in text:
        return text
    return f"{Decimal(text.replace('−', '-').replace(',', '')).scaleb(2):f}%".replace("-", "−")


def _qualified(qualifier: str, html: Markup) -> Markup:
    return f"{qualifier} " + html if qualifier else html


def _affixes(*quantities: Quantity, unit: bool) -> tuple[str, str]:
    """What goes before and after a number.

    A currency's symbol goes before it even where the `unit` is understood, but beside a minus sign the
    currency is spelled out instead.
    """
    before, after = "", quantities[0].unit
    symbol, _, rest = after.partition(" ")
    if 0 < len(symbol) <= 3 and unicodedata.category(symbol[-1]) == "Sc":
        if any(printed(quantity).text.startswith("−") for quantity in quantities):
            name = {"$": "dollars", "€": "euros", "£": "pounds"}.get(symbol, symbol)
            after = f"{name} {rest}".strip() if rest.startswith("per ") else f"{rest} {name}".strip()
        else:
            # "$5" alone would misstate an amount in "$ million".
            before, after, unit = symbol, rest, unit or not rest.startswith("per ")
    return before, after if unit or after in _MULTIPLES else ""


def _unit(unit: str) -> Markup:
    if not unit or unit.startswith("%") or unit == "°":
        return as_html(unit)
    return ("\xa0" if len(unit.split()[0]) < 4 else " ") + as_html(unit)
