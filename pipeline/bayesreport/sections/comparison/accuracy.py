"""How far held-out predictions miss, in terms that suit the outcome, and how far plain guesses would."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bayesreport.arrays import BoolArray, FloatArray, IntArray
from bayesreport.models.censored import kaplan_meier
from bayesreport.models.parts import FittedRows
from bayesreport.result.checks import Measure
from bayesreport.result.quantity import Quantity, computed, observed, unit_of_difference
from bayesreport.sections.comparison.weights import batch_error


def cut_off(rows: FittedRows) -> float | None:
    """A censored row has no value to miss, so what is predicted is whether each row lies at or below this one."""
    if rows.censoring is None or rows.censoring.all():
        return None
    return float(np.quantile(rows.y[rows.censoring == 0], 0.5, method="lower"))


@dataclass(frozen=True, eq=False)
class Yardstick:
    """The `actual` values that predictions are held against. Their `weights` add up to 1, or are all 0."""

    measure: Measure
    actual: FloatArray
    weights: FloatArray
    unit: str = ""
    limit: Quantity | None = None

    @classmethod
    def of(cls, rows: FittedRows) -> "Yardstick":
        """With censoring, the squared error is the Brier score of Graf, Schmoor, Sauerbrei and Schumacher (1999)."""
        y, equal = rows.y, np.full(len(rows.y), 1 / len(rows.y))
        if rows.categories:
            return cls("grade", y, equal, "grades")
        if rows.censoring is None:
            return cls("outcome", y, equal, unit_of_difference(rows.outcome.unit))
        if (at := cut_off(rows)) is None:
            return cls("censored", y, 0 * equal)
        above, below = rows.censoring > 0, rows.censoring < 0
        weights = _standing_in(y, above, at) * _standing_in(-y, below, -at)
        limit = observed("comparison/cut-off", at, rows.outcome.unit)
        return cls("censored", ((y <= at) & ~above).astype(float), weights / weights.sum(), limit=limit)

    def error(self, mean: FloatArray, mean_parts: NDArray[np.float32], name: str) -> Quantity | None:
        """The root mean squared error. A model may expect so much of a case unseen that it has none."""
        with np.errstate(all="ignore"):
            misses = mean - self.actual
            error = float(np.sqrt(self.weights @ misses**2))
            unit = error or 1.0
            parts = mean_parts @ (self.weights * misses / unit).astype(np.float32)
            mcse = unit * batch_error(parts.astype(float) / unit)
        if not np.isfinite(error + mcse) or not self.weights.any():
            return None
        return computed(f"{name}/error", error, mcse, self.unit)

    def guess_error(self, cases: IntArray) -> Quantity | None:
        """That of predicting each case by the average of all other rows. `cases` numbers each row's."""
        rest = 1 - np.bincount(cases, self.weights)
        if not self.weights.any() or rest.min() < 1e-9:
            return None
        centred = self.actual - self.weights @ self.actual
        guesses = -np.bincount(cases, self.weights * centred) / rest
        return observed(
            "comparison/guess error",
            float(np.sqrt(self.weights @ (centred - guesses[cases]) ** 2)),
            self.unit,
        )


def _standing_in(y: FloatArray, censored: BoolArray, at: float) -> FloatArray:
    """A row censored before `at` could lie on either side of it, and passes its weight to the rows that outlast it."""
    if not censored.any():
        return np.ones(len(y))
    still_followed = kaplan_meier(y, censored, np.nextafter(np.minimum(y, at), -np.inf))
    return np.asarray(~(censored & (y < at)) / still_followed)


def typical_chance(rows: FittedRows, elpd: Quantity, name: str) -> Quantity | None:
    """Of each row's own grade. Unlike an error in grades, it does not take them to be evenly spaced."""
    if not rows.categories:
        return None
    chance = float(np.exp(elpd.value / len(rows.y)))
    mcse = max(chance * (elpd.mcse or 0) / len(rows.y), 1e-12)
    return computed(f"{name}/chance", chance, mcse, form="probability")


def guess_chance(rows: FittedRows, cases: IntArray) -> Quantity | None:
    """The same from each grade's share of the other rows, with half a row more so that none is impossible."""
    if not rows.categories:
        return None
    grade, count = rows.y.astype(np.intp) - 1, len(rows.categories)
    _, cell, alike = np.unique(cases * count + grade, return_inverse=True, return_counts=True)
    others = len(grade) - np.bincount(cases)[cases]
    shares = (np.bincount(grade)[grade] - alike[cell] + 0.5) / (others + 0.5 * count)
    return Quantity(
        "comparison/guess chance", float(np.exp(np.log(shares).mean())), "observed", form="probability"
    )
