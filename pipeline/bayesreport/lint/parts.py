"""The claims of a result's subgroups, repairs, variations and second formulas, each with the words that call it."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from bayesreport.lint.answers import averaged, level, parameter
from bayesreport.lint.claims import KINDS, Claim, Part
from bayesreport.lint.names import subgroup_called
from bayesreport.lint.terms import Terms, value_of
from bayesreport.result.effects import Effect, Split
from bayesreport.result.repairs import Move
from bayesreport.result.sensitivity import Position, Variation

_REPAIRED = re.compile(
    r"\brepaired (?:model|fit|analysis|estimate|answer)|model (?:is|was) repaired|repairing the model"
)
_UNCALLED = re.compile(r"(?!)")
_PRIORS = {"sceptical": r"\bs[ck]eptic\w*", "wider": r"wider(?= prior)", "narrower": r"narrower(?= prior)"}
_INTERACTION = re.compile(
    r"interaction|(?:difference (?:in|of|between)|ratio of)(?= (?:\w+ ){0,2}(?:differences|ratios))"
    r"|\b(?:effect|benefit|gain|difference|gap)\b.*"
    r"\b(larger|greater|smaller|stronger|weaker|wider|narrower)(?= (?:in|among|for) )"
)
_PART = r" (?:part|component|equation|formula|(?:sub-?)?model)"
_OF_THE_MEAN = re.compile(rf"(?:count|conditional|positive|continuous|mean|location|gamma){_PART}")
_OF_THE_ZEROS = re.compile(
    rf"(?:hurdle|zero(?:-inflation)?|inflation|binary|logistic|zi|hu){_PART}(?<! hurdle model)"
)
_OF_THE_SPREAD = re.compile(rf"(?:sigma|scale|spread|variance|dispersion){_PART}")
_ANY = re.compile(
    r"(?:probabilit|chance|likel)[^,;(]{0,50}?(\bany\b|at all|above zero|non-?zero|at least one)"
)
_IF_ANY = re.compile(r"(?:when|if|where) (?:\w+ ){0,2}(?:above zero|non-?zero|positive|any)")
# "Those who worked" may be the rows above zero, or any other rows.
_SOME_ROWS = re.compile(r"\bwho\b")


def parts(terms: Terms, main: list[Claim]) -> Iterator[Part]:
    for effect in filter(None, (answer.effect for answer in terms.result.summaries.answers)):
        for split in effect.splits:
            for group in split.subgroups:
                words = subgroup_called(group.setting.variable, str(value_of(group.setting.value)))
                own = list(averaged(terms, effect, group.levels, group.pairs))
                yield Part("subgroup", words, own, terms.setting(group.setting).level - {"no"})
            products = [claim for claim in main if claim.estimate.parameter and len(claim.names) > 1]
            yield Part("interaction", _INTERACTION, [*_interactions(terms, effect, split), *products])
    yield from _formulas(terms)
    yield from _halves(terms)
    if repairs := terms.result.repairs:
        for step in repairs.steps:
            yield Part(
                "repair", _REPAIRED if step is repairs.steps[-1] else _UNCALLED, _moved(main, step.moves)
            )
        yield from (Part("repair", _UNCALLED, _moved(main, column.moves)) for column in repairs.unused)
    for variation in terms.result.sensitivity.variations:
        positions = {position.name: position for position in variation.positions}
        yield Part("variation", _variation_called(variation), _placed(main, positions))


def _variation_called(variation: Variation) -> re.Pattern[str]:
    """An author's goes by its name. "A flat prior" or "a robust model" may be one that the result never tried."""
    if variation.kind == "author":
        name = re.escape(variation.name.lower().removesuffix(" prior")).replace("scep", "s[ck]ep")
        return re.compile(rf"\b{name}(?= (?:prior|analysis|variation))")
    words = [_PRIORS[kind] for kind in (variation.kind, *variation.also) if kind in _PRIORS]
    return re.compile("|".join(words)) if words else _UNCALLED


def _interactions(terms: Terms, effect: Effect, split: Split) -> Iterator[Claim]:
    for one in split.interactions:
        group = split.subgroups[one.subgroup]
        *_, pair = averaged(terms, effect, group.levels, (group.pairs[one.pair],))
        other = str(value_of(split.subgroups[one.against].setting.value))
        by = terms.setting(group.setting, other, only=len(split.subgroups) == 2)
        for estimate in filter(None, (one.difference, one.ratio)):
            kind = KINDS.get(estimate.kind, "other")
            yield Claim(estimate, kind, estimate.name.rpartition("/")[0], (by, *pair.names), pair.step)


def _formulas(terms: Terms) -> Iterator[Part]:
    rows = terms.result.summaries.parameters
    submodels = dict.fromkeys(row.submodel for row in rows)
    for submodel in submodels if len(submodels) > 1 else ():
        words = _OF_THE_ZEROS if submodel in ("hu", "zi") else _OF_THE_SPREAD if submodel else _OF_THE_MEAN
        yield Part(
            "half", words, [one for row in rows if row.submodel == submodel for one in parameter(terms, row)]
        )


def _halves(terms: Terms) -> Iterator[Part]:
    """The chance of an outcome above zero, and the mean of those that are."""
    chances, amounts = [], []
    for table in terms.result.summaries.two_parts:
        for profile in table.profiles:
            if len(profile.settings) != 1 or not isinstance((setting := profile.settings[0]).value, str):
                continue
            own = (terms.setting(setting),)
            chances.append(level(profile.chance)._replace(names=own))
            amounts.append(level(profile.amount)._replace(names=own))
            if not (compared := profile.comparison) or table.baseline is None:
                continue
            baseline = str(value_of(table.profiles[table.baseline].settings[0].value))
            names = (terms.setting(setting, baseline, only=len(table.profiles) == 2),)
            if difference := compared.chance_difference:
                chances.append(Claim(difference, "difference", difference.name, names))
            if ratio := compared.amount_ratio:
                amounts.append(Claim(ratio, "ratio", ratio.name, names))
    if terms.result.summaries.two_parts:
        yield from (Part("half", *one) for one in ((_ANY, chances), (_IF_ANY, amounts), (_SOME_ROWS, [])))


def _moved(main: list[Claim], moves: Iterable[Move]) -> list[Claim]:
    return _placed(main, {move.before.name: move.after for move in moves})


def _placed(main: list[Claim], moved: dict[str, Position]) -> list[Claim]:
    return [
        claim._replace(
            estimate=replace(
                claim.estimate,
                centre=after.centre,
                intervals=(after.interval,),
                tails=after.tails,
                sd=None,
                median=None,
                mode=None,
            )
        )
        for claim in main
        if (after := moved.get(claim.estimate.name))
    ]
