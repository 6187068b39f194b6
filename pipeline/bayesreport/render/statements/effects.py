"""An `Effect` or a `Means` in brief: what was observed, then what the model makes of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from bayesreport.render.points import in_points
from bayesreport.render.statements import differences
from bayesreport.render.statements.base import Brief, Statement
from bayesreport.render.statements.effect_names import compared, group, place, scope, subject_again, than
from bayesreport.render.statements.thresholds import PROBABLE
from bayesreport.result import naming
from bayesreport.result.digits import printed, shows_error
from bayesreport.result.effects import Effect, Level, Pair, Split, Subgroup
from bayesreport.result.model import Model
from bayesreport.result.quantity import Variable
from bayesreport.result.summaries import Estimate

_MOST_NAMED = 3


class _Effects(Statement):
    template = "effect_words.html.j2"


@dataclass(frozen=True)
class AtLevels(_Effects):
    """About two levels. `event` is what the data count: a noun phrase, or a clause that opens with "that"."""

    case: Literal[
        "events_occurred",
        "events_recorded",
        "events_seen",
        "shares_seen",
        "means_seen",
        "highest_and_lowest",
        "chance_of_best",
        "rivals_for_best",
        "no_clear_best",
        "expected_loss",
        "widest_pair",
        "furthest_level",
    ]
    effect: Effect
    levels: tuple[Level, ...]
    event: str = ""
    opening: Statement | None = None


@dataclass(frozen=True)
class Adjustment(_Effects):
    case: Literal["by_the_model", "adjusted_for", "adjusted_for_many", "allowing_for_groups"]
    columns: tuple[Variable, ...]
    groups: tuple[Variable, ...] = ()


@dataclass(frozen=True)
class Reversal(_Effects):
    """An opening for an adjusted difference that points the other way from the observed one."""

    case: Literal["however"]
    adjustment: Adjustment


@dataclass(frozen=True)
class OfStep(_Effects):
    """What goes around the sentence on a step, which is long already."""

    case: Literal["step_adjusted", "step_averaged", "in_relative_terms"]
    adjustment: Adjustment | None = None
    subject: str = ""
    size: differences.Size | None = None


@dataclass(frozen=True)
class InSubgroup:
    place: str
    size: differences.Size


@dataclass(frozen=True)
class Subgroups(_Effects):
    """`extremes` are the two subgroups that differ most."""

    case: Literal["varies", "does_not_clearly_vary", "cannot_vary"]
    columns: tuple[Variable, ...]
    extremes: tuple[InSubgroup, ...] = ()


@dataclass(frozen=True)
class EffectRow:
    effect: Effect
    levels: tuple[Level, Level]
    estimate: Estimate


@dataclass(frozen=True)
class EffectTable(_Effects):
    case: Literal["table_of_effects"]
    rows: tuple[EffectRow, ...]


def brief(effect: Effect, chances: Statement | None, leading: bool, model: Model | None) -> Brief:
    """`chances` are those of the thresholds on the answer's first estimate."""
    ranking, several = is_ranking(effect), len(effect.levels) > 2
    opening = _adjustment(effect) if leading else None
    if ranking and several:
        low, *_, high = sorted(effect.levels, key=lambda one: one.mean.centre.value)
        ends = (high, low) if effect.best == "highest" else (low, high)
        extremes = AtLevels("highest_and_lowest", effect, ends, opening=opening)
        winner, *loss = _best(effect)
        sure = ends[0].chance_best is None or ends[0].chance_best.value >= PROBABLE
        unclear = None if sure else AtLevels("no_clear_best", effect, ends)
        return Brief.of(extremes, chances, unclear, winner, spare=() if sure else tuple(loss))
    if effect.step:
        claim = _claim(
            effect, _leading(effect), OfStep("step_averaged") if effect.uneven else None, told=False
        )
        adjusted = OfStep("step_adjusted", opening) if opening and opening.case != "by_the_model" else None
        return Brief.of(claim, chances, _relative(effect) if leading else None, adjusted, *_subgroups(effect))
    seen = _seen(effect, model) if leading else None
    lead_in = Reversal("however", opening) if seen and opening and _reverses(effect) else opening
    claim = _claim(effect, _leading(effect), lead_in, told=seen is not None)
    if ranking:
        return Brief.of(seen, claim, *_best(effect))
    best = tuple(_best(effect)) if several and effect.all_pairs else ()
    rest = _other_levels(effect) if several and leading else None
    return Brief.of(seen, claim, chances, rest, *_subgroups(effect), spare=best)


def _reverses(effect: Effect) -> bool:
    first, second = (
        one.observed.mean.value for one in compared(effect) if one.observed and one.observed.mean
    )
    adjusted = effect.over.predictors or effect.over.groups
    return bool(adjusted) and (first - second) * effect.pairs[effect.leading].difference.centre.value < 0


def _relative(effect: Effect) -> OfStep | None:
    """Where a step multiplies the outcome, a bare difference gives no sense of its size."""
    ratio = effect.pairs[effect.leading].ratio
    if not (ratio and ratio.gap and effect.uneven) or effect.on_ratio or effect.measure == "probability":
        return None
    unclear = differences.is_unsettled(ratio) or printed(ratio.gap.size).error
    return (
        None
        if unclear
        else OfStep("in_relative_terms", None, subject_again(effect), differences.size(ratio, ratio.gap))
    )


def _other_levels(effect: Effect) -> Statement:
    """The one other comparison with the baseline, or that the rest are smaller."""
    others = [one for at, one in enumerate(effect.pairs) if at != effect.leading]
    if len(others) == 1 and (gap := (estimate := as_asked(effect, others[0])).gap):
        level, against = (effect.levels[at] for at in (others[0].level, others[0].against))
        where, subject = than(effect, level, against), subject_again(effect)
        said = differences.difference(estimate, gap, scope=where, subject=subject)
        # The figure has this interval, for whose digits no more draws were made.
        rough = shows_error(gap.interval) or shows_error(estimate.intervals[0])
        return replace(said, reach=None) if rough or said.case == "does_not_clearly_differ" else said
    return AtLevels("widest_pair" if effect.all_pairs else "furthest_level", effect, compared(effect))


def is_ranking(effect: Effect) -> bool:
    """Whether it gives each level's mean, and compares none with a baseline."""
    return effect.baseline is None and not effect.step


def as_asked(effect: Effect, pair: Pair) -> Estimate:
    return pair.ratio if effect.on_ratio and pair.ratio else pair.difference


def asked(effect: Effect) -> list[Estimate]:
    """Every estimate that has the author's thresholds."""
    if is_ranking(effect):
        return [one.mean for one in effect.levels]
    return [as_asked(effect, one) for one in effect.pairs]


def table(effects: Sequence[Effect], first: Effect) -> EffectTable | None:
    """The leading pair of each, if they are alike enough to share their headings with the `first`."""
    plain = all(not (is_ranking(one) or one.splits) for one in effects)
    if len(effects) < 2 or not plain or len({(one.subject, one.on_ratio) for one in (first, *effects)}) > 1:
        return None
    rows = (EffectRow(one, compared(one), in_points(_leading(one))) for one in effects)
    return EffectTable("table_of_effects", tuple(rows))


def _leading(effect: Effect, rows: Effect | Subgroup | None = None) -> Estimate:
    return as_asked(effect, (rows or effect).pairs[effect.leading])


def _adjustment(effect: Effect) -> Adjustment:
    columns, groups = effect.over.predictors, effect.over.groups
    if not columns:
        return Adjustment("allowing_for_groups" if groups else "by_the_model", groups)
    if len(every := tuple(dict.fromkeys((*columns, *groups)))) > _MOST_NAMED:
        return Adjustment("adjusted_for_many", every)
    return Adjustment("adjusted_for", columns, every[len(columns) :])


def _seen(effect: Effect, model: Model | None) -> AtLevels | None:
    levels = compared(effect)
    if not all(one.observed and one.observed.mean for one in levels):
        return None
    if effect.measure != "probability" or model is None:
        return AtLevels("means_seen", effect, levels)
    if model.event is None and effect.event:
        return AtLevels("events_seen", effect, levels, effect.event)
    if model.event is None and model.formula is None:
        return AtLevels("shares_seen", effect, levels)
    event = model.outcome.as_event if model.event is None else model.outcome.happens(model.event)
    if event != model.outcome.as_event:
        return AtLevels("events_seen", effect, levels, event)
    # A label in quotation marks is a column's name, which may be no noun.
    return AtLevels(
        "events_recorded" if event == naming.quoted(event) else "events_occurred", effect, levels, event
    )


def _claim(effect: Effect, estimate: Estimate, opening: Statement | None, told: bool) -> Statement | None:
    """Once the reader has been `told` the observed figures, their subject and two levels need no repeating."""
    if estimate.gap is None:
        return None
    level, against = compared(effect)
    short = told and len(effect.levels) == 2
    cause = ""
    if effect.randomised and not effect.step:
        cause = " rather than ".join(group(effect, one) for one in ((level,) if short else (level, against)))
    return differences.difference(
        estimate,
        estimate.gap,
        scope=place(effect, level) if short else scope(effect),
        opening=opening,
        subject=subject_again(effect) if told else "",
        cause=cause,
    )


def _best(effect: Effect) -> Iterator[AtLevels]:
    ranked = sorted(effect.levels, key=lambda one: -(one.chance_best.value if one.chance_best else 0))
    first, second = ranked[:2]
    contested = len(ranked) > 2 and second.chance_best and second.chance_best.value >= 0.05
    yield AtLevels("rivals_for_best" if contested else "chance_of_best", effect, (first, second))
    if effect.best_stated and first.expected_loss:
        yield AtLevels("expected_loss", effect, (in_points(first),))


def _subgroups(effect: Effect) -> Iterator[Subgroups]:
    modelled = [one for one in effect.splits if one.modelled and one.interactions]
    varying = [one for one in modelled if not all(map(differences.is_unsettled, _interactions(effect, one)))]
    for split in varying:
        ordered = sorted(split.subgroups, key=lambda one: _leading(effect, one).centre.value)
        names = [str(one.setting.value) for one in ordered]
        ends = (
            (naming.where(split.by.label, names[at], among=names), _leading(effect, ordered[at]))
            for at in (0, -1)
        )
        extremes = tuple(InSubgroup(at, differences.size(one, one.gap)) for at, one in ends if one.gap)
        yield Subgroups("varies", (split.by,), extremes)
    if steady := [one for one in modelled if one not in varying]:
        yield Subgroups("does_not_clearly_vary", tuple(one.by for one in steady))
    if fixed := tuple(one.by for one in effect.splits if one not in modelled):
        yield Subgroups("cannot_vary", fixed)


def _interactions(effect: Effect, split: Split) -> list[Estimate]:
    """On the scale on which the effect was asked about, or else on the other."""
    own = (one for one in split.interactions if one.pair == effect.leading)
    found = (
        (one.ratio or one.difference) if effect.on_ratio else (one.difference or one.ratio) for one in own
    )
    return list(filter(None, found))
