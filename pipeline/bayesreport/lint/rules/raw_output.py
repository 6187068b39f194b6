from collections.abc import Iterator, Sequence, Set
from itertools import groupby, pairwise

from bayesreport.lint.document import Block, Document
from bayesreport.lint.findings import Fault
from bayesreport.lint.listings import Listing, results
from bayesreport.lint.numbers import Number, numbers_in
from bayesreport.lint.printed import fits, rounds
from bayesreport.lint.reading import Concept, Reading
from bayesreport.lint.vocabulary import tokens
from bayesreport.lint.wording import Words

COMMENT = Concept("comment", is_common=True)

_READS_RESULTS = Words(
    r"interpret|discuss|conclu|result|finding|comment|answer|summary|analysis|takeaway|mean"
)
_FAMILIES = {
    "heading": "heading",
    "sentence": "prose",
    "cell": "prose",
    "code": "listing",
    "output": "listing",
}
_MOST_FINDINGS = 10
_SENTENCES_BEFORE = 2
_SENTENCES_AFTER = 4
# A sentence with more listings than this between it and an output was written about something else.
_LISTINGS_BETWEEN = 3
# A figure is taken to be quoted only among the first few of an output, or else some would match by chance.
_MOST_QUOTABLE = 40
# People round a half up, where a float may fall just short of it.
_HALF_UP = 1 + 1e-12
_MOST_LABELLED = 1000
_LONGEST_LITTLE_WORD = 4


def raw_output(reading: Reading) -> Iterator[Fault]:
    """Software output is pasted with no sentence about it.

    A table of estimates does not say which of them answer the question, or what they mean. A heading or
    a bare lead-in is not a comment, but a sentence that takes up its figures or its labels is. Source code
    is no fault, nor are the logs and data previews that a notebook prints under its own code. Each table
    that code prints gives a finding. Other outputs that follow one another give one, and a document at
    most ten.

    Faulty: "Output:" and then the printed summary of a fit.
    Repaired: the same, and then "The slope is about 0.5, so each hour goes with half a point more."
    """
    shown = list(_undiscussed(reading))
    for at, block in enumerate(shown[:_MOST_FINDINGS], 1):
        rest = len(shown) - at if at == _MOST_FINDINGS else 0
        yield Fault(
            block.span(len(block.text) - len(block.text.lstrip())),
            "This output has no sentence about it."
            + (f" The same goes for {rest} more below." if rest else ""),
            "Say what it shows, in the problem's units, or leave it out.",
        )


def _undiscussed(reading: Reading) -> Iterator[Block]:
    document = reading.document
    printed = {result.block.order: result for result in results(document)}
    pairs = _pairs_said(document) if printed else set()
    labels_named: set[str] = set()
    runs = [list(run) for _, run in groupby(document.blocks, key=lambda block: _FAMILIES[block.kind])]
    for at, run in enumerate(runs):
        if not (shown := [printed[block.order] for block in run if block.order in printed]):
            continue
        before = [one for one in runs[at - 1] if at and one.kind == "sentence"][-_SENTENCES_BEFORE:]
        after = list(_following(runs[at + 1 : at + 4]))
        if (
            reading.says(COMMENT, *after)
            or _is_quoted(shown, before + after)
            or _is_named(reading, shown, after)
        ):
            continue
        shown = [one for one in shown if not _is_taken_up(one, pairs)]
        if reading.says(COMMENT, *before):
            shown = [one for one in shown if one.block.order - run[0].order > _LISTINGS_BETWEEN]
        for block in _worth_naming(run, shown):
            # A helper that prints the same few scores after every fit is one habit, and so one finding.
            labels = "".join(filter(str.isalpha, block.words))
            if printed[block.order].is_table or printed[block.order].pasted or labels not in labels_named:
                yield block
            labels_named.add(labels)


def _following(runs: Sequence[Sequence[Block]]) -> Iterator[Block]:
    """A new fit or heading turns to something else, unless the heading announces a reading of the results."""
    for run in runs:
        if run[0].kind == "heading" and not any(_READS_RESULTS.search(one.words) for one in run):
            return
        if any(one.kind == "code" and fits(one) for one in run):
            return
        yield from (one for one in run[:_SENTENCES_AFTER] if one.kind == "sentence")


def _is_quoted(shown: Sequence[Listing], sentences: Sequence[Block]) -> bool:
    """A sentence that gives one of the figures is about the output, however it is worded."""
    said = [one for sentence in sentences for one in _decimals(sentence)]
    return any(
        rounds(short, long) for result in shown for long in result.figures[:_MOST_QUOTABLE] for short in said
    )


def _is_named(reading: Reading, shown: Sequence[Listing], sentences: Sequence[Block]) -> bool:
    """A sentence that uses two of an output's labels is about it. Any sentence may use the terms of art."""
    labels = {
        token.stem
        for result in shown
        for token in tokens(result.block.words[:_MOST_LABELLED])
        if not token.kind and len(token.word) > _LONGEST_LITTLE_WORD
    }
    return any(len(labels.intersection(token.stem for token in reading.tokens(one))) > 1 for one in sentences)


def _decimals(sentence: Block) -> list[Number]:
    """The ticks of a figure's axis are read as a sentence too, but have no words."""
    return (
        [one for one in numbers_in(sentence) if one.decimals]
        if sentence.text != sentence.text.upper()
        else []
    )


def _pairs_said(document: Document) -> set[tuple[float, float]]:
    return {
        (first.value, second.value)
        for sentence in document.of("sentence")
        for first, second in pairwise(_decimals(sentence))
        if min(first.significant, second.significant) > 1 and first.value != second.value
    }


def _is_taken_up(result: Listing, pairs: Set[tuple[float, float]]) -> bool:
    """However far away, a sentence that gives two neighbours in a row or a column is no chance match."""
    figures = result.figures[:_MOST_QUOTABLE]
    columns = groupby(sorted(figures, key=lambda one: one.end), key=lambda one: one.end)
    return any(
        (round(first.value * _HALF_UP, decimals), round(second.value * _HALF_UP, decimals)) in pairs
        for line in (figures, *(list(column) for _, column in columns))
        for first, second in pairwise(line)
        for decimals in range(1, max(first.decimals, second.decimals) + 1)
    )


def _worth_naming(run: Sequence[Block], shown: Sequence[Listing]) -> list[Block]:
    """The first table that each piece of code prints; or, where there is no table, the first figure."""
    tables = {one.block.order for one in shown if one.is_table}
    firsts = (
        next((one for one in outputs if one.order in tables), None)
        for _, outputs in groupby(run, key=lambda block: block.kind)
    )
    return [one for one in firsts if one] or [one.block for one in shown[:1]]
