"""Each parameter as the report names it, with its reading in the problem's units."""

from dataclasses import replace
from functools import partial

import numpy as np

from bayesreport.arrays import FloatArray
from bayesreport.distributions.links import LOGIT, bounded_exp
from bayesreport.distributions.priors import POSITIVE
from bayesreport.errors import ModelError, nearest
from bayesreport.formula.coding import Coding, Coefficient
from bayesreport.models.parts import Parameter, Plain
from bayesreport.models.regression import phrases
from bayesreport.models.regression.assignment import Assignment
from bayesreport.models.regression.coefficient_words import (
    active,
    conditions,
    effect_label,
    entangled,
    is_remote,
)
from bayesreport.models.regression.layout import GroupBlock
from bayesreport.models.regression.names import Slot, squashed
from bayesreport.models.regression.words import Words


def described(words: Words, assignment: Assignment, slot: Slot) -> Parameter:
    return _as_the_author_says(words, replace(_parameter(words, slot), prior=assignment.keys[slot.name]))


def prior_subject(words: Words, assignment: Assignment, key: str) -> Parameter:
    """A subject that is not one parameter as written has a name of its own, which is not among the draws."""
    slots = [slot for slot in assignment.slots if assignment.keys[slot.name] == key]
    if not slots:
        raise ModelError(f'the model has no prior "{key}"', nearest(key, assignment.priors))
    slot, shared = slots[0], len(slots) > 1
    if slot.kind == "coefficient":
        movable = slot.submodel.geometry.movable[[one.column for one in slots]]
        moved = assignment.priors[key].at_means and bool(movable.any())
    elif slot.kind == "auxiliary":
        moved = slot.submodel.has_cuts and assignment.priors[key].at_means
    else:
        moved = slot.block in assignment.centred and (slot.kind == "correlation" or slot.column == 0)
    if not moved and not shared:
        return replace(described(words, assignment, slot), brief=_in_brief(words, slot, shared))
    subject = _parameter(words, slot, shared=shared, at_means=moved)
    name = f"{key} at the means" if moved else key
    return replace(subject, name=name, prior=key, brief=_in_brief(words, slot, shared))


def _in_brief(words: Words, slot: Slot, shared: bool) -> str:
    """Empty where only the full label tells it from the rest."""
    if slot.kind == "auxiliary":
        if slot.submodel.has_cuts:
            return "each cut point" if shared else ""
        return words.auxiliary(words.design.scalars[slot.column])[0]
    if slot.kind == "wiggliness":
        return ""
    words, own = words.of(slot.submodel), slot.submodel.parameter
    whose = f" in the formula for {own.name}" if own else ""
    if slot.block is None:
        coefficient = slot.submodel.coding.coefficients[slot.column]
        parts = coefficient.piece.parts
        if not parts:
            return f"the intercept{whose}"
        if not shared and any(part.factor.basis or len(part.factor.levels or ()) > 2 for part in parts):
            return ""
        term = " by ".join(words.factor(part.factor) for part in parts)
        return f"{'each' if shared else 'the'} coefficient of {term}{whose}"
    many = words.groups(slot.block.grouping)[1]
    if slot.kind == "correlation":
        return f"the correlation{'s' * shared} across {many}{whose}"
    varying = "each effect" if shared else _brief(words, slot.block.coefficients[slot.column])
    return f"the standard deviation of {varying} between {many}{whose}"


def group_effect(words: Words, name: str, place: int, level: int, column: int) -> Parameter:
    block = words.design.blocks[place]
    words = words.of(next(one for one in words.design.submodels if block in one.blocks))
    group, varying = (
        words.groups(block.grouping)[0],
        of_coefficient(words, block.coding, block.coefficients[column]),
    )
    label = (
        f"the difference between {group} “{block.grouping.names[level]}” and a typical one in {varying.label}"
    )
    return _as_the_author_says(
        words, Parameter(name, label, varying.unit, "effect", kind=words.kinds.coefficient)
    )


def _as_the_author_says(words: Words, parameter: Parameter) -> Parameter:
    """A key that names a column is about the column, even where a coefficient shares its name."""
    glossary, columns = words.design.glossary, words.design.values.table.columns
    for field, given in (("label", glossary.labels), ("unit", glossary.units)):
        for key, text in given.items():
            if key not in columns and squashed(key) == squashed(parameter.name):
                parameter = replace(parameter, reading=None, **{field: text})  # type: ignore[arg-type]
    return parameter


def _parameter(words: Words, slot: Slot, *, shared: bool = False, at_means: bool = False) -> Parameter:
    if slot.kind == "auxiliary":
        own = words.design.scalars[slot.column]
        label, unit = words.auxiliary(own)
        if slot.submodel.has_cuts:
            return _cut(words, slot, label, shared, at_means)
        claim = own.claim and (
            own.claim[0].format(outcome=words.outcome.label + words.wording.scope),
            own.claim[1],
        )
        label += f" ({own.remark})" * bool(own.remark)
        return Parameter(
            slot.name,
            label,
            unit,
            "noise",
            support=own.support,
            claim=claim,
            kind="spread" if own.scale else "other",
        )
    found = _of_predictor(words.of(slot.submodel), slot, shared, at_means)
    return replace(
        found, name=slot.name, submodel=slot.submodel.parameter.name if slot.submodel.parameter else None
    )


def _cut(words: Words, slot: Slot, label: str, shared: bool, at_means: bool) -> Parameter:
    """A cut point is the log-odds of lying at or below a grade, where the linear predictor is zero."""
    coding, outcome = words.submodel.coding, words.outcome.label
    where = conditions(words, coding, coding.coefficients[0], at_means=at_means) + _typical_groups(
        words, coding.coefficients[0]
    )
    grade = "any one grade" if shared else f"“{words.design.outcome.response.categories[slot.column]}”"
    label = f"any one cut point between the grades of {outcome}" if shared else label
    claim = f"the probability that {outcome} is at or below {grade}{where}", LOGIT.inverse
    return Parameter(slot.name, label + where, "", "cut", claim=claim)


def _of_predictor(words: Words, slot: Slot, shared: bool, at_means: bool) -> Parameter:
    coding, block = slot.submodel.coding, slot.block
    if slot.kind == "wiggliness":
        bend = coding.coefficients[slot.submodel.smooths[slot.name][0]]
        curve = phrases.joined([words.factor(part.factor) for part in bend.piece.parts])
        label = f"the typical distance of {words.centre} from a straight line, in {curve}"
        factor = f"the typical factor by which its bends multiply or divide {words.compared}"
        claim = (factor, _ratio(words, 1)) if words.ratio else None
        return Parameter(slot.name, label, words.linear[1], "wiggliness", support=POSITIVE, claim=claim)
    if block is None:
        return of_coefficient(words, coding, coding.coefficients[slot.column], shared, at_means)
    if slot.kind == "sd":
        return _group_sd(words, block, slot, shared, at_means)
    many = words.groups(block.grouping)[1]
    if shared:
        label = f"the correlation across {many} between any two of their effects"
    else:
        _, *columns = list(block.correlation_names())[slot.column]
        first, second = (_brief(words, block.coefficients[column]) for column in columns)
        label = f"the correlation across {many} between {first} and {second}"
    label += ", with the intercept taken at the predictors’ means" * at_means
    return Parameter(slot.name, label, "", "correlation", support=(-1.0, 1.0), kind="correlation")


def _group_sd(words: Words, block: GroupBlock, slot: Slot, shared: bool, at_means: bool) -> Parameter:
    one, many = words.groups(block.grouping)
    coefficient = block.coefficients[slot.column]
    varying = of_coefficient(words, block.coding, coefficient, shared, at_means)
    plain = None
    if words.ratio and not coefficient.piece.parts and (at_means or len(block.coding.coefficients) == 1):
        above = f"{phrases.indefinite(one)} one standard deviation above the typical"
        plain = Plain(
            f"{words.ratio} between {above} and a typical one", "", _ratio(words, 1), kind=words.kinds.effect
        )
    label = f"the standard deviation between {many} of {varying.label}"
    return Parameter(
        slot.name, label, varying.unit, "group sd", None, POSITIVE, plain, varying.columns, kind="spread"
    )


def _brief(words: Words, coefficient: Coefficient) -> str:
    parts = coefficient.piece.parts
    names = [
        f"{words.factor(part.factor)} “{words.levels(part.factor)[place]}”"
        if part.factor.levels
        else words.factor(part.factor)
        for part, place in zip(parts, coefficient.places, strict=True)
    ]
    if coefficient.piece.is_level:
        return "the intercept" + (f" for {phrases.joined(names)}" if names else "")
    noun = "difference for" if all(part.factor.levels for part in parts) else "slope along"
    return f"the {noun} {' by '.join(names)}"


def of_coefficient(
    words: Words, coding: Coding, coefficient: Coefficient, shared: bool = False, at_means: bool = False
) -> Parameter:
    piece, name, unit = coefficient.piece, coefficient.name, words.linear[1]
    columns = tuple(dict.fromkeys(c for part in piece.parts for c in part.factor.input.columns))
    where = conditions(words, coding, coefficient, shared=shared, at_means=at_means)
    if coding is words.submodel.coding:
        where += _typical_groups(words, coefficient)
    remote = not at_means and is_remote(words, coding, piece)
    outcome = words.design.outcome
    pooled = outcome.kind != "level" and not words.parameter
    if piece.is_level:
        plain = None
        if pooled and not remote:
            label = f"the {words.pooled.label}{where}" if len(coding.coefficients) > 1 else words.averaged[0]
            plain = Plain(label, words.pooled.unit, outcome.true_effect, int(outcome.on_ratio), outcome.kind)
        elif words.link.name != "identity" and not remote:
            plain = Plain(
                words.typical[0] + where, words.typical[1], words.link.inverse, kind=words.kinds.typical
            )
        return Parameter(
            name,
            words.centre + where,
            unit,
            "intercept",
            plain=plain,
            columns=columns,
            kind=words.kinds.intercept,
        )

    effect = partial(Parameter, name, role="effect", columns=columns, kind=words.kinds.coefficient)
    chosen = [(piece.parts[at].factor, None if shared else coefficient.places[at]) for at in active(piece)]
    if any(factor.basis for factor, _ in chosen):
        things = [f"the curve along {words.quantity(f.input)}" for f, _ in chosen if f.basis]
        things += [words.step(f, place).phrase for f, place in chosen if not f.basis]
        place = next(place for factor, place in chosen if factor.basis)
        count = "any one weight" if place is None else f"weight {place + 1}"
        label = f"the size of {count} in {' '.join(things)}"
        smooth = next((f.input for f, _ in chosen if f.node.calls("s")), None)
        if smooth and place == 0:
            label = f"the slope, per standard deviation, of the straight-line part of {' '.join(things)}"
        along = smooth.columns[0] if smooth and len(smooth.columns) == 1 else None
        return Parameter(name, label + where, unit, "basis", columns=columns, smooth=along)
    if entangled(coding, piece):
        return effect(_entangled_label(words, coefficient, where, shared), "", telling=False)

    steps = [words.step(*one) for one in chosen]
    if remote:
        return effect(effect_label(words, steps) + where, unit, telling=False)
    readable = [words.readable_step(*one) for one in chosen]
    size, plain = float(np.prod([step.size for step in readable])), None
    compared = words.compared
    if pooled and outcome.on_ratio:
        compared, each = f"the {words.pooled.label}", ", ".join(step.phrase for step in readable)
        label = f"the factor by which {compared} is multiplied {each}{where}"
        plain = Plain(label, "", _ratio(words, size), 1, "ratio", size)
    elif words.ratio:
        label = effect_label(words, readable, ratio=True) + where
        plain = Plain(label, "", _ratio(words, size), 1, words.kinds.effect, size)
    elif size != 1:
        plain = Plain(
            effect_label(words, readable) + where, unit, partial(np.multiply, size), 0, "difference"
        )
    reading = (compared, (readable[0].than or readable[0].phrase) + where) if len(readable) == 1 else None
    return effect(effect_label(words, steps) + where, unit, plain=plain, reading=reading)


def _entangled_label(words: Words, coefficient: Coefficient, where: str, shared: bool) -> str:
    """A column that enters through several terms has no change "for each extra unit"."""
    things = [
        words.quantity(part.factor.node)
        if not part.factor.levels
        else f"any one level of {words.factor(part.factor)}"
        if shared
        else f"{words.factor(part.factor)} being “{words.levels(part.factor)[place]}”"
        for part, place in zip(coefficient.piece.parts, coefficient.places, strict=True)
        if not part.full
    ]
    curve = "" if words.submodel is words.design.location else f" in the curve for {words.linear[0]}"
    return f"the coefficient of {' times '.join(things)}{curve}{where}"


def _typical_groups(words: Words, coefficient: Coefficient) -> str:
    """A coefficient that varies by group is that of a group whose own effects are zero."""
    if words.design.outcome.has_errors:  # pooling studies is understood to be about a typical one
        return ""
    groups = dict.fromkeys(
        words.variable(column).label
        for block in words.submodel.blocks
        if any(one.name == coefficient.name for one in block.coefficients)
        for column in block.grouping.columns
    )
    return f", for a typical {phrases.joined(list(groups))}" if groups else ""


def _ratio(words: Words, size: float) -> partial[FloatArray]:
    shape = words.transformation
    return partial(_scaled_exp, size / (shape.times if shape else 1))


def _scaled_exp(factor: float, x: FloatArray) -> FloatArray:
    return bounded_exp(factor * x)
