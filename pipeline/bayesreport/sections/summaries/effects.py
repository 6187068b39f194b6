"""The answer to an `Effect` or a `Means`, with what was observed beside what was modelled."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from bayesreport.analysis.asks import Means, listed
from bayesreport.arrays import BoolArray
from bayesreport.distributions.marginals import Points
from bayesreport.models.one_parameter.fitted import SingleFit
from bayesreport.models.parts import Target
from bayesreport.models.regression.fitted import RegressionFit
from bayesreport.models.regression.roles import bend, varying_slopes
from bayesreport.result import naming
from bayesreport.result.effects import (
    AveragedOver,
    Effect,
    Interaction,
    Level,
    Observed,
    Pair,
    Split,
    Subgroup,
)
from bayesreport.result.estimates import Estimate, Setting
from bayesreport.result.quantity import Quantity, Scale, Threshold, counted, observed, unit_of_difference
from bayesreport.result.summaries import Answer
from bayesreport.sections.adjusted import Adjusted, Population, Subject, of_population
from bayesreport.sections.asked import tail
from bayesreport.sections.scenarios import scenario_table
from bayesreport.sections.study import Study
from bayesreport.sections.summaries.estimates import estimate, loose_chance, loosened
from bayesreport.sections.summaries.gaps import with_gap

_TENTHS = 0.01  # a spread at which a percentage prints with one decimal


def averaged_answer(study: Study, found: Adjusted) -> Answer:
    ask, compared, subject = found.ask, found.compared, found.subject
    everyone, writer = found.populations[0], _Writer(found, study)
    levels, ranks = writer.levels(everyone), found.ranks
    places = found.pairs or [(ranks[0], ranks[1])]
    leading = places.index(found.widest) if found.pairs else 0
    pairs = tuple(writer.pair(everyone, *one, full=at == leading) for at, one in enumerate(places))
    effect = Effect(
        compared.variable,
        subject.label,
        subject.measure,
        levels,
        pairs,
        _averaged_over(found),
        None if isinstance(ask, Means) else compared.baseline,
        leading,
        ask.pairs,
        compared.step,
        tuple(writer.split(subgroups) for _, subgroups in found.splits()),
        found.on_ratio,
        found.best,
        isinstance(ask, Means) and ask.best is not None,
        subject.event,
        _averaged_over(found).weighted_by if subject.measure == "rate" else None,
        ask.column in study.analysis.randomised,
        _is_uneven(study, found),
        _is_ambiguous(found),
    )
    averaged = bool(effect.over.predictors or effect.over.groups)
    beyond = (compared.variable,) if _leaves_the_data(found) else ()
    if isinstance(ask, Means):
        return Answer(
            "means", ask.label, (levels[ranks[0]].mean,), beyond=beyond, averaged=averaged, effect=effect
        )
    both = tuple(filter(None, (pairs[leading].difference, pairs[leading].ratio)))
    return Answer(
        "effect",
        ask.label,
        both[::-1] if found.on_ratio else both,
        beyond=beyond,
        averaged=averaged,
        effect=effect,
    )


class _Writer:
    """Makes the records. Only what the author asked about keeps every digit that its meaning needs."""

    def __init__(self, found: Adjusted, study: Study) -> None:
        self.found, self.interval_levels, self.authors = found, study.analysis.levels, study.asked
        self.asks_means = isinstance(found.ask, Means)

    def levels(self, rows: Population) -> tuple[Level, ...]:
        found, compared, scores = self.found, self.found.compared, self.found.scores(rows)
        top, made = scores.max(axis=0), []
        shortfalls = (top - scores).mean(axis=(1, 2))
        for place, name in enumerate(compared.names):
            path, best, loss = f"{rows.path}/{name}", None, None
            if self.asks_means or len(scores) > 2:
                best = found.chance_best(rows, place)
                best = best if self.asks_means and self.authors and not rows.by else loose_chance(best)
            if self.asks_means and self.authors:
                loss = self._loss(f"{path}/expected loss", top - scores[place], float(shortfalls.max()))
            target = found.mean(rows, place)
            where = name if compared.step else naming.at_level(compared.variable.label, compared.shown[place])
            mean = self._estimate(
                replace(target, label=f"{target.label} {where}"),
                self.asks_means,
                whole=not rows.by and (self.authors or place == found.ranks[0]),
            )
            setting = Setting(compared.variable, _value(found, rows, place))
            made.append(Level(setting, mean, _beside(_observed(found, rows, place), mean), best, loss))
        return tuple(made)

    def pair(self, rows: Population, level: int, against: int, *, full: bool = False) -> Pair:
        found = self.found
        difference, ratio = found.pair(rows, level, against)
        assert difference is not None

        def record(target: Target, on_ratio: bool) -> Estimate:
            asked = not self.asks_means and on_ratio == found.on_ratio
            one = self._estimate(
                target, asked, whole=not rows.by and (self.authors or full), full=full and asked
            )
            return with_gap(one, found.subject.label, found.compared.than(level, against))

        higher = loose_chance(tail(difference.name, difference, "above", 0).probability)
        return Pair(level, against, record(difference, False), record(ratio, True) if ratio else None, higher)

    def split(self, subgroups: Sequence[Population]) -> Split:
        found, base = self.found, subgroups[0]
        assert base.by is not None
        made = tuple(
            Subgroup(
                Setting(base.by, rows.level),
                counted(f"{rows.path}/rows", int(_members(found, rows).sum())),
                self.levels(rows),
                tuple(self.pair(rows, *pair) for pair in found.pairs),
            )
            for rows in subgroups
        )
        interactions = (
            Interaction(place, 0, at, *(self._estimate(one, False) if one else None for one in targets))
            for place, rows in enumerate(subgroups[1:], 1)
            for at, pair in enumerate(found.pairs)
            if any(targets := found.interaction(rows, base, *pair))
        )
        return Split(base.by, made, tuple(interactions), found.modelled(base.by))

    def _estimate(self, target: Target, asked: bool, *, whole: bool = False, full: bool = False) -> Estimate:
        thresholds: Sequence[Threshold] = self.found.ask.thresholds if asked else ()
        if not thresholds and target.no_effect is not None:
            thresholds = [("above", target.no_effect)]
        made = estimate(target, self.interval_levels, thresholds=thresholds, full=full)
        if asked and whole:
            return made
        loose = loosened(made)
        return structs.replace(loose, tails=made.tails) if asked and self.found.ask.thresholds else loose

    def _loss(self, name: str, losses: np.ndarray, largest: float) -> Quantity:
        """Its error is at least what one more draw could add, since the best level may lose in none."""
        value, error = Points().average(losses)
        least = float(self.found.populations[0].means.std(axis=(1, 2)).max()) / losses.size
        unit = unit_of_difference(self.found.subject.unit)
        scale: Scale = "proportion difference" if self.found.in_shares and not unit else "plain"
        error, spread = max(error or 0, least, 1e-300), max(value, largest / 100) or None
        return Quantity(name, max(value, error / 100), "simulated", unit, error, spread=spread, scale=scale)


def _members(found: Adjusted, rows: Population) -> BoolArray:
    assert found.fit.rows is not None
    return np.ones(len(found.fit.rows.y), bool) if rows.among is None else rows.among


def _value(found: Adjusted, rows: Population, place: int) -> Quantity | str:
    """A level's name; or, for a step, the column's average before and after it."""
    compared, fitted, step = found.compared, found.fit.rows, found.compared.step
    if step is None or fitted is None:
        return compared.shown[place]
    variable = compared.variable
    mean = fitted.table.numbers(variable.name)[_members(found, rows)].mean()
    mean = mean * step.size.value**place if step.multiplies else mean + step.size.value * place
    if fitted.table.kind(variable.name) == "date":
        return str(np.datetime64(int(mean), "D"))
    return observed(f"{rows.path}/{compared.names[place]}/{variable.name}", mean, variable.unit)


def _leaves_the_data(found: Adjusted) -> bool:
    """Whether a chosen value lies outside those that were seen, or a step carries most rows past them."""
    step, fitted, ask = found.compared.step, found.fit.rows, found.ask
    if isinstance(ask, Means) and ask.at is not None and isinstance(fit := found.fit, RegressionFit):
        at = [fit.typical() | {ask.column: value} for value in listed(ask.at)]
        return ask.column in fit.rows.predictors and bool(fit.cases(scenario_table(at)).beyond())
    if step is None or fitted is None:
        return False
    numbers = fitted.table.numbers(found.ask.column)
    moved = numbers * step.size.value if step.multiplies else numbers + step.size.value
    return bool(np.median(moved) > numbers.max())


def _beside(seen: Observed | None, estimate: Estimate) -> Observed | None:
    """An observed mean is printed as finely as the model's, or rounding alone would seem to part them."""
    if seen is None or seen.mean is None or seen.mean.spread:
        return seen
    return structs.replace(seen, mean=structs.replace(seen.mean, spread=estimate.centre.spread))


def _observed(found: Adjusted, rows: Population, place: int) -> Observed | None:
    fit, subject, member = found.fit, found.subject, found.compared.member
    path = f"{rows.path}/{found.compared.names[place]}/observed"
    if isinstance(fit, SingleFit):
        tally, codes = fit.sample.tallies[place], fit.sample.codes
        count = tally.size if codes is None else int(np.sum(codes == place))
        return tallied(subject, path, count, tally.total, tally.size)
    if member is None or not (inside := (member == place) & _members(found, rows)).any():
        return None
    y, size, count = fit.rows.y[inside], fit.rows.size, int(inside.sum())
    if fit.draws.assignment.design.outcome.has_errors:
        return Observed(counted(f"{path}/rows", count))  # a plain mean would ignore the errors
    if fit.rows.censoring is not None:
        seen = counted(f"{path}/events", int(np.sum(fit.rows.censoring[inside] == 0)))
        return Observed(counted(f"{path}/rows", count), events=seen if fit.rows.timed else None)
    if subject.measure == "median":
        return Observed(
            counted(f"{path}/rows", count), observed(f"{path}/median", np.median(y), subject.unit)
        )
    y = subject.grades.holds(y) if subject.grades else y
    made = tallied(subject, path, count, y.sum(), count if size is None else size[inside].sum())
    if made.events or count < 2:
        return made
    sd = observed(f"{path}/sd", y.std(ddof=1), unit_of_difference(subject.unit))
    return structs.replace(made, sd=structs.replace(sd, scale=made.mean.scale if made.mean else "plain"))


def tallied(subject: Subject, path: str, rows: float, total: float, size: float) -> Observed:
    mean = None
    if size:
        mean = observed(f"{path}/mean", total / size, subject.unit)
        if subject.in_shares and not mean.unit:
            mean = structs.replace(mean, scale="proportion", spread=min(_TENTHS, mean.value or _TENTHS))
    count = (observed if rows % 1 else counted)(f"{path}/rows", rows)
    if subject.measure not in ("probability", "rate"):
        return Observed(count, mean)
    out_of = (observed if size % 1 else counted)(f"{path}/out of", size)
    return Observed(count, mean, counted(f"{path}/events", total), out_of)


def _is_uneven(study: Study, found: Adjusted) -> bool:
    fit, step = study.fit, found.compared.step
    if not (step and isinstance(fit, RegressionFit)):
        return False
    even = "log" if step.multiplies else "straight", "log" if found.on_ratio else "identity"
    return (bend(fit.draws.assignment.design, found.ask.column), fit.family.link.name) != even


def _is_ambiguous(found: Adjusted) -> bool:
    """As "the white group" is beside a second column of races, or beside a column called "group"."""
    if not (rows := found.fit.rows):
        return False
    own = {name.casefold() for name in found.compared.shown}
    return any(
        found.fit.glossary.variable(name).label.casefold() == "group"
        or (
            rows.table.kind(name) == "category"
            and own & set(map(str.casefold, rows.table.levels(name).names))
        )
        for name in (*rows.predictors, *rows.groups)
        if name != found.ask.column
    )


def _averaged_over(found: Adjusted) -> AveragedOver:
    fit, column, rows = found.fit, found.ask.column, found.fit.rows
    count = counted(f"{found.populations[0].path}/rows", len(rows.y)) if rows else None
    if isinstance(fit, SingleFit):
        return AveragedOver(count, weighted_by=fit.words.size if found.subject.measure == "rate" else None)
    size = fit.rows.size_column if fit.family.discrete else None
    predictors, groups = (
        tuple(fit.glossary.variable(name) for name in names if name != column)
        for names in (fit.rows.predictors, fit.rows.groups)
    )
    design = fit.draws.assignment.design
    slopes = dict.fromkeys(
        design.blocks[at].grouping.variable(fit.glossary) for at in varying_slopes(design, column)
    )
    weighted_by = fit.glossary.variable(size) if size else None
    return AveragedOver(
        count,
        predictors,
        groups,
        weighted_by,
        tuple(slopes),
        bool(slopes) and isinstance(fit, RegressionFit) and of_population(fit, found.ask),
    )
