"""What could change page one's answer: its chief doubt, and what else it was put through."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from typing import Literal

from bayesreport.render import numbers, selection
from bayesreport.render.points import as_sizes, in_points
from bayesreport.render.statements import (
    differences,
    effect_names,
    flags,
    leads,
    limits,
    robustness,
    upsets,
)
from bayesreport.render.statements.base import Statement
from bayesreport.result import Result
from bayesreport.result.limits import Limit
from bayesreport.result.sensitivity import Flip, Position, Variation
from bayesreport.result.summaries import Estimate, Setting

_WELL_INSIDE, _FAR = 0.5, 1  # posterior sds
_WITHOUT_EXTRA_SPREAD = ("poisson", "zero_inflated_poisson", "binomial")
_USUAL = ("dropped-rows", "few-groups", "observational", "author", "unseen-studies", "model")


class _Doubt(Statement):
    template = "doubt_words.html.j2"


@dataclass(frozen=True)
class Standing:
    """`chief` and `needed` are always said. `others` add to the first and `tests` to the second, if there is room."""

    chief: tuple[Statement, ...]
    others: tuple[Statement, ...]
    needed: tuple[Statement, ...]
    tests: tuple[Statement, ...]


@dataclass(frozen=True)
class DoubtNote(_Doubt):
    case: Literal["priors_conflict", "also_observational", "pattern_may_change", "cases_may_differ"]


@dataclass(frozen=True)
class Steady(_Doubt):
    case: Literal["changes_little"]
    varied: tuple[Literal["priors", "likelihood", "rows"], ...]


@dataclass(frozen=True)
class Moved(_Doubt):
    """`known` is the estimate that page one has just given, if that is the one that moves."""

    case: Literal["moves"]
    variation: Variation
    before: Position
    after: Position
    known: Estimate | None
    label: str
    settings: tuple[Setting, ...]


@dataclass(frozen=True)
class Overturned(_Doubt):
    """A threshold's chance is about the noun phrase `label`, and a decision's `change` is a whole clause."""

    case: Literal["chance_above_moves", "chance_moves", "verdict_changes"]
    variation: Variation
    flip: Flip
    change: robustness.Change
    label: str


def standing(result: Result) -> Standing:
    ranked = [one for one in result.limits.limits if _bears_on_answer(result, one)]
    grave, repaired = bool(result.repairs and result.repairs.grave), upsets.in_brief(result)
    # That an unused column would move the answer outranks the limits that hold of most analyses, and an untested flag.
    found = repaired.upsetting if grave or ranked[0].kind in (*_USUAL, "flagged-check") else ()
    lead = leads.lead(result)
    tested = (lead.tested,) if lead and lead.tested else ()
    if not found and lead and lead.failed and ranked[0].kind in _USUAL:
        found, tested = tested, ()
    top, rest = (None, ranked) if found else (_sharpened(result, ranked[0]), ranked[1:])
    # Under such a finding, the gravest of the other limits still counts, unless it too is a change of model.
    further = [one for one in rest[: bool(found)] if one.kind not in ("observational", "model", "moved")]
    further += [one for one in rest if one.kind == "author"]
    # Two flaws in words are one too many, so after a finding the untested flags are only counted.
    others = [
        flags.Checked("more_flags", flags.untested(result))
        if one.kind == "flagged-check"
        else _doubt(result, one)[0]
        for one in further[:1]
    ]
    for one in rest:
        if one.kind == "observational":
            others += _doubt(result, one) if result.question.randomised else [DoubtNote("also_observational")]
    told: set[str] = {one.kind for one in ([top] if top else further[:1])}
    flaws = [*(() if found else repaired.upsetting), *repaired.rest]
    if "flagged-check" in told:  # a column that cannot even be named adds nothing to that
        flaws = [upsets.after_another_flag(one) for one in flaws if one.case != "suspect_column"]
        repaired = replace(repaired, aside=tuple(map(upsets.after_another_flag, repaired.aside)))
    # What concerns another answer comes last, so that "the difference" always means the first.
    flaws, aside = (flaws, repaired.aside) if flaws or found else ([*repaired.aside], ())
    if not (found or flaws or "flagged-check" in told) and result.checks.main.flagged:
        flaws.append(flags.in_passing(result))
    # A flagged report must never read as clean, however little room it has.
    needed = (*flaws[: not found], *tested)
    # Once a repair has changed the answer, other trials of the unrepaired model are beside the point.
    varied = () if (grave and found) or (repaired.aside and not aside) else _variations(result, told)
    tests = (*flaws[not found :], *_checks(result, told, top is not None), *varied, *aside)
    chief = _doubt(result, top) if top else found
    return Standing(chief, tuple(others), needed, tuple(one for one in tests if one not in needed))


def is_association(result: Result) -> bool:
    """Whether the first answer compares things that nobody assigned at random."""
    return any(one.kind == "observational" and _bears_on_answer(result, one) for one in result.limits.limits)


def _tried(result: Result) -> list[Variation]:
    """The author's family has already weighed its own special case with no extra spread, so that raises no doubt."""
    every = selection.computed(result.sensitivity)
    return [one for one in every if not (one.kind == "likelihood" and one.name in _WITHOUT_EXTRA_SPREAD)]


def _sharpened(result: Result, limit: Limit) -> Limit:
    """Any notable move of the answer says more than that the model may be wrong."""
    move = _notable_move(result, _tried(result))
    return Limit("moved", (move[0].name,)) if limit.kind == "model" and move else limit


def _bears_on_answer(result: Result, limit: Limit) -> bool:
    """Repairs speak for themselves, and that a script is unfinished is its author's affair."""
    first = result.summaries.answers[0]
    match limit.kind:
        case "repaired" | "unused-column" | "unfinished":
            return False
        case "flagged-check":
            return bool(flags.untested(result))
        case "flip":
            return _first_flip(result) is not None
        case "moved":
            move = _notable_move(result, _tried(result))
            return bool(move and move[0].name in limit.subjects and abs(_shift(move[1])) >= _FAR)
        case "prior-sets-size":
            on_ratio = first.effect is not None and first.effect.on_ratio
            return on_ratio or any(one.label in limit.subjects for one in first.estimates)
        case "few-groups":  # a comparison within groups hardly depends on how much they differ
            return not any(one.gap for one in first.estimates)
        case "extrapolation":
            return bool(first.beyond)
        case "observational":  # a forecast makes no claim about causes
            return bool(first.estimates or first.band) and not (first.effect and first.effect.randomised)
    return True


def _doubt(result: Result, limit: Limit) -> tuple[Statement, ...]:
    if limit.kind == "flip" and (flip := _first_flip(result)):
        return (_overturned(result, *flip),)
    if limit.kind == "moved" and (move := _notable_move(result, _tried(result))):
        return (_moved(result, *move),)
    forecast = not (first := result.summaries.answers[0]).estimates and not first.band
    if limit.kind == "model" and forecast:
        return (DoubtNote("pattern_may_change" if result.summaries.outlook else "cases_may_differ"),)
    if limit.kind == "flagged-check":
        return flags.as_chief(result, forecast), *filter(None, [limits.borderline(limit)])
    return tuple(filter(None, limits.in_brief(result, limit)))


def _first_flip(result: Result) -> tuple[Variation, Flip] | None:
    """Of the decision, or else of the first answer."""
    names = {one.name for one in selection.given(result.summaries.answers[0])}
    flips = [(variation, flip) for variation in _tried(result) for flip in variation.flips]
    own = [one for one in flips if one[1].kind == "decision" or one[1].name.rpartition("/")[0] in names]
    return min(own, key=lambda one: one[1].kind != "decision", default=None)


def _checks(result: Result, told: Set[str], first_told: bool) -> Iterator[Statement]:
    """`first_told` is whether the chief doubt is a limit in its own words, and so names only one flag of several."""
    count = (1 if first_told else len(flags.untested(result))) * ("flagged-check" in told)
    yield from flags.also_tested(result, count, "totals-only" in told)
    conflict = result.checks.prior_conflict
    if conflict and conflict.verdict == "flagged" and "prior-conflict" not in told:
        yield DoubtNote("priors_conflict")
    for limit in result.limits.limits:
        if limit.kind == "rival-better" and limit.kind not in told:
            yield from _doubt(result, limit)[:1]


def _variations(result: Result, told: Set[str]) -> Iterator[Statement]:
    tried = _tried(result)
    if not tried or told & {"flip", "moved"}:
        return
    if flipping := [one for one in tried if one.flips]:
        yield _overturned(result, *(_first_flip(result) or (flipping[0], flipping[0].flips[0])))
    elif weaker := selection.weakest(tried):
        yield _overturned(result, *weaker)
    elif move := _notable_move(result, tried):
        yield _moved(result, *move)
    elif _followed(result):
        kinds = {one.kind if one.kind in ("likelihood", "rows") else "priors" for one in tried}
        order: tuple[Literal["priors", "likelihood", "rows"], ...] = ("priors", "likelihood", "rows")
        yield Steady("changes_little", tuple(one for one in order if one in kinds))


def _followed(result: Result) -> set[str]:
    """The names of the first answer's figures that were followed through other assumptions."""
    names = {one.name for one in selection.given(result.summaries.answers[0])}
    return names & {one.name for one in result.sensitivity.baseline}


def _notable_move(result: Result, tried: Sequence[Variation]) -> tuple[Variation, Position] | None:
    """The first answer's largest."""
    own = _followed(result)
    moves = [
        (_size(result, variation, position), variation, position)
        for variation in tried
        for position in variation.positions
        if position.name in own and _shows(result, position)
    ]
    largest = max(moves, key=lambda move: move[0], default=None)
    return largest[1:] if largest and largest[0] >= _WELL_INSIDE else None


def _size(result: Result, variation: Variation, after: Position) -> float:
    """Rows are left out because they move an answer, so they must move it twice as far, unless it was they
    that made it uncertain: a move is small in sds that one wild row has inflated.
    """
    if variation.kind != "rows":
        return abs(_shift(after))
    was, now = (one.interval.high.value - one.interval.low.value for one in (_before(result, after), after))
    return abs(_shift(after)) * max(was / now if now else 1, 1) / 2


def _shows(result: Result, after: Position) -> bool:
    """Whether the move would survive rounding."""
    before, after = in_points((_before(result, after), after))
    return not numbers.print_alike(after.centre, before.centre, before.interval)


def _before(result: Result, after: Position) -> Position:
    return next(one for one in result.sensitivity.baseline if one.name == after.name)


def _shift(position: Position) -> float:
    return position.shift.value if position.shift else 0


def _known(result: Result, name: str) -> Estimate | None:
    """The one figure that page one leads with, if it has this name."""
    first, lead = result.summaries.answers[0], leads.lead(result)
    given, hidden = selection.given(first), lead and lead.first and first not in lead.replaces
    alone = len(given) == 1 and first.kind != "means" and not hidden
    return given[0] if alone and given[0].name == name else None


def _moved(result: Result, variation: Variation, after: Position) -> Moved:
    label, settings = (
        effect_names.short_label(result, after.name),
        selection.distinctive(result.sensitivity, after.settings),
    )
    known, pair = _known(result, after.name), in_points((_before(result, after), after))
    sized = known and differences.has_direction(known)
    return Moved("moves", variation, *(as_sizes(*pair) if sized else pair), known, label, settings)


def _overturned(result: Result, variation: Variation, flip: Flip) -> Overturned:
    change, name = robustness.change(flip, result.sensitivity, short=True), flip.name.rpartition("/")[0]
    if flip.kind == "decision":
        return Overturned("verdict_changes", variation, flip, change, flip.label)
    if (known := _known(result, name)) and len(known.tails) == 1:
        return Overturned("chance_above_moves", variation, flip, change, flip.label)
    return Overturned(
        "chance_moves", variation, flip, change, effect_names.short_label(result, name) or flip.label
    )
