"""Scores `lint --against` on journal-style sentences: python benchmarks/manuscripts/score.py [FILE...]

A language model wrote the sentences. Each line is linted alone against the study named above it, and "\\n" in it
breaks the line. Numbers are filled in from a fresh fit, so that they stay right when the sampler changes:

    {NAME .2f}           the result's quantity; NAME may end in /c, /lo or /hi for the centre or a 95% end
    {NAME .0f (1-x)*100} the same, restated
    {NAME .2f ! x*1.2}   a stale number in its place

The weights were learnt from these sentences, so `fit.py --validate` gives a fairer figure.
"""

import math
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from bayesreport.lint.against import STALE, against
from bayesreport.lint.readers import read
from bayesreport.result import Result, quantities, read_result, to_json
from bayesreport.result.digits import parse

SLOT = re.compile(r"\{(?P<name>[^{}]+?) (?P<form>[+,]?\.\df)(?P<right>[^{}!]*)(?:!(?P<stale>[^{}]+))?\}")
_SHORT = {"c": ("mean", "median"), "lo": ("credible 95%/low",), "hi": ("credible 95%/high",)}
_last: list = [None, {}]


class Slot(NamedTuple):
    start: int
    end: int
    right: float
    stale: bool


def _values(result: Result) -> dict[str, float]:
    """A result is slow to walk and slower to hash, so the last one is kept."""
    if _last[0] is not result:
        _last[:] = result, {quantity.name: quantity.value for quantity in quantities(result)}
    return _last[1]


def filled(line: str, result: Result) -> tuple[str, list[Slot]]:
    values, text, slots, done = _values(result), "", [], 0
    for slot in SLOT.finditer(line):
        stem, _, last = slot["name"].rpartition("/")
        x = next(values[name] for end in _SHORT.get(last, [last]) if (name := f"{stem}/{end}") in values)
        right = _worked_out(slot["right"].strip() or "x", x)
        number = format(_worked_out(slot["stale"], right) if slot["stale"] else right, slot["form"])
        text += line[done : slot.start()]
        slots.append(Slot(len(text), len(text) + len(number), right, bool(slot["stale"])))
        text, done = text + number.replace("-", "−"), slot.end()
    return text + line[done:], slots


def _worked_out(expression: str, x: float) -> float:
    return float(eval(expression, {"x": x, "exp": math.exp}))


def outcome(line: str, result: Result) -> tuple[str, str]:
    """What became of one sentence, and the sentence with its findings."""
    text, slots = filled(line.replace("\\n", "\n"), result)
    stale = [one for one in slots if one.stale]
    comparison = against(read(text.encode(), Path("paper.md")), result)
    faults = [fault for rule, fault in comparison.faults if rule == STALE]
    shown = "\n    ".join([text, *(f"{fault.message} {fault.repair}" for fault in faults)])
    offers = [(fault, re.search(r'"(?:about |over |under )?([^" %]+)', fault.repair)) for fault in faults]
    if not stale:
        return (
            "correct, flagged"
            if faults
            else "correct, matched"
            if comparison.matched
            else "correct, unmatched",
            shown,
        )
    for fault, offer in offers:
        meant = [one.right for one in stale if one.start < fault.span.end and fault.span.start < one.end]
        parsed = parse(offer[1]) if offer else None
        if offer and not (parsed and meant and abs(parsed[0] - meant[0]) <= 1.01 * 10 ** parsed[1]):
            return "stale, wrong value offered", shown
    offered = any(offer for _, offer in offers)
    return (
        "stale, value offered" if offered else "stale, no value offered" if faults else "stale, missed",
        shown,
    )


def lines_of(path: Path) -> Iterator[tuple[str, str]]:
    """Each with the name of its study."""
    for section in path.read_text("utf-8").split("## ")[1:]:
        study, *lines = filter(None, section.splitlines())
        yield from ((study, line) for line in lines)


@cache
def result_of(study: str) -> Result:
    """Kept between runs in the folder that the variable RESULTS names, if any."""
    from studies import STUDIES

    if "RESULTS" not in os.environ:
        return STUDIES[study]().run()
    path = Path(os.environ["RESULTS"], f"{study}.json")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(to_json(STUDIES[study]().run()))
    return read_result(path)


def main() -> None:
    for path in map(Path, sys.argv[1:] or sorted(Path(__file__).parent.glob("*.txt"))):
        found = [outcome(line, result_of(study)) for study, line in lines_of(path)]
        for kind, shown in found:
            if kind not in ("correct, matched", "stale, value offered"):
                print(f"[{kind}] {shown}")
        print(path.name, dict(sorted(Counter(kind for kind, _ in found).items())), end="\n\n")


if __name__ == "__main__":
    main()
