"""The Monte Carlo error that a write-up states for one of its numbers."""

import re
from typing import NamedTuple

from bayesreport.lint.document import Block, Document
from bayesreport.lint.numbers import Number, numbers_in
from bayesreport.lint.wording import Words

MCSE = Words(
    r"(?:mcse|mc[- _](?:standard )?(?:error|se)|se_mean|(?:monte[- ]carlo|simulation) (?:standard "
    r"|std\.? )?(?:error|se|s\.e\.))s?"
)
_PLUS_OR_MINUS = re.compile(rf"(?: [a-z]+)? ?(?:±|\+/-) ?(\d*\.?\d{{1,9}}) ?%? ?\(?{MCSE}")
_LINK = re.compile(r"[^\d;]{0,45}")
_ONLY_A_BOUND = re.compile(r"below|under|less|most|exceed|[<≤]")
_POINTS = re.compile(r" ?(?:percentage|points?|pp)\b")


class StatedError(NamedTuple):
    """An error that is not the number's own, but a neighbour's or a bound, can clear it but not convict it."""

    mcse: float
    its_own: bool


def stated_error(
    document: Document, block: Block, number: Number, estimates: list[Number]
) -> StatedError | None:
    """`estimates` are the numbers of the block that an error could belong to."""
    if block.kind == "cell":
        error = _in_its_row(document, block)
    elif plus := _PLUS_OR_MINUS.match(block.words, number.end):
        error = StatedError(float(plus[1]) / (100 if "%" in plus[0] else 1), True)
    else:
        # Its own sentence first, then the next, then the last.
        sentences = sorted(document.around(block, 1, 1), key=lambda near: (near is not block, -near.order))
        errors = (
            _in_sentence(near, block, number, estimates) for near in sentences if near.group == block.group
        )
        error = next(filter(None, errors), None)
    return error if error and 0 < error.mcse < 1e300 else None


def _in_its_row(document: Document, block: Block) -> StatedError | None:
    for cell in document.around(block, 0, 8):
        if (cell.group, cell.row) == (block.group, block.row) and MCSE.search(cell.column):
            error = next(numbers_in(cell), None)
            return StatedError(error.value, bool(re.search("mean|estimate", block.column))) if error else None
    return None


def _in_sentence(near: Block, block: Block, number: Number, estimates: list[Number]) -> StatedError | None:
    labels = list(MCSE.all(near.words))
    later = [label for label in labels if near is not block or label.start() > number.start]
    for label in later or labels[::-1]:
        error = next((one for one in numbers_in(near) if one.start >= label.end()), None)
        if error is None or not (link := _LINK.fullmatch(near.words, label.end(), error.start)):
            continue
        earlier = [one for one in estimates if near is block and one.start < label.start()]
        nearest = earlier[-1:] == [number] and "interval" not in block.words
        its_own = (
            nearest or [number] == [one for one in estimates if one != error][:1]
        ) and number.significant > 1
        mcse = error.value / (100 if _POINTS.match(near.words, error.end) else 1)
        return StatedError(mcse, its_own and not _ONLY_A_BOUND.search(link[0]))
    return None
