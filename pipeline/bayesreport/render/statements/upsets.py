"""Which of the repairs' findings page one gives, and whether they upset its answer."""

from dataclasses import dataclass, replace

from msgspec import structs

from bayesreport.render.points import as_sizes, in_points
from bayesreport.render.statements import differences
from bayesreport.render.statements.base import Statement
from bayesreport.render.statements.consequences import (
    AboutColumn,
    RepairedMove,
    chief,
    finding,
    first_holds,
    is_first,
    only_narrows,
    spans,
    told,
    would,
)
from bayesreport.result import Result
from bayesreport.result.repairs import Move, Repairs
from bayesreport.result.report import rewritten


@dataclass(frozen=True)
class InBrief:
    """`upsetting` sentences bear on what the reader has come for, and the `rest` only report a test.

    An `aside` is about another answer than the first.
    """

    upsetting: tuple[Statement, ...] = ()
    rest: tuple[Statement, ...] = ()
    aside: tuple[Statement, ...] = ()


def in_brief(result: Result) -> InBrief:
    """For page one, which never reads as clean after a flag, and names no column that may follow from the outcome."""
    repairs = _in_sizes(result, in_points(result.repairs) if result.repairs else Repairs(()))
    said = finding(result, repairs)
    if repairs.grave:
        if _upsets(result, told(result, repairs.moves)):
            return InBrief(said)
        elsewhere = isinstance(first := said[0], RepairedMove) and first.first_holds
        return InBrief(aside=(replace(first, case="changes_another"),) if elsewhere else said)
    named = [one for one in repairs.unused if not one.suspect]
    if moving := [one for one in named if one.grave and not only_narrows(chief(one.moves))]:
        column = max(moving, key=lambda one: is_first(result, told(result, one.moves)))
        added = would(result, column)
        upsets = _upsets(result, told(result, column.moves))
        if not upsets and isinstance(first := added[0], RepairedMove) and first_holds(result, column.moves):
            added = (replace(first, case="would_move_another"),)
        return InBrief(added, said) if upsets else InBrief(rest=said, aside=added[:1])
    if said or not repairs.unused:
        return InBrief(rest=said)
    if not named:
        return InBrief(rest=(AboutColumn("suspect_column"),))
    return InBrief(rest=would(result, max(named, key=lambda one: one.grave)))


def changes_first(result: Result) -> bool:
    moves = result.repairs.moves if result.repairs else ()
    return any(is_first(result, one) and one.grounds and not only_narrows(one) for one in moves)


def after_another_flag(said: Statement) -> Statement:
    if isinstance(said, RepairedMove) and said.faults and said.faults.case == "found_that":
        return replace(said, faults=replace(said.faults, case="also_found_that"))
    return said


def _upsets(result: Result, move: Move) -> bool:
    """An interval that only narrows does not, and nor does an answer that was neither asked for nor given first."""
    first = result.summaries.answers[0]
    wanted = result.summaries.asked or not first.estimates or is_first(result, move)
    return wanted and not only_narrows(move)


def _in_sizes(result: Result, repairs: Repairs) -> Repairs:
    """With no signs on the first answer, if page one has said "so much lower".

    A repair's interval keeps them if it runs both ways. No interval is given for an unused column.
    """
    directed = {
        one.name for one in result.summaries.answers[0].estimates[:1] if differences.has_direction(one)
    }

    def unsigned(part: object) -> object:
        if not (isinstance(part, Move) and part.before.name in directed):
            return part
        before, after = as_sizes(part.before, part.after)
        return structs.replace(part, before=before, after=after)

    def unless_both_ways(part: object) -> object:
        return part if isinstance(part, Move) and part.grounds and spans(part.after, part) else unsigned(part)

    return structs.replace(
        repairs, steps=rewritten(repairs.steps, unless_both_ways), unused=rewritten(repairs.unused, unsigned)
    )
