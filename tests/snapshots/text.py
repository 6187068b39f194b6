"""A report as plain lines: one for each sentence, table row, alternative text and label in a figure."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

import msgspec
import tinyhtml5

from bayesreport.render import figures, render_html

BLOCKS = {"h1", "h2", "h3", "p", "li", "dt", "dd", "figcaption"}
SENTENCE_END = re.compile(
    r"(?<=[.?!])(?<! [A-Z]\.)(?<!Figure \d\.)(?<!Table \d\.)(?<!Table \w\d\.)(?<!Figure \d\d\.)(”?\**) +(?=[A-Z“*])"
)
SOFTWARE = re.compile(r"(?<=used )bayesreport\s\d.*?(?=, with seed)|(?<=fingerprint )`\w+`")

# Marks where a masked number stood, until the words around it have been masked too.
HOLE = "\0"
# The names of numbers that follow from the draws, though they are not marked as simulated.
FROM_THE_DRAWS = re.compile(
    r"^diagnostics/|^sampling/(draws|strands)|/replicates$|^mcmc/.*/points|/guess error|/runs/observed"
    r"|^sensitivity/(sceptical/(prior|posterior)|tipping/(prior|low|high))"
)
MASKS = [
    # How a number is written depends on its value and its error.
    (rf"(?<={HOLE})(%?) \(± [^)]*\)", r"\1"),
    (rf"({HOLE}[^{HOLE}|]*?) in size\b", r"\1"),
    (r"^\|.*", lambda row: re.sub(f"(over|under) (?={HOLE})", "", row[0])),
    (f"(over|under) (?={HOLE})", "about "),
    (r"(?<=seed[ =])\d+", "#"),
    (r"(Pareto k (was under|over)) [\d.]*\d", r"\1 #"),
    (HOLE, "#"),
    # Noise picks the winner among near equals. The pins of stored results hold these sentences whole.
    (r"(?<=ranks for ).*(?=, whose R-hat)", "…"),
    (r"^(The largest move|Every estimate stayed) .*", "The largest move …"),
    (r"(influential row|\| Row(?=s? left out))s?", r"\1(s)"),
    (r"left out: (row|line) \d.*? of the ([^(]*\([^:]*:)[^)]*", r"left out: \1(s) … of the \2 …"),
    # Said of power-scaling whenever one of its many scores is within its error of the limit.
    (r", though only just|; borderline(?=\))", ""),
]
# Said when the largest of many simulated shifts is under a limit, which noise can decide.
SLIGHT = re.compile(r"\*\*The answers? hardly moves? under")
# In a figure, nothing says which numbers are simulated.
ANY_NUMBER = re.compile(r"((about|over|under) |≈)?−?\d+([,.]\d+)*%?( \(±\s[^)]*\))?")


def html_and_lettering(result):
    """The page, and the words in each of its figures. Drawing them would take longer than all the rest."""
    charts = figures.plan(result)
    html = render_html(
        result, figures={key: figures.Figure(b"", chart.alt, b"", False) for key, chart in charts.items()}
    )
    return html, {key: list(_words(msgspec.to_builtins(chart.panels))) for key, chart in charts.items()}


def report_lines(result, masked=False):
    html, lettering = html_and_lettering(result)
    return page_lines(html, lettering, masked) + [f"[next step] {step}" for step in result.next_steps]


def page_lines(html, lettering=None, masked=False):
    body = tinyhtml5.parse(html, namespace_html_elements=False).find("body")
    lines = [SOFTWARE.sub("…", line) for line in _lines(body, lettering, masked)]
    return [steadied(line) for line in lines if not SLIGHT.match(line)] if masked else lines


def _words(part) -> Iterator[str]:
    if isinstance(part, dict):
        for key, value in part.items():
            if key in ("title", "axis", "label", "note"):
                yield from filter(None, [value])
            elif key == "levels":
                yield from value
            elif key == "percent" and value:
                yield "(axis in per cent)"
            else:
                yield from _words(value)
    elif isinstance(part, list | tuple):
        for item in part:
            yield from _words(item)


def _lines(element: Element, lettering, masked) -> Iterator[str]:
    tag = element.tag
    if tag == "tr":
        cells = [_spaced(_inline(cell, masked)) for cell in element]
        yield _spaced(f"| {' | '.join(cells)} | {_verdict(element)}")
    elif tag == "pre":
        yield from (f"    {line}" for line in "".join(element.itertext()).splitlines())
    elif tag == "img":
        alt = _spaced(element.get("alt"))
        yield f"[alt] {ANY_NUMBER.sub('#', alt) if masked else alt}"
    elif tag in BLOCKS:
        opening = {"h1": "# ", "h2": "## ", "h3": "### ", "li": "- "}.get(tag, "")
        yield ""
        yield from SENTENCE_END.sub("\\1\n", opening + _spaced(_inline(element, masked))).splitlines()
    elif tag != "nav":
        for child in element:
            yield from _lines(child, lettering, masked)
        if tag == "figure":
            drawn = lettering[element.get("id").removeprefix("figure-")]
            if masked:  # rows are drawn in the order of their estimates
                drawn = sorted({ANY_NUMBER.sub("#", words) for words in drawn})
            yield from (f"[drawn] {words}" for words in drawn)


def _inline(element: Element, masked) -> str:
    if element.tag == "img":
        return element.get("alt")
    text = (element.text or "") + "".join(_inline(child, masked) + (child.tail or "") for child in element)
    if element.tag == "data" and masked and varies(element.get("data-name"), element.get("data-basis")):
        return HOLE + "%" * ("%" in text)
    if element.tag != "tr" and element.get("data-check"):
        text = f"{_verdict(element)} {text}"
    form = {"b": "**{}**", "code": "`{}`", "sub": "_{{{}}}", "sup": "^{{{}}}", "div": " {} "}
    return form[element.tag].format(text.strip()) if element.tag in form else text


def _verdict(element: Element) -> str:
    return (
        f"[{element.get('data-check')}: {element.get('data-verdict')}]" if element.get("data-check") else ""
    )


def _spaced(text: str) -> str:
    return " ".join(text.split())


def varies(name: str, basis: str) -> bool:
    """Whether the random stream decides a number, or how many digits it gets."""
    return basis == "simulated" or bool(FROM_THE_DRAWS.search(name))


def steadied(line: str) -> str:
    for pattern, mask in MASKS:
        line = re.sub(pattern, mask, line)
    return line
