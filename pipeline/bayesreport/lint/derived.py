"""Numbers that an author could work out from a result, but that it does not hold.

They have no interval and no Monte Carlo error of their own, so they can clear a number but are never offered.
"""

import math
import re
from collections.abc import Iterator
from itertools import combinations, permutations, product

from msgspec.structs import replace

from bayesreport.lint.claims import Claim, Claims
from bayesreport.lint.cues import Cues
from bayesreport.lint.mentions import Mention, figures_in
from bayesreport.lint.names import NAMED, stems
from bayesreport.lint.readings import AGREEING, RATIOS, Reading, is_in_reach, readings
from bayesreport.lint.sides import factor_of, own_words, says, sides, unheld

SPELT = {
    word: float(size)
    for size, words in {
        2: "two", 3: "three", 4: "four", 5: "five", 6: "six", 10: "ten decade", 12: "twelve dozen",
        20: "twenty", 50: "fifty", 100: "hundred", 1000: "thousand", 0.5: "half", 0.6931: "doubling",
    }.items()
    for word in words.split()
}  # fmt: skip
# Weeks, months and years, pounds and inches, and powers of ten.
_CONVERSIONS = (7, 10, 12, 100, 365.25, 1000, 2.2046, 2.54)
# The median of a ratio is not quite the ratio of the medians. This is a share of the posterior sd.
_SLACK = 0.06
_AVERAGED = re.compile(r"averag|overall|marginal|across")


def sizes_in(mention: Mention) -> set[float]:
    """The other numbers among its words, in figures or spelt out."""
    spelt = {SPELT[word] for word in re.findall(r"[a-z]+", own_words(mention).lower()) if word in SPELT}
    return spelt | {one.value * 100**one.is_percentage for one in mention.others}


def between_levels(mention: Mention, claims: list[Claim]) -> list[Claim]:
    """Two levels named for one number, neither of them the baseline, are compared with each other."""
    said = stems(own_words(mention))
    if "respectively" in mention.block.words:
        return []
    named = [one for one in claims if (name := factor_of(one)) and says(name.level, said)]
    if any((name := factor_of(one)) and says(name.baseline, said) for one in named):
        return []
    return list(_contrasts(named, named))


def worked_out(mention: Mention, said: Cues, claims: list[Claim], known: Claims) -> str:
    """How it follows from the `claims`, from the data's description or from its own sentence, if it does."""
    if not mention.centre:
        return ""
    words = stems(unheld(f"{mention.earlier} {mention.before} {mention.after}"))
    named = [claim for claim in claims if claim.strength(words)]
    reference = sides(f"{mention.earlier} {own_words(mention)}")[1]
    based = any((name := factor_of(one)) and says(name.baseline, words) for one in named)
    terms = (claim for claim in named if claim.strength(words) == NAMED and claim.estimate.parameter)
    joined = [
        # The other level may be called by words that are not known here.
        *_contrasts(named, claims if reference and not based else named),
        *_within_levels(named, named, {1, *sizes_in(mention), *(one.value for one in mention.scene)}),
        *(_within_levels(named, claims, {0.5}) if _AVERAGED.search(mention.block.words) else ()),
        *(_joined(a, b, 1) for a, b in combinations(terms, 2) if a.kind == b.kind != "level"),
    ]
    alone, stepped = mention._replace(ends=(), sd=None), said._replace(step=said.step or 1)
    for how, steps in _other_steps(mention, said):
        if any(_is_for_a_step(mention, said, claim, steps) for claim in named):
            return how
    if not mention.ends and _is_arithmetic(mention, said, known):
        return "arithmetic"
    return "two joined" * any(
        _fits(one) for claim in joined for one in readings(alone, stepped, claim, (1, -1))
    )


def _fits(reading: Reading) -> bool:
    pair = reading.pairs[0]
    close = math.isclose(pair.figure.number.value, pair.quantity.value, rel_tol=0.03)
    return reading.agrees or (close and reading.distance <= _SLACK)


def _other_steps(mention: Mention, said: Cues) -> Iterator[tuple[str, set[float]]]:
    """The step may be any other number of the sentence, or be in other units than the column's."""
    if not said.step:
        start = mention.figures[0].number.start
        yield (
            "a stated step",
            sizes_in(mention) | {one.value for one in figures_in(mention.block) if one.start < start},
        )
    if said.step or re.search(r"\b(?:per|each|every)\b", own_words(mention), re.I):
        yield "other units", {(said.step or 1) * size**power for size in _CONVERSIONS for power in (1, -1)}


def _is_for_a_step(mention: Mention, said: Cues, claim: Claim, steps: set[float]) -> bool:
    if factor_of(claim) or claim.kind == "level":
        return False
    stepped = (said._replace(step=step) for step in steps if 0 < step <= 1e4)
    return any(
        one.agrees
        for cue in stepped
        if is_in_reach(mention, cue, claim, *AGREEING)
        for one in readings(mention, cue, claim, (1, -1))
    )


def _is_arithmetic(mention: Mention, said: Cues, known: Claims) -> bool:
    """A bare difference or ratio may be that of the raw data, or of two numbers beside it."""
    number = mention.figures[0].number
    if said.kind not in ("difference", "multiple", "") or number.significant < 2:
        return False
    beside = [one.value for one in figures_in(mention.block) if one != number][:8]
    words = stems(own_words(mention))
    raw = [values for group, values in known.observed if says(group, words)] or [
        values for _, values in known.observed if len(known.observed) == 2
    ]
    pairs = [*combinations(beside, 2), *combinations(raw, 2)]
    gaps = [abs(a - b) * scale for a, b in pairs for scale in ((1, 100) if said.points else (1,))]
    if said.kind == "multiple" or number.is_percentage:
        gaps += [abs(a / b - number.is_percentage) for pair in pairs for a, b in permutations(pair) if b]
    return any(abs(abs(number.value) - gap) <= 0.501 * 10.0 ** min(number.place, 300) for gap in gaps)


def _contrasts(named: list[Claim], claims: list[Claim]) -> Iterator[Claim]:
    for one in named:
        for other in claims:
            a, b = factor_of(one), factor_of(other)
            alike = one.kind == other.kind and one.settings == other.settings and len(one.names) == 1
            if a and b and alike and (a.variable, a.baseline) == (b.variable, b.baseline) and a != b:
                yield _joined(one, other, -1)


def _within_levels(named: list[Claim], claims: list[Claim], sizes: set[float]) -> Iterator[Claim]:
    """Under an interaction, an effect at one level or value of the other variable, or halfway between two."""
    for main, term in product(named, claims):
        if len(main.names) == 1 < len(term.names) and main.names[0] in term.names and main.kind == term.kind:
            yield from (_joined(main, term, size) for size in sizes)


def _joined(claim: Claim, other: Claim, times: float) -> Claim:
    """It keeps the first one's interval, which serves only as a measure of distance."""
    centre, by = claim.estimate.centre, other.estimate.centre.value
    ratio = claim.kind in RATIOS
    value = centre.value * by ** max(-9, min(times, 9)) if ratio and by > 0 else centre.value + times * by
    # Both bring their Monte Carlo error, and an author works from their rounded values.
    centre = replace(centre, value=value, mcse=centre.mcse and 2 * centre.mcse)
    estimate = replace(claim.estimate, centre=centre, median=None, mode=None)
    return claim._replace(estimate=estimate, implied=True)
