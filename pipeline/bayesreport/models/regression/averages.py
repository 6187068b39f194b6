"""Answers that average the fitted model over its own rows: an effect's size, and how far groups were pooled."""

from collections.abc import Iterator

import numpy as np

from bayesreport.arrays import FloatArray, IntArray
from bayesreport.distributions.families import Conditional
from bayesreport.distributions.links import LOGIT
from bayesreport.distributions.marginals import Points, Sampled
from bayesreport.formula.coding import Coefficient
from bayesreport.models.fit import blocks, thinned
from bayesreport.models.parts import Target
from bayesreport.models.protocols import HasFamily
from bayesreport.models.regression.coefficient_words import entangled
from bayesreport.models.regression.grades import GradeRange, Scale
from bayesreport.models.regression.layout import GroupBlock
from bayesreport.models.regression.phrases import without_article
from bayesreport.models.regression.standardised import averaging, standardised
from bayesreport.models.regression.state import State, flat
from bayesreport.models.regression.words import Words
from bayesreport.result.quantity import Variable, counted
from bayesreport.result.summaries import Pooling

_CELLS = 2_000_000  # draws times rows, where the least number of draws allows
_MOST_GROUPS_SHOWN = 40


def average_change(fit: HasFamily, state: State, words: Words, coefficient: Coefficient) -> Target | None:
    """The change in the expected outcome for a step in one column, through every term that holds the column,
    averaged over the rows (Gelman and Pardoe 2007). On a straight scale, a lone coefficient already says it.
    """
    design, family, piece = words.design, words.family, coefficient.piece
    if not family.has_mean or len(piece.parts) != 1:
        return None
    factor, (place,) = piece.parts[0].factor, coefficient.places
    interacts = any(factor.node in term and len(term) > 1 for term in design.formula.terms)
    if family.link.name in ("identity", "straight") and not interacts:
        return None
    if piece.is_level or factor.basis or entangled(design.location.coding, piece):
        return None
    step, column = words.readable_step(factor, place), factor.input.columns[0]
    elsewhere = {
        *design.formula.groups,
        design.outcome.size_column,
        *(c for part in design.formula.parts for o in part.offsets for c in o.columns),
    }
    elsewhere |= {c for other in design.factors.values() if other is not factor for c in other.input.columns}
    pair = (factor.baseline, place) if factor.levels else words.two_codes(factor)
    if column in elsewhere or not (pair or step.raw):
        return None

    if step.raw:
        before, after = standardised(state, {}), standardised(state, {}, {column: step.raw})
    else:
        ends = (factor.levels[end] if factor.levels else end for end in pair or ())
        before, after = (standardised(state, {column: end}) for end in ends)
    chance = words.link is LOGIT
    upper = _upper_grades(words)
    plan = averaging([after, before], upper.chance if upper else Conditional.mean)
    first, second = plan.values(thinned(fit, max(_CELLS // plan.cost, 4000)))
    if chance and after.size is not None:
        first, second = (side / (after.weights @ after.size) for side in (first, second))
    subject = words.typical[0] if chance else f"the expected {words.outcome.label}"
    if upper:
        subject = upper.probability(words.outcome)
    elif family.two_part:
        subject = f"the overall mean {words.outcome.label}"
    phrase = step.once or step.phrase  # a second step would differ
    label = f"the average {step.noun} in {subject} {phrase}, over the rows"
    unit, scale = ("percentage points", 100) if chance else (words.outcome.unit, 1)
    return Target("average", label, unit, Sampled((first - second) * scale), 0)


def _upper_grades(words: Words) -> GradeRange | None:
    """Grades have no mean, so the chance of the upper ones stands in for it."""
    outcome = words.design.outcome
    return (
        Scale(words.outcome, outcome.response.categories).upper_half(outcome.y)
        if words.family.graded
        else None
    )


def pooling(fit: HasFamily, state: State, words: Words, level: float) -> Iterator[Pooling]:
    for place, block in enumerate(words.design.location.blocks):
        if block.has_intercept:
            yield _pooling(fit, state, words, place, block, level)


def _pooling(
    fit: HasFamily, state: State, words: Words, place: int, block: GroupBlock, level: float
) -> Pooling:
    """Each group's own average outcome, against what the model expects of the same rows."""
    outcome, grouping = words.design.outcome, block.grouping
    upper = _upper_grades(words)
    y, mean = (upper.holds(outcome.y), upper.chance) if upper else (outcome.y, Conditional.mean)
    per_size = outcome.size is not None and words.family.discrete
    weight = outcome.size if outcome.size is not None and per_size else np.ones(len(outcome.y))
    sizes = np.bincount(grouping.index, weight)
    raw = np.bincount(grouping.index, y) / np.where(sizes > 0, sizes, 1)
    ranked = np.flatnonzero(sizes > 0)[np.argsort(raw[sizes > 0], kind="stable")]
    shown = ranked[np.unique(np.linspace(0, len(ranked) - 1, _MOST_GROUPS_SHOWN).round().astype(int))]

    rows = np.flatnonzero(np.isin(grouping.index, shown))
    draws = thinned(fit, int(np.clip(_CELLS // len(rows), 400, 4000)))
    expected, information = np.zeros((2, len(draws), len(shown)))
    for some in blocks(len(rows), len(draws)):
        conditional, member = fit.conditional(draws, rows[some]), grouping.index[rows[some], None] == shown
        expected += mean(conditional) @ member
        information += conditional.information() @ member
    expected /= sizes[shown]
    low, high = np.quantile(expected, [(1 - level) / 2, (1 + level) / 2], axis=0)
    share = _pooled_share(state, place, block, draws, information).reshape(fit.shape[0], -1)

    variable, measure = grouping.variable(words.design.glossary), words.outcome
    if upper:
        measure = Variable(measure.name, without_article(upper.probability(measure)))
    elif per_size and words.family.two_part:
        measure = Variable(measure.name, without_article(words.unscoped[0]))
    elif per_size or outcome.event is not None:
        measure = Variable(measure.name, without_article(words.typical[0]))
    else:
        measure = Variable(measure.name, f"average {measure.label}", measure.unit)
    return Pooling(
        variable,
        measure,
        counted(f"pooling/{grouping.name}/count", len(grouping)),
        Points().average(share).quantity(f"pooling/{grouping.name}/share", form="probability"),
        level,
        tuple(grouping.names[group] for group in shown),
        rows=tuple(np.bincount(grouping.index)[shown].astype(float).tolist()),
        raw=tuple(raw[shown].tolist()),
        pooled=tuple(expected.mean(axis=0).tolist()),
        low=tuple(low.tolist()),
        high=tuple(high.tolist()),
        overall=float(y.sum() / weight.sum()),
        in_shares=bool(upper) or (words.family.discrete and words.family.link.name == "logit"),
    )


def _pooled_share(
    state: State, place: int, block: GroupBlock, draws: IntArray, information: FloatArray
) -> FloatArray:
    """In each draw, the population's weight in the median group's estimate: 1 / (1 + variance * information)."""
    middle = block.z.mean(axis=0) - state.assignment.shift(block)
    variance = np.square(middle @ flat(state.roots[place])[draws]).sum(axis=-1)
    return np.asarray(1 / (1 + variance * np.median(information, axis=1)))
