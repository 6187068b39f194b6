"""A series scored on its own future, from a rolling origin (Tashman 2000).

A row's neighbours give it away, so leaving out one in the middle would flatter every model.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from bayesreport.arrays import BoolArray, FloatArray, IntArray, child_seed
from bayesreport.distributions.families import Conditional
from bayesreport.formula.series import Series
from bayesreport.models.fit import Fit, blocks, thinned
from bayesreport.models.parts import FittedRows
from bayesreport.models.protocols import HasFamily, Refits, Serial
from bayesreport.result.digits import chance_in_answer
from bayesreport.result.quantity import Quantity, computed, counted, observed, unit_of_difference
from bayesreport.result.series import Accuracy, Backtest
from bayesreport.sections.comparison.held_out import HeldOut
from bayesreport.sections.comparison.weights import (
    BATCHES,
    batch_error,
    batching,
    is_large,
    is_slow,
    refit_budget,
)
from bayesreport.sections.horizons import third

_MOST_STEPS, _LEAST_ORIGINS = 200, 4  # further back says little of how forecasts fare now
_LEAST_FORECASTS = 3
_ESS = 700
_CELLS, _LEAST_DRAWS, _MOST_DRAWS = 2_000_000, 400, 4000
_UNLIKELY = 0.05


@dataclass(frozen=True, eq=False)
class Plan:
    """Which `rows` are forecast. Origins are counted back from the end of each series, the latest being 1.

    For each of those rows, `known` is the last row at its origin, and `cut` is the origin of the fit to use.
    `left` is how many steps of its series come after each row of the data.
    """

    series: Series
    horizon: int
    origins: int
    left: FloatArray
    rows: IntArray
    known: IntArray
    cut: IntArray

    @property
    def previous(self) -> IntArray:
        return self.series.latest(self.series.time[self.rows], self.series.index[self.rows])

    def seen_at(self, origin: int) -> BoolArray:
        return self.left >= origin * self.horizon


def plan(fit: Fit, series: Series, ahead: int) -> Plan | None:
    """At most the last third of each series is forecast. None if that is next to nothing."""
    if not (room := third(series)):
        return None
    horizon = min(ahead, room)
    origins = min(room // horizon, max(_MOST_STEPS // horizon, _LEAST_ORIGINS))
    left = series.time[series.last[series.index]] - series.time
    rows = np.flatnonzero(left < origins * horizon)
    origin = (left[rows] // horizon).astype(np.intp) + 1
    at_origin = series.time[rows] + left[rows] - origin * horizon
    known = series.latest(np.nextafter(at_origin, np.inf), series.index[rows])
    refits = 1 if is_large(fit) else 2 if is_slow(fit) else 4
    cut = origins - (origins - origin) // (apart := math.ceil(origins / refits)) * apart
    some = known >= 0
    if some.sum() < _LEAST_FORECASTS:
        return None
    return Plan(series, horizon, origins, left, rows[some], known[some], cut[some])


def tested(fit: Fit, plan: Plan, seed: int, level: float, name: str) -> tuple[HeldOut, Accuracy]:
    """The densities are one step ahead: they add up to that of the whole path, and their errors are uncorrelated."""
    assert isinstance(fit, HasFamily) and isinstance(fit, Refits) and fit.rows is not None
    y, previous = fit.rows.y[plan.rows], plan.previous
    # By batch of draws: the log density and the mean one step ahead, then the mean and cdf from the origin.
    density, near, far, below = np.empty((4, BATCHES, len(y)))
    for origin in np.unique(plan.cut).tolist():
        with refit_budget(fit):
            other = fit.refit(child_seed(seed, "origin", origin), keep=plan.seen_at(origin), ess=_ESS)
        draws = thinned(other, min(max(_CELLS // len(y), _LEAST_DRAWS), _MOST_DRAWS))
        batches, mine = batching(len(draws)), np.flatnonzero(plan.cut == origin)
        batches /= batches.sum(axis=1, keepdims=True)
        for at in (mine[block] for block in blocks(len(mine), len(draws))):
            one, many = (_given(other, known[at], draws, plan.rows[at]) for known in (previous, plan.known))
            logs = one.log_density(y[at])
            most = logs.max(axis=0)
            density[:, at] = most + np.log(np.maximum(batches @ np.exp(logs - most), 1e-300))
            near[:, at], far[:, at], below[:, at] = (
                batches @ x for x in (one.mean(), many.mean(), many.cdf(y[at]))
            )
    parts = (special.softmax(density, axis=0) - 1 / BATCHES).astype(np.float32)
    logs = special.logsumexp(density, axis=0) - np.log(BATCHES)
    held = HeldOut(logs, parts, None, parts, method="backtest", refits=len(np.unique(plan.cut)))
    unit = unit_of_difference(fit.rows.outcome.unit)
    return held, Accuracy(
        _error(near, y, f"{name}/next step error", unit),
        _error(far, y, f"{name}/error", unit),
        _coverage(below, level, f"{name}/coverage"),
    )


def _given(fit: Fit, known: IntArray, draws: IntArray, rows: IntArray) -> Conditional:
    """A model without memory learns nothing from the row before."""
    assert isinstance(fit, HasFamily)
    return fit.given(known, draws, rows) if isinstance(fit, Serial) else fit.conditional(draws, rows)


def _error(means: FloatArray, y: FloatArray, name: str, unit: str) -> Quantity:
    """The root mean square error, from each batch's forecasts."""
    misses = means.mean(axis=0) - y
    error = float(np.hypot.reduce(misses) / np.sqrt(len(y)))
    parts = (means - means.mean(axis=0)) / BATCHES @ (misses / error) / len(y)
    return computed(name, error, error * batch_error(parts / error), unit)


def _coverage(below: FloatArray, level: float, name: str) -> Quantity:
    """A row at the very edge of its interval may fall on either side under another seed."""
    margins = level / 2 - np.abs(below.mean(axis=0) - 0.5)
    chances = special.ndtr(margins / (below.std(axis=0, ddof=1) / np.sqrt(BATCHES) + 1e-12))
    error = max(float(np.sqrt(chances @ (1 - chances))), 0.01) / len(margins)
    return chance_in_answer(computed(name, float(np.mean(margins > 0)), error, form="probability"))


def record(plan: Plan, rows: FittedRows, level: float, models: tuple[Accuracy, ...]) -> Backtest:
    series, y = plan.series, rows.y

    def guessing(name: str, near: IntArray, far: IntArray) -> Accuracy:
        errors = (np.sqrt(np.mean((y[plan.rows] - y[source]) ** 2)) for source in (near, far))
        names = (f"comparison/{name}/{part}" for part in ("next step error", "error"))
        return Accuracy(
            *(
                observed(*pair, unit_of_difference(rows.outcome.unit))
                for pair in zip(names, errors, strict=True)
            )
        )

    season = series.season if series.season and series.season <= 2 * third(series) else None
    sources = plan.previous, plan.known
    coverage, windows = models[0].coverage, len(np.unique(plan.known))
    assert coverage is not None
    # Forecasts from one origin miss together, so each origin counts as one trial.
    chance = special.bdtrc(math.floor((1 - coverage.value) * windows + 0.5) - 1, windows, 1 - level)
    return Backtest(
        series.noun,
        counted("comparison/horizon", plan.horizon),
        counted("comparison/origins", plan.origins),
        counted("comparison/refits", len(np.unique(plan.cut))),
        level,
        models,
        guessing("naive", *sources),
        guessing("seasonal naive", *(_in_season(plan, known, season) for known in sources))
        if season
        else None,
        counted("comparison/season", season) if season else None,
        bool(chance < _UNLIKELY),
    )


def _in_season(plan: Plan, known: IntArray, season: int) -> IntArray:
    """The last row at the same place in the cycle, no later than the known one. In a gap, the row before it."""
    series, time = plan.series, plan.series.time[plan.rows]
    then = time - season * np.ceil((time - series.time[known]) / season)
    found = series.latest(np.nextafter(then, np.inf), series.index[plan.rows])
    return np.where(found >= 0, found, known)
