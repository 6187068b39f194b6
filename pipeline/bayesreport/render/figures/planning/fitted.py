"""The fitted model beside its data."""

import math
from typing import Any

from bayesreport.render.figures.charts import (
    Chart,
    DensityCurve,
    IntervalBar,
    IntervalRow,
    IntervalRows,
    Plot,
    ReferenceLine,
    Trace,
)
from bayesreport.render.numbers import level
from bayesreport.render.selection import MOST_ROWS
from bayesreport.render.words import bare, with_unit
from bayesreport.result.quantity import Curve, Variable
from bayesreport.result.summaries import Band, Pooling

_MOST_POINTS = 600
_MARKS: dict[int, Any] = {0: "dots", -1: "below", 1: "above"}


def band_chart(band: Band) -> Chart:
    kind: Any = "whiskers" if band.x_levels else "band"
    traces = []
    if band.predictive:
        traces.append(
            Trace(kind, "predictive", band.x, *band.predictive, f"{level(band.level)} predictive interval")
        )
    traces.append(Trace(kind, "posterior", band.x, *band.credible, f"{level(band.level)} credible interval"))
    traces.append(Trace("dots" if band.x_levels else "line", "posterior", band.x, band.centre))
    step = math.ceil(len(band.points[0]) / _MOST_POINTS) or 1
    x, y = (values[::step] for values in band.points)
    if band.x_levels:
        # Beside their level's intervals, and fanned out by the golden ratio so that they do not pile up.
        x = tuple(round(at) + 0.1 + 0.2 * (count * 0.618034 % 1) for count, at in enumerate(x))
    sides = band.censoring[::step] or (0,) * len(x)
    for side, mark in _MARKS.items():
        if points := [point for point, own in zip(zip(x, y, strict=True), sides, strict=True) if own == side]:
            traces.append(Trace(mark, "data", tuple(x for x, _ in points), tuple(y for _, y in points)))
    title, axis = (with_unit(bare(one.label), one.unit) for one in (band.outcome, band.along))
    trend = "higher" if band.centre[-1] > band.centre[0] else "lower"
    course = (
        f"for each {band.along.label}"
        if band.x_levels
        else f"against {band.along.label}, ending {trend} than it starts"
    )
    return Chart(
        (Plot(title, axis, tuple(traces), band.x_levels, percent=band.predictive is None),),
        f"Fitted {band.outcome.label} {course}, with the data.",
    )


def pooling_chart(pooling: Pooling) -> Chart:
    order = sorted(range(len(pooling.names)), key=pooling.pooled.__getitem__)
    measure = with_unit(bare(pooling.measure.label), pooling.measure.unit)
    alt = (
        f"Raw and partially pooled {pooling.measure.label} by {pooling.group.label}, from "
        f"{pooling.names[order[0]]}, the lowest, to {pooling.names[order[-1]]}, the highest."
    )
    if len(order) <= MOST_ROWS:
        rows = tuple(
            IntervalRow(
                pooling.names[at],
                (IntervalBar("posterior", pooling.low[at], pooling.high[at], pooling.pooled[at]),),
                ring=pooling.raw[at],
            )
            for at in reversed(order)
        )
        return Chart(
            (
                IntervalRows(
                    "",
                    measure,
                    rows,
                    (ReferenceLine(pooling.overall, "raw overall", "prior", dashed=True),),
                    pooling.in_shares,
                ),
            ),
            alt,
        )
    x = tuple(map(float, range(1, len(order) + 1)))
    low, high, pooled, raw = (
        tuple(values[at] for at in order)
        for values in (pooling.low, pooling.high, pooling.pooled, pooling.raw)
    )
    traces = (
        Trace("whiskers", "posterior", x, low, high),
        Trace("line", "prior", (x[0], x[-1]), (pooling.overall,) * 2, label="raw overall"),
        Trace("rings", "data", x, raw, label="raw (rings)"),
        Trace("line", "posterior", x, pooled, label="pooled (line)"),
    )
    return Chart(
        (
            Plot(
                measure,
                f"{bare(pooling.group.label)}, in order of pooled estimate",
                traces,
                percent=pooling.in_shares,
            ),
        ),
        alt,
    )


def histogram_chart(histogram: Curve, outcome: Variable) -> Chart:
    axis = with_unit(bare(outcome.label), outcome.unit)
    panel = DensityCurve("Observed", axis, (Trace("bars", "data", histogram.x, histogram.y),), low=True)
    return Chart((panel,), f"A histogram of {outcome.label} in the data.")
