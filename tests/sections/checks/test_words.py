"""Every kind of check, and of limit, has words of its own."""

import re
from typing import get_args

import pytest
from msgspec.structs import replace

import bayesreport as br
from bayesreport.render import render_html
from bayesreport.render.environment import templates_in
from bayesreport.result.limits import LimitKind
from bayesreport.result.quantity import Variable
from bayesreport.sections.checks import kinds as folder
from bayesreport.sections.checks import skips

COLUMNS = (Variable("a_b", "<b>cost $</b>"), Variable("c_d", "region"))
NEW_KIND = """
from bayesreport.result.checks import CheckWords
from bayesreport.sections.checks.kind import CheckKind
from bayesreport.sections.checks.quantities import OutcomeStatistic

class Heaping(CheckKind):
    name = "heaping"

    def outcome_statistics(self, outcomes):
        return [OutcomeStatistic(self.name, lambda y, _: (y % 1 < 0.1).mean(axis=1), "high")]

    def words(self, check):
        return CheckWords("the share of <round> values", "heaping", finding="Values were rounded.", advice="Ask why.")

KIND = Heaping()
"""


def test_each_kind_is_worded_in_the_authors_labels(checked, line):
    sample = replace(checked(line).record.checks[0], label="the total", remedy=None)
    for about in (COLUMNS, ()):
        for name, kind in folder.kinds().items():
            words = kind.words(replace(sample, kind=name, about=about))
            assert all((words.title, words.looks_for, words.suggests)), name
            for text in (words.finding, words.advice, words.consequence):
                assert re.fullmatch(r"[A-Z].*\.", text), name
            assert not re.search(r"a_b|None|\d", repr(words)), name


def test_a_new_kind_is_one_file(tmp_path, monkeypatch, request, line):
    (tmp_path / "heaping.py").write_text(NEW_KIND)
    monkeypatch.setattr(folder, "__path__", [*folder.__path__, str(tmp_path)])
    folder.kinds.cache_clear()
    request.addfinalizer(folder.kinds.cache_clear)
    model = br.Mean("y", prior=br.Normal(10, 5, why="As last year."))
    html = render_html(br.Analysis(data=line.round()[["y"]], model=model).run(), figures={})
    assert 'data-check="heaping" data-verdict="flagged"' in html
    assert all(
        words in html for words in ("share of &lt;round&gt; values", "Values were rounded.", "Ask why.")
    )


@pytest.mark.parametrize("kind", get_args(LimitKind))
def test_each_limit_is_worded_for_page_one_and_for_its_section(kind):
    with templates_in(None) as environment:
        macros = environment.get_template("limit_words.html.j2").module
    # Page one words a flip, a move or a flag from the thing itself, and leaves out that a script is unfinished.
    lengths = ("full",) if kind in ("flip", "moved", "flagged-check", "unfinished") else ("brief", "full")
    assert all(hasattr(macros, f"{kind.replace('-', '_')}_in_{length}") for length in lengths)


def test_advice_to_add_a_column_asks_whether_it_comes_before_the_outcome(checked, line, rng):
    z = rng.normal(size=150)
    flag = checked(line.assign(y=line.y + z, z=z), labels={"z": "rainfall"}).record.flagged[0]
    assert flag.unused
    assert "If rainfall is known before the outcome" in flag.words.advice


def test_skipped_columns_are_listed():
    assert "columns <b>cost $</b> and region were not checked" in skips.derived(COLUMNS).sentence
    assert "region, <b>cost $</b> and others only identify rows" in skips.identifiers(COLUMNS * 3).sentence
