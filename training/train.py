"""Fit the linter's concepts to the text in this folder."""

import argparse
import gc
import random
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, TypeVar

from corpus import Corpus, Example, load
from regression import Row, design, fit, fit_design
from threadpoolctl import threadpool_limits

from bayesreport.lint import reading
from bayesreport.lint.document import Block
from bayesreport.lint.features import setting
from bayesreport.lint.listings import results
from bayesreport.lint.reading import BIAS, Claim, Concept, Reading, present
from bayesreport.lint.rules import RULES
from bayesreport.lint.rules.causal_claim import CONCLUSION
from bayesreport.lint.rules.raw_output import COMMENT
from bayesreport.lint.rules.vacuous_check import MEAN_MATCHED
from bayesreport.lint.scope import OTHER_STUDY
from bayesreport.lint.sections import TOPICS
from bayesreport.lint.vocabulary import Token, tokens

MODULES = {rule: import_module(function.__module__) for rule, function in RULES.items()}
CLAIMS: dict[str, Claim] = {
    rule: module.CLAIM for rule, module in MODULES.items() if hasattr(module, "CLAIM")
}
# The concepts that enable or excuse a claim, each with its rule.
CIRCUMSTANCES = {
    value: rule
    for rule, module in MODULES.items()
    for value in vars(module).values()
    if isinstance(value, Concept) and value not in [claim.concept for claim in CLAIMS.values()]
}
# A faulty passage says these somewhere. It says no other of its rule's circumstances, since they would excuse it.
ENABLING = {"comparison", "forced", "observational"}
# In a whole write-up, a sentence that says one of these is a fault by itself.
STANDALONE = (CONCLUSION, MEAN_MATCHED)
# Other files that are full of a circumstance, and so are not presumed to lack it.
ALSO_IN = {"comparison": "bare-winner", "margin": "true-model", "real-check": "sections"}
# A faulty passage hardly ever does the job of these sections, so it serves as a counter-example.
NEVER_FAULTY = {"question", "sensitivity", "limits"}
# The files on all the rules do not mark these.
SELDOM_MARKED = {"bare-winner", "false-certainty"}
# What an example counts for, where a labelled sentence that was written whole counts for 1.
ASSEMBLED = 0.5
PRESUMED = 0.15
ELSEWHERE = 0.7
COPIED = 0.7
POSITIVE = 2
# The share of copies that are joined to another sentence.
JOINED = 0.4
# Assembled examples repeat themselves, so a concept sees only one in this many of those made for others.
THINNING = 10
FOLDS = 5

T = TypeVar("T")


class Case(NamedTuple):
    """A sentence as a claim's classifier sees it. It is no example for the rules `in_doubt`."""

    example: Example
    block: Block
    features: set[str]
    setting: set[str]
    weight: float
    in_doubt: frozenset[str] = frozenset()


def train(corpus: Corpus, folder: Path) -> None:
    for concept, rule in CIRCUMSTANCES.items():
        learn = _standalone if concept in STANDALONE else _circumstance
        _save(folder, concept, learn(corpus, concept, rule))
    faulty = [one for one in corpus.passages if one.labels and not one.assembled]
    for name, topic in TOPICS.items():
        rows = [_whole(one, name in one.labels, 1 if one.assembled else 2) for one in corpus.sections]
        rows += [_whole(one, False, ELSEWHERE) for one in faulty if name in NEVER_FAULTY]
        _save(folder, topic.concept, fit(rows))
    _save(folder, OTHER_STUDY, _other_study(corpus))
    _train_claims(corpus, folder)


def _train_claims(corpus: Corpus, folder: Path) -> None:
    """Every claim is fitted to the same sentences, each in its setting."""
    cases = list(_cases(corpus))
    made = design([(case.features, case.setting) for case in cases])
    for rule, claim in CLAIMS.items():
        columns = zip(*(_worth(case, rule, claim) for case in cases), strict=True)
        _save(folder, claim.concept, fit_design(made, *columns))


def _row(example: Example, seen: set[str], label: bool, weight: float = 1) -> Row:
    return Row(seen, label, weight * (ASSEMBLED if example.assembled else 1) * (POSITIVE if label else 1))


def _whole(example: Example, label: bool, weight: float = 1) -> Row:
    return _row(example, {BIAS}.union(*map(example.reading.features, example.prose)), label, weight)


def _bearing_on(corpus: Corpus, topic: str) -> Iterator[Example]:
    for part in corpus.parts:
        yield from (
            one
            for at, one in enumerate(part)
            if not one.assembled or one.topic == topic or at % THINNING == 0
        )


def _circumstance(corpus: Corpus, concept: Concept, rule: str) -> dict[str, float]:
    related = (rule, "reports", *corpus.mixed, ALSO_IN.get(concept.name))
    known, unlabelled = [], []
    for one in _bearing_on(corpus, concept.name):
        sentences = map(one.reading.features, one.prose)
        if one.topic == concept.name:
            known.append(_whole(one, "+" in one.labels, 2))
        elif concept is COMMENT and _is_a_commented_output(one):
            known.append(_whole(one, True))
        elif rule in one.labels and concept.name not in ENABLING:
            known += [_row(one, seen, False) for seen in sentences]
        elif rule not in one.labels and one.topic not in related and not concept.is_common:
            unlabelled += [_row(one, seen, False, PRESUMED) for seen in sentences]
        elif (
            rule in one.labels
            and len(one.prose) == 1
            and not one.reading.names("DIAGNOSTIC SAMPLER", *one.prose)
        ):
            # A check that rests on diagnostics is hollow without being forced.
            known.append(_whole(one, True))
    return _fit_presuming(known, unlabelled)


def _standalone(corpus: Corpus, concept: Concept, rule: str) -> dict[str, float]:
    """It is tried on every sentence of a write-up, so all other text counts against it, short and long."""
    kin = [other.name for other, its_rule in CIRCUMSTANCES.items() if its_rule == rule]
    rows = []
    for one in _bearing_on(corpus, concept.name):
        if one.topic == concept.name:
            said = "+" in one.labels
            rows += [_whole(one, said, 2), _row(one, _lengthened(corpus, one), said, 2 * COPIED)]
        elif concept is CONCLUSION and one.labels == {rule} and len(one.prose) == 1:
            rows += [_whole(one, True, ASSEMBLED), _row(one, _lengthened(corpus, one), True, ASSEMBLED)]
        elif not (rule in one.labels or one.topic == rule or one.topic in kin):
            presumed = _whole(one, False, ELSEWHERE), _row(one, _lengthened(corpus, one), False, ELSEWHERE)
            rows += [row._replace(presumed=True) for row in presumed]
    return fit(rows)


def _is_a_commented_output(example: Example) -> bool:
    """A clean passage with a result in it has a comment somewhere."""
    return not example.labels and bool(example.prose) and any(results(example.reading.document))


def _other_study(corpus: Corpus) -> dict[str, float]:
    known = [_whole(one, "+" in one.labels, 2) for one in corpus.concepts if one.topic == OTHER_STUDY.name]
    return fit(known + [_whole(one, False) for one in corpus.sections if "summaries" in one.labels])


def _cases(corpus: Corpus) -> Iterator[Case]:
    """Each sentence as written, and again in other words among strangers, one of which may be joined to it.

    A stranger is an ordinary sentence or a faulty one. Otherwise a long sentence would talk its way out of a
    finding, one fault would hide another, and a sentence would be blamed for its neighbour.
    """
    ordinary, faulty = [(found, frozenset[str]()) for found in corpus.padding], corpus.faulty_sentences()
    # The examples of a circumstance often make a claim, and do not say so.
    for one in (*corpus.passages, *corpus.sections):
        draw = random.Random(one.line).random
        for block in one.prose:
            seen, near = one.reading.features(block), one.reading.setting(block)
            (stranger, faults), (second, _) = (
                _drawn(_drawn([ordinary, faulty], draw), draw) for _ in range(2)
            )
            crowded = near | setting([*stranger, *second])
            if one.assembled:
                yield Case(one, block, seen, _drawn([near, crowded], draw), ASSEMBLED / 2)
                continue
            yield Case(one, block, seen, near, 1)
            copy = _reworded(corpus, one.reading.tokens(block), draw)
            if draw() < JOINED:
                yield Case(
                    one,
                    block,
                    present(_joined(copy, stranger, draw)),
                    crowded | setting(copy),
                    COPIED,
                    faults,
                )
            else:
                yield Case(one, block, present(copy), crowded | setting(copy), COPIED)


def _joined(one: Sequence[Token], other: Sequence[Token], draw: Callable[[], float]) -> list[Token]:
    first, second = _drawn([(one, other), (other, one)], draw)
    return [*first, *tokens(","), *second]


def _drawn(choices: Sequence[T], draw: Callable[[], float]) -> T:
    return choices[int(draw() * len(choices))]


def _reworded(corpus: Corpus, found: Sequence[Token], draw: Callable[[], float]) -> list[Token]:
    return [_drawn(corpus.synonyms.get(token.stem, [token]), draw) for token in found]


def _worth(case: Case, rule: str, claim: Claim) -> tuple[bool, float, bool]:
    """Whether the case breaks the rule, what it counts for, and whether it is only presumed to be clean."""
    one, block = case.example, case.block
    thinned = one.assembled and one.topic != rule and zlib.crc32(one.line.encode()) % THINNING
    overshadowed = rule == "bare-winner" and "true-model" in {*one.labels, *case.in_doubt}
    if thinned or overshadowed or rule in case.in_doubt or block.kind not in claim.kinds:
        return False, 0, False
    if one.topic == "sections":
        # In a real document the sentence before may give the cue, so ordinary sentences count without one.
        labelled = one.labels <= {"-", *NEVER_FAULTY}
    elif one.reading.is_cued(claim.concept, *one.reading.lead_up(block)):
        labelled = one.topic in (rule, "reports") or (one.topic not in RULES and rule not in SELDOM_MARKED)
    else:
        return False, 0, False
    if one.breaks(rule, block):
        return True, case.weight * POSITIVE, False
    # All sorts of text make these claims in passing.
    elsewhere = PRESUMED if rule in ("causal-claim", *SELDOM_MARKED) else ELSEWHERE
    return False, case.weight * (1 if labelled else elsewhere), not labelled


def _lengthened(corpus: Corpus, example: Example) -> set[str]:
    """The features of the example in other words, with an ordinary sentence joined to it before or after.

    Otherwise ordinary words are seen only where the concept is absent, and a long sentence talks its way out.
    """
    draw = random.Random(example.line).random
    own = [token for block in example.prose for token in example.reading.tokens(block)]
    return present(_joined(_reworded(corpus, own, draw), _drawn(corpus.padding, draw), draw))


def _fit_presuming(known: list[Row], unlabelled: list[Row]) -> dict[str, float]:
    """Unlabelled sentences are presumed not to say it."""
    return fit(known + [row._replace(presumed=True) for row in unlabelled])


def _save(folder: Path, concept: Concept, weights: dict[str, float]) -> None:
    lines = (f"{name}\t{weight:g}\n" for name, weight in weights.items())
    (folder / f"{concept.name}.tsv").write_text("".join(lines), "utf-8", newline="\n")


def validate(corpus: Corpus) -> None:
    """Score each fifth of the passages with weights that were fitted without it."""
    tally: Counter[tuple[str, str]] = Counter()
    for fold in range(FOLDS):
        held = [one for one in corpus.passages if _fold(one) == fold]
        with TemporaryDirectory() as folder:
            train(
                corpus._replace(passages=[one for one in corpus.passages if _fold(one) != fold]), Path(folder)
            )
            reading.LEARNT = Path(folder)
            reading.weights.cache_clear()
            tally.update(_outcomes(held))
    for name, rules in [*((rule, [rule]) for rule in RULES if rule != "missing-section"), ("all", RULES)]:
        found, missed, false = (
            sum(tally[rule, end] for rule in rules) for end in ("found", "missed", "false")
        )
        print(f"{name:20} precision {found / (found + false):.3f}, recall {found / (found + missed):.3f}")


def _fold(example: Example) -> int:
    return -1 if example.assembled else zlib.crc32(example.line.encode()) % FOLDS


def _outcomes(passages: Iterable[Example]) -> Iterator[tuple[str, str]]:
    for one in passages:
        fresh = Reading(one.reading.document)
        for rule, function in RULES.items():
            found, wanted = rule != "missing-section" and any(function(fresh)), rule in one.labels
            if found != wanted:
                print("false" if found else "missed", rule, one.line)
            if found or wanted:
                yield rule, "found" if found == wanted else "false" if found else "missed"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--validate", action="store_true", help="cross-validate, and write nothing")
    # The corpus is millions of objects that all live to the end, so looking for garbage only costs time.
    gc.disable()
    with threadpool_limits(1):
        validate(load()) if parser.parse_args().validate else train(load(), reading.LEARNT)
