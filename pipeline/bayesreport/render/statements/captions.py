"""The captions of the figures that show results. Each says only what is drawn."""

from dataclasses import dataclass
from typing import Literal

from bayesreport.render import selection
from bayesreport.render.selection import MOST_PANELS, MOST_ROWS
from bayesreport.render.statements import leads, pictures
from bayesreport.render.statements.base import Statement
from bayesreport.result import Interval, Result
from bayesreport.result.effects import Effect
from bayesreport.result.evidence import History
from bayesreport.result.meta_analysis import MetaAnalysis
from bayesreport.result.summaries import Band, Decision, Estimate, Pooling, Prediction, Summaries

Caption = tuple[Statement, ...]

_SIZES = ("exposure", "trials")
_MOST_SETTINGS, _MOST_HELD = 3, 2


class _Caption(Statement):
    template = "captions.html.j2"


@dataclass(frozen=True)
class CaptionNote(_Caption):
    case: Literal[
        "costs",
        "first_scenarios",
        "cut_short",
        "first_rows",
        "histogram",
        "compared_beneath",
        "posterior",
        "posterior_and_prior",
        "prior_against_posterior",
        "each_posterior",
        "curve_above_zero",
        "others_held",
        "scaled",
        "limits_marked",
        "observed_sides",
        "no_interaction",
        "in_order",
        "some_groups",
        "not_adjusted",
    ]


@dataclass(frozen=True)
class Beneath(_Caption):
    case: Literal["beneath"]
    caption: Caption


@dataclass(frozen=True)
class OfInterval(_Caption):
    """`interval` is any one of those drawn."""

    case: Literal[
        "one_estimate",
        "several_estimates",
        "observed_and_adjusted",
        "observed_and_estimated",
        "estimated",
        "tally",
        "subgroups",
        "bars",
        "bars_and_line",
    ]
    interval: Interval


@dataclass(frozen=True)
class OfStudies(_Caption):
    case: Literal["studies", "new_study"]
    meta: MetaAnalysis


@dataclass(frozen=True)
class OfHistory(_Caption):
    case: Literal["history"]
    history: History


@dataclass(frozen=True)
class OfPooling(_Caption):
    case: Literal["pooled_groups"]
    pooling: Pooling


@dataclass(frozen=True)
class OfDecision(_Caption):
    case: Literal["break_even"]
    decision: Decision


@dataclass(frozen=True)
class OfForecast(_Caption):
    case: Literal["probabilities", "scenarios", "outcomes", "outcomes_in_scene"]
    first: Prediction


@dataclass(frozen=True)
class OfBand(_Caption):
    case: Literal[
        "all_rows",
        "some_rows",
        "averages_by_level",
        "averages_in_bins",
        "held_at",
        "among",
        "adjusted",
        "unadjusted",
    ]
    band: Band


@dataclass(frozen=True)
class BandCaption(_Caption):
    """`groups` are the labels of the groupings of which the case is a typical member."""

    case: Literal["fitted"]
    band: Band
    groups: tuple[str, ...]
    held: Statement | None
    points: OfBand
    treatment: tuple[Statement, ...]


def lead_figure(result: Result) -> str:
    """The key of the figure that shows the answer."""
    return pictures.opening(result).key


def caption(result: Result, key: str) -> Caption:
    """Empty if the result has no such figure."""
    opening = pictures.opening(result)
    if key != opening.key or not opening.parts:
        return _of_part(result, key)
    above, *rest = (_of_part(result, part) for part in opening.parts)
    alone = all(row.answer is result.summaries.answers[0] for row in pictures.answer_rows(result))
    if opening.parts[0] in pictures.levels(result) and opening.parts[1:] == ("answer",) and alone:
        return *above, CaptionNote("compared_beneath")
    return *above, *(Beneath("beneath", one) for one in rest)


def _of_part(result: Result, key: str) -> Caption:
    summaries, lead = result.summaries, leads.lead(result)
    if lead and key == lead.figure:
        return (lead.caption,)
    if effect := pictures.levels(result).get(key):
        return _levels(effect)
    if effect := pictures.subgroups(result).get(key):
        sides = [CaptionNote("observed_sides")] * (not effect.step)
        assumed = [CaptionNote("no_interaction")] * (not all(split.modelled for split in effect.splits))
        return OfInterval("subgroups", effect.pairs[0].difference.intervals[0]), *sides, *assumed
    match key.split("-"):
        case ["decision"] if summaries.decision:
            return _decision(summaries.decision)
        case ["band"] if summaries.band:
            return band(result, summaries.band)
        case [*_, "studies"] if meta := summaries.meta_analysis:
            unnamed = [CaptionNote("in_order")] * (key == "studies" and len(meta.studies) > MOST_ROWS)
            return (
                OfStudies("studies", meta),
                *[OfStudies("new_study", meta)] * bool(meta.prediction),
                *unnamed,
            )
        case ["answer"] if rows := pictures.answer_rows(result):
            return (
                OfInterval(
                    "several_estimates" if rows[1:] else "one_estimate", rows[0].estimate.intervals[0]
                ),
            )
        case ["effects"] if forests := pictures.forests(result):
            cut = [CaptionNote("first_rows")] * any(len(rows) > MOST_ROWS for rows in forests)
            return OfInterval("several_estimates", forests[0][0].estimate.intervals[0]), *cut
        case ["posterior"]:
            return (
                CaptionNote(
                    "posterior_and_prior" if selection.estimates(result)[0].prior_curve else "posterior"
                ),
            )
        case ["estimates"] if shown := pictures.posteriors(result):
            return _estimates(shown)
        case ["tally"]:
            return (OfInterval("tally", summaries.parameters[0].intervals[0]),)
        case ["history"] if history := summaries.evidence.history:
            return (OfHistory("history", history),)
        case ["histogram"]:
            return (CaptionNote("histogram"),)
        case ["pooling", number]:
            return _pooling(result, summaries.pooling[int(number) - 1])
        case ["prediction", number]:
            answer = summaries.answers[int(number) - 1]
            return band(result, answer.band) if answer.band else _forecasts(summaries, answer.predictions)
    return ()


def _levels(effect: Effect) -> Caption:
    interval = effect.levels[0].mean.intervals[0]
    if not any(level.observed and level.observed.mean for level in effect.levels):
        return (OfInterval("estimated", interval),)
    adjusted = effect.over.predictors or effect.over.groups
    return (OfInterval("observed_and_adjusted" if adjusted else "observed_and_estimated", interval),)


def _pooling(result: Result, pooling: Pooling) -> Caption:
    some = [CaptionNote("some_groups")] * (len(pooling.names) < pooling.count.value)
    raw = [CaptionNote("not_adjusted")] * any(one.role == "predictor" for one in result.question.data.columns)
    return OfPooling("pooled_groups", pooling), *some, *raw


def _decision(decision: Decision) -> Caption:
    what = OfDecision("break_even", decision) if decision.break_even else CaptionNote("costs")
    cut = len(decision.rulings) > (MOST_ROWS if decision.break_even else MOST_PANELS)
    return (what, CaptionNote("first_scenarios")) if cut else (what,)


def _estimates(shown: list[Estimate]) -> Caption:
    priors = any(one.prior_curve for one in shown)
    if len(shown) == 1:
        return (CaptionNote("prior_against_posterior" if priors else "posterior"),)
    marked = any(one.no_effect is not None for one in shown)
    bars = OfInterval("bars_and_line" if marked else "bars", shown[0].intervals[0])
    return CaptionNote("prior_against_posterior" if priors else "each_posterior"), bars


def _forecasts(summaries: Summaries, shown: tuple[Prediction, ...]) -> Caption:
    first = shown[0]
    if first.yes_or_no or len(shown) > 1:
        what = OfForecast("probabilities" if first.yes_or_no else "scenarios", first)
        return (what, CaptionNote("cut_short")) if len(shown) > MOST_ROWS else (what,)
    singles = [
        one.predictions[0] for one in summaries.answers if one.kind != "file" and len(one.predictions) == 1
    ]
    told_apart = len(singles) > 1 and len(first.settings) <= _MOST_SETTINGS
    what = OfForecast("outcomes_in_scene" if told_apart else "outcomes", first)
    zeros = (CaptionNote("curve_above_zero"),) if first.outcome.curve and first.outcome.curve.at_zero else ()
    return what, *zeros


def band(result: Result, band: Band) -> Caption:
    held: Statement | None = OfBand("held_at", band) if band.held else None
    if len(band.held) > _MOST_HELD:
        held = CaptionNote("others_held")
    if band.points_are == "averages":
        points = OfBand("averages_by_level" if band.x_levels else "averages_in_bins", band)
    else:
        points = OfBand("all_rows" if band.points_are == "all rows" else "some_rows", band)
    sizes = {*_SIZES, *(one.variable.name for one in result.question.data.columns if one.role in _SIZES)}
    are_sizes = [one.variable.name in sizes for one in band.held if one.variable.name not in band.among]
    scaled = band.points_are == "averages" and any(are_sizes)
    treatment: list[Statement] = [OfBand("among", band)] * bool(band.among)
    treatment += [CaptionNote("scaled")] * scaled + [OfBand("adjusted", band)] * band.adjusted
    treatment += [OfBand("unadjusted", band)] * (not band.adjusted and not all(are_sizes))
    groups = band.typical_groups or [
        one for one in result.question.data.groups if one not in (s.variable for s in band.held)
    ]
    fitted = BandCaption("fitted", band, tuple(one.label for one in groups), held, points, tuple(treatment))
    return fitted, *[CaptionNote("limits_marked")] * any(band.censoring)
