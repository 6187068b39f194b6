"""Each limit twice: in plain words for page one, and in full for its section."""

from dataclasses import dataclass
from typing import Literal

from bayesreport.render import selection
from bayesreport.render.statements.base import Statement
from bayesreport.result import Result
from bayesreport.result.limits import Limit
from bayesreport.result.sensitivity import Flip, Position, Variation


@dataclass(frozen=True)
class AboutLimit(Statement):
    """`case` is the limit's kind, with underscores, then "_in_brief" or "_in_full"."""

    template = "limit_words.html.j2"
    result: Result
    limit: Limit

    @property
    def variations(self) -> list[Variation]:
        return [one for one in self.result.sensitivity.variations if one.name in self.limit.subjects]

    @property
    def largest_move(self) -> tuple[Variation, Position] | None:
        return selection.largest_move(self.variations)

    @property
    def at_stake(self) -> Statement:
        flips = [flip for variation in self.variations for flip in variation.flips]
        if len({flip.name for flip in flips}) > 1:
            return AtStake("several_verdicts", self.result, flips[0])
        return AtStake(
            "the_decision" if flips[0].kind == "decision" else "one_verdict", self.result, flips[0]
        )


@dataclass(frozen=True)
class AtStake(Statement):
    template = "limit_words.html.j2"
    case: Literal["several_verdicts", "the_decision", "one_verdict"]
    result: Result
    flip: Flip


@dataclass(frozen=True)
class LimitAside(Statement):
    template = "limit_words.html.j2"
    case: Literal["borderline_in_brief", "borderline_in_full"]
    text: str = ""


def in_brief(result: Result, limit: Limit) -> tuple[Statement | None, ...]:
    doubt = AboutLimit(f"{limit.kind.replace('-', '_')}_in_brief", result, limit)
    return doubt, borderline(limit)


def borderline(limit: Limit) -> LimitAside | None:
    return LimitAside("borderline_in_brief") if limit.borderline else None


def in_full(result: Result, limit: Limit) -> tuple[Statement | None, ...]:
    doubt = AboutLimit(f"{limit.kind.replace('-', '_')}_in_full", result, limit)
    return doubt, LimitAside("borderline_in_full") if limit.borderline else None
