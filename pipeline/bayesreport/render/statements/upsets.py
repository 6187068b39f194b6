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
    repairs = in_points(result.repairs) if result.repairs else Repairs(())
    directed = {
        one.name for one in result.summaries.answers[0].estimates[:1] if differences.has_direction(one)
    }
    repairs = structs.replace(
        repairs,
        steps=rewritten(
            repairs.steps, lambda part: _unsigned(part) if _is_about(part, directed, True) else part
        ),
        unused=rewritten(
            repairs.unused, lambda part: _unsigned(part) if _is_about(part, directed, False) else part
        ),
    )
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


def _is_about(part: object, names: set[str], with_interval: bool) -> bool:
    """An interval that runs both ways needs its signs."""
    return (
        isinstance(part, Move)
        and part.before.name in names
        and not (with_interval and part.grounds and spans(part.after, part))
    )


def _unsigned(move: Move) -> Move:
    before, after = as_sizes(move.before, move.after)
    return structs.replace(move, before=before, after=after)
