"""Which of a result's estimates a quoted one is, if any, and how sure that is.

It is one choice among the candidates and "none of them", made by a multinomial logistic regression on their signs.
`benchmarks/manuscripts/fit.py` learns the weights.
"""

import math
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from bayesreport.lint.candidates import Candidate
from bayesreport.lint.cues import Cues
from bayesreport.lint.mentions import Mention
from bayesreport.lint.offers import can_offer, is_rival
from bayesreport.lint.reading import read_weights
from bayesreport.lint.readings import Pair, Reading

WEIGHTS = Path(__file__).with_name("matching.tsv")
# A word is a sign too. Those with no weight of their own share one.
WORD, RARE_WORD = "word ", "rare word"
# A false alarm is worse than a miss. The first is the probability of being stale, and the second the share of
# that which must go to one value.
SURE_TO_FLAG, SURE_TO_OFFER = 0.7, 0.9


class Match(NamedTuple):
    """Unless it is `sure`, the numbers are like some estimate's but agree with none, and no value can be offered.

    An `aside` agrees, but may be another estimate, so this one's error says nothing of its digits.
    """

    pairs: tuple[Pair, ...]
    sure: bool = True
    aside: bool = False


class Choice(NamedTuple):
    """What one mention could be. `signs` speak of its being none of the `candidates`.

    `copied` holds the quantities, anywhere in the result, that are printed just as its numbers are.
    """

    mention: Mention
    said: Cues
    candidates: list[Candidate]
    signs: list[str]
    copied: tuple[Pair, ...]
    aside: bool = False


@cache
def learnt() -> dict[str, float]:
    return read_weights(WEIGHTS)


def match(choice: Choice, weights: Mapping[str, float]) -> Match | None:
    none, *shares = _probabilities([choice.signs, *(one.signs for one in choice.candidates)], weights)
    weighed = sorted(zip(shares, choice.candidates, strict=True), key=lambda one: -one[0])
    stale = [(share, one) for share, one in weighed if not one.reading.agrees]
    chance = math.fsum(share for share, _ in stale)
    if chance >= SURE_TO_FLAG:
        best = stale[0][1]
        alike = math.fsum(share for share, one in stale if _is_alike(one.reading, best.reading))
        sure = alike >= max(SURE_TO_OFFER * chance, SURE_TO_FLAG)
        sure &= bool(best.reading.agreeing) or not any(is_rival(one, best) for _, one in stale)
        return Match(
            best.reading.pairs,
            sure and can_offer(best.reading, [*best.signs, *choice.signs], choice.mention, choice.said),
        )
    if chance >= 0.5:
        return None
    right = [(share, one.reading) for share, one in weighed if one.reading.agrees]
    if math.fsum(share for share, _ in right) > none:
        return Match(right[0][1].pairs, aside=choice.aside or right[0][0] < 0.5)
    return Match(choice.copied, aside=True) if choice.copied else None


def _probabilities(options: Iterable[list[str]], weights: Mapping[str, float]) -> list[float]:
    rare = weights.get(RARE_WORD, 0)
    scores = [
        math.fsum(weights.get(sign, rare * sign.startswith(WORD)) for sign in signs) for signs in options
    ]
    highest = max(scores)
    odds = [math.exp(score - highest) for score in scores]
    total = math.fsum(odds)
    return [one / total for one in odds]


def _is_alike(one: Reading, other: Reading) -> bool:
    """Whether they would put the same numbers in place of those written."""
    return len(one.pairs) == len(other.pairs) and all(
        abs(a.quantity.value - b.quantity.value) <= 0.5 * 10.0 ** min(a.figure.number.place, 300)
        for a, b in zip(one.pairs, other.pairs, strict=True)
    )
