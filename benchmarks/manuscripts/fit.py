"""Learns the weights of `lint --against`: python benchmarks/manuscripts/fit.py [--validate]

The slots of the benchmark's sentences say which candidate each quoted estimate is. Each sentence is also used put
right, made stale in another way, without its intervals, and with its variables called by unknown words. Each
study's own report adds numbers that are all correct.
`--validate` writes nothing, and scores each fifth of the studies with weights learnt from the others.
"""

import math
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse
from score import SLOT, Slot, filled, lines_of, result_of

from bayesreport.lint.choices import choices
from bayesreport.lint.claims import Claims
from bayesreport.lint.copies import Copies
from bayesreport.lint.gathering import claims
from bayesreport.lint.matching import RARE_WORD, WEIGHTS, WORD, Choice, match
from bayesreport.lint.names import stems
from bayesreport.lint.readers import read
from bayesreport.lint.readings import Pair
from bayesreport.render import render_html
from bayesreport.result import quantities

PENALTY, WORD_PENALTY = 0.5, 3.0
# A word has a weight of its own if this many studies use it.
COMMON = 4
# What a sentence counts for, by where it came from. One that is not stale counts CAUTION times more.
COUNTS, ALTERED, CAUTION = {"as written": 1, "reported": 0.2}, 0.4, 2
FOLDS = 5
# It stands for a name that the result does not know, so it must get no weight of its own.
UNKNOWN = "quux"
_END = r"(?:\{[^{}]+\}|[−-]?[\d.]+)%?"
_LEVEL = r"\d\d% [a-zA-Z ]+[,:]? "
_INTERVAL = re.compile(
    rf" [(\[](?:{_LEVEL})?{_END}(?: to |–|, ){_END}[)\]]|[,;] {_LEVEL}{_END}(?: to |–){_END}"
)
_UNCHECKED = re.compile(r"(?:described/|data/|.*/observed/)(?!(?:.*/)?(?:mean|events)$)")
# These signs can only count one way, whatever a few sentences suggest.
_FOR = re.compile(r"agrees|copied|observed|beside")
# A number is seldom one of the few that the data give, or that the words call and name, by chance.
_TELLING = ("observed closely", "observed, and said to be", "agrees, lesser")
_AGAINST = re.compile(r"far |shift|widening|chance off|another|uncalled|crossed|part unread|several")


class Example(NamedTuple):
    """`true` marks the options that are right, with "none of them" first. It is all False if none is."""

    study: str
    line: str
    variant: str
    choice: Choice
    true: list[bool]
    stale: bool


@cache
def _known(study: str) -> tuple[Claims, Copies]:
    return claims(result_of(study)), Copies(list(quantities(result_of(study))))


def variants(line: str, known: Claims, rng: random.Random) -> Iterator[tuple[str, str]]:
    yield "as written", line
    right = re.sub(r" ?![^{}]+\}", "}", line)
    for one in dict.fromkeys((right, _made_stale(right, rng), line)):
        if one != line:
            yield "renumbered", one
        if (bare := _INTERVAL.sub("", one)) != one and "|" not in one:
            yield "bare", bare
        if rng.random() < 0.4 and (renamed := _renamed(rng.choice((one, bare)), known, rng)) not in (
            one,
            bare,
        ):
            yield "renamed", renamed


def _made_stale(line: str, rng: random.Random) -> str:
    """One number or all of them move, or the comparison is turned round. With no slot, it stays correct."""
    factor = (1 + rng.uniform(0.05, 0.3)) ** rng.choice((1, -1))
    slots = [one for one in SLOT.finditer(line) if not _UNCHECKED.match(one["name"])]
    if not slots:
        return re.sub(
            r"(?<![\w.])\d+\.(\d+)(?![^{]*\})", lambda x: f"{float(x[0]) * factor:.{len(x[1])}f}", line
        )
    turned = f"{factor}/x" if re.search(r"odds ratio|\bOR\b", line) else ""
    turned = "-x" if re.search(r"slope|coef|β|log", line) else turned
    if turned and rng.random() < 0.3 and not any(one["right"].strip() or "/c " not in line for one in slots):
        return SLOT.sub(
            lambda slot: slot[0] if slot["name"].endswith("sd") else f"{slot[0][:-1]} ! {turned}}}", line
        )
    # A new fit may also widen an interval, or narrow it.
    unevenness = rng.choice((0, 0, 0.06))
    for slot in reversed(slots if rng.random() < 0.6 else [rng.choice(slots)]):
        is_chance = re.search(r"/(?:above|below|at least|at most)", slot["name"])
        by, end = min(factor, 1 / factor) if is_chance else factor * rng.gauss(1, unevenness), slot.end() - 1
        line = f"{line[:end]} ! x*{by}{line[end:]}"
    return line


def _renamed(line: str, known: Claims, rng: random.Random) -> str:
    named = {stem for name in known.names for words in name.outright for stem in words}
    named |= known.outcome if rng.random() < 0.3 else set()
    lost = {stem for stem in sorted(named) if rng.random() < 0.6}
    return re.sub(
        r"\{[^{}]*\}|([A-Za-z]{3,})", lambda x: UNKNOWN if x[1] and stems(x[1]) & lost else x[0], line
    )


def examples(study: str, written: str) -> Iterator[Example]:
    known, copies = _known(study)
    for variant, line in variants(written, known, random.Random(written)):
        text, slots = filled(line.replace("\\n", "\n"), result_of(study))
        for together in choices(read(text.encode(), Path("paper.md")), known, copies):
            yield from (Example(study, text, variant, one, *_truth(one, slots)) for one in together)


def reported(study: str) -> Iterator[Example]:
    """The study's own report, read without its markup, is a whole document in which nothing is stale."""
    document = replace(read(render_html(result_of(study)).encode(), Path("report.html")), markup=None)
    for together in choices(document, *_known(study)):
        for one in together:
            yield Example(study, one.mention.block.text, "reported", one, *_truth(one, []))


def _truth(choice: Choice, slots: list[Slot]) -> tuple[list[bool], bool]:
    held = {
        figure.span: slot
        for figure in choice.mention.figures
        for slot in slots
        if slot.start < figure.span.end and figure.span.start < slot.end
    }

    def is_right(pair: Pair) -> bool:
        slot, number = held.get(pair.figure.span), pair.figure.number
        scale = 100 if number.is_percentage else 1
        return not slot or abs(pair.quantity.value * scale - slot.right) <= 0.6 * 10.0**number.place * scale

    readings = [one.reading for one in choice.candidates]
    meant = [bool(held) and all(map(is_right, one.pairs)) for one in readings]
    agreeing = [one.agrees for one in readings]
    both = [a and b for a, b in zip(meant, agreeing, strict=True)]
    moved = [a and not b for a, b in zip(meant, agreeing, strict=True)]
    if any(slot.stale for slot in held.values()) and (any(moved) or not any(both)):
        return [False, *moved], True
    if any(both):
        return [False, *both], False
    # With no slot to say so, several numbers that all agree are still that estimate.
    return [not any(one.agrees and one.pairs[1:] for one in readings), *agreeing], False


def fitted(known: list[Example]) -> dict[str, float]:
    """Maximises the penalised log probability of the right options."""
    known = [one for one in known if any(one.true) and not all(one.true)]
    options = [
        signs for one in known for signs in (one.choice.signs, *(c.signs for c in one.choice.candidates))
    ]
    studies = Counter(sign for sign, _ in {(sign, one.study) for one in known for sign in one.choice.signs})
    options = [
        [
            RARE_WORD if sign.startswith(WORD) and (studies[sign] < COMMON or UNKNOWN in sign) else sign
            for sign in signs
        ]
        for signs in options
    ]
    names = sorted({sign for signs in options for sign in signs})
    place = {name: at for at, name in enumerate(names)}
    rows, columns = zip(
        *((row, place[sign]) for row, signs in enumerate(options) for sign in signs), strict=True
    )
    design = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(options), len(names)))
    sizes = np.array([len(one.true) for one in known])
    starts, true = np.cumsum(sizes) - sizes, np.concatenate([one.true for one in known])

    counts = np.array([COUNTS.get(one.variant, ALTERED) * (1 if one.stale else CAUTION) for one in known])
    penalties = np.array([WORD_PENALTY if name.startswith(WORD) else PENALTY for name in names])

    # Common signs bend the loss far more than rare ones. Measured in these units, it is ten times as quick to descend.
    unit = 1 / np.sqrt(penalties + 0.02 * (design.T @ np.repeat(counts, sizes)) ** 0.8)

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        weights = scaled * unit
        scores = design @ weights
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-300
        every, right = np.add.reduceat(odds, starts), np.add.reduceat(odds * true, starts)
        slope = odds / np.repeat(every, sizes) - odds * true / np.repeat(right, sizes)
        gradient = design.T @ (slope * np.repeat(counts, sizes)) + penalties * weights
        return counts @ np.log(every / right) + (penalties * weights) @ weights / 2, gradient * unit

    bounds = np.array([_bounds(name) for name in names]) / unit[:, None]
    best = optimize.minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=bounds).x * unit
    return {name: round(float(weight), 2) for name, weight in zip(names, best, strict=True)}


def _bounds(sign: str) -> tuple[float, float]:
    """Each digit that agrees more than doubles the odds. Few sentences are in enough doubt to show that."""
    if sign in _TELLING:
        return math.log(10), math.inf
    least = math.log(2.5) if sign.endswith(" digits") else 0 if _FOR.match(sign) else -math.inf
    return least, 0 if _AGAINST.match(sign) else math.inf


def verdict(example: Example, weights: dict[str, float]) -> str:
    found = match(example.choice, weights)
    flagged = found and not all(pair.agrees for pair in found.pairs)
    if not example.stale:
        return "correct, flagged" if flagged else "correct, passed"
    if not (found and flagged):
        return "stale, missed"
    options = zip(example.choice.candidates, example.true[1:], strict=True)
    right = any(one.reading.pairs == found.pairs and true for one, true in options)
    return "stale, " + ("no value offered" if not found.sure else "value offered" if right else "wrong value")


def validated(known: list[Example]) -> Iterator[tuple[Example, str]]:
    studies = sorted({one.study for one in known})
    for fold in range(FOLDS):
        held = set(studies[fold::FOLDS])
        weights = fitted([one for one in known if one.study not in held])
        yield from ((one, verdict(one, weights)) for one in known if one.study in held)


def main() -> None:
    paths = sorted(Path(__file__).parent.glob("*.txt"))
    known = [one for path in paths for study, line in lines_of(path) for one in examples(study, line)]
    known += [one for study in sorted({one.study for one in known}) for one in reported(study)]
    if "--validate" in sys.argv:
        for (variant, kind), count in sorted(
            Counter((one.variant, kind) for one, kind in validated(known)).items()
        ):
            print(f"{variant}: {kind}: {count}")
    else:
        WEIGHTS.write_text("".join(f"{sign}\t{weight}\n" for sign, weight in fitted(known).items()), "utf-8")


if __name__ == "__main__":
    main()
