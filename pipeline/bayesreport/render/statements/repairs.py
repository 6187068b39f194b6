"""What became of each flag, and the part of section 7 that sets out the repairs."""

from dataclasses import dataclass
from typing import Literal

from msgspec import structs

from bayesreport.render.points import in_points
from bayesreport.render.statements.base import Statement
from bayesreport.render.statements.consequences import finding, place_of, would
from bayesreport.render.statements.sensitivity import Called, called
from bayesreport.result import Result
from bayesreport.result.checks import Check
from bayesreport.result.digits import plain_ends
from bayesreport.result.estimates import Setting
from bayesreport.result.repairs import FlagFate, Move, Obstacle, Repair, Repairs
from bayesreport.result.sensitivity import Flip

FIGURE = "repairs"
_MOST_ROWS, _MOST_FLIPS = 8, 3


class _Said(Statement):
    template = "repair_words.html.j2"


@dataclass(frozen=True)
class AboutFlag(_Said):
    case: Literal["flag_grave", "flag_harmless", "flag_eased", "flag_symptom", "flag_untested"]
    fault: str = ""
    obstacle: Obstacle | None = None


@dataclass(frozen=True)
class RepairRemark(_Said):
    case: Literal["repairs_off", "made_elsewhere"]


@dataclass(frozen=True)
class RepairStep:
    repair: Repair
    symptoms: tuple[Check, ...]


@dataclass(frozen=True)
class RepairRow:
    called: Called
    place: tuple[Setting, ...]
    move: Move


@dataclass(frozen=True)
class RepairSection(_Said):
    case: Literal["section"]
    result: Result
    repairs: Repairs
    opening: tuple[Statement, ...]
    steps: tuple[RepairStep, ...]
    rows: tuple[RepairRow, ...]
    flips: tuple[Flip, ...]

    @property
    def intervals(self) -> str:
        return " or ".join(sorted({row.move.after.interval.kind for row in self.rows}))


def _fate(result: Result, check: Check) -> FlagFate | None:
    return next(
        (one for one in (result.repairs.fates if result.repairs else ()) if one.check == check.name), None
    )


def is_symptom(result: Result, check: Check) -> bool:
    return bool((one := _fate(result, check)) and one.fate == "symptom")


def fate(result: Result, check: Check) -> tuple[Statement, ...]:
    """What ends a flag's paragraph. That no flag at all could be tested is said once, in section 7."""
    found = _fate(result, check)
    if not (result.repairs and found) or found.obstacle in ("off", "elsewhere"):
        return ()
    if found.column is not None:
        return would(result, in_points(result.repairs.unused[found.column]))
    if found.fate == "untested":
        return (AboutFlag("flag_untested", obstacle=found.obstacle),)
    if found.fate == "symptom":
        return (AboutFlag("flag_symptom", result.repairs.steps[found.steps[0]].fault),)
    grave = check.consequence == "changes-answer"
    return AboutFlag("flag_grave" if grave else "flag_harmless"), *[AboutFlag("flag_eased")] * (
        found.fate == "eased"
    )


def _plain(move: Move) -> Move:
    """In a table, the repaired interval's ends are not worth a digit that needs its error beside it."""
    return structs.replace(move, after=structs.replace(move.after, interval=plain_ends(move.after.interval)))


def section(result: Result) -> Statement | None:
    if not result.repairs:
        return None
    repairs = in_points(result.repairs)
    if not repairs.steps:
        obstacle = repairs.fates[0].obstacle
        return (
            RepairRemark("repairs_off")
            if obstacle == "off"
            else RepairRemark("made_elsewhere")
            if obstacle == "elsewhere"
            else None
        )
    flagged = {check.name: check for check in result.checks.main.flagged}
    steps = tuple(
        RepairStep(
            step,
            tuple(
                flagged[one.check] for one in repairs.fates if one.fate == "symptom" and one.steps[0] == place
            ),
        )
        for place, step in enumerate(repairs.steps)
    )
    kept = sorted(repairs.moves, key=lambda move: not (move.grounds or move.leading))[:_MOST_ROWS]
    rows = tuple(
        RepairRow(called(result, move.before), place_of(move, repairs.moves), _plain(move))
        for move in repairs.moves
        if move in kept
    )
    return RepairSection(
        "section", result, repairs, finding(result, repairs), steps, rows, repairs.flips[:_MOST_FLIPS]
    )
