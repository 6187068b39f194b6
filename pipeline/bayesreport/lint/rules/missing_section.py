from collections import defaultdict
from collections.abc import Iterator

from bayesreport.lint.document import Block, Document, Markup, Span
from bayesreport.lint.findings import Fault
from bayesreport.lint.reading import Reading
from bayesreport.lint.sections import TOPICS, absent, is_placeholder

_FEWEST_WORDS = 3


def missing_section(reading: Reading) -> Iterator[Fault]:
    """One of the eight sections is absent, empty or a placeholder.

    A reader can dispute only the choices that are on the page: question, model, priors, computation,
    checks, summaries, sensitivity and limits. In a report that bayesreport wrote, each section is found
    by its id. Elsewhere it is found by its content, under any heading or none; a few sentences or some
    code under a fitting heading are enough. Future work that names a shortfall counts as limits. A prior
    that was never varied is a missing sensitivity section.

    Faulty: "Sensitivity analysis: TODO."
    Repaired: "Refitting with a prior twice as wide moved the estimate from 4.1 to 4.2."
    """
    document = reading.document
    if document.markup:
        yield from _by_id(document, document.markup)
        return
    for topic in absent(reading):
        yield Fault(Span(0, 0), f'Nothing here serves as the "{topic.concept.name}" section.', topic.repair)


def _by_id(document: Document, markup: Markup) -> Iterator[Fault]:
    paragraphs: dict[str, dict[int, list[Block]]] = defaultdict(lambda: defaultdict(list))
    for block in document.of("sentence", "cell", "code", "output"):
        paragraphs[block.section][block.group].append(block)
    for name, topic in TOPICS.items():
        if name not in markup.sections:
            yield Fault(Span(0, 0), f'The "{name}" section is missing.', topic.repair)
            continue
        texts = [" ".join(block.words for block in blocks) for blocks in paragraphs[name].values()]
        written = [text for text in texts if not is_placeholder(text)]
        words = sum(any(map(str.isalpha, word)) for text in written for word in text.split())
        if words < _FEWEST_WORDS:
            state = "only a placeholder" if len(written) < len(texts) or words else "empty"
            yield Fault(markup.sections[name], f'The "{name}" section is {state}.', topic.repair)
