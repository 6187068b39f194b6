"""What a repair, or an unused column, does to the answers: a sentence or two for page one and the limits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from bayesreport.render import numbers, selection
from bayesreport.render.points import in_points
from bayesreport.render.statements import effect_names, effects
from bayesreport.render.statements.base import Statement
from bayesreport.render.statements.sensitivity import Called, called
from bayesreport.result import Result, naming
from bayesreport.result.effects import Effect, Level
from bayesreport.result.estimates import Setting
from bayesreport.result.repairs import Move, Repair, Repairs, UnusedColumn
from bayesreport.result.sensitivity import Flip, Position

_SLIGHT = 0.5  # posterior sds
_LITTLE = 0.15  # of the answer itself
_FAR_WIDER = 2


class _Said(Statement):
    template = "consequence_words.html.j2"


@dataclass(frozen=True)
class RepairSubject(_Said):
    """`place` tells its scenario from the others. `short` names it for a reader who knows the outcome."""

    case: Literal[
        "the_answer", "the_difference", "the_ratio", "the_ratio_of_times", "the_forecast", "by_name"
    ]
    called: Called
    place: tuple[Setting, ...]
    short: str = ""


@dataclass(frozen=True)
class Faults(_Said):
    """The chief of `count` faults: as a clause if the result has one, and else as a noun phrase."""

    case: Literal["found_that", "also_found_that", "not_allowed_for"]
    chief: str
    count: int


@dataclass(frozen=True)
class RepairedMove(_Said):
    """What allowing for some faults, or adding a `column`, does to one answer."""

    case: Literal[
        "moves_it", "changes_it", "splits_it", "widens_it", "moves_it_little", "moves_it_within", "moves_none",
        "changes_another", "would_move_another", "would_move",
        "would_move_little", "would_move_none", "would_narrow", "would_widen", "narrows", "widens", "now_spans_none",
        "now_clear_of_none", "chance_moves",
    ]  # fmt: skip
    move: Move
    subject: RepairSubject
    faults: Faults | None = None
    column: str = ""
    first_holds: bool = False  # whether the leading answer, which is another, does not change

    @property
    def unmoved(self) -> bool:
        return numbers.print_alike(self.move.after.centre, self.move.before.centre, self.move.before.interval)


@dataclass(frozen=True)
class Withheld(_Said):
    case: Literal["verdict_withheld", "decision_withheld", "decision_withheld_there"]
    flips: tuple[Flip, ...]
    place: tuple[Setting, ...]
    own: bool = False  # whether the first is about the answer that has just been given


@dataclass(frozen=True)
class BestAfter(_Said):
    """The `level` that has the best mean under the repaired model."""

    case: Literal["same_best", "new_best"]
    effect: Effect
    level: Level


@dataclass(frozen=True)
class AboutColumn(_Said):
    case: Literal["suspect_column", "no_use_to_forecasts"]


def chief(moves: Sequence[Move]) -> Move:
    """The first answer that changes, and by preference one whose verdict does; or else the first."""
    return max(
        moves,
        key=lambda move: (
            bool(move.grounds),
            move.leading,
            "verdict" in move.grounds,
            not only_narrows(move),
        ),
    )


def _widening(move: Move) -> float:
    """1 unless the width is a ground."""
    return move.widening.value if move.widening and "width" in move.grounds else 1


def only_narrows(move: Move) -> bool:
    return move.grounds == ("width",) and _widening(move) < 1


def _shift(move: Move) -> float:
    return abs(move.after.shift.value) if move.after.shift else 0


def told(result: Result, moves: Sequence[Move]) -> Move:
    """Of moves that matter alike, that of the figure which page one gives."""
    return chief(sorted(moves, key=lambda move: not is_first(result, move)))


def is_first(result: Result, move: Move) -> bool:
    """Of an effect's several pairs or levels, page one gives one as the answer."""
    return move.leading or any(
        one.name == move.before.name for one in result.summaries.answers[0].estimates[:1]
    )


def _is_given(result: Result, move: Move) -> bool:
    """Page one gives a comparison of survival only if there are just two curves."""
    survival = result.summaries.survival
    return is_first(result, move) and not (
        survival and len(survival.arms) != 2 and not result.summaries.asked
    )


def first_holds(result: Result, moves: Sequence[Move]) -> bool:
    """A time to an event opens with several figures, and holds only if they all do."""
    first = [one for one in moves if is_first(result, one)]
    return bool(first) and not any(one.grounds for one in first)


def in_full(result: Result) -> tuple[Statement, ...]:
    """For the limits."""
    return finding(result, in_points(result.repairs)) if result.repairs else ()


def unused(result: Result) -> tuple[Statement, ...]:
    """For the limits."""
    columns = in_points(result.repairs.unused) if result.repairs else ()
    return tuple(said for one in columns if one.grave for said in would(result, one))


def finding(result: Result, repairs: Repairs) -> tuple[Statement, ...]:
    if not repairs.moves:
        return ()
    move = told(result, repairs.moves)
    subject, faults = (
        _subject(result, move, repairs.moves),
        _faults(repairs.made if repairs.grave else repairs.steps),
    )
    if not move.grounds:
        if not _is_given(result, move):
            return (RepairedMove("moves_none", move, subject, faults),)
        before, after = move.before.centre.value, move.after.centre.value
        slight = _shift(move) < _SLIGHT and abs(after - before) < _LITTLE * abs(
            before - (move.no_effect or 0)
        )
        return (RepairedMove("moves_it_little" if slight else "moves_it_within", move, subject, faults),)
    # Beside a far wider interval, a move that it dwarfs is not the news.
    case: Literal["moves_it", "splits_it", "widens_it", "changes_it"] = "changes_it"
    if "opposite" in move.grounds:
        case = "splits_it"
    elif "centre" in move.grounds and _shift(move) > _widening(move):
        case = "moves_it"
    elif _widening(move) > 1:
        case = "widens_it"
    holds = first_holds(result, repairs.moves)
    return RepairedMove(case, move, subject, faults, first_holds=holds), *_reasons(
        result, repairs, move, subject
    )


def _reasons(result: Result, repairs: Repairs, move: Move, subject: RepairSubject) -> Iterator[Statement]:
    """One more sentence, with what the first does not show."""
    if decisions := tuple(flip for flip in repairs.flips if flip.kind == "decision"):
        place = selection.distinctive(result.sensitivity, decisions[0].settings)
        yield Withheld("decision_withheld_there" if place else "decision_withheld", decisions, place)
    elif flips := sorted(repairs.flips, key=lambda flip: not selection.concerns(flip, move.after)):
        place = selection.distinctive(result.sensitivity, flips[0].settings)
        yield Withheld("verdict_withheld", tuple(flips), place, selection.concerns(flips[0], move.after))
    elif best := _best_after(result, repairs.moves):
        yield best
    elif move.tail is not None:
        yield RepairedMove("chance_moves", move, subject)
    elif loses_effect(move) and "opposite" not in move.grounds and _widening(move) < _FAR_WIDER:
        yield RepairedMove("now_spans_none", move, subject)
    elif _widening(move) < 1:
        yield RepairedMove("narrows", move, subject)
    elif _widening(move) >= _FAR_WIDER:
        yield RepairedMove("widens", move, subject)
    elif spans(move.before, move) and not spans(move.after, move) and "opposite" not in move.grounds:
        yield RepairedMove("now_clear_of_none", move, subject)


def _best_after(result: Result, moves: Sequence[Move]) -> BestAfter | None:
    """Where the first answer ranks levels, what matters is which of them leads."""
    effect = result.summaries.answers[0].effect
    if effect is None or not effects.is_ranking(effect):
        return None
    after = {move.before.name: move.after.centre.value for move in moves}
    if not all(level.mean.name in after for level in effect.levels):
        return None
    best = max if effect.best == "highest" else min
    was = best(effect.levels, key=lambda level: level.mean.centre.value)
    now = best(effect.levels, key=lambda level: after[level.mean.name])
    return BestAfter("same_best" if now is was else "new_best", effect, now)


def spans(position: Position, move: Move) -> bool:
    return (
        move.no_effect is not None
        and position.interval.low.value <= move.no_effect <= position.interval.high.value
    )


def loses_effect(move: Move) -> bool:
    return spans(move.after, move) and not spans(move.before, move)


def would(result: Result, column: UnusedColumn) -> tuple[Statement, ...]:
    if not column.moves:
        return (AboutColumn("no_use_to_forecasts"),)
    move = told(result, column.moves)
    subject, added = _subject(result, move, column.moves), column.column
    # A column's own name could pass for an ordinary word.
    label = naming.quoted(added.label) if added.from_name else added.label
    if not move.grounds:
        return (
            RepairedMove(
                "would_move_little" if move.leading else "would_move_none", move, subject, column=label
            ),
        )
    if only_narrows(move):
        return (RepairedMove("would_narrow", move, subject, column=label),)
    width = [RepairedMove("would_widen", move, subject)] * (_widening(move) > 1)
    return RepairedMove("would_move", move, subject, column=label), *width


def place_of(move: Move, moves: Sequence[Move]) -> tuple[Setting, ...]:
    cases = [one.after.settings for one in moves if one.after.settings and one is not move]
    return selection.scenarios([move.after.settings, *cases]).own[0]


def _subject(result: Result, move: Move, moves: Sequence[Move]) -> RepairSubject:
    parts = called(result, move.before), place_of(move, moves)
    if not _is_given(result, move) or (result.summaries.answers[0].kind == "means" and not move.leading):
        return RepairSubject("by_name", *parts, effect_names.short_label(result, move.before.name))
    if move.no_effect and result.summaries.survival:
        return RepairSubject("the_ratio_of_times", *parts)
    if move.no_effect is not None:
        return RepairSubject("the_ratio" if move.no_effect else "the_difference", *parts)
    return RepairSubject("the_forecast" if move.after.interval.kind == "predictive" else "the_answer", *parts)


def _faults(steps: Sequence[Repair]) -> Faults:
    """The chief is the first that changes an answer."""
    first, count = min(steps, key=lambda step: not step.grave), len({step.fault for step in steps})
    return Faults("found_that" if first.finding else "not_allowed_for", first.finding or first.fault, count)
