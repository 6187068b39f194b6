"""The estimates of the summaries section: in prose where there is one, and else in tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from bayesreport.render import selection
from bayesreport.render.numbers import Cell
from bayesreport.render.points import in_points
from bayesreport.render.statements import effect_tables
from bayesreport.render.statements.answers import Against, against
from bayesreport.render.statements.base import Statement
from bayesreport.result import Interval, Quantity, Result
from bayesreport.result.digits import plain_ends, rough
from bayesreport.result.summaries import Answer, ClassicalFit, Estimate, Setting

# Each parameter on the model's own scale, by its name, where the report gives a plainer reading.
Coefficients = Mapping[str | None, Estimate]

NoteCase = Literal[
    "software_chose",
    "main_estimates",
    "parameters",
    "other_parameters",
    "coefficients",
    "daggers",
    "higher_difference",
    "higher_difference_or_ratio",
    "estimate_heading",
    "mean_heading",
    "median_heading",
    "sd_heading",
    "direction_heading",
    "coefficient_heading",
]


class _Estimates(Statement):
    template = "estimate_words.html.j2"


@dataclass(frozen=True)
class EstimateNote(_Estimates):
    case: NoteCase


@dataclass(frozen=True)
class EstimateHeading(_Estimates):
    case: Literal["interval_heading"]
    interval: Interval


@dataclass(frozen=True)
class About(_Estimates):
    case: Literal["chances_of_it", "chances_by_name", "as_written", "weighting", "hypotheses"]
    estimate: Estimate


@dataclass(frozen=True)
class Particulars(_Estimates):
    """`others` are its summaries beyond the centre."""

    case: Literal["particulars"]
    estimate: Estimate
    others: tuple[tuple[Literal["median", "mode", "standard deviation"], Quantity], ...]


@dataclass(frozen=True)
class EstimateCompared(_Estimates):
    case: Literal["between_cases", "beyond_data"]
    answer: Answer
    against: Against | None
    shared: tuple[Setting, ...] = ()


@dataclass(frozen=True)
class EstimateProse(_Estimates):
    case: Literal["prose"]
    sentences: tuple[Statement, ...]


@dataclass(frozen=True)
class EstimateRow:
    """`cells` follow the centre, which has a dagger if it is a median among means.

    `coefficient` has one entry if the table has that column.
    """

    estimate: Estimate
    against: Against | None
    dagger: bool
    cells: tuple[Cell, ...]
    coefficient: tuple[Estimate | None, ...] = ()


@dataclass(frozen=True)
class EstimateTable(_Estimates):
    case: Literal["in_section"]
    caption: tuple[EstimateNote, ...]
    headings: tuple[EstimateNote | EstimateHeading, ...]
    rows: tuple[EstimateRow, ...]


@dataclass(frozen=True)
class EstimateClassical(_Estimates):
    """`paired` is a posterior's interval, if any term has a posterior beside it."""

    case: Literal["classical_table", "no_classical_fit"]
    fit: ClassicalFit
    paired: Interval | None
    cells: tuple[tuple[Cell, ...], ...]


def blocks(result: Result) -> tuple[Statement, ...]:
    """The answers, then the parameters that no answer gives."""
    summaries, others = result.summaries, selection.other_parameters(result)
    asked = [one for one in in_points(summaries.answers) if one.estimates and not one.effect]
    # The classical table sets every coefficient beside its posterior.
    classical = any(fit.terms and not fit.rival for fit in summaries.classical)
    written = {
        one.parameter: one.coefficient
        for one in summaries.parameters
        if one.coefficient and one.coefficient.centre.value != one.centre.value and not classical
    }
    if summaries.meta_analysis and len(spreads := [one for one in others if one.kind == "spread"]) == 1:
        others.remove(spreads[0])  # it is the heterogeneity
    found: list[Statement] = [] if summaries.asked else [EstimateNote("software_chose")]
    found += effect_tables.tables(result)
    found += _answers(asked, written)
    found += effect_tables.studies(result)
    found += [About("hypotheses", one) for answer in asked for one in answer.estimates if one.hypotheses]
    found += [EstimateCompared("beyond_data", answer, against(answer)) for answer in asked if answer.beyond]
    # Nobody asked about the rest, so they give up a digit that would need its error beside it.
    others = [_plainly(one) for one in others]
    written = {name: _plainly(one) for name, one in written.items()}
    if len(others) == 1:
        found.append(_in_prose(others[0], written, chances=False))
        found += [About("hypotheses", one) for one in others if one.hypotheses]
    elif others:
        which: NoteCase = "other_parameters" if len(others) < len(summaries.parameters) else "parameters"
        found.append(_table(which, [(one, None) for one in others], written))
    return tuple(found)


def _plainly(one: Estimate) -> Estimate:
    return replace(one, centre=rough(one.centre), intervals=tuple(map(plain_ends, one.intervals)))


def classical(result: Result) -> tuple[EstimateClassical, ...]:
    return tuple(_classical(fit) for fit in result.summaries.classical if fit.failure or fit.terms)


def _classical(fit: ClassicalFit) -> EstimateClassical:
    paired = next((term.posterior.intervals[0] for term in fit.terms if term.posterior), None)
    rows = []
    for term in fit.terms:
        beside = (term.posterior.centre, term.posterior.intervals[0]) if term.posterior else (None, None)
        rows.append((term.estimate, term.se, term.interval, *(beside if paired else ())))
    return EstimateClassical(
        "no_classical_fit" if fit.failure else "classical_table", fit, paired, tuple(rows)
    )


def _answers(asked: Sequence[Answer], written: Coefficients) -> list[Statement]:
    rows = [(one, against(answer)) for answer in asked for one in answer.estimates]
    if not rows:
        return []
    if len(rows) == 1 and asked[0].kind == "estimate":
        return [_in_prose(rows[0][0], written, chances=True)]
    sentences: list[Statement] = [
        About("chances_by_name", one) for one, _ in rows if one.tails and not selection.asks_if_higher(one)
    ]
    for answer in asked:
        if answer.scenarios and (shared := selection.scenarios(answer.scenarios).shared):
            sentences.append(EstimateCompared("between_cases", answer, against(answer), shared))
    table = _table("main_estimates", rows, written)
    return [table, EstimateProse("prose", tuple(sentences))] if sentences else [table]


def _in_prose(estimate: Estimate, written: Coefficients, *, chances: bool) -> EstimateProse:
    summaries: dict[Literal["median", "mode", "standard deviation"], Quantity | None] = {
        "median": estimate.median if estimate.centre_is == "mean" else None,
        "mode": estimate.mode,
        "standard deviation": estimate.sd,
    }
    others = tuple((name, quantity) for name, quantity in summaries.items() if quantity)
    sentences: list[Statement] = [Particulars("particulars", estimate, others)]
    if chances and estimate.tails:
        sentences.append(About("chances_of_it", estimate))
    if estimate.parameter in written:
        sentences.append(About("as_written", written[estimate.parameter]))
    if estimate.weighting:
        sentences.append(About("weighting", estimate))
    return EstimateProse("prose", tuple(sentences))


def _table(
    subject: NoteCase, named: Sequence[tuple[Estimate, Against | None]], written: Coefficients
) -> EstimateTable:
    estimates = [one for one, _ in named]
    mixed = len({one.centre_is for one in estimates}) > 1
    spread = any(one.sd for one in estimates)
    levels = {interval.level: interval for one in reversed(estimates) for interval in one.intervals}
    directed = list(filter(selection.asks_if_higher, estimates))

    caption, centre = (
        [EstimateNote(subject)],
        EstimateNote("mean_heading" if estimates[0].centre_is == "mean" else "median_heading"),
    )
    if mixed:
        caption.append(EstimateNote("daggers"))
    headings: list[EstimateNote | EstimateHeading] = [EstimateNote("estimate_heading") if mixed else centre]
    headings += [EstimateNote("sd_heading")] * spread
    headings += [EstimateHeading("interval_heading", levels[level]) for level in sorted(levels)]
    if directed:
        ratios = any(one.no_effect for one in directed)
        caption.append(EstimateNote("higher_difference_or_ratio" if ratios else "higher_difference"))
        headings.append(EstimateNote("direction_heading"))
    if beside := any(one.parameter in written for one in estimates):
        caption.append(EstimateNote("coefficients"))
        headings.append(EstimateNote("coefficient_heading"))

    def row(one: Estimate, scenarios: Against | None) -> EstimateRow:
        own = {interval.level: interval for interval in one.intervals}
        cells: list[Cell] = [one.sd] if spread else []
        cells += map(own.get, sorted(levels))
        if directed:
            cells.append(one.tails[0].probability if selection.asks_if_higher(one) else None)
        coefficient = (written.get(one.parameter),) if beside else ()
        return EstimateRow(one, scenarios, mixed and one.centre_is == "median", tuple(cells), coefficient)

    rows = tuple(row(*one) for one in named)
    return EstimateTable("in_section", tuple(caption), tuple(headings), rows)
