"""How a sentence names an effect's levels, its comparisons and its subject."""

from bayesreport.result import Result, naming
from bayesreport.result.effects import Effect, Level, Subgroup


def place(effect: Effect, level: Level, again: bool = False) -> str:
    """The rows at a level, in a form that suits all its levels."""
    label, value = _label(effect), str(level.setting.value)
    subgroups = {str(one.setting.value) for split in effect.splits for one in split.subgroups}
    if effect.ambiguous or subgroups & set(_names(effect)):
        return naming.where(label, value, again, _names(effect))
    return naming.at_level(label, value, again, _names(effect))


def name(effect: Effect, level: Level) -> str:
    return naming.level_name(effect.variable.label, str(level.setting.value), _names(effect))


def group(effect: Effect, level: Level) -> str:
    return naming.arm_name(effect.variable.label, str(level.setting.value), _names(effect))


def _label(effect: Effect) -> str:
    """A yes-or-no column's own name is seldom a noun: "where “alone” is “yes”"."""
    variable = effect.variable
    return (
        naming.quoted(variable.label)
        if variable.from_name and naming.are_flags(_names(effect))
        else variable.label
    )


def _names(effect: Effect) -> list[str]:
    return [str(one.setting.value) for one in effect.levels]


def than(effect: Effect, level: Level, against: Level) -> str:
    if effect.ambiguous:
        return f"{place(effect, level)} than {place(effect, against, again=True)}"
    names = str(level.setting.value), str(against.setting.value)
    return naming.than(_label(effect), *names, among=_names(effect))


def scope(effect: Effect) -> str:
    """What follows "higher", for the leading pair."""
    if effect.step:
        return effect.step.phrase
    return than(effect, *compared(effect))


def short_label(result: Result, estimate: str) -> str:
    """A noun phrase for the estimate of this name, if it is an effect's, for a reader who knows the outcome."""
    every = (_short_labels(one.effect) for one in result.summaries.answers if one.effect)
    return next((labels[estimate] for labels in every if estimate in labels), "")


def _short_labels(effect: Effect) -> dict[str, str]:
    found: dict[str, str] = {}
    every: list[Effect | Subgroup] = [effect, *(one for split in effect.splits for one in split.subgroups)]
    for rows in every:
        found |= {one.mean.name: subject_again(effect) for one in rows.levels}
        for pair in rows.pairs:
            sides = (str(rows.levels[at].setting.value) for at in (pair.level, pair.against))
            which = effect.step.phrase if effect.step else naming.rather_than(effect.variable.label, *sides)
            found[pair.difference.name] = f"the difference {which}"
            found |= {pair.ratio.name: f"the {pair.ratio.kind} {which}"} if pair.ratio else {}
    return found


def subject_again(effect: Effect) -> str:
    """The subject in brief. A measured share has been called a mean."""
    return "the mean" if effect.measure == "proportion" else f"the {effect.measure}"


def compared(effect: Effect) -> tuple[Level, Level]:
    pair = effect.pairs[effect.leading]
    return effect.levels[pair.level], effect.levels[pair.against]
