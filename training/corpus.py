"""The training text, read as the linter reads a document."""

import re
from pathlib import Path
from typing import NamedTuple

from phrases import assembled

from bayesreport.lint.document import Block
from bayesreport.lint.readers import read
from bayesreport.lint.reading import Reading
from bayesreport.lint.rules import RULES
from bayesreport.lint.vocabulary import Token, tokens
from bayesreport.result import SECTIONS

HERE = Path(__file__).parent
_MARK = re.compile(r"⟦(?:([a-z,-]+)\|)?(.*?)⟧", re.S)
# Kinds of word that could take back a claim, or excuse it.
_TELLING = "NOT IF MAY MISTAKE OTHERS FREQUENTIST ERROR COST OWNER PREDICTIVE CONFIDENCE"


class Example(NamedTuple):
    """`topic` is its file's name. `labels` are the rules that it breaks, its sections, or "+" or "-".

    `marks` gives the rule, start and end of each faulty stretch.
    """

    line: str
    topic: str
    reading: Reading
    labels: frozenset[str]
    marks: tuple[tuple[str, int, int], ...] = ()
    assembled: bool = False

    @property
    def prose(self) -> tuple[Block, ...]:
        return self.reading.document.prose

    def breaks(self, rule: str, block: Block) -> bool:
        span = block.span()
        return any(name == rule and start < span.end and span.start < end for name, start, end in self.marks)


class Corpus(NamedTuple):
    """`padding` holds ordinary sentences that take no stance, and so can be joined to any other.

    `synonyms` gives the words that can stand for a stem, itself among them.
    """

    passages: list[Example]
    concepts: list[Example]
    sections: list[Example]
    padding: list[list[Token]]
    synonyms: dict[str, list[Token]]

    @property
    def parts(self) -> tuple[list[Example], ...]:
        return self.passages, self.concepts, self.sections

    @property
    def mixed(self) -> set[str]:
        """The files that hold faults of every rule."""
        return {one.topic for one in self.passages if one.labels and one.topic not in RULES}

    def faulty_sentences(self) -> list[tuple[list[Token], frozenset[str]]]:
        """Those that stand alone, with the rules that they break, but for any that could deny a claim."""
        lone = (one for one in self.passages if one.labels and len(one.prose) == 1 and not one.assembled)
        return [
            (one.reading.tokens(*one.prose), one.labels)
            for one in lone
            if not one.reading.names("NOT", *one.prose)
        ]


def load() -> Corpus:
    paths = sorted([*HERE.glob("passages/*.txt"), *HERE.glob("concepts/*.txt"), HERE / "sections.txt"])
    written = [
        (line, path.relative_to(HERE).with_suffix("").as_posix())
        for path in paths
        for line in path.read_text("utf-8").splitlines()
    ]
    corpus = Corpus([], [], [], [], {})
    for group in map(tokens, (HERE / "synonyms.txt").read_text("utf-8").splitlines()):
        for token in group:
            corpus.synonyms.setdefault(token.stem, []).extend(group)
    for lines, is_assembled in (written, False), (assembled(sorted(HERE.glob("phrases/*.txt"))), True):
        for line, name in dict.fromkeys(lines):
            part = name.partition("/")[0]
            example = _PARSERS[part](line, name.rpartition("/")[2])
            getattr(corpus, part).append(example._replace(assembled=is_assembled))
    corpus.padding.extend(
        one.reading.tokens(block)
        for one in corpus.sections
        for block in one.reading.document.of("sentence")
        if not (one.assembled or one.reading.names(_TELLING, block))
    )
    return corpus


def _read(text: str) -> Reading:
    return Reading(read(text.replace("¶", "\n").encode(), Path("example.md")))


def _passage(line: str, topic: str) -> Example:
    text, marks = line, []
    while mark := _MARK.search(text):
        text = text[: mark.start()] + mark[2] + text[mark.end() :]
        marks += [(rule, mark.start(), mark.start() + len(mark[2])) for rule in (mark[1] or topic).split(",")]
    assert all(rule in RULES for rule, _, _ in marks), line
    return Example(line, topic, _read(text), frozenset(rule for rule, _, _ in marks), tuple(marks))


def _section(line: str, topic: str) -> Example:
    names, _, text = line.partition(": ")
    assert set(names.split()) <= {"-", *SECTIONS}, line
    return Example(line, topic, _read(text), frozenset(names.split()))


def _concept(line: str, topic: str) -> Example:
    return Example(line, topic, _read(line[2:]), frozenset(line[0]))


_PARSERS = {"passages": _passage, "concepts": _concept, "sections": _section}
