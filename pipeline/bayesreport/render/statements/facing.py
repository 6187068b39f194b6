"""Which way round to say a comparison of two levels. Either way is true, but one answers the question as it was put."""

from msgspec.structs import replace

from bayesreport.render import selection
from bayesreport.render.points import negated
from bayesreport.render.statements import differences, effects
from bayesreport.result import Result, naming
from bayesreport.result.estimates import Estimate
from bayesreport.result.summaries import Answer


def facing(answer: Answer, result: Result) -> Answer:
    """So that "thick solder lowers it" answers a question about thick solder, where the baseline is thick."""
    effect = answer.effect
    if not (effect and _can_turn(answer, result)):
        return answer
    pair = effect.pairs[0]
    level, against = (str(effect.levels[at].setting.value) for at in (pair.level, pair.against))
    if not naming.is_topic(against, level, result.question.text):
        return answer
    turned = replace(
        pair, level=pair.against, against=pair.level, difference=_turned(pair.difference), ratio=None
    )
    return replace(
        answer,
        estimates=(_turned(answer.estimates[0]),),
        effect=replace(effect, pairs=(turned,), baseline=pair.level),
    )


def _can_turn(answer: Answer, result: Result) -> bool:
    """Not where a threshold, a ratio or a subgroup would then be read against the wrong level."""
    effect, estimate = answer.effect, answer.estimates[0]
    assert effect
    ratios = any(one.no_effect == 1 for one in selection.estimates(result))
    plain = len(effect.levels) == 2 and not (effect.step or effect.splits or effects.is_ranking(effect))
    return plain and not ratios and selection.is_directional(estimate) and differences.has_direction(estimate)


def _turned(estimate: Estimate) -> Estimate:
    assert estimate.gap
    tails = tuple(
        replace(tail, side="below" if selection.upward(tail) else "above") for tail in estimate.tails
    )
    centre, interval = negated(estimate.centre, estimate.intervals[0])
    gap = replace(estimate.gap, higher=not estimate.gap.higher, sides=estimate.gap.sides[::-1])
    return replace(estimate, centre=centre, intervals=(interval,), tails=tails, gap=gap)
