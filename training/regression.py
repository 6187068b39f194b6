"""Logistic regression on the presence of features, with few enough weights to ship."""

import re
from collections import Counter
from collections.abc import Sequence, Set
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from bayesreport.lint.features import damping
from bayesreport.lint.reading import BIAS

RIDGE = 0.6
SMALLEST = 0.14
CONTRAST = 0.25
KINDS, WORDS, LITTLE = 1.3, 1, 0.7
# The words round a sentence say less of it than its own.
NEARBY = 0.5


class Row(NamedTuple):
    """A `presumed` label is dropped if a first fit, which gives it little weight, contradicts it."""

    features: Set[str]
    label: bool
    weight: float = 1.0
    presumed: bool = False


class Design(NamedTuple):
    """The features that occur more than once, and what each counts for in each row."""

    names: list[str]
    x: sparse.csr_array


def fit(rows: Sequence[Row]) -> dict[str, float]:
    _, y, weight, presumed = zip(*rows, strict=True)
    return fit_design(design([(row.features,) for row in rows]), y, weight, presumed)


def fit_design(
    made: Design, labels: Sequence[bool], weights: Sequence[float], presumptions: Sequence[bool]
) -> dict[str, float]:
    """Ridge regression, fitted again without the features whose weights came out negligible."""
    rows = np.flatnonzero(weights)
    y, weight, presumed = (np.array(column)[rows] for column in (labels, weights, presumptions))
    x = made.x[rows]
    seen = np.flatnonzero(np.bincount(x.indices) > 1)
    x, names = x[:, seen], [made.names[at] for at in seen]
    leeway, found = np.array([_leeway(name) for name in names]), np.zeros(len(names))
    if presumed.any():
        found = _solve(x, y, np.where(presumed, weight / 10, weight), leeway, found)
        weight = np.where(presumed & (x @ found > 1), 0, weight)
    found = _solve(x, y, weight, leeway, found)
    kept = np.flatnonzero(np.abs(found) >= SMALLEST)
    found = _solve(x[:, kept], y, weight, leeway[kept], found[kept]).round(2)
    return {names[at]: float(value) for at, value in zip(kept, found, strict=True) if value}


def design(rows: Sequence[Sequence[Set[str]]]) -> Design:
    """Each row is in parts, which are damped apart."""
    parts = list(chain.from_iterable(rows))
    counts = Counter(chain.from_iterable(parts))
    names = sorted(name for name, count in counts.items() if count > 1)
    column = {name: at for at, name in enumerate(names)}
    present = [sorted(map(column.get, column.keys() & part)) for part in parts]
    ends = np.cumsum([0, *map(len, present)])
    columns = np.fromiter(chain.from_iterable(present), np.int32)
    values = np.where(columns == column[BIAS], 1, np.repeat([*map(damping, parts)], np.diff(ends)))
    ends = ends[np.cumsum([0, *map(len, rows)])].astype(np.int32)
    return Design(names, sparse.csr_array((values, columns, ends), shape=(len(rows), len(names))))


def _leeway(name: str) -> float:
    """What is learnt of kinds carries over to other subjects, and what is learnt of little words mostly does not."""
    if name == BIAS:
        return 8
    if name.startswith("~"):
        return NEARBY * _leeway(name[1:])
    if name.isupper():
        return KINDS
    return WORDS if re.search(r"[A-Z]|[a-z]{4}", name) else LITTLE


def _solve(
    x: sparse.csr_array, y: np.ndarray, weight: np.ndarray, leeway: np.ndarray, start: np.ndarray
) -> np.ndarray:
    """The objective is convex, so its minimum depends on no seed or starting point."""
    transposed = x.T.tocsr()
    # A feature that is much commoner in one class is shrunk less (Wang and Manning 2012, "Baselines and bigrams").
    ours, theirs = transposed @ (weight * y) + 1, transposed @ (weight * ~y) + 1
    scale = leeway * np.maximum(np.abs(np.log(ours / ours.sum() * theirs.sum() / theirs)), 0.1) ** CONTRAST

    def objective(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        score = x @ (scaled * scale)
        loss = weight @ (np.logaddexp(0, score) - y * score) + RIDGE * scaled @ scaled / 2
        return loss, scale * (transposed @ (weight * (special.expit(score) - y))) + RIDGE * scaled

    options = {"maxcor": 5, "ftol": 1e-7, "gtol": 1e-3}
    return optimize.minimize(objective, start / scale, jac=True, method="L-BFGS-B", options=options).x * scale
