from collections.abc import Iterator, Sequence

from bayesreport.lint.clauses import kinds_in
from bayesreport.lint.document import Block, Span
from bayesreport.lint.findings import Fault
from bayesreport.lint.reading import Claim, Concept, Reading, is_said
from bayesreport.lint.wording import Words

PRAISE = Concept("praise")
FORCED = Concept("forced")
REAL_CHECK = Concept("real-check")
MEAN_MATCHED = Concept("mean-matched")
CONCEDED = Concept("conceded")
# The log odds asked of a forced check, where it is the likeliest ground for the praise.
_LEANING = -2.5
_NO_PRAISE = ("DIAGNOSTIC", "SAMPLER", "POSTERIOR", "PREDICTIVE", "NOT", "IF", "TROUBLE")
_A_PREDICTIVE_CHECK = Words(r"predictive (?:check|p\b)|ppc|pp_check|replicat|bayesian p\b")


def _is_hollow(reading: Reading, *blocks: Block) -> bool:
    return reading.names("DIAGNOSTIC SAMPLER", *blocks) or reading.says(FORCED, *blocks)


def _grounds(reading: Reading, block: Block) -> Sequence[Block]:
    """What the praise rests on: the evidence in its own sentence, or else in those before."""
    return [block] if _is_hollow(reading, block) else reading.lead_up(block)


def _names_the_model(reading: Reading, block: Block) -> bool:
    """The "posterior distribution" and the "model parameters" are what a sampler may rightly be praised for."""
    found = reading.tokens(block)
    kinds = ["", *(one.kind for one in found), ""]
    return any(
        one.kind == "MODEL"
        and after != "PARAMETER"
        and not (one.stem == "distribution" and before in ("POSTERIOR", "DIAGNOSTIC"))
        for before, one, after in zip(kinds, found, kinds[2:], strict=False)
    )


def _rests_on(reading: Reading, block: Block, grounds: Sequence[Block]) -> bool:
    """Some sentences follow diagnostics by chance. The praise must be of the model, on no other evidence."""
    if reading.names("DIAGNOSTIC SAMPLER", *grounds):
        other = reading.names("PREDICTIVE SCORE FEATURE", block) and not reading.names("DIAGNOSTIC", block)
        # A sentence on something else in between breaks the inference.
        latest = [one for one in grounds if reading.tokens(one)][-2:]
        return _names_the_model(reading, block) and reading.names("DIAGNOSTIC SAMPLER", *latest) and not other
    matched = any(reading.names("CENTRE", one) and reading.says(FORCED, one) for one in grounds)
    in_passing = all(
        one.word == "overall" for near in grounds for one in reading.tokens(near) if one.kind == "CENTRE"
    )
    return (
        matched
        and not in_passing
        and reading.names("MODEL", block)
        and not reading.names("FEATURE IF", block)
    )


def _is_evident(reading: Reading, block: Block) -> bool:
    """Diagnostics, and with them or inferred from them, a clause that praises the model and not the sampler."""
    before: set[str] = set()
    for clause in reading.clauses(block) if reading.names("DIAGNOSTIC", *reading.lead_up(block)) else ():
        kinds = kinds_in(clause)
        praises = "MODEL" in kinds and ("GOOD" in kinds or "TRUE" in kinds) and kinds.isdisjoint(_NO_PRAISE)
        if (
            praises
            and before.isdisjoint(("NOT", "IF", "MISTAKE"))
            and reading.names("SHOWS HENCE DIAGNOSTIC", block)
        ):
            return is_said(PRAISE, block.words[clause[0].start : clause[-1].end], given=block.words)
        before = kinds
    return False


def _stands(reading: Reading, block: Block) -> bool:
    grounds = _grounds(reading, block)
    if reading.is_whole and not _rests_on(reading, block, grounds):
        return False
    hollow = _is_hollow(reading, *grounds) or (not reading.is_whole and _leans_hollow(reading, grounds))
    return hollow and not reading.says(REAL_CHECK, *grounds)


def _leans_hollow(reading: Reading, grounds: Sequence[Block]) -> bool:
    """There is no end to the checks that cannot fail, so in a short text a likeness to one is enough."""
    forced, real = (max(reading.score(concept, one) for one in grounds) for concept in (FORCED, REAL_CHECK))
    return forced > max(real, _LEANING) and not reading.names("SCORE COMPARISON", *grounds)


def _is_the_only_check(reading: Reading, block: Block) -> bool:
    """Where a write-up's predictive check is of the mean alone, it is offered as evidence even with no praise."""
    named = all(reading.names(kinds, block) for kinds in ("CENTRE", "DATA", "AGREES COMPARISON PREDICTIVE"))
    if not named or reading.names("NOT", block) or not reading.says(FORCED, block):
        return False
    section = reading.section(block)
    further = reading.names("FEATURE", *section) or reading.says(REAL_CHECK, *section)
    checked = any(_A_PREDICTIVE_CHECK.search(one.words) for one in section)
    return checked and not (further or reading.says(CONCEDED, *section))


def _offered(reading: Reading) -> list[tuple[Block, Span]]:
    found = list(reading.making(CLAIM))
    for block in reading.document.of("sentence") if reading.is_whole else ():
        if _is_the_only_check(reading, block) and not any(one in reading.section(block) for one, _ in found):
            found.append((block, reading.weightiest(FORCED, block)))
    return found


CLAIM = Claim(
    PRAISE,
    _stands,
    plainly=("MODEL", "GOOD TRUE AGREES"),
    wariness=1.2,
    evident=_is_evident,
)


def vacuous_check(reading: Reading) -> Iterator[Fault]:
    """A check that could not have failed is offered as evidence that the model fits.

    Fitting forces a model to match the mean or total of its data, and its residuals to average zero.
    Clean sampler diagnostics show that the draws represent the posterior, and a wrong model has a
    posterior too. Diagnostics offered as evidence of convergence are no fault. In a whole write-up, a
    predictive check of the mean alone is the fault, unless the text concedes that it could not fail.

    Faulty: "Every R-hat is 1.00, so the model is correct."
    Repaired: "Every R-hat is 1.00, so the chains agree. Replicates also reproduce the busiest hour."
    """
    for block, span in _offered(reading):
        if reading.names("DIAGNOSTIC", *_grounds(reading, block)):
            message = "Sampler diagnostics are offered as evidence that the model is right."
            repair = "Claim only that the sampler worked, and run a predictive check that can fail."
        else:
            message = "This check could not have failed, so it is no evidence that the model fits."
            repair = "Check something that could fail: a tail, a spread, a group left out."
        yield Fault(span, message, repair)
