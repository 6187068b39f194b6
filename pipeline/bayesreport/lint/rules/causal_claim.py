from collections.abc import Iterator

from bayesreport.lint.clauses import actions, clauses, kinds_in
from bayesreport.lint.document import Block
from bayesreport.lint.findings import Fault
from bayesreport.lint.reading import Claim, Concept, Reading
from bayesreport.lint.vocabulary import Token

CAUSE = Concept("cause")
OBSERVATIONAL = Concept("observational")
RANDOMISED = Concept("randomised")
CONCLUSION = Concept("conclusion", cues=("CAUSES CHANGES",))
# The log odds asked of a conclusion: by itself, and in a sentence whose grammar already offers a cause.
_CONCLUDED, _LEANING = 2.5, -2.5
# The log odds asked of an experiment, in a sentence that names no design.
_WITHOUT_THE_WORD = 1
_VERBS = frozenset({"CAUSES", "CHANGES"})
# A clause with one of these is about the analysis or an association, or denies the cause.
_OF_THE_ANALYSIS = (
    "MODEL FAMILY PRIOR POSTERIOR SAMPLER SOFTWARE DIAGNOSTIC SCORE INTERVAL PREDICTIVE DATA ERROR "
    "METHOD FEATURE TRUE WE LINKED NOT"
)


def _stands(reading: Reading, block: Block) -> bool:
    if _is_our_limit(reading, block) or reading.says(RANDOMISED, *reading.section(block)):
        return False
    if reading.says(OBSERVATIONAL, *reading.section(block)):
        return True
    # Far from the admission, only a sentence that draws a conclusion counts; the rest may be background.
    concludes = reading.names("SHOWS HENCE", block) and reading.names("WE POSTERIOR", block)
    return concludes and bool(reading.wherever(OBSERVATIONAL)) and not reading.wherever(RANDOMISED)


def _unfounded(reading: Reading) -> Iterator[Block]:
    """A whole write-up would have mentioned its experiment, so there a cause offered as a finding needs one."""
    for at, block in enumerate(reading.document.of("sentence") if reading.is_whole else ()):
        # The first half of a write-up is mostly background, so a finding there must say that it is one.
        late = at >= reading.length / 2
        if not reading.is_cued(CONCLUSION, block) or not (late or reading.names("SHOWS", block)):
            continue
        hedged = block.words.endswith("?") or reading.names("MAY", block)
        least = _LEANING if _infers_an_action(reading, block, late) else _CONCLUDED
        said = reading.score(CONCLUSION, block) > least
        if said and not hedged and not reading.wherever(_hints_at_an_experiment):
            yield block


def _infers_an_action(reading: Reading, block: Block, late: bool) -> bool:
    """As in "this shows that rain lowers sales". Grammar finds it in subjects that no training text covers."""
    if reading.names("OTHERS MISTAKE IF PRIOR DIAGNOSTIC", block):
        return False
    found = reading.tokens(block)
    for start, end in clauses(found):
        before, clause = found[:start], found[start:end]
        asked = bool(before) and before[-1].word in ("which", "where")
        if asked or "NOT" in kinds_in(before) or not kinds_in(clause).isdisjoint(_OF_THE_ANALYSIS.split()):
            continue
        for at in actions(clause, _VERBS):
            if "SHOWS" in kinds_in(before[-3:]) or (
                late and _is_offered(reading, block, before, clause[: at + 1])
            ):
                return True
    return False


def _is_offered(reading: Reading, block: Block, before: list[Token], opening: list[Token]) -> bool:
    """Late in a write-up, less marks a finding: "hence", "that", or the "sharply" of "rain sharply lowers"."""
    if before and (before[-1].kind == "HENCE" or before[-1].word == "that"):
        return not any(one.stem in ("expect", "hop", "believ") for one in before)
    heading = reading.section(block)[0]
    summing_up = heading.kind == "heading" and reading.names("SHOWS", heading)
    plain = (summing_up or opening[-1].kind == "CAUSES") and reading.score(CONCLUSION, block) > 0
    return plain or (opening[-2].word.endswith("ly") and (not before or "SHOWS" in kinds_in(before)))


def _hints_at_an_experiment(reading: Reading, block: Block) -> bool:
    least = 0 if reading.names("DESIGN", block) else _WITHOUT_THE_WORD
    return block.kind == "sentence" and reading.score(RANDOMISED, block) > least


def _is_our_limit(reading: Reading, block: Block) -> bool:
    """A limit says what the analysis leaves out, so a cause that it names is no finding. Page one quotes it."""
    sentences = reading.document.composed("sentence") if reading.document.markup else ()
    return any(one.section == "limits" and one.words in block.words for one in sentences)


CLAIM = Claim(CAUSE, _stands, plainly=("CAUSES CHANGES",))


def causal_claim(reading: Reading) -> Iterator[Fault]:
    """A cause is concluded from data that come from no experiment.

    Without random assignment, whatever chose the exposure may also have moved the outcome. A short text
    must itself call the data observational; in a whole write-up it is enough that no experiment is
    mentioned, if the cause is offered as a finding or as a way to change the outcome. Associations,
    experiments, causes that are denied or only supposed, and documents that state a design for causal
    inference are no fault. A paragraph gives one finding.

    Faulty: "In these observational data, coffee causes lower blood pressure."
    Repaired: "In these observational data, coffee drinkers tend to have lower blood pressure."
    """
    reported = set()
    for block, span in reading.making(CLAIM):
        reported.add(block.group)
        yield Fault(
            span,
            "A cause is claimed from data that are described as observational.",
            'Say "is associated with", and name what else could explain it.',
        )
    for block in _unfounded(reading):
        if block.group not in reported:
            reported.add(block.group)
            yield Fault(
                reading.weightiest(CONCLUSION, block),
                "A cause is concluded, and nothing here says that the data come from an experiment.",
                'Say "is associated with", or state the design that shows a cause.',
            )
