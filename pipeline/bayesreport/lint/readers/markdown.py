"""Markdown, Quarto, R Markdown and MyST."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.token import Token
from mdit_py_plugins.front_matter import front_matter_plugin

from bayesreport.errors import DataError
from bayesreport.lint.document import Document, Kind, Source, Span
from bayesreport.lint.readers.draft import Draft, is_row_of_figures
from bayesreport.lint.readers.html import add_html
from bayesreport.lint.readers.includes import Include, Syntax
from bayesreport.lint.readers.latex import add_latex
from bayesreport.lint.readers.markup import without_markdown
from bayesreport.lint.readers.text import Text, joined, located, pinned

_MOST_NESTED = 100
_MOST_WRAPPER_LINES = 20
_PRINTED_LANGUAGES = ("text", "txt", "output", "console", "stdout", "plaintext", "log")
_PROSE_DIRECTIVE = re.compile(r"\{(?:note|admonition|warning|tip|important|caution|attention|hint|math)\}")
_LATEX_BLOCK = re.compile(
    r"\\begin\{(?:verbatim|Verbatim|lstlisting|minted|table|tabular)|^\\(?:sub)*section", re.M
)
# Knitr marks printed lines with "##", which Markdown would take for a run of headings.
_KNITTED = re.compile(r"##(?: |$)")
# Jekyll's tags for a listing.
_JEKYLL = re.compile(r"^\{% ?(?:highlight (\w+)[\w ]{0,20}|endhighlight ?)%\}", re.M)
_PROMPT = re.compile(r"^(?:> |>>> |#> |## +\S+  |## \[1\])", re.M)
_FENCED_DIV = re.compile(r"\s*(?::::|\+\+\+|\(\S+\)=\s*$)")
_MARKDOWN_OPENING = re.compile(r"```|~~~|#+ |[-*|] |\\|(?!<).*(?:\*\*|\$)")
# After these tags, a line that looks like Markdown is not.
_LITERAL_HTML = re.compile(r"<(?:pre|script|style|table|!--)", re.I)
# Jupyter sets this as a heading, though it lacks the space.
_TIGHT_HEADING = re.compile(r"#{1,6}(?=[A-Z*])")
_FRONT_PROSE = re.compile(r"^(?:title|subtitle|abstract|description): *[|>\"']?(.*(?:\n +.*)*)", re.M)
_FRONT_MATTER = re.compile(r"---\n(?:.*\n){1,200}?---\n")
# Quarto's shortcode, MyST's directive and knitr's chunk, outside comments.
_INCLUDE = re.compile(
    r"<!--(?:[^<-]|-(?!->)|<(?!!--))*+-->|(?<![{`])\{\{< *include +(?P<quarto>[^<>\n]{1,200}?) *>\}\}"
    r"|^```+\{include\} +(?P<myst>.{1,200})\n(?::.*\n){0,9}```+"
    r"|^```+ ?\{r\b(?:.{0,200}?\bchild *= *|.{0,200}\n(?:#\|.*\n){0,9}?#\| *child: *)(?P<knitr>.{1,400})\n"
    r"(?:#\|.*\n|\s*\n){0,9}```+",
    re.M,
)
_CHILDREN = re.compile(r"""c\([^()]*\)|"[^"]*"|'[^']*'""")


def _includes(string: str) -> Iterator[Include]:
    for match in _INCLUDE.finditer(string):
        if match.lastgroup:
            written = match[match.lastgroup].strip("} ")
            quoted = _CHILDREN.match(written)
            names = re.findall(r"""["']([^"']+)["']""", quoted[0]) if quoted else []
            for name in names or [written]:
                yield Include(Span(*match.span()), (name.lstrip("/"),))


def _body(string: str) -> Span:
    matter = _FRONT_MATTER.match(string)
    return Span(matter.end() if matter else 0, len(string))


MARKDOWN = Syntax(_includes, _body)


def read_markdown(source: Source) -> Document:
    draft = Draft()
    add_markdown(draft, source.text, 0)
    return draft.finish(source)


def add_markdown(draft: Draft, string: str, offset: int) -> None:
    starts = Source(string).line_starts
    lines = [located(line, offset + at) for line, at in zip(string.split("\n"), starts, strict=True)]
    tokens = iter(_parser().parse(_with_knitted_output_fenced(_JEKYLL.sub(r"```\1", string))))
    for token in tokens:
        first, end = token.map or (0, 0)
        # The parser drops whatever lies deeper.
        if token.level >= _MOST_NESTED - 1:
            raise DataError(f"its lists or quotations are nested {_MOST_NESTED} deep", "Flatten them.")
        if token.type == "table_open":
            draft.table(list(_rows(tokens, lines)))
        elif token.type == "heading_open":
            draft.heading(without_markdown(_found(next(tokens).content, lines[first:end])))
        elif token.type == "inline":
            _add_lines(draft, token.content.split("\n"), lines[first:end])
        elif token.type == "fence":
            _add_fence(draft, token, lines[first:end])
        elif token.type == "code_block":
            _add_indented(draft, _whole(lines[first:end]))
        elif token.type == "html_block":
            add_html(draft, _whole(lines[first:end]))
        elif token.type == "front_matter":
            matter = _whole(lines[first:end])
            for match in _FRONT_PROSE.finditer(matter.string):
                end = match.start(1) + len(match[1].rstrip("\"' \n"))
                draft.paragraph(without_markdown(matter.cut(match.start(1), end)))


@cache
def _parser() -> MarkdownIt:
    """Blocks only: inline tokens carry no positions."""
    parser = MarkdownIt("commonmark", {"maxNesting": _MOST_NESTED}).enable("table").use(front_matter_plugin)
    parser.block.ruler.at("html_block", _html_up_to_markdown, {"alt": ["paragraph", "blockquote"]})
    return parser.disable(["inline", "text_join", "reference"])


def _html_up_to_markdown(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """CommonMark takes everything up to a blank line for HTML, but Pandoc reads the Markdown inside a <div>."""
    is_tag = state.src.startswith("<", state.bMarks[start] + state.tShift[start])
    for at in range(start, min(end, start + _MOST_WRAPPER_LINES)) if is_tag and not silent else ():
        line = state.src[state.bMarks[at] + state.tShift[at] : state.eMarks[at]]
        if not line or _LITERAL_HTML.search(line):
            break
        if _MARKDOWN_OPENING.match(line):
            return html_block(state, start, at, silent)
    return html_block(state, start, end, silent)


def _with_knitted_output_fenced(string: str) -> str:
    """Turn each bare run of "##" lines into a fence of its own, keeping every line where it is."""
    lines = string.split("\n")
    start, fenced = 0, False
    for at, line in enumerate([*lines, ""]):
        if not fenced and _KNITTED.match(line):
            continue
        if at - start >= 2 and any(is_row_of_figures(one[2:]) or "[1]" in one for one in lines[start:at]):
            lines[start], lines[at - 1] = "~~~~~knitted", "~~~~~"
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        start = at + 1
    return "\n".join(lines)


def _whole(lines: list[Text]) -> Text:
    return joined(piece for line in lines if line.string for piece in (line, pinned("\n", line.offsets[-1])))


def _found(content: str, lines: list[Text]) -> Text:
    """The source of a block's content, without the marks of the lists and quotations around it."""
    pieces = []
    for wanted, line in zip(content.split("\n"), lines, strict=False):
        start = max(line.string.rfind(wanted.strip()), 0)
        if not _FENCED_DIV.match(wanted):
            pieces.append(line.cut(start, start + len(wanted.strip())))
    return _whole(pieces)


def _add_lines(draft: Draft, written: list[str], source: list[Text]) -> None:
    start = 0
    for at, line in enumerate(written):
        if marks := _TIGHT_HEADING.match(line):
            _add_paragraph(draft, written[start:at], source[start:at])
            draft.heading(without_markdown(_found(line[marks.end() :], source[at : at + 1])))
            start = at + 1
    _add_paragraph(draft, written[start:], source[start:])


def _add_paragraph(draft: Draft, written: list[str], source: list[Text]) -> None:
    text = _found("\n".join(written), source)
    lines = text.string.splitlines()
    if _LATEX_BLOCK.search(text.string):
        add_latex(draft, text)
    elif len(lines) > 2 and all(line.startswith(("|", "+")) for line in lines):
        draft.table([_cells(_found(row, [line])) for row, line in zip(written, source, strict=False)])
    elif len(lines) > 1 and 2 * sum(map(is_row_of_figures, lines)) >= len(lines):
        draft.listing(text, "output")
    else:
        cuts = [at for at, pair in enumerate(pairwise(written), 1) if _ends_a_sentence(*pair)]
        stretches = pairwise([0, *cuts, len(written)])
        draft.paragraph(
            *(without_markdown(_found("\n".join(written[a:b]), source[a:b])) for a, b in stretches)
        )


def _cells(row: Text) -> list[Text]:
    """Of a grid table, or of a pipe table whose rule is missing or mistyped."""
    if not row.string.strip("-+=:| \n"):
        return []
    bars = [at for at, character in enumerate(row.string) if character == "|"]
    return [without_markdown(row.cut(start + 1, end)) for start, end in pairwise(bars)]


def _ends_a_sentence(line: str, following: str) -> bool:
    """A forced break, a displayed formula or a line in bold needs no full stop, if a capital comes next."""
    is_bold = line.startswith("**") and line.rstrip(": ").endswith("**")
    is_forced = line.endswith(("  ", "<br>")) or (line.endswith("$$") and len(line) > 2)
    return (is_bold or is_forced) and following.lstrip(" *")[:1].isupper()


def _add_fence(draft: Draft, token: Token, lines: list[Text]) -> None:
    language = token.info.strip().lower()
    if language == "knitted":
        draft.listing(_whole(lines), "output")
        return
    body = _found(token.content, lines[1:])
    if _PROSE_DIRECTIVE.match(language):
        draft.paragraph(without_markdown(body))
    elif language.startswith("{"):
        draft.listing(body, "code")
    else:
        kind: Kind | None = "output" if language in _PRINTED_LANGUAGES else None
        # A named language means code, unless it is a console session pasted with its results.
        if language and not kind and not _is_a_session(body.string):
            kind = "code"
        draft.listing(body, kind)


def _is_a_session(string: str) -> bool:
    lines = string.splitlines()
    return bool(_PROMPT.search(string)) or 2 * sum(map(is_row_of_figures, lines)) > len(lines)


def _add_indented(draft: Draft, text: Text) -> None:
    """People indent prose too, without meaning code."""
    words = text.string.split()
    if len(words) >= 8 and sum(word.strip(".,").isalpha() for word in words) > 0.75 * len(words):
        draft.paragraph(without_markdown(text))
    else:
        draft.listing(text)


def _rows(tokens: Iterator[Token], lines: list[Text]) -> Iterator[list[Text]]:
    row: list[Text] = []
    line, done = lines[0], 0
    for token in tokens:
        if token.type == "table_close":
            return
        if token.type == "tr_open" and token.map:
            row, line, done = [], lines[token.map[0]], 0
        elif token.type == "inline":
            written = token.content.replace("|", "\\|")
            start = max(line.string.find(written, done), done)
            done = start + len(written)
            row.append(without_markdown(line.cut(start, done)))
        elif token.type == "tr_close":
            yield row
