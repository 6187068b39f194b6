import re
from collections.abc import Iterator
from itertools import pairwise

from bayesreport.lint.document import Block
from bayesreport.lint.findings import Fault
from bayesreport.lint.reading import Claim, Concept, Reading
from bayesreport.lint.vocabulary import tokens
from bayesreport.lint.wording import FREQUENTIST, SAMPLER, Words

MISNOMER = Concept("misnomer", cues=("CONFIDENCE",))
_NAME = Words(
    r"(?:(?<!of )|(?<=val of ))conf(?:idence\b(?! in\b)|ident\w*(?= interval)|\b\.?)(?:[- ][a-z]+)?"
)
_FROM_AN_ERROR = Words(r"from (?:\w+ ){1,2}standard error")
_CLAUSE = re.compile(r";|\b(?:whereas|while|but|than|unlike|versus)\b")


def _stands(reading: Reading, block: Block) -> bool:
    """Beside a frequentist analysis, the sentence itself must tie the interval to the posterior."""
    frequentist = _follows_a_frequentist_fit(reading, block)
    ours = reading.names("POSTERIOR PRIOR SAMPLER SOFTWARE", block)
    named = (clause for clause in _CLAUSE.split(block.words) if _NAME.search(clause))
    return (ours or not frequentist) and not all(map(_is_frequentist, named))


def _follows_a_frequentist_fit(reading: Reading, block: Block) -> bool:
    """In a section that holds both kinds of analysis, an interval belongs to the one that came last."""
    section = reading.section(block)
    if not reading.names("FREQUENTIST", *section):
        return False
    for one in reversed([one for one in section if one.order <= block.order]):
        if one.kind == "code" and (FREQUENTIST.search(one.words) or SAMPLER.search(one.words)):
            return bool(FREQUENTIST.search(one.words))
        if reading.names("FREQUENTIST", one):
            return True
        if reading.names("SAMPLER POSTERIOR", one):
            return False
    return True


def _is_frequentist(clause: str) -> bool:
    """By the name of its method, or by being worked out from a standard error."""
    kinds = {token.kind for token in tokens(clause)}
    return ("FREQUENTIST" in kinds or bool(_FROM_AN_ERROR.search(clause))) and kinds.isdisjoint(
        ("POSTERIOR", "SAMPLER")
    )


def _is_evident(reading: Reading, block: Block) -> bool:
    """The name is the fault, unless it follows a frequentist fit or is set against the right one."""
    named = any(
        one.kind == "CONFIDENCE" and other.kind == "INTERVAL"
        for one, other in pairwise(reading.tokens(block))
    )
    contrasted = "credib" in block.words or reading.names("OTHERS MISTAKE MAY DIAGNOSTIC ERROR", block)
    return named and not contrasted and not _follows_a_frequentist_fit(reading, block)


CLAIM = Claim(
    MISNOMER,
    _stands,
    plainly=("CONFIDENCE", "INTERVAL"),
    kinds=("heading", "sentence", "cell"),
    wariness=0,
    evident=_is_evident,
)


def confidence_interval(reading: Reading) -> Iterator[Fault]:
    """A posterior interval goes under the frequentist name.

    A credible interval gives the probability that the quantity lies inside it, under the model. A
    confidence interval claims something else: how often a procedure covers the truth. A real
    frequentist interval, another study's interval and an account of the difference are no fault. A
    paragraph or table gives one finding.

    Faulty: "The posterior mean is 4.9, with a 95% confidence interval of 4.6 to 5.1."
    Repaired: "The posterior mean is 4.9, with a 95% credible interval of 4.6 to 5.1."
    """
    for block, _ in reading.making(CLAIM):
        *_, name = _NAME.all(block.words)
        yield Fault(
            block.span(*name.span()),
            "An interval from the posterior is called a confidence interval.",
            "Call it a credible interval, and say what it claims: the probability of lying inside it.",
        )
