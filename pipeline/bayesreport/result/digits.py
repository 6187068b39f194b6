"""The one rule for printed digits.

A *place* is the exponent of the last printed digit: -2 for 4.85, and 1 for 1,220.
"""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Literal

from msgspec.structs import replace

from bayesreport.result.quantity import Interval, Quantity, Rounding, Scale

# At twice the error, 5% of reruns would move a printed number by more than one unit in its last place.
ERRORS_PER_PLACE = 3
_MOST_MOVE = 0.05  # of an interval's width
_LOOSER = 3  # times that move, where a finer digit would be noise
_PERCENTAGE_POINT = 0.01
_FINEST_PROBABILITY = -4
_MOST_DIGITS = 13  # significant ones; the rest of a double is rounding error
_MOST_TYPED = 10  # significant digits
_PLAIN = range(-7, 13)  # magnitudes written without a power of ten
_RAISED = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"
_LOWERED = "-0123456789"
_EXACTLY = Context(prec=800, rounding=ROUND_HALF_UP)  # room for any double at any place
_NUMBER = re.compile(
    rf"([-+−]?)(\d{{1,3}}(?:,\d{{3}})+|\d*)(?:\.(\d+))?"
    rf"(?:[eE]([-+−]?\d{{1,3}})|\s?×\s?10(⁻?[{_RAISED[1:]}]{{1,3}}))?\s?(%?)"
)


Bound = Literal["", "over", "under"]


@dataclass(frozen=True)
class Printed:
    """A number as a reader sees it, and the word that goes before it in prose.

    `error` is its Monte Carlo error, to go beside it, if it has a digit that the draws do not support.
    """

    text: str
    qualifier: Literal["", "about", "over", "under"]
    place: int
    error: str = ""

    @property
    def is_bound(self) -> bool:
        """A bound keeps its qualifier even in a table."""
        return self.qualifier in ("over", "under")

    def is_barely_off(self, distance: float) -> bool:
        """Whether it needs its error only for a last digit that keeps it this far from a landmark."""
        return bool(self.error) and abs(distance) < 10.0 ** (self.place + 1)

    def __str__(self) -> str:
        return f"{self.qualifier} {self.text}".strip() + (f" (± {self.error})" if self.error else "")


def printed(quantity: Quantity, other_end: Quantity | None = None, *, start: int | None = None) -> Printed:
    """Round to the digits that are of use and supported by the draws, and on to any that the meaning needs.

    With the `other_end` of its interval, both ends stay in order and, draws allowing, stop at one place.
    `start` asks for a coarser place, which is granted as far as the meaning allows.
    """
    place, mcse, error = _needed_place(quantity, other_end, start), quantity.mcse, ""
    if mcse and place < supported_place(mcse):
        first_digit = _magnitude(float(f"{mcse:.0e}"))
        place, error = max(place, first_digit), _text(_rounded(mcse, first_digit))
    number, bound = _shown(quantity, place)
    return Printed(_text(number), bound or ("about" if mcse else ""), place, error)


def usual_place(quantity: Quantity) -> int:
    """The last place that is both of use and supported by the draws."""
    place = _probability_place(quantity) if quantity.form == "probability" else None
    return _within_error(_useful_place(quantity) if place is None else place, quantity)


def spread_for(place: int) -> float:
    """The spread under which a number of any size is of use down to this place, and no further."""
    return 15 * 10.0**place


def supported_place(mcse: float, error_shown: bool = False) -> int:
    """The finest place that a number with this Monte Carlo error may show."""
    return _magnitude(mcse) if error_shown else math.ceil(math.log10(ERRORS_PER_PLACE * mcse))


def shortfall(quantity: Quantity, other_end: Quantity | None = None) -> float:
    """How many times more draws the digits that its meaning needs would take; 1 or less if none."""
    if quantity.mcse is None:
        return 0.0
    return min(ERRORS_PER_PLACE * quantity.mcse / 10.0 ** _needed_place(quantity, other_end), 1e100) ** 2


def in_answer(quantity: Quantity, interval: Interval, scale: Scale, landmarks: Iterable[float]) -> Quantity:
    """One of the values that summarise an estimate, marked with what rounding must leave intact."""
    low, high, step = interval.low.value, interval.high.value, None
    if scale == "ratio" and quantity.value:
        step = 10.0 ** (_magnitude(quantity.value) - 1)
    elif scale.startswith("proportion"):
        step = _PERCENTAGE_POINT
    marks = sorted({float(f"{mark:.12g}") for mark in (*landmarks, low, high) if mark != quantity.value})
    rounding = Rounding(_MOST_MOVE * (high - low) or None, step, tuple(marks))
    return replace(quantity, scale=scale, rounding=rounding)


def chance_in_answer(probability: Quantity) -> Quantity:
    """A probability that keeps whole percentage points."""
    return replace(probability, rounding=Rounding(step=_PERCENTAGE_POINT))


def kept_off(quantity: Quantity, *landmarks: float) -> Quantity:
    """The same number, which rounding may put neither onto nor across these values."""
    old = quantity.rounding or Rounding()
    return replace(quantity, rounding=replace(old, landmarks=(*old.landmarks, *landmarks)))


def rough(quantity: Quantity, other_end: Quantity | None = None) -> Quantity:
    """For a number that is no answer: it gives up a digit that would need its error beside it.

    It still keeps to its own side of every threshold, and near its value.
    """
    if not quantity.rounding or shortfall(quantity, other_end) <= 1:
        return quantity
    return loose(quantity, quantity.rounding.landmarks)


def loose(quantity: Quantity, landmarks: tuple[float, ...] = ()) -> Quantity:
    """The same number, which rounding may move further, but not so far that an end at −7 reads as −10."""
    strict = quantity.rounding and quantity.rounding.tolerance
    tolerance = max(_LOOSER * strict, ERRORS_PER_PLACE * (quantity.mcse or 0)) if strict else None
    return replace(quantity, rounding=Rounding(tolerance, landmarks=landmarks))


def plain_ends(interval: Interval) -> Interval:
    """The same for both ends of an interval."""
    return replace(interval, low=rough(interval.low, interval.high), high=rough(interval.high, interval.low))


def shows_error(interval: Interval) -> bool:
    return max(shortfall(interval.low, interval.high), shortfall(interval.high, interval.low)) > 1


def parse(text: str) -> tuple[float, int] | None:
    """The value and place of a printed number, or None if the text is not one.

    A percentage comes back on the 0 to 1 scale. Trailing zeros of a whole number claim no precision.
    """
    match = _NUMBER.fullmatch(text.strip())
    if not match or not (match[2] or match[3]):
        return None
    sign, whole, fraction, power, raised, percent = match.groups(default="")
    whole = whole.replace(",", "")
    shift = int(power.replace("−", "-") or raised.translate(str.maketrans(_RAISED, _LOWERED)) or 0)
    shift -= 2 if percent else 0
    place = -len(fraction) if fraction else len(whole) - len(whole.rstrip("0") or "0")
    value = float(f"{whole or 0}.{fraction or 0}e{shift}")
    return (-value if sign in ("-", "−") else value), place + shift


def _needed_place(quantity: Quantity, other_end: Quantity | None, start: int | None = None) -> int:
    """The first place, from the usual one down, that keeps the meaning. The draws may not support it."""
    place = usual_place(quantity)
    if quantity.basis == "assumed":
        return place
    # The ends of a skewed interval have their own spreads, and data values need no common place.
    ends = [quantity]
    if other_end and other_end.spread == quantity.spread and other_end.basis in ("exact", "simulated"):
        ends.append(other_end)
    place = max(*map(usual_place, ends), place if start is None else start)
    size = abs(quantity.value)
    if size and not _is_nothing(quantity) and not _rounded(size, place) and quantity.form == "number":
        # A small value gets its first digit, unless that digit would be noise.
        place = min(place, _within_error(_magnitude(size), quantity))
    finest = 0 if quantity.form == "count" else max(_magnitude(size or 1) - _MOST_DIGITS, -300)

    def will_do(place: int) -> bool:
        # An end follows the other to a finer place, but not into noise.
        followed = ends if place > _within_error(place - 1, quantity) else [quantity]
        return all(_is_close(end, place) for end in followed) and _keeps_meaning(quantity, other_end, place)

    while place > finest and not will_do(place):
        place -= 1
    return place


def _is_close(quantity: Quantity, place: int) -> bool:
    tolerance = quantity.rounding and quantity.rounding.tolerance
    return not tolerance or abs(float(_shown(quantity, place)[0]) - quantity.value) <= tolerance


def _keeps_meaning(quantity: Quantity, other_end: Quantity | None, place: int) -> bool:
    rounding, value = quantity.rounding or Rounding(), quantity.value
    if (rounding.step and place > _magnitude(rounding.step)) or (_is_chance(quantity) and place >= 0):
        return False
    number, bound = _shown(quantity, place)
    shown, marks = float(number), rounding.landmarks
    # "Under 0.1" would hide which way an effect points, and "over −0.1 to 2" is hard to read.
    unclear = 0 in marks or (value < 0 and (other_end or quantity.rounding))
    if bound and unclear and not _is_chance(quantity):
        return False
    if other_end and other_end.value != value and quantity.basis != "observed":
        marks += ((value + other_end.value) / 2,)
    return all(
        _is_nothing(quantity, mark)
        or (shown > mark if value > mark else shown < mark)
        or (bound and shown == mark)
        for mark in marks
    )


def _shown(quantity: Quantity, place: int) -> tuple[Decimal, Bound]:
    """A bound stands in for a 0, or a chance's 1, that would claim more than is known."""
    value, step = quantity.value, Decimal(1).scaleb(place)
    number = _rounded(value, place)
    if _is_chance(quantity):
        if number == 1:
            return 1 - step, "over"
        return (number, "") if number else (step, "under")
    if number or _is_nothing(quantity) or not (quantity.mcse or quantity.rounding):
        return number, ""
    # Outside an answer the bound is on the size, since another seed might well change the sign.
    return (-step, "over") if value < 0 and quantity.rounding else (step, "under")


def _is_chance(quantity: Quantity) -> bool:
    """Whether it lies strictly between 0 and 1. A proportion may be either, by hypothesis or in the data."""
    if quantity.scale == "proportion":
        return quantity.basis == "simulated" or (quantity.basis == "exact" and 0 < quantity.value < 1)
    return quantity.form == "probability" and quantity.basis != "assumed"


def _is_nothing(quantity: Quantity, origin: float = 0) -> bool:
    """Whether only the error of arithmetic parts it from the origin."""
    noise = 0 if quantity.mcse or _is_chance(quantity) else 1e-7 * (quantity.spread or 0)
    return abs(quantity.value - origin) <= max(noise, 1e-11 * abs(origin))


def _within_error(place: int, quantity: Quantity) -> int:
    return max(place, supported_place(quantity.mcse)) if quantity.mcse else place


def _useful_place(quantity: Quantity) -> int:
    """Three significant digits, but from one to two digits of the spread where there is one."""
    value = quantity.value
    # A value with this many digits was worked out in the script, like log(200), and not typed.
    if quantity.basis == "assumed" and _magnitude(value) - _last_place(value) < _MOST_TYPED:
        return min(_last_place(value), 0) if abs(value) < 10.0**_PLAIN.stop else _last_place(value)
    if quantity.form == "count" and abs(value) < 10.0**_PLAIN.stop:
        return 0
    third = _magnitude(value) - 2 if value else 0
    if quantity.spread:
        coarsest = _magnitude(quantity.spread / 2)
        place = max(min(third, coarsest), _magnitude(quantity.spread) - 1)
    else:
        place = third
    if quantity.basis == "observed" and not (
        quantity.spread and quantity.scale == "proportion" and value % 1
    ):
        # A data value such as 13 gains no zeros, and a year keeps its last digit.
        place = max(place, min(_last_place(value), 0))
        return min(place, 0) if abs(value) < 1e4 else place
    return place


def _probability_place(quantity: Quantity) -> int | None:
    """Digits follow the nearer of 0 and 1. A probability that the author typed keeps its own."""
    if quantity.basis == "assumed":
        return None
    value = quantity.value
    nearer = min(value, 1 - value)
    useful = _magnitude(nearer) - 1 if nearer else _FINEST_PROBABILITY
    if value and not quantity.mcse:
        useful = min(useful, _magnitude(value) - 2)
    return max(useful, _FINEST_PROBABILITY + 1 if quantity.mcse and nearer < 0.001 else _FINEST_PROBABILITY)


def _magnitude(value: float) -> int:
    return Decimal(f"{abs(value):.9e}").adjusted()


def _last_place(value: float) -> int:
    return int(Decimal(f"{value:.12g}").normalize().as_tuple().exponent)


def _rounded(value: float, place: int) -> Decimal:
    return Decimal(repr(value)).quantize(Decimal(1).scaleb(place), context=_EXACTLY)


def _text(number: Decimal) -> str:
    sign = "−" if number < 0 else ""
    number = number.copy_abs()
    if not number or number.adjusted() in _PLAIN:
        # Four-digit numbers take no comma, so that a year reads as a year.
        return sign + (f"{number:,f}" if number >= 10_000 else f"{number:f}")
    power = str(number.adjusted()).translate(str.maketrans(_LOWERED, _RAISED))
    return f"{sign}{number.scaleb(-number.adjusted(), _EXACTLY):f} × 10{power}"
