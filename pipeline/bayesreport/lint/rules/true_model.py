from collections.abc import Iterator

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


CLAIM = Claim(TRUTH, _stands, plainly=("TRUE", "MODEL FAMILY"))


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
