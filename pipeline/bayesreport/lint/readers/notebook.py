"""Jupyter notebooks, with the outputs stored in them. Cells count from 1."""

import re
from html import unescape

import msgspec

from bayesreport.errors import DataError
from bayesreport.lint.document import Document, Part, Source
from bayesreport.lint.readers.draft import Draft
from bayesreport.lint.readers.markdown import add_markdown
from bayesreport.lint.readers.text import located

Lines = str | list[str]
_TAG = re.compile(r"<style[^<]*+|<[^<>]*+>")


class _Shown(msgspec.Struct):
    plain: Lines = msgspec.field(default="", name="text/plain")
    markdown: Lines = msgspec.field(default="", name="text/markdown")
    html: Lines = msgspec.field(default="", name="text/html")


class _Output(msgspec.Struct):
    name: str = ""
    text: Lines = ""
    data: _Shown = msgspec.field(default_factory=_Shown)


class _Cell(msgspec.Struct):
    cell_type: str
    source: Lines = ""
    outputs: list[_Output] = []


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def read_notebook(text: str) -> Document:
    try:
        notebook = msgspec.json.decode(text, type=_Notebook)
    except (msgspec.DecodeError, RecursionError) as error:
        mend = "Open it in Jupyter and save it again."
        raise DataError(f"it is corrupt, or not a notebook of format 4: {error}", mend) from None
    draft, pieces, parts, offset = Draft(), [], [], 0
    for number, cell in enumerate(notebook.cells, 1):
        parts.append(Part(offset, "cell", number))
        for kind, piece in [(cell.cell_type, _whole(cell.source)), *map(_shown, cell.outputs)]:
            if kind == "markdown":
                add_markdown(draft, piece, offset)
            elif kind in ("code", "output"):
                draft.listing(located(piece, offset), "code" if kind == "code" else "output")
            pieces.append(piece)
            offset += len(piece) + 1
    return draft.finish(Source("\n".join(pieces), tuple(parts) or (Part(0, "cell", 1),)))


def _shown(output: _Output) -> tuple[str, str]:
    if output.data.markdown and not output.data.html:
        return "markdown", _whole(output.data.markdown)
    plain, html = _whole(output.text or output.data.plain), _whole(output.data.html)
    # A styled table's plain text only names its class, as in "<pandas.io.formats.style.Styler at 0x7f00>".
    if plain and not (plain.startswith("<") and "\n" not in plain and "<table" in html):
        return "output", plain
    rows = (" ".join(unescape(_TAG.sub(" ", row)).split()) for row in html.split("</tr>"))
    return "output", "\n".join(rows)


def _whole(lines: Lines) -> str:
    return "".join(lines).replace("\r\n", "\n").replace("\r", "\n")
