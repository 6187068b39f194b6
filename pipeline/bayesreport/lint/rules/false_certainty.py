from collections.abc import Iterator

from bayesreport.lint.document import Block
from bayesreport.lint.findings import Fault
from bayesreport.lint.reading import Claim, Concept, Reading
from bayesreport.lint.wording import Words

CERTAINTY = Concept("certainty", cues=("CHANCE POSTERIOR SAMPLER SIMULATED",))
_AS_A_FORMULA = Words(r"pr? ?\([^()]*[<>][^()]*\) ?= ?[01](?:\.0+)?(?![.,]?\d| ?[-−/%])")
_SOLVED = Words(r"closed[- ]form|conjuga|analytic")


def _is_solved(_: Reading, block: Block) -> bool:
    return bool(_SOLVED.search(block.words))


def _is_drawn(reading: Reading, block: Block) -> bool:
    return reading.names("SAMPLER SOFTWARE SIMULATED", block)


def _stands(reading: Reading, block: Block) -> bool:
    # Most posteriors are sampled, so only word of a closed form, and of no draws, clears the document.
    drawn = bool(reading.wherever(_is_drawn)) or not reading.wherever(_is_solved)
    # A 0 in a table's label says what the probability is of.
    is_label = block.kind == "cell" and not block.row and bool(block.column)
    return drawn and not is_label and any(one.kind == "EXTREME" and one.end for one in reading.tokens(block))


def _is_evident(_: Reading, block: Block) -> bool:
    return bool(_AS_A_FORMULA.search(block.words))


CLAIM = Claim(
    CERTAINTY,
    _stands,
    plainly=("CHANCE", "EXTREME"),
    kinds=("sentence", "cell"),
    wariness=0.9,
    evident=_is_evident,
)


def false_certainty(reading: Reading) -> Iterator[Fault]:
    """A probability estimated from draws is given as 0 or 100%.

    That none of 4,000 draws fell below zero shows only that the probability is under about 1 in 1,000.
    A probability that is 0 or 1 by construction is no fault. A paragraph or table gives one finding.

    Faulty: "All 4,000 draws are positive, so the probability of a gain is 100%."
    Repaired: "All 4,000 draws are positive, so the probability of a gain is over 0.999."
    """
    for _, span in reading.making(CLAIM):
        yield Fault(
            span,
            "Draws cannot show that a probability is 0 or 1.",
            'Give a bound that the number of draws supports, such as "over 0.999" or "under 0.001".',
        )
