"""What page one says of the checks, beyond what repairing them showed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from bayesreport.render import selection
from bayesreport.render.statements.base import Statement
from bayesreport.result import Result
from bayesreport.result.checks import Check


@dataclass(frozen=True)
class Checked(Statement):
    template = "doubt_words.html.j2"
    case: Literal[
        "all_passed", "not_tested", "needs_rows", "may_be_sorted",
        "flag_suggests", "flag_untested", "flag_explained", "more_flags",
    ]  # fmt: skip
    checks: tuple[Check, ...] = ()


def untested(result: Result) -> tuple[Check, ...]:
    """Leaving out the flags that may come only from how the file was sorted."""
    fates = result.repairs.fates if result.repairs else ()
    doubtful = {one.check for one in fates if one.obstacle == "sorted"}
    return tuple(one for one in result.checks.main.untested if one.name not in doubtful)


def as_chief(result: Result, forecast: bool) -> Checked:
    """What a flag means in general is said of forecasts. Otherwise, what counts is that nothing tested it."""
    found = untested(result)
    return Checked("flag_explained" if forecast or not found[0].words.suggests else "flag_untested", found)


def in_passing(result: Result) -> Checked:
    """For a page that would otherwise not say that any check was flagged."""
    if result.checks.main.untested and not untested(result):
        return Checked("may_be_sorted")
    return Checked("flag_suggests", untested(result) or result.checks.main.flagged)


def also_tested(result: Result, told: int, totals_told: bool) -> Iterator[Checked]:
    """The chief doubt has `told` of so many untested flags."""
    main, found = result.checks.main, untested(result)
    evidence = tuple(selection.able(main.checks))
    if not evidence and not totals_told:
        totals = any(one.kind == "totals-only" for one in result.limits.limits)
        yield Checked("needs_rows" if totals else "not_tested")
    elif evidence and not main.flagged:
        yield Checked("all_passed", evidence)
    elif found[told:]:
        yield Checked("more_flags" if told else "flag_suggests", found[told:])
    if found != main.untested:
        yield Checked("may_be_sorted")
