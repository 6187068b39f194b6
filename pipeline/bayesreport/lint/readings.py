"""An estimate restated as a manuscript may give it, and how closely the quoted numbers fit."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from msgspec.structs import replace

from bayesreport.lint.claims import Claim, Kind
from bayesreport.lint.cues import Cues
from bayesreport.lint.document import Bound
from bayesreport.lint.mentions import Figure, Mention
from bayesreport.lint.numbers import Number
from bayesreport.result import Interval, Quantity
from bayesreport.result.digits import parse, printed
from bayesreport.result.quantity import restated

RATIOS: tuple[Kind, ...] = ("odds ratio", "ratio", "hazard ratio")
_FARTHEST_SDS = 3
_FARTHEST_SHARE = 0.35
# A mean and a median, or a highest-density end and a central one, may lie this many sds apart.
_OTHER_SUMMARY = 0.4
# How far to look, in sds and as a share: for a number that may agree, that is plainly near, or that may be stale.
AGREEING, NEAR, STALE = (_OTHER_SUMMARY, 0.0), (0.0, _FARTHEST_SHARE), (_FARTHEST_SDS, 0.5)
_SIZES = {"thousand": 1e3, "million": 1e6, "billion": 1e9}
_PREDICTIVE = re.compile(r"predicti\w+ (?:int|lim|ran)|% pr?i\b")


class View(NamedTuple):
    """x becomes (x ** power - origin) * factor; or, with `exponent`, exp(x * power) takes the place of the power."""

    factor: float = 1
    power: float = 1
    origin: float = 0
    exponent: bool = False

    def value(self, x: float) -> float:
        if self.exponent or self.power != 1:
            x = math.exp(min((x if self.exponent else math.log(max(x, 1e-300))) * self.power, 300))
        return (x - self.origin) * self.factor

    def __call__(self, quantity: Quantity) -> Quantity:
        return quantity if self == _AS_IT_IS else self._restated(quantity)

    @lru_cache(maxsize=4096)  # noqa: B019
    def _restated(self, quantity: Quantity) -> Quantity:
        if self.power == 1 and not self.exponent:
            return restated(replace(quantity, form="number"), quantity.name, "", self.factor, self.origin)
        small = 1e-6 * (abs(quantity.value) or 1)
        slope = abs(self.value(quantity.value + small) - self.value(quantity.value)) / small or 1e-300
        mcse, spread = (size and size * slope for size in (quantity.mcse, quantity.spread))
        return Quantity(quantity.name, self.value(quantity.value), quantity.basis, "", mcse, "number", spread)


_AS_IT_IS = View()


class Pair(NamedTuple):
    """A quoted number and what it should be. `slack` is allowed where the result has only a like summary.

    `reversed_from` is the result's own value, where the words give it the wrong direction.
    """

    figure: Figure
    quantity: Quantity
    other_end: Quantity | None = None
    slack: float = 0
    loose: bool = False
    reversed_from: Quantity | None = None
    bound: Bound = ""

    @property
    def agrees(self) -> bool:
        """Whether the number, or the bound that it is written as, is true."""
        number, quantity = self.figure.number, self.quantity
        if self.bound and (quantity.value >= number.value) == (self.bound == "over"):
            return True
        if agrees(number, quantity, self.slack, loose=self.loose):
            return True
        # The ends of an interval are printed to one place, which may be coarser than either needs alone.
        close = self.other_end and abs(number.value - quantity.value) <= 10.0 ** min(number.place, 300)
        return bool(close) and is_as_printed(number, quantity, self.other_end)


class Reading(NamedTuple):
    """`agreeing` are those of the `pairs` that agree. `rescaled` numbers are the estimate's in some other unit.

    `distance` is in posterior sds, and `shift` a share of the estimate's size. A `crossed` number is on the other side
    of no effect, and a `mirrored` one about as far from it.
    `turn` is -1 if the comparison is the other way round, and `sign` is -1 if words stand for a minus.
    """

    claim: Claim
    pairs: tuple[Pair, ...]
    agreeing: tuple[Pair, ...]
    distance: float = 0
    shift: float = 0
    mirrored: bool = False
    widening: float = 1
    rescaled: bool = False
    crossed: bool = False
    turn: int = 1
    sign: int = 1
    is_chance: bool = False

    @classmethod
    def of_a_chance(cls, claim: Claim, pair: Pair) -> "Reading":
        return cls(claim, (pair,), (pair,) * pair.agrees, is_chance=True)

    @property
    def agrees(self) -> bool:
        return len(self.agreeing) == len(self.pairs)

    @property
    def mostly_agrees(self) -> bool:
        """Half its numbers or more, which shows that it is this estimate whatever the words suggest."""
        return len(self.pairs) <= 2 * len(self.agreeing) <= self.digits

    @property
    def far(self) -> float:
        """A stale number has moved by a few sds, or by a part of its size. Above 1, it is beyond both."""
        return min(self.distance / _FARTHEST_SDS, self.shift / _FARTHEST_SHARE)

    @property
    def digits(self) -> int:
        return sum(pair.figure.number.significant for pair in self.agreeing)


def agrees(number: Number, quantity: Quantity, slack: float = 0, *, loose: bool = False) -> bool:
    """The value rounded, give or take Monte Carlo error. Unless `loose`, the zero of 40 is a digit like any other."""
    place = min(number.place, 300 if loose or abs(number.value) >= 1000 else -2 * number.is_percentage)
    if abs(number.value - quantity.value) <= 0.500001 * 10.0**place + 2 * (quantity.mcse or 0) + slack:
        return True
    return abs(number.value - quantity.value) <= max(
        quantity.spread or 0, 10.0 ** min(number.place, 300)
    ) and is_as_printed(number, quantity)


@lru_cache(maxsize=4096)
def _as_printed(quantity: Quantity, other_end: Quantity | None) -> tuple[float, int] | None:
    return parse(printed(quantity, other_end).text)


def is_as_printed(number: Number, quantity: Quantity, other_end: Quantity | None = None) -> bool:
    shown = _as_printed(quantity, other_end)
    return shown is not None and math.isclose(shown[0], number.value)


def is_in_points(quantity: Quantity) -> bool:
    return quantity.unit.startswith(("%", "percent", "per cent"))


def is_in_reach(mention: Mention, said: Cues, claim: Claim, sds: float, share: float) -> bool:
    """A quick test of whether any reading is within so many sds of the estimate, or within a share of its size."""
    if not (mention.centre or mention.ends):
        return True
    mention, estimate = _in_one_unit(mention), claim.estimate
    number = mention.figures[0].number
    main, rounding = estimate.intervals[0], 10.0 ** min(number.place, 300)
    for view in _views(mention, said, claim):
        for turned in (
            (view, view._replace(power=-view.power)) if claim.kind in RATIOS or view.exponent else (view,)
        ):
            low, centre, high = map(turned.value, (main.low.value, estimate.centre.value, main.high.value))
            sd = abs(high - low) / 4
            for right in (centre,) if mention.centre else (low, high):
                reach = max(sds * sd, share * abs(right))
                if abs(abs(number.value) - abs(right)) <= reach + rounding:
                    return True
    return False


def readings(mention: Mention, said: Cues, claim: Claim, turns: tuple[int, ...]) -> Iterator[Reading]:
    """`turns` holds 1 if the comparison may be the result's way round, and -1 if it may be the reverse."""
    mention = _in_one_unit(mention)
    if len(mention.ends) == 2:
        # In "0 to 50", the zero is as coarse as the other end.
        place = max(end.number.place for end in mention.ends)
        ends = (
            end._replace(number=end.number._replace(place=place)) if end.number.text in ("0", "0%") else end
            for end in mention.ends
        )
        mention = mention._replace(ends=tuple(ends))
    estimate = claim.estimate
    level = mention.level and mention.level.number.value
    intervals = list(estimate.intervals)
    if mention.ends and _PREDICTIVE.search(mention.interval_words):
        intervals = [one for one in intervals if one.kind == "predictive"]
    elif mention.ends and re.search(r"credible|cri\b", mention.interval_words):
        intervals = [one for one in intervals if one.kind == "credible"]
    if not intervals:
        return
    intervals = [one for one in intervals if level is None or math.isclose(one.level, level)]
    for view, turn in product(_views(mention, said, claim), turns):
        multiplies = claim.kind in RATIOS or view.exponent
        view = (
            view._replace(power=view.power * turn) if multiplies else view._replace(factor=view.factor * turn)
        )
        is_effect = estimate.no_effect is not None or claim.kind == "coefficient"
        signed = view.origin or (not multiplies and claim.kind != "sd" and is_effect)
        for sign, interval in product(
            _signs(mention, said) if signed or claim.kind == "pooled" else (1,), intervals or (None,)
        ):
            for ends_sign in {sign, 1} if mention.ends else (1,):
                if reading := _reading(
                    mention, claim, view, interval, (sign, ends_sign), directed=said.directed
                ):
                    yield reading._replace(turn=turn, sign=sign)


def _in_one_unit(mention: Mention) -> Mention:
    """In "35.7% (23.8 to 48.6)", all three are percentages."""
    if not (mention.ends or mention.sd) or not any(one.number.is_percentage for one in mention.figures):
        return mention

    def per_cent(figure: Figure) -> Figure:
        number = figure.number
        same = number._replace(text=f"{number.text}%", value=number.value / 100, place=number.place - 2)
        return figure if number.is_percentage else figure._replace(number=same)

    centre, sd = (figure and per_cent(figure) for figure in (mention.centre, mention.sd))
    return mention._replace(centre=centre, sd=sd, ends=tuple(map(per_cent, mention.ends)))


def _views(mention: Mention, said: Cues, claim: Claim) -> Iterator[View]:
    per_cent = mention.figures[0].number.is_percentage
    unit = claim.estimate.centre.unit
    stepped = (
        claim.kind not in ("sd", "correlation", "i squared", "other", "pooled") and not claim.is_prediction
    )
    steps = {said.step / claim.step} if said.step and stepped else {1, 1 / claim.step}
    if said.step and said.step >= 1000 and stepped:
        # The column may be in thousands.
        steps.add(said.step / claim.step / 1000)
    if claim.kind == "level":
        steps = {1, *steps} if "per" in unit or said.step in (100, 1e3, 1e4, 1e5) else {1}
    for step in steps:
        if claim.kind in RATIOS:
            yield View(power=step, origin=float(per_cent))
            # As in "45% of the first year's level".
            yield from [View(power=step)] * (per_cent and mention.after.startswith((" of ", " as ")))
            continue
        if claim.kind == "pooled":
            # Studies that report a ratio are pooled on the scale of its logarithm.
            if said.kind in (*RATIOS, "multiple") or (per_cent and said.directed):
                yield View(origin=float(per_cent), exponent=True)
            elif not said.kind and claim.logged:
                yield View(exponent=True)
            logged = claim.logged or claim.estimate.intervals[0].low.value < 0
            if logged and said.kind in (*RATIOS, "multiple"):
                continue
        in_points = is_in_points(claim.estimate.centre)
        yield View(step / 100 if in_points and per_cent else step)
        if (size := mention.after.strip(" ,.").partition(" ")[0].rstrip(",")) in _SIZES and size not in unit:
            yield View(step / _SIZES[size])
        elif mention.before.endswith(tuple("$€£")) and (not unit or "thousand" in unit):
            yield View(step * 1000)
        # A share may be given from 0 to 1, or from 0 to 100 with its sign left to a heading.
        if not per_cent and claim.kind in ("level", "difference"):
            if in_points:
                yield View(step / 100)
            elif abs(claim.estimate.centre.value) <= 1 and (said.points or "%" in mention.before):
                yield View(step * 100)


def _signs(mention: Mention, said: Cues) -> tuple[int, ...]:
    """The signs by which the estimate may have been multiplied, in being put into words."""
    first = mention.figures[0].number
    if mention.centre and first.text[0] in "+-":
        return (1,)
    return (said.direction,) if said.direction else (1, -1)


def _reading(
    mention: Mention,
    claim: Claim,
    view: View,
    interval: Interval | None,
    signs: tuple[int, int],
    *,
    directed: bool,
) -> Reading | None:
    estimate, words = claim.estimate, mention.block.words
    of_centre, of_ends = (view._replace(factor=view.factor * sign) for sign in signs)
    main = estimate.intervals[0]
    sd = abs(view.value(main.high.value) - view.value(main.low.value)) / 4 or 1e-300
    zeros = all(figure.number.place > -2 * figure.number.is_percentage for figure in mention.figures)
    loose = (zeros and (len(mention.figures) > 1 or abs(view.factor) >= 1000)) or any(
        word in words for word in ("about", "rough", "around", "approx")
    )
    pairs = []
    if mention.centre:
        quantity, slack = _centre(mention, claim, view)
        worded = of_centre(quantity)
        reverses = directed and worded.value < 0 and mention.centre.number.text[0].isdigit()
        own_value = view(quantity) if reverses else None
        pairs.append(Pair(mention.centre, worded, None, slack * sd, loose, own_value, mention.bound))
    if interval and len(mention.ends) == 2:
        low, high = sorted((of_ends(interval.low), of_ends(interval.high)), key=lambda end: end.value)
        first, second = sorted(mention.ends, key=lambda end: end.number.value)
        densest = any(word in mention.interval_words for word in ("hdi", "hpd", "highest"))
        slack = _OTHER_SUMMARY * sd * densest * (1 + (claim.kind in ("sd", *RATIOS)))
        pairs += [Pair(first, low, high, slack, loose), Pair(second, high, low, slack, loose)]
    elif interval and mention.ends:
        low, high = sorted((of_ends(interval.low), of_ends(interval.high)), key=lambda end: end.value)
        own, other = (high, low) if "upper" in mention.interval_words else (low, high)
        pairs.append(Pair(mention.ends[0], own, other, loose=loose))
    if mention.sd and estimate.sd and view.power == 1 and not view.exponent:
        pairs.append(Pair(mention.sd, View(abs(view.factor))(estimate.sd), loose=loose))
    # Under a high power, Monte Carlo error grows until anything agrees.
    if not pairs or (
        abs(view.power) > 1 and (pairs[0].quantity.mcse or 0) > 0.1 * abs(pairs[0].quantity.value) + 0.01
    ):
        return None
    distance = sum(abs(pair.figure.number.value - pair.quantity.value) for pair in pairs) / len(pairs) / sd
    origin = float((claim.kind in RATIOS or view.exponent) and not view.origin)
    size = sum(abs(pair.quantity.value) for pair in pairs) / len(pairs)
    return Reading(
        claim,
        tuple(pairs),
        tuple(pair for pair in pairs if pair.agrees),
        distance,
        distance * sd / (size or 1e-300),
        _is_mirrored(pairs, origin),
        _widening(pairs, origin) if mention.ends or not mention.sd else _times(mention.sd.number.value, sd),
        not origin and _is_rescaled(pairs),
        (pairs[0].figure.number.value - origin) * (pairs[0].quantity.value - origin) < 0,
    )


def _centre(mention: Mention, claim: Claim, view: View) -> tuple[Quantity, float]:
    """The summary that the words name, or else the nearer of the mean and the median."""
    estimate, words = claim.estimate, mention.before.lower()
    held = {
        estimate.centre_is: estimate.centre,
        "median": estimate.median or estimate.centre,
        "mode": estimate.mode,
    }
    named = _summary_named(words)
    wanted = held.get(named.removeprefix("posterior "))
    if not (named or estimate.median):
        return estimate.centre, 0
    if not named:
        value = mention.figures[0].number.value
        return min(
            estimate.centre,
            estimate.median or estimate.centre,
            key=lambda one: _miss(value, view(one), mention),
        ), 0
    exact = wanted and wanted.name.endswith(named.removeprefix("posterior "))
    return wanted or estimate.centre, 0 if exact else _OTHER_SUMMARY


@lru_cache(maxsize=16)
def _summary_named(words: str) -> str:
    return next((one for one in ("mode", "median", "posterior mean") if re.search(rf"\b{one}\b", words)), "")


def _miss(value: float, quantity: Quantity, mention: Mention) -> bool:
    return not agrees(
        mention.figures[0].number._replace(value=math.copysign(value, quantity.value)), quantity
    )


def _widening(pairs: list[Pair], origin: float) -> float:
    """How many times wider or narrower than the result's the written interval is, beyond its rounding."""
    ends = [pair for pair in pairs if pair.other_end]
    if len(ends) < 2:
        return 1
    (low, high), (true_low, true_high) = (
        [end.figure.number.value for end in ends],
        [end.quantity.value for end in ends],
    )
    rounding, right = 10.0 ** min(ends[0].figure.number.place, 300), true_high - true_low
    # An interval may have kept its width, or its width as a share of its distance from zero.
    sizes = (1, abs(low + high) / (abs(true_low + true_high) or 1))
    widths = [right * size for size in sizes if size and (origin or 0.5 <= size <= 2)]
    ratios = (
        max((high - low - rounding) / (width or 1e-300), width / (high - low + rounding or 1e-300))
        for width in widths
    )
    return min(ratios)


def _times(one: float, other: float) -> float:
    return max(one / other, other / one) if one > 0 else 1


def _is_mirrored(pairs: list[Pair], origin: float) -> bool:
    """Whether it is about the estimate with its sign lost or, for a ratio, turned upside down."""
    middle = [pair for pair in pairs if pair.other_end] or pairs[:1]
    written, right = [pair.figure.number.value for pair in middle], [pair.quantity.value for pair in middle]
    if origin and min(*written, *right) > 0:
        written, right = [math.log(one) for one in written], [math.log(one) for one in right]
    return abs(sum(written) + sum(right)) < _FARTHEST_SHARE * abs(sum(right))


def _is_rescaled(pairs: list[Pair]) -> bool:
    """Whether one factor, far from 1, takes the estimate to what is written: grams for kilograms."""
    largest = max(pairs, key=lambda pair: abs(pair.quantity.value))
    factor = abs(largest.figure.number.value / (largest.quantity.value or 1e-300))
    return not 0.5 < factor < 2 and all(
        abs(abs(pair.figure.number.value) - factor * abs(pair.quantity.value))
        <= 0.06 * abs(largest.figure.number.value)
        for pair in pairs
    )
