import re
from collections.abc import Iterator
from itertools import pairwise

from bayesreport.lint.document import Block
from bayesreport.lint.findings import Fault
from bayesreport.lint.reading import Claim, Concept, Reading
from bayesreport.lint.wording import Words

CONVENIENCE = Concept("convenience", cues=("PRIOR VAGUE",))
PRIOR_STATED = Concept("prior-stated")

# A distribution with its values, such as "Normal(0, 2)" or "pm.HalfNormal('sd', sigma=1)".
_WITH_VALUES = Words(
    r"(?:half|log|inv(?:erse)?|d|mv)?[-_ ]?(?:norm(?:al)?|gaussian|cauchy|student[-_ ]?t|gamma|beta|unif(?:orm)?"
    r"|exp(?:onential)?|laplace|dirichlet|lkj\w*|wishart|weibull|logistic|[tnu]|ig|ga|be)\}?\+?_?\d? ?[(\[] ?"
    r"(?:['\"][^'\"]{1,40}['\"], ?)?(?:\w+ ?[=:] ?\[?)?-?\.?\d[\d.]*+(?!, ?(?:[στ]|sigma|tau)(?!\w* ?=|.{0,80}= ?\d))",
    r"p\([^)]{1,20}\) ?∝",
)
_SET_IN_CODE = re.compile(r"prior\(.{0,200}\d|prior\w{0,20} ?= ?[\w(]{0,40}\d")
_EVERY = Words(r"(?:all|each|every)\b")
_THE_REST = Words(r"(?:all|every|the) (?:other|remaining)|the rest\b|everything else")


def states_a_prior(reading: Reading, block: Block) -> bool:
    """In code, in symbols or in words."""
    words = block.words
    if block.kind in ("code", "output"):
        return bool(_WITH_VALUES.search(words) or _SET_IN_CODE.search(words))
    of_priors = reading.names("PRIOR", *reading.lead_up(block))
    for match in _WITH_VALUES.all(words) if of_priors or "~" in words else ():
        # A posterior in closed form is written in the same way.
        named = re.findall("posterior|prior", words[max(match.start() - 30, 0) : match.end() + 18])
        if "prior" in named or not named:
            return True
    return of_priors and reading.says(PRIOR_STATED, block)


def _shows_a_default(reading: Reading, block: Block) -> bool:
    if block.kind == "code":
        return "prior_summary" in block.words
    named = block.kind == "output" or "default" in f"{block.words} {block.row} {block.column}"
    return named and states_a_prior(reading, block)


def _spells_out_the_defaults(reading: Reading, block: Block) -> bool:
    """The priors that the author set, for other parameters or another fit, say nothing of the software's."""
    rest = _THE_REST.search(block.words)
    if rest and _WITH_VALUES.search(block.words, rest.end()):
        return True
    start = block.order + 1 if rest else reading.lead_up(block)[0].order
    return any(one.order >= start and states_a_prior(reading, one) for one in reading.section(block)) or any(
        one is not block for one in reading.wherever(_shows_a_default)
    )


def _stands(reading: Reading, block: Block) -> bool:
    if "default" in block.words or _THE_REST.search(block.words):
        return not _spells_out_the_defaults(reading, block)
    if not (stated := reading.wherever(states_a_prior)):
        return True
    # One parameter's prior, given in another section, does not spell out the priors of them all.
    first, *others = stated
    lone = not others and first.kind == "sentence" and len([*_WITH_VALUES.all(first.words)]) == 1
    wider = bool(_EVERY.search(block.words)) and not _EVERY.search(first.words)
    return lone and wider and first not in reading.section(block)


def _is_evident(reading: Reading, block: Block) -> bool:
    """The label stands right before "prior", and is neither denied nor supposed."""
    labelled = ("VAGUE", "PRIOR") in pairwise(
        one.kind for one in reading.tokens(block) if one.stem != "informativ"
    )
    return labelled and block.kind == "sentence" and not reading.names("NOT IF MAY OTHERS", block)


CLAIM = Claim(
    CONVENIENCE,
    _stands,
    plainly=("PRIOR", "VAGUE"),
    kinds=("heading", "sentence", "cell"),
    evident=_is_evident,
)


def default_prior(reading: Reading) -> Iterator[Fault]:
    """A prior of convenience is used, with no word of what it is or what it asserts.

    "Default", "vague" and "weakly informative" name no distribution, and a prior that is vague on one
    scale can be strong on another. A prior that is spelled out anywhere in the document, in prose, a
    table, code or output, clears the label, though one prior in another section does not speak for
    "all parameters", nor the author's own priors for the software's defaults. A document gives at most one finding.

    Faulty: "We used the default priors."
    Repaired: "The slope has a Normal(0, 0.05) prior: we doubt 0.1 million gallons per degree."
    """
    if use := next(reading.making(CLAIM), None):
        yield Fault(
            use[1],
            "The prior is named by its convenience, and nowhere by what it asserts.",
            "Give its family and values, say what it means in the problem's units, and vary it.",
        )
