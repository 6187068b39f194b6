"""Loosely written Markdown and notebooks still reach the rules as whole sentences, tables and listings."""

import json
from pathlib import Path

import pytest

from bayesreport.lint.readers import read


def blocks(text, name="a.md"):
    return [(block.kind, block.text.strip()) for block in read(text.encode(), Path(name)).blocks]


def test_markdown_is_read_inside_a_wrapper():
    text = "<div>\n```r\nhives <- 4\n\nframes <- 9\n```\n</div>\n\nBees fly.\n\n<center>\n# Honey\n</center>"
    assert blocks(text) == [
        ("code", "hives <- 4\nframes <- 9"),
        ("sentence", "Bees fly."),
        ("heading", "Honey"),
    ]


def test_a_comment_in_preformatted_html_is_no_heading():
    assert [kind for kind, _ in blocks("<div>\n<pre>\n# count them\nhives <- 4\n</pre>\n</div>")] == ["code"]


def test_a_heading_needs_no_space():
    assert blocks("##Honey\nBees make it.") == [("heading", "Honey"), ("sentence", "Bees make it.")]
    assert blocks("#3 was empty.") == [("sentence", "#3 was empty.")]


@pytest.mark.parametrize("rule", ["+======+======+\n", ""], ids=["grid", "unruled"])
def test_a_table_needs_no_pipe_rule(rule):
    text = f"| hive | mean |\n{rule}| east | 4.25 |\n| west | 3.75 |"
    cell = read(text.encode(), Path("a.md")).blocks[3]
    assert (cell.kind, cell.text, cell.row, cell.column) == ("cell", "4.25", "east", "mean")
    assert text[slice(*cell.span())] == "4.25"


@pytest.mark.parametrize("first", ["**Weights**", "Weights  ", "Weights<br>", "$$Weights$$"])
def test_a_line_set_apart_ends_a_sentence_but_not_its_paragraph(first):
    found = read(f"{first}\nBees were weighed.".encode(), Path("a.md")).blocks
    assert [(block.text, block.group) for block in found] == [("Weights", 0), ("Bees were weighed.", 0)]


@pytest.mark.parametrize(
    "text",
    [
        "The hives stand in\nKent.",
        "The hives stand  \nin a field.",
        "We give E(w | W = w) for i = 1, . . . , N.",
    ],
)
def test_a_sentence_stays_whole(text):
    assert len(blocks(text)) == 1


def test_a_listings_options_are_no_part_of_it():
    text = "\\begin{minted}[fontsize=9]{r}\nhives <- 4\n\\end{minted}"
    assert blocks(text, "a.tex") == [("code", "hives <- 4")]


def test_a_pictures_address_and_size_are_no_text():
    assert blocks("![The hives](my hives.png){width=40%}") == [("sentence", "The hives")]


def test_a_styled_table_is_read_from_its_html():
    html = "<style>td{top:.5em}</style><table><tr><th>hive</th>\n<th>mean</th></tr><tr><td>east</td><td>4.25</td></tr>"
    shown = {"text/plain": "<pandas.io.formats.style.Styler at 0x7f00>", "text/html": html}
    notebook = {"cells": [{"cell_type": "code", "outputs": [{"data": shown}]}]}
    assert blocks(json.dumps(notebook), "a.ipynb") == [("output", "hive mean\neast 4.25")]
