"""The claims of a result's main analysis."""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from bayesreport.lint.claims import KINDS, PREDICTED, Claim
from bayesreport.lint.names import called, level_of, name_of
from bayesreport.lint.terms import BETWEEN_GROUPS, VARYING, Terms, numbers_of, parameter_kind, value_of
from bayesreport.result.effects import Effect, Level, Pair
from bayesreport.result.quantity import Quantity, restated
from bayesreport.result.summaries import Answer, Estimate, Prediction, Reading, Setting

_MEDIAN_TIME = re.compile(r"\bmedian (?:\S+ ){0,2}(?:surviv|time|duration)|\bhalf of\b")
_SURVIVING = re.compile(r"surviv|alive|\bfree\b")
_FAILING = re.compile(
    r"^(?!.*(?:surviv|alive|\bfree\b)).*(?:\bdie|death|mortal|risk|incidence|probab|chance)"
)


def main_claims(terms: Terms) -> list[Claim]:
    summaries = terms.result.summaries
    found = [claim for answer in summaries.answers for claim in _answer(terms, answer)]
    found += [claim for row in summaries.parameters for claim in parameter(terms, row)]
    found += _predictions(terms, (summaries.illustration,) if summaries.illustration else ())
    found += _meta_analysis(terms)
    means = summaries.evidence.means
    lesser = [
        *_survival(terms),
        *_grades(terms),
        *(averaged(terms, means, means.levels, ()) if means else ()),
    ]
    given = {claim.estimate.centre.value for claim in found}
    return found + [claim for claim in lesser if claim.estimate.centre.value not in given]


def _answer(terms: Terms, answer: Answer) -> Iterator[Claim]:
    if effect := answer.effect:
        yield from averaged(terms, effect, effect.levels, effect.pairs)
        return
    yield from _predictions(terms, answer.predictions)
    asked = next((one.parameter for one in answer.estimates if one.parameter), None)
    names = terms.term(asked) if asked else terms.contrasted(answer.scenarios)
    settings = numbers_of([setting for scenario in answer.scenarios for setting in scenario])
    subject = asked or (answer.estimates[0].name if answer.estimates else "")
    for one in answer.estimates:
        if one.parameter:
            yield terms.plain(one)
        else:
            yield Claim(one, KINDS.get(one.kind, "other"), subject, names, terms.step(asked), settings)


def parameter(terms: Terms, row: Estimate) -> Iterator[Claim]:
    plain = terms.plain(row)
    yield plain
    if row.coefficient:
        # The logarithm of a pooled ratio is an intercept, but no level.
        kind = "coefficient" if plain.kind in ("ratio", "odds ratio") else parameter_kind(row.coefficient)
        yield plain._replace(estimate=row.coefficient, kind=kind, step=1)


def _predictions(terms: Terms, predictions: tuple[Prediction, ...]) -> Iterator[Claim]:
    values = defaultdict(set)
    for setting in (setting for one in predictions for setting in one.settings):
        values[setting.variable].add(value_of(setting.value))
    for one in predictions:
        apart = [own for own in one.settings if len(values[own.variable]) > 1]
        names = [terms.setting(own) for own in apart if isinstance(own.value, str)]
        for estimate in (one.expected,) if one.yes_or_no else (one.expected, one.outcome):
            yield Claim(estimate, "level", one.name, (PREDICTED, *names), 1, numbers_of(one.settings))


def _meta_analysis(terms: Terms) -> Iterator[Claim]:
    if not (meta := terms.result.summaries.meta_analysis):
        return
    kind = KINDS[meta.pooled.kind] if meta.on_ratio else "pooled"
    logged = kind == "pooled" and terms.logged
    yield Claim(meta.pooled, kind, "pooled" if meta.moderators else "Intercept", logged=logged)
    if meta.prediction:
        yield Claim(meta.prediction, kind, meta.prediction.name, (PREDICTED,), logged=logged)
    if meta.tau:
        spread = next((str(name) for name in terms.rows if VARYING.fullmatch(str(name))), meta.tau.name)
        yield Claim(meta.tau, "sd", spread, (called(*BETWEEN_GROUPS, hints="between"),))
    if meta.i_squared:
        yield Claim(meta.i_squared, "i squared", meta.i_squared.name)


def _survival(terms: Terms) -> Iterator[Claim]:
    if not (survival := terms.result.summaries.survival):
        return
    for arm in survival.arms:
        setting = survival.by and Setting(survival.by, arm.name)
        first = arm is survival.arms[0]
        own = (terms.arm(terms.setting(setting), setting.variable, control=first),) if setting else ()
        yield Claim(arm.median, "level", arm.median.name, own, needs=_MEDIAN_TIME)
        for time, share in zip(survival.times, arm.survival, strict=True):
            alive = Claim(share, "level", share.name, own, settings=frozenset({time.value}), needs=_SURVIVING)
            yield from (alive, alive._replace(estimate=_complement(share), needs=_FAILING))
        if not setting:
            continue
        name = terms.setting(setting, survival.arms[0].name, only=len(survival.arms) == 2)
        for one in arm.against:
            if one.kind == "hazard ratio":
                yield Claim(one, "hazard ratio", terms.subject(name, one), (name,))
            elif one.kind == "difference":
                at = frozenset({survival.times[survival.headline].value})
                yield Claim(one, "difference", one.name, (name,), settings=at, needs=_SURVIVING)


def _grades(terms: Terms) -> Iterator[Claim]:
    for table in terms.result.summaries.grades:
        for profile in table.profiles:
            own = [terms.setting(one) for one in profile.settings if isinstance(one.value, str)]
            for grade, reading in zip(table.names, profile.exactly, strict=True):
                yield level(reading)._replace(
                    names=(*own, called(grade)), settings=numbers_of(profile.settings)
                )


def level(reading: Reading) -> Claim:
    name = reading.centre.name.rpartition("/")[0]
    estimate = Estimate(name, "", reading.centre, "mean", None, (reading.interval,))
    return Claim(estimate, "level", name, adjusted=True)


def opposites(claims: list[Claim]) -> list[Claim]:
    return [
        one._replace(estimate=_complement(one.estimate), opposite=True)
        for one in claims
        if one.kind == "level" and 0 < one.estimate.centre.value < 1 and not (one.needs or one.is_prediction)
    ]


def _complement(share: Estimate) -> Estimate:
    def rest(one: Quantity) -> Quantity:
        return replace(restated(one, f"1 − {one.name}", one.unit, -1, 1), scale=one.scale)

    intervals = tuple(replace(one, low=rest(one.high), high=rest(one.low)) for one in share.intervals)
    return replace(share, centre=rest(share.centre), intervals=intervals, tails=(), median=None, mode=None)


def averaged(
    terms: Terms, effect: Effect, levels: tuple[Level, ...], pairs: tuple[Pair, ...]
) -> Iterator[Claim]:
    words = [str(value_of(one.setting.value)) for one in levels]
    words = [effect.variable.word(word) or word for word in words]
    column = terms.column(effect.variable)
    for at, own in enumerate(() if effect.step else levels):
        name = level_of(name_of(effect.variable, terms.outcome), words[at], "", only=False)
        name = terms.arm(name, effect.variable, control=at == (effect.baseline or 0))
        yield Claim(own.mean, "level", own.mean.name, (name,), adjusted=True)
    for pair in pairs:
        word, other = words[pair.level], words[pair.against]
        name = column if effect.step else level_of(column, word, other, only=len(levels) == 2)
        subject, step = terms.subject(name, pair.difference), effect.step.size.value if effect.step else 1
        for one in filter(None, (pair.difference, pair.ratio)):
            # What a doubling does cannot be restated for so many units.
            kind = "other" if effect.step and effect.step.multiplies else KINDS.get(one.kind, "other")
            yield Claim(one, kind, subject, (name,), step)
