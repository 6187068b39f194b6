from collections.abc import Iterator, Sequence

from bayesreport.lint.document import Block, Span
from bayesreport.lint.findings import Fault
from bayesreport.lint.reading import Claim, Concept, Reading, odds_of

PRAISE = Concept("praise")
FORCED = Concept("forced")
MEAN_MATCHED = Concept("mean-matched", cues=("CENTRE SHARE PARAMETER", "DATA TRUE"))
REAL_CHECK = Concept("real-check")
CONCEDED = Concept("conceded")
# The log odds asked of a forced check, where it is the likeliest ground for the praise.
_LEANING = -2.5


def _is_hollow(reading: Reading, *blocks: Block) -> bool:
    return reading.names("DIAGNOSTIC SAMPLER", *blocks) or reading.says(FORCED, *blocks)


def _grounds(reading: Reading, block: Block) -> Sequence[Block]:
    """What the praise rests on: the evidence in its own sentence, or else in those before."""
    return [block] if _is_hollow(reading, block) else reading.lead_up(block)


def _follows_diagnostics(reading: Reading, block: Block) -> bool:
    """Some sentences do so by chance. Other evidence, or a sentence in between, breaks the inference."""
    latest = [one for one in reading.lead_up(block) if reading.tokens(one)][-2:]
    other = reading.names("PREDICTIVE SCORE FEATURE", block) and not reading.names("DIAGNOSTIC", block)
    return reading.names("DIAGNOSTIC SAMPLER", *latest) and reading.names("MODEL FAMILY", block) and not other


def _stands(reading: Reading, block: Block) -> bool:
    grounds = _grounds(reading, block)
    if reading.is_whole:
        forced = all(reading.names(kinds, block) for kinds in ("CENTRE", "DATA EXTREME")) and reading.says(
            FORCED, block
        )
        matched = forced or any(_matches_a_mean(reading, one) for one in grounds)
        hollow = matched or _follows_diagnostics(reading, block)
    else:
        hollow = _is_hollow(reading, *grounds) or _leans_hollow(reading, grounds)
    return hollow and not reading.says(REAL_CHECK, *grounds)


def _leans_hollow(reading: Reading, grounds: Sequence[Block]) -> bool:
    """There is no end to the checks that cannot fail, so in a short text a likeness to one is enough."""
    forced, real = (max(reading.score(concept, one) for one in grounds) for concept in (FORCED, REAL_CHECK))
    return forced > max(real, _LEANING) and not reading.names("SCORE COMPARISON", *grounds)


def _matches_a_mean(reading: Reading, block: Block) -> bool:
    """A long sentence may report the check in one of its clauses, if no other takes it back."""
    if not reading.is_cued(MEAN_MATCHED, block):
        return False
    clauses = () if reading.names("NOT BUT IF FEATURE TROUBLE", block) else reading.clauses(block)
    return reading.score(MEAN_MATCHED, block) > 0 or any(odds_of(MEAN_MATCHED, one) > 0 for one in clauses)


def _is_a_check_of_the_mean(reading: Reading, block: Block) -> bool:
    """In a whole write-up it is offered as evidence even with no praise, unless a real check goes with it."""
    of_the_fit = reading.names("PREDICTIVE SIMULATED MODEL", block) and _matches_a_mean(reading, block)
    if not (of_the_fit and reading.names("PREDICTIVE", *reading.section(block))):
        return False
    near = reading.neighbours(block, 1, 1)
    further = reading.says(REAL_CHECK, *(one for one in near if reading.names("FEATURE", one)))
    return not (further or reading.says(CONCEDED, *reading.section(block)))


def _offered(reading: Reading) -> Iterator[tuple[Block, Span]]:
    reported = set()
    for block, span in reading.making(CLAIM):
        reported.add(block.group)
        yield block, span
    for block in reading.document.of("sentence") if reading.is_whole else ():
        if block.group not in reported and _is_a_check_of_the_mean(reading, block):
            reported.add(block.group)
            yield block, reading.weightiest(MEAN_MATCHED, block)


CLAIM = Claim(PRAISE, _stands, plainly=("MODEL", "GOOD TRUE AGREES"))


def vacuous_check(reading: Reading) -> Iterator[Fault]:
    """A check that could not have failed is offered as evidence that the model fits.

    Fitting forces a model to match the mean or total of its data, and its residuals to average zero.
    Clean sampler diagnostics show that the draws represent the posterior, and a wrong model has a
    posterior too. Diagnostics offered as evidence of convergence are no fault. In a whole write-up, a
    predictive check of a mean, total or overall rate is the fault even with no praise, unless a real check
    goes with it or the text concedes that it could not fail.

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
