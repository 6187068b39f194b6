"""Where a quantity stands, and how far it has moved."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayesreport.arrays import FloatArray
from bayesreport.distributions.marginals import Marginal, Mixture, Sampled, Value
from bayesreport.inference.diagnostics import mean_error
from bayesreport.result.sensitivity import Position
from bayesreport.sections.asked import Asked
from bayesreport.sections.conclusions import Conclusion

MOST_SHOWN = 6
_ONE_SD = 0.8413  # a normal distribution's share below one sd over its mean
_MEDIAN_DENSITY = 0.4  # and its density there, per sd


def shown(
    items: Sequence[Asked], conclusions: Sequence[Conclusion], most: int = MOST_SHOWN
) -> tuple[Asked, ...]:
    """The quantities that get a position. Every ask gets one before any gets a second, conclusions first."""
    bearing = {id(conclusion.about) for conclusion in conclusions}
    turns: list[tuple[float, bool, int]] = []
    for index, item in enumerate(items):
        kin = [i for i, other in enumerate(items) if other.ask is item.ask]
        kin.sort(key=lambda i: not items[i].leads)
        turns.append((_spread_out(len(kin))[kin.index(index)], id(item) not in bearing, index))
    return tuple(items[index] for index in sorted(turn[2] for turn in sorted(turns)[:most]))


def _spread_out(count: int) -> list[int]:
    """A turn for each of `count` scenarios: the first, the last, then ever finer between them."""
    order = dict.fromkeys(
        round(i * (count - 1) / 2**depth) for depth in range(12) for i in range(min(2**depth, 2 * count) + 1)
    )
    turns = {place: turn for turn, place in enumerate(order)}
    return [turns.get(place, count) for place in range(count)]


class Baseline:
    """One quantity under the main analysis, against which its other versions are measured."""

    def __init__(self, item: Asked, level: float) -> None:
        self.item, self.level = item, level
        self.sd = _spread(item)
        self.median = item.summary("", [level]).centre_is == "median"
        self.position = self._position(item, "sensitivity/main", None)

    def moved(self, other: Asked, prefix: str, reweighted: bool) -> Position:
        """In the main analysis's terms, though only one of the two likelihoods may take the outcome for a share."""
        target = replace(other.target, proportion=self.item.target.proportion)
        return self._position(replace(other, target=target), prefix, reweighted)

    def _position(self, item: Asked, prefix: str, reweighted: bool | None) -> Position:
        name, target = f"{prefix}/{item.target.name}", self.item.target
        centre, _, (interval,) = item.summary(name, [self.level], self.median)
        value = Value(centre.value, centre.mcse)
        shift = None if reweighted is None else self._shift(item.target.marginal, value, reweighted)
        return Position(
            target.name,
            target.label,
            self.item.settings,
            centre,
            interval,
            item.tails(name),
            shift.quantity(f"{name}/shift", spread=1) if shift else None,
        )

    def _shift(self, marginal: Marginal, centre: Value, reweighted: bool) -> Value | None:
        before, (sd, sd_error) = self.position.centre, self.sd
        if not sd > 0:
            return None
        shift = (centre.value - before.value) / sd
        if centre.mcse is None and before.mcse is None:
            return Value(shift)
        error = np.hypot(centre.mcse or 0, before.mcse or 0) / sd
        if reweighted:
            # Both centres come from the same draws, and most of their error cancels.
            old, new = (
                self._terms(self.item.target.marginal, before.value),
                self._terms(marginal, centre.value),
            )
            if old is not None and new is not None:
                error = max(float(mean_error(new - old)) / sd, 1 / old.size)
        return Value(shift, float(np.hypot(error, shift * (sd_error or 0) / sd)))

    def _terms(self, marginal: Marginal, centre: float) -> FloatArray | None:
        """Each draw's part in the centre's error, to first order."""
        if not isinstance(marginal, Sampled | Mixture):
            return None
        if not self.median:
            terms = (
                marginal.draws if isinstance(marginal, Sampled) else marginal.conditional.mean()
            ) - centre
        else:
            below = (
                marginal.draws <= centre
                if isinstance(marginal, Sampled)
                else marginal.conditional.cdf(centre)
            )
            terms = (0.5 - below) * self.sd.value / _MEDIAN_DENSITY
        weights = marginal.points.weights
        return terms if weights is None else terms * weights * weights.size


def _spread(item: Asked) -> Value:
    """The sd or, where a long tail makes that infinite or unsteady, half the width of the middle 68%."""
    marginal = item.target.marginal
    if not item.target.skewed:
        sd = marginal.sd()
        if np.isfinite(sd.value) and (sd.mcse or 0) < 0.05 * sd.value:
            return sd
    low, high = marginal.quantile(1 - _ONE_SD), marginal.quantile(_ONE_SD)
    if low.value == high.value and np.isfinite(marginal.sd().value):
        return marginal.sd()
    return Value((high.value - low.value) / 2, high.mcse and float(np.hypot(low.mcse or 0, high.mcse)) / 2)
