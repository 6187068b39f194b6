from collections.abc import Iterator

from bayesreport.lint.document import Block
from bayesreport.lint.findings import Fault
from bayesreport.lint.reading import Claim, Concept, Reading

VERDICT = Concept("verdict")
COST = Concept("cost")


def _justifies_a_threshold(reading: Reading, block: Block) -> bool:
    return reading.names("CUTOFF", block) and reading.names("COST OWNER", block) and reading.says(COST, block)


def _weighs(reading: Reading, block: Block) -> bool:
    """Whether it gives what a verdict could rest on: a probability, or an interval against a value."""
    if reading.names("CHANCE CUTOFF", block) or "factor" in block.words:
        return reading.names("PAST NUMBER EXTREME SPANS VERDICT", block)
    return reading.names("INTERVAL POSTERIOR", block) and reading.names("SPANS PAST EXTREME VERDICT", block)


def _places_zero(reading: Reading, block: Block) -> bool:
    null = any(one.word in ("zero", "0") for one in reading.tokens(block))
    return null and reading.names("SPANS PAST", block) and reading.names("INTERVAL POSTERIOR", block)


def _is_evident(reading: Reading, block: Block) -> bool:
    """A verdict, with an interval that holds or misses zero in the same sentence or one beside it."""
    near = reading.neighbours(block, 1, 1)
    return reading.names("VERDICT", block) and any(_places_zero(reading, one) for one in near)


def _stands(reading: Reading, block: Block) -> bool:
    # Among many sentences, "significant" is mostly an everyday word, so only an action may look back for its grounds.
    grounds = reading.lead_up(block) if reading.names("ACT", block) else [block]
    if reading.is_whole and not (
        _is_evident(reading, block) or any(_weighs(reading, one) for one in grounds)
    ):
        return False
    bayesian = not reading.is_whole and reading.names("POSTERIOR SAMPLER", *reading.lead_up(block))
    if reading.names("FREQUENTIST", block) and not bayesian:
        return False
    # A threshold that is justified once need not be justified each time that it is used.
    return not (reading.says(COST, *reading.section(block)) or reading.wherever(_justifies_a_threshold))


CLAIM = Claim(
    VERDICT,
    _stands,
    plainly=("PAST SPANS INTERVAL CUTOFF", "ACT VERDICT"),
    evident=_is_evident,
)


def hidden_threshold(reading: Reading) -> Iterator[Fault]:
    """An action or a verdict of significance follows from a cut-off that nobody chose.

    If acting needlessly costs A and failing to act costs B, it pays to act once the probability passes
    A / (A + B). So every cut-off, 95% included, is a claim about costs. A probability without a verdict,
    a threshold with its costs or its owner, and a diagnostic limit are no fault.

    Faulty: "The posterior probability is above 0.95, so we should ship the change."
    Repaired: "The product owner puts a bad launch at four times the cost of a missed gain, so the
    break-even point is 0.8. The probability is 0.96, and on those costs we ship."
    """
    for _, span in reading.making(CLAIM):
        yield Fault(
            span,
            "A verdict follows from a cut-off, with no costs, owner or reason.",
            "Give the costs, the break-even point and their owner; or give just the probability.",
        )
