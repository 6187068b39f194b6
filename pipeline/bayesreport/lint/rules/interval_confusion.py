from collections.abc import Iterator

from bayesreport.lint.document import Block
from bayesreport.lint.findings import Fault
from bayesreport.lint.reading import Claim, Concept, Reading

FORECAST = Concept("forecast")
SCATTER = Concept("scatter")


def _stands(reading: Reading, block: Block) -> bool:
    """An interval that allows for the scatter of single cases is predictive, whatever it is called."""
    # The next sentence may say where "that range" came from.
    following = reading.neighbours(block, -1, 1)
    sequel = [one for one in following if one.words.startswith(("this ", "that "))]
    return not reading.says(SCATTER, *reading.lead_up(block), *sequel)


CLAIM = Claim(FORECAST, _stands, plainly=("CASE", "WILL"))


def interval_confusion(reading: Reading) -> Iterator[Fault]:
    """A credible interval for a parameter is used as the range of a new observation.

    More data shrink the interval for a mean towards nothing, while single observations scatter as much
    as ever. Their range is the predictive interval, which adds that scatter.

    Faulty: "The credible interval for the mean is 34 to 38 minutes, so tomorrow's trip will take 34 to 38."
    Repaired: "The credible interval for the mean is 34 to 38 minutes; the predictive interval for
    tomorrow's trip is 22 to 51."
    """
    for _, span in reading.making(CLAIM):
        yield Fault(
            span,
            "An interval for a parameter is used as the range of a new observation.",
            "Use the posterior predictive interval, which adds the scatter of single observations.",
        )
