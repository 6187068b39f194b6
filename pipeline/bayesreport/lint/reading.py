"""Asks what a document's sentences say: by their kinds of word, and by the learnt concepts in `learnt/`."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from bayesreport.lint.clauses import clauses
from bayesreport.lint.document import Block, Document, Kind, Span
from bayesreport.lint.features import damping, features, setting
from bayesreport.lint.vocabulary import Token, tokens

LEARNT = Path(__file__).with_name("learnt")
BIAS = "(bias)"
# Odds of about 12 to 1. A build is refused for nothing less.
_SURE = 2.5
# The log odds asked in a short passage. Most circumstances are excuses, and the author gets the benefit of the doubt.
_CIRCUMSTANTIAL = -0.7
# How far a long document raises the bar for a sentence without the claim's own word.
_OBLIQUE = 2.2
# The log odds under which a whole write-up is acquitted though it has every part of a fault.
_PRESUMED = -2.0
# How far a section reaches in a document with few headings, in sentences and cells.
_REACH = 15
# An extract of fewer sentences may leave its design, or its other checks, to the rest of the report.
_WHOLE = 30
# Features take far more memory than the text does.
_MOST_REMEMBERED = 3000
_MOST_WORDS_MARKED = 10


class Concept(NamedTuple):
    """Something that a sentence can say, however it is worded.

    It needs a word from each list of kinds in `cues`. A common concept is one that all sorts of text say in passing.
    """

    name: str
    cues: tuple[str, ...] = ()
    is_common: bool = False


class Claim(NamedTuple):
    """The concept at the heart of a rule, which is a fault wherever `stands` finds nothing to excuse it.

    A build is refused only for a claim made `plainly`, with a word from each of those lists of kinds; the classifier
    can only acquit. `wariness` is how far a long document raises the bar. In a whole write-up, a sentence that is
    `evident` has every part of the fault, and is presumed to make the claim.
    """

    concept: Concept
    stands: Callable[["Reading", Block], bool]
    plainly: tuple[str, ...]
    kinds: tuple[Kind, ...] = ("sentence",)
    wariness: float = 1.6
    evident: Callable[["Reading", Block], bool] = lambda _reading, _block: False


@cache
def weights(name: str) -> dict[str, float]:
    """A concept's logistic regression: what each feature adds to the log odds."""
    return read_weights(LEARNT / f"{name}.tsv")


def read_weights(path: Path) -> dict[str, float]:
    lines = path.read_text("utf-8").splitlines()
    return {feature: float(weight) for feature, weight in (line.split("\t") for line in lines)}


class Reading:
    """One document, with what has been worked out about it so far."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._tokens: dict[int, list[Token]] = {}
        self._kinds: dict[int, frozenset[str]] = {}
        self._scores: dict[tuple[str, int], float] = {}
        self._wherever: dict[object, list[Block]] = {}
        self._features: dict[int, set[str]] = {}
        self._settings: dict[int, set[str]] = {}

    def tokens(self, block: Block) -> list[Token]:
        """A cell is read after its labels."""
        if block.order not in self._tokens:
            labels = [token._replace(start=0, end=0) for token in tokens(f"{block.row} {block.column}")]
            prose = block.kind not in ("code", "output")
            self._tokens[block.order] = labels + tokens(block.words) if prose else []
        return self._tokens[block.order]

    def names(self, kinds: str, *blocks: Block) -> bool:
        """Whether any of the blocks has a word of any of these kinds."""
        wanted = kinds.split()
        for block in blocks:
            if block.order not in self._kinds:
                self._kinds[block.order] = frozenset(token.kind for token in self.tokens(block))
            if not self._kinds[block.order].isdisjoint(wanted):
                return True
        return False

    def clauses(self, block: Block) -> list[Sequence[Token]]:
        found = self.tokens(block)
        return [found[start:end] for start, end in clauses(found)]

    def features(self, block: Block) -> set[str]:
        if block.order not in self._features:
            if len(self._features) >= _MOST_REMEMBERED:
                self._features.clear()
                self._settings.clear()
            self._features[block.order] = present(self.tokens(block))
        return self._features[block.order]

    def setting(self, block: Block) -> set[str]:
        """Of the block, what leads up to it, and the next two sentences of its paragraph."""
        if block.order not in self._settings:
            following = self.neighbours(block, -1, 2)
            near = [*self.lead_up(block), *(following if block.kind == "sentence" else ())]
            self._settings[block.order] = setting(token for one in near for token in self.tokens(one))
        return self._settings[block.order]

    def is_cued(self, concept: Concept, *blocks: Block) -> bool:
        return all(self.names(kinds, *blocks) for kinds in concept.cues)

    def score(self, concept: Concept, block: Block) -> float:
        """The log odds that the block says it."""
        key = concept.name, block.order
        if key not in self._scores:
            self._scores[key] = log_odds(weights(concept.name), self.features(block))
        return self._scores[key]

    def says(self, concept: Concept, *blocks: Block) -> bool:
        least = 0 if concept.is_common else _CIRCUMSTANTIAL + self.doubt
        cued = (one for one in blocks if self.tokens(one) and self.is_cued(concept, one))
        return any(self.score(concept, one) > least for one in cued)

    def wherever(self, test: Concept | Callable[["Reading", Block], bool]) -> list[Block]:
        """The first two blocks that say the concept or pass the test: enough to tell none, one and several."""
        if test not in self._wherever:
            passing = (
                one
                for one in self.document.blocks
                if (self.says(test, one) if isinstance(test, Concept) else test(self, one))
            )
            self._wherever[test] = list(islice(passing, 2))
        return self._wherever[test]

    def lead_up(self, block: Block) -> Sequence[Block]:
        """The block, after the two sentences or the heading before it."""
        near = self.document.around(block, 2, 0)
        return [
            one for one in near if (one.order >= self._opening(block) and one.kind != "cell") or one is block
        ]

    def neighbours(self, block: Block, before: int, after: int) -> list[Block]:
        """Those of the blocks around it that are in its paragraph."""
        return [one for one in self.document.around(block, before, after) if one.group == block.group]

    def section(self, block: Block) -> Sequence[Block]:
        """The blocks under the same heading, with that heading."""
        following = bisect_right(self._headings, block.order)
        end = self._headings[following] if following < len(self._headings) else len(self.document.blocks)
        start = max(self._opening(block), block.order - _REACH)
        return self.document.blocks[start : min(end, block.order + _REACH + 1)]

    def making(self, claim: Claim) -> Iterator[tuple[Block, Span]]:
        """The first sentence of each paragraph that makes the claim unexcused, and the words that do."""
        concept = claim.concept
        stated = [one for one in self.document.composed(*claim.kinds) if not one.words.endswith("?")]
        evident = {one.order for one in stated if self.is_whole and claim.evident(self, one)}
        cued = [one for one in stated if one.order in evident or self.is_cued(concept, *self.lead_up(one))]
        least = claim.wariness * self.doubt
        if self.document.markup:
            cued = [one for one in cued if all(self.names(kinds, one) for kinds in claim.plainly)]
            least = _SURE
        reported = -1
        for block in cued:
            asked = least if self._is_plain(claim, block) else least + _OBLIQUE * self.doubt
            if block.order in evident:
                asked = _PRESUMED
            if block.group != reported and self.odds(claim, block) > asked and claim.stands(self, block):
                reported = block.group
                yield block, self.weightiest(concept, block)

    def odds(self, claim: Claim, block: Block) -> float:
        """The log odds that the block makes the claim."""
        return log_odds(weights(claim.concept.name), self.features(block), self.setting(block))

    def _is_plain(self, claim: Claim, block: Block) -> bool:
        """The grounds may come just before, but a sentence without the claim's own word is the likelier fluke."""
        if self.document.markup:
            return self.is_cued(claim.concept, block)
        *grounds, own = claim.plainly
        return self.names(own, block) and all(self.names(kinds, *self.lead_up(block)) for kinds in grounds)

    @cached_property
    def length(self) -> int:
        """In sentences."""
        return sum(1 for _ in self.document.of("sentence"))

    @property
    def is_whole(self) -> bool:
        """Whether it is somebody's whole write-up, so that what it leaves unsaid counts."""
        return not self.document.markup and self.length >= _WHOLE

    @cached_property
    def doubt(self) -> float:
        """The more sentences are tried, the more chances of a fluke, and so the higher the log odds asked of each."""
        return math.log(max(self.length / 4, 1)) / 2

    @cached_property
    def _headings(self) -> list[int]:
        return [0, *(block.order for block in self.document.of("heading"))]

    def _opening(self, block: Block) -> int:
        return self._headings[bisect_right(self._headings, block.order) - 1]

    def weightiest(self, concept: Concept, block: Block) -> Span:
        """The run of words that does most to raise the score."""
        known, found = weights(concept.name), self.tokens(block)
        shares = [0.0] * len(found)
        for name, first, second in features(found):
            shares[first] += known.get(name, 0)
            shares[second] += known.get(name, 0)
        # Each word must earn its place.
        toll = max(shares, default=0) / 5
        runs = (
            (sum(shares[start:end]) - toll * (end - start), found[start].start, found[end - 1].end)
            for start in range(len(found))
            for end in range(start + 1, min(start + _MOST_WORDS_MARKED, len(found)) + 1)
        )
        _, start, end = max(runs, default=(0, 0, 0))
        return block.span(start, end)


def is_said(concept: Concept, words: str) -> bool:
    """Of any text that is no block."""
    return odds_of(concept, tokens(words)) > 0


def odds_of(concept: Concept, found: Sequence[Token]) -> float:
    """The log odds that these words say it, such as a part of a sentence."""
    return log_odds(weights(concept.name), present(found))


def present(found: Sequence[Token]) -> set[str]:
    return {BIAS, *(name for name, _, _ in features(found))}


def log_odds(known: dict[str, float], *parts: set[str]) -> float:
    """fsum is exact, so the order of a set cannot change the answer."""
    bias = known.get(BIAS, 0)
    return bias + sum(
        damping(part) * (math.fsum(filter(None, map(known.get, part))) - bias * (BIAS in part))
        for part in parts
    )
