from collections.abc import Iterator
from itertools import pairwise

from bayesreport.lint.document import Block
from bayesreport.lint.findings import Fault
from bayesreport.lint.reading import Claim, Concept, Reading

TRUTH = Concept("truth")
COMPARISON = Concept("comparison")
SIMULATION = Concept("simulation")


def _stands(reading: Reading, block: Block) -> bool:
    section = reading.section(block)
    compared = reading.names("SCORE", *section) or reading.says(COMPARISON, *section)
    return compared and not reading.says(SIMULATION, *section)


def _is_evident(reading: Reading, block: Block) -> bool:
    """A true or correct model is inferred, and is neither denied nor supposed."""
    named = ("TRUE", "MODEL") in pairwise(one.kind for one in reading.tokens(block))
    return named and reading.names("HENCE", block) and not reading.names("NOT IF MAY MISTAKE", block)


CLAIM = Claim(TRUTH, _stands, plainly=("TRUE", "MODEL FAMILY"), evident=_is_evident)


def true_model(reading: Reading) -> Iterator[Fault]:
    """Winning a comparison is presented as being the true or correct model.

    A comparison ranks the models that were tried, by how well they predict. All of them may be wrong.
    The true model of a simulation study is no fault.

    Faulty: "LOO favours the quadratic, so it is the true model."
    Repaired: "The quadratic predicts better (elpd difference 14, standard error 4); we tried no splines."
    """
    for _, span in reading.making(CLAIM):
        yield Fault(
            span,
            "The winner of a comparison is presented as the truth.",
            "Give the gain in prediction with its uncertainty, and say which models were not tried.",
        )
