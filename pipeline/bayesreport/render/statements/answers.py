"""Each answer in brief, for page one and the index."""

from dataclasses import dataclass
from typing import Literal

from bayesreport.render import selection
from bayesreport.render.points import in_points
from bayesreport.render.statements import differences, effect_names, effects, forecasts, phrases, thresholds
from bayesreport.render.statements.base import Brief, Statement
from bayesreport.render.statements.facing import facing
from bayesreport.result import Result, printed
from bayesreport.result.meta_analysis import MetaAnalysis
from bayesreport.result.summaries import Answer, Estimate, Setting

_MOST_HELD = 3
_NOTICEABLE = 0.1  # posterior sds


class _Answered(Statement):
    template = "answers.html.j2"


@dataclass(frozen=True)
class Against(_Answered):
    """The two scenarios of a contrast, by the settings in which they differ: for a label, or after "higher"."""

    case: Literal["one_setting_differs", "settings_differ", "than_at_level", "than_at_value", "than_in_scene"]
    first: tuple[Setting, ...]
    second: tuple[Setting, ...]


@dataclass(frozen=True)
class Aside(_Answered):
    """A remark on an estimate that needs nothing but the estimate."""

    case: Literal["data_alone", "pulled_down", "pulled_up", "weak_data", "on_scatter", "on_precision"]
    estimate: Estimate


@dataclass(frozen=True)
class Opening(_Answered):
    """What the two sides of a contrast have in common. `name` is the author's for the comparison."""

    case: Literal["held", "others_held", "averaged", "held_and_averaged", "named"]
    settings: tuple[Setting, ...] = ()
    name: str = ""


@dataclass(frozen=True)
class Value(_Answered):
    """An estimate by itself. One that is `near_zero` has no digit worth giving."""

    case: Literal["value", "value_with_prior", "ratio_alone"]
    estimate: Estimate
    against: Against | None = None

    @property
    def near_zero(self) -> bool:
        one = self.estimate
        return printed(one.centre).is_bound and one.intervals[0].low.value < 0 < one.intervals[0].high.value


@dataclass(frozen=True)
class Pooled(_Answered):
    case: Literal["pooled", "studies_differ"]
    studies: MetaAnalysis
    estimate: Estimate


def brief(answer: Answer, leading: bool = True, result: Result | None = None) -> Brief:
    """Only a `leading` answer gives what was observed, and the chance of a direction that nobody asked about."""
    if not answer.estimates:
        return forecasts.brief(answer)
    answer = facing(answer, result) if result and leading else answer
    estimate, studies = answer.estimates[0], result.summaries.meta_analysis if result else None
    chances = _chances(estimate, leading, result)
    if answer.effect:
        return effects.brief(answer.effect, chances, leading, result.model if result else None)
    if studies and estimate.parameter == "Intercept" and not studies.moderators:
        spread = (
            Pooled("studies_differ", studies, estimate) if studies.prediction and studies.i_squared else None
        )
        return Brief.of(Pooled("pooled", studies, estimate), chances, spread)
    if gap := estimate.gap:
        claim = differences.difference(estimate, gap, scope=_than(answer) or "", opening=_opening(answer))
        return Brief.of(claim, chances, _concerns(estimate))
    estimate = in_points(estimate)
    if leading and _prior_counts(estimate):
        return Brief.of(Aside("data_alone", estimate), Value("value_with_prior", estimate), chances)
    return Brief.of(
        Value("value", estimate, None if answer.label else against(answer)), chances, _concerns(estimate)
    )


def sequel(answer: Answer, first: Answer) -> Brief | None:
    """A ratio for the very comparison that the first answer made, which need not be named again."""
    if not (answer.estimates and first.effect and (gap := (ratio := answer.estimates[0]).gap)):
        return None
    scope = effect_names.scope(answer.effect) if answer.effect else gap.scope
    if ratio.no_effect != 1 or ratio.submodel or answer.label or scope != effect_names.scope(first.effect):
        return None
    chances = None if selection.is_directional(ratio) else thresholds.chances(ratio)
    return Brief.of(Value("ratio_alone", ratio), chances)


def against(answer: Answer) -> Against | None:
    if not answer.scenarios:
        return None
    first, second = selection.scenarios(answer.scenarios).own
    alike = len(first) == len(second) == 1 and not phrases.is_size(first[0])
    return Against("one_setting_differs" if alike else "settings_differ", first, second)


def sway(result: Result, answer: Answer) -> Aside | None:
    """What a reader must know beside an estimate that the prior has pulled or decided."""
    if not answer.estimates:
        return None
    estimate, conflict = answer.estimates[0], result.checks.prior_conflict
    if (mix := estimate.weighting) and conflict and conflict.verdict == "flagged":
        return Aside("pulled_down" if mix.prior_mean.value < mix.data_mean.value else "pulled_up", estimate)
    weak = {one.parameter for one in result.sensitivity.power_scaling if one.diagnosis == "weak data"}
    return Aside("weak_data", estimate) if estimate.parameter and estimate.parameter in weak else None


def _chances(estimate: Estimate, leading: bool, result: Result | None) -> Statement | None:
    """Sensitivity follows only the author's thresholds, which tells them from the software's own at no effect."""
    followed = {one.name for one in result.sensitivity.baseline if one.tails} if result else set()
    if estimate.name in followed or not selection.is_directional(estimate):
        return thresholds.chances(estimate)
    news = differences.is_unsettled(estimate) or (result and result.question.randomised)
    return thresholds.direction(estimate) if leading and news else None


def _prior_counts(estimate: Estimate) -> bool:
    """Whether the data alone would give a figure worth telling apart from this one."""
    mix, sd = estimate.weighting, estimate.sd
    return bool(mix and sd and abs(mix.data_mean.value - estimate.centre.value) > _NOTICEABLE * sd.value)


def _than(answer: Answer) -> Against | None:
    if not (pair := against(answer)):
        return None
    if pair.case == "settings_differ":
        return Against("than_in_scene", pair.first, pair.second)
    levels = all(isinstance(one.value, str) for one in (*pair.first, *pair.second))
    return Against("than_at_level" if levels else "than_at_value", pair.first, pair.second)


def _opening(answer: Answer) -> Opening | None:
    if answer.label:
        return Opening("named", name=answer.label)
    shared = selection.scenarios(answer.scenarios).shared if answer.scenarios else ()
    if len(shared) > _MOST_HELD:
        return Opening("others_held")
    if answer.averaged:
        return Opening("held_and_averaged" if shared else "averaged", shared)
    return Opening("held", shared) if shared else None


def _concerns(estimate: Estimate) -> Aside | None:
    """Lest an effect on the noise be taken for one on the outcome."""
    if estimate.submodel == "sigma":
        return Aside("on_scatter", estimate)
    return Aside("on_precision", estimate) if estimate.submodel in ("shape", "phi") else None
