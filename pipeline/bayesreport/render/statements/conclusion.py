"""Page one: the answer, what could change it, and as much else as fits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from markupsafe import Markup

from bayesreport.render import selection
from bayesreport.render.numbers import plain
from bayesreport.render.statements import (
    answers,
    decision,
    doubts,
    effects,
    leads,
    pictures,
    thresholds,
    upsets,
)
from bayesreport.render.statements.base import Brief, Statement
from bayesreport.render.statements.differences import Difference
from bayesreport.render.words import as_html
from bayesreport.result import Result
from bayesreport.result.checks import Check
from bayesreport.result.effects import Effect
from bayesreport.result.quantity import Tail, Variable
from bayesreport.result.summaries import Answer, Estimate

MOST_WORDS = 199
_MOST_FURTHER = 5
_ALWAYS = 3  # sentences of the first answer

Said = tuple[Statement, ...]


class _PageOne(Statement):
    template = "conclusion_words.html.j2"


@dataclass(frozen=True)
class PageOneEntry:
    """`answer` is absent from the lead of a kind of outcome."""

    text: Brief
    answer: Answer | None = None


@dataclass(frozen=True)
class MissedMean(_PageOne):
    case: Literal["missed_mean"]
    check: Check
    outcome: Variable
    stops_decision: bool


@dataclass(frozen=True)
class PageOneNote(_PageOne):
    case: Literal["no_decision_posed", "more_answers", "error_shown", "see_doubt"]


@dataclass(frozen=True)
class OfColumns(_PageOne):
    case: Literal["others_drawn", "randomised"]
    columns: tuple[Variable, ...]


@dataclass(frozen=True)
class Passage(_PageOne):
    """Sentences, and then any tables that stood among them."""

    case: Literal["main_passage", "further_passage"]
    sentences: Said
    tables: Said


@dataclass(frozen=True)
class PageOne:
    """The `opening` passages come first, then the `further` answers, of which `left_out` more are not given.

    `effect` is that of the first answer, if it has one. That answer is `upset` if a repaired model gives another.
    """

    effect: Effect | None
    opening: tuple[Said, ...]
    further: tuple[PageOneEntry, ...]
    left_out: int
    doubts: Said
    tests: Said
    upset: bool
    shows_error: bool = False

    @property
    def passages(self) -> tuple[Passage, ...]:
        bare = [
            one.answer.effect for one in self.further if one.answer and one.answer.effect and _is_bare(one)
        ]
        table = effects.table(bare, self.effect) if self.effect and len(bare) == len(self.further) else None
        further: list[Said] = [(table,)] if table else [one.text.parts for one in self.further]
        notes = [PageOneNote("see_doubt")] * self.upset + [PageOneNote("error_shown")] * self.shows_error
        if self.left_out:
            notes.append(PageOneNote("more_answers"))
        if notes:
            further.append(tuple(notes))
        main = (_passage("main_passage", said) for said in self.opening if said)
        return *main, *(_passage("further_passage", said) for said in further)


def entries(result: Result) -> list[PageOneEntry]:
    """Every answer that page one would give if it had the room, the one that leads first."""
    lead, first = leads.lead(result), result.summaries.answers[0]
    found: list[PageOneEntry] = []
    for answer in result.summaries.answers:
        if not (lead and answer in lead.replaces):
            leading = not found and not (lead and lead.first)
            text = (None if leading else answers.sequel(answer, first)) or answers.brief(
                answer, leading, result
            )
            found.append(PageOneEntry(_with(text, answers.sway(result, answer)), answer))
    if lead and lead.answer.parts:
        caution = answers.sway(result, lead.replaces[0]) if lead.replaces else None
        found.insert(0 if lead.first else 1, PageOneEntry(_with(lead.answer, caution)))
    return found


def reply(result: Result) -> thresholds.Reply | None:
    """Yes or no, where the author has said which event or decision means yes."""
    first, choice = result.summaries.answers[0], result.summaries.decision
    if result.checks.main.missed_mean:
        return None
    if result.question.yes_if == "decision" and choice and len(choice.rulings) == 1:
        ruling = choice.rulings[0]
        return None if ruling.withheld else thresholds.Reply("no" if ruling.best else "yes")
    shown = effects.asked(first.effect) if first.effect else selection.given(first)
    if result.question.yes_if != "threshold" or not shown or not all(one.tails for one in shown):
        return None
    tails = [one.tails[0] for one in shown]
    observational = shown[0].no_effect is not None and doubts.is_association(result)
    level = shown[0].intervals[0].level
    replies = {thresholds.reply(_less_sure(result, one), level, observational) for one in shown}
    return replies.pop() if len(replies) == 1 and not any(tail.withheld for tail in tails) else None


def _less_sure(result: Result, estimate: Estimate) -> Tail:
    """The chance under the author's model or, if a repair changes the answer, under whichever leaves more doubt."""
    moves = result.repairs.moves if result.repairs else ()
    after = [
        one.after.tails[0]
        for one in moves
        if one.before.name == estimate.name and one.grounds and one.after.tails
    ]
    return min((estimate.tails[0], *after), key=lambda tail: abs(tail.probability.value - 0.5))


def warning(result: Result) -> MissedMean | None:
    missed = result.checks.main.missed_mean
    return MissedMean("missed_mean", missed, result.model.outcome, _withheld(result)) if missed else None


def page_one(result: Result, wording: Callable[[Said], Markup], fixed: Sequence[str]) -> PageOne:
    """What must be said, and then each addition that keeps it, with the `fixed` text, to `MOST_WORDS`."""
    (first, *rest), standing = entries(result), doubts.standing(result)
    # Of effects that nobody asked for, the figure's rows say enough.
    answered = [] if result.summaries.asked else pictures.answered(result)
    drawn = [one for one in rest if _is_bare(one) and one.answer in answered]
    if not _is_clear(first):  # or the words would give only the predictor that does not matter
        told = next(filter(_is_clear, drawn), None)
        drawn = [one for one in drawn if one is not told]
    rest = [one for one in rest if one not in drawn]
    page = PageOne(
        first.answer.effect if first.answer else None,
        _opening(result, first),
        (),
        len(rest),
        standing.chief,
        standing.needed,
        upsets.changes_first(result),
    )
    room = MOST_WORDS - sum(_length(as_html(text)) for text in fixed)

    def measured(draft: PageOne) -> tuple[PageOne, int]:
        text = wording((*draft.passages, *draft.doubts, *draft.tests))
        if "data-error-shown" in text and not draft.shows_error:
            return measured(replace(draft, shows_error=True))
        return draft, _length(text)

    def if_room(fuller: PageOne) -> PageOne:
        fuller, length = measured(fuller)
        return fuller if length <= room else page

    def answering(count: int) -> PageOne:
        return if_room(replace(page, further=tuple(rest[:count]), left_out=len(rest) - count))

    def adding(sentence: Statement) -> PageOne:
        return if_room(replace(page, opening=((*page.opening[0], sentence), *page.opening[1:])))

    page = measured(page)[0]
    for sentence in first.text.parts[_ALWAYS:]:
        page = adding(sentence)
    if columns := tuple(one.answer.effect.variable for one in drawn if one.answer and one.answer.effect):
        page = adding(OfColumns("others_drawn", columns))
    if rest and (result.summaries.asked or not _is_clear(first)):
        page = answering(1)
    for doubt in standing.others:
        page = if_room(replace(page, doubts=(*page.doubts, doubt)))
    for test in standing.tests:
        page = if_room(replace(page, tests=(*page.tests, test)))
    for count in range(len(page.further) + 1, min(len(rest), _MOST_FURTHER) + 1):
        page = answering(count)
    for sentence in (*first.text.spare, *_design(result, first)):
        page = adding(sentence)
    return page


def _opening(result: Result, first: PageOneEntry) -> tuple[Said, ...]:
    """A decision opens the page only if it is the reply to the question."""
    word, decided = reply(result), decision.in_brief(result.summaries)
    if word and result.question.yes_if == "decision":
        return (word, decided[0], *first.text.parts[:_ALWAYS]), decided[1:]
    if not (decided or _withheld(result)):
        decided = (PageOneNote("no_decision_posed"),)
    return (*filter(None, [word]), *first.text.parts[:_ALWAYS]), decided


def _design(result: Result, first: PageOneEntry) -> Said:
    """That a comparison is causal, unless its own sentence has said so."""
    answer = first.answer or result.summaries.answers[0]
    observed = any(limit.kind == "observational" for limit in result.limits.limits)
    compares = bool(answer.estimates) and answer.estimates[0].no_effect is not None
    said = any(part.case == "caused" for part in first.text.parts)
    causal = result.question.randomised and compares and not observed
    columns = (answer.effect.variable,) if answer.effect else result.question.randomised
    return (OfColumns("randomised", columns),) if causal and not said else ()


def _passage(case: Literal["main_passage", "further_passage"], said: Sequence[Statement]) -> Passage:
    tables = tuple(one for one in said if one.case in ("table_of_chances", "table_of_effects"))
    return Passage(case, tuple(one for one in said if one not in tables), tables)


def _is_bare(entry: PageOneEntry) -> bool:
    """Whether a row of a table says all that its sentences would."""
    said = entry.text.parts
    return len(said) == 1 and isinstance(said[0], Difference)


def _is_clear(entry: PageOneEntry) -> bool:
    cases = {part.case for part in entry.text.parts}
    return "varies" in cases or cases.isdisjoint(("leans", "does_not_clearly_differ"))


def _with(text: Brief, caution: Statement | None) -> Brief:
    return Brief.of(*text.parts, caution, spare=text.spare)


def _length(html: Markup) -> int:
    return len(plain(html).split())


def _withheld(result: Result) -> bool:
    return any(limit.kind == "no-decision" for limit in result.limits.limits)
