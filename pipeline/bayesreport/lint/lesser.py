"""A result's lesser numbers: the data's means and counts, and what stands beside an answer in its table.

A manuscript holds many like them that the result does not, so each sort needs words of its own in the sentence.
"""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from bayesreport.lint.claims import Claim, Part
from bayesreport.lint.names import STOCK, Name
from bayesreport.lint.terms import Terms, numbers_of
from bayesreport.result import Interval, Quantity
from bayesreport.result.effects import Effect
from bayesreport.result.summaries import Estimate, Setting

_MEAN = re.compile(r"\b(?:(?:sample|observed|raw|crude|unadjusted) )?(?:means?|averaged?)\b")
_BEST = re.compile(r"\b(?:best|highest|lowest|top)\b")
_LOSS = re.compile(r"expected (?:loss|shortfall)|regret")
_SUPPOSED = re.compile(r"\bwould\b")
_KAPLAN_MEIER = re.compile(r"kaplan")
# With no interval to measure a distance by, this share of the number stands in for half of one.
_REACH = 0.1


def lesser(terms: Terms) -> Iterator[Part]:
    effects = [answer.effect for answer in terms.result.summaries.answers if answer.effect]
    levels = [
        (one, terms.setting(one.setting)) for effect in effects if not effect.step for one in effect.levels
    ]
    yield Part("mean", _MEAN, list(_means(terms)))
    yield Part("best", _BEST, [_point(one.chance_best, name) for one, name in levels if one.chance_best])
    yield Part("loss", _LOSS, [_point(one.expected_loss, name) for one, name in levels if one.expected_loss])
    yield Part(
        "step", _SUPPOSED, [claim for effect in effects if effect.step for claim in _steps(terms, effect)]
    )
    counts = [
        _point(seen.events, name, at=seen.out_of)
        for one, name in levels
        if (seen := one.observed) and seen.events and seen.out_of
    ]
    if (survival := terms.result.summaries.survival) and survival.by:
        arms = [(arm, terms.setting(Setting(survival.by, arm.name))) for arm in survival.arms]
        counts += [_point(arm.events, name, at=arm.rows) for arm, name in arms]
        shares = (
            _point(share, name, at=time)
            for arm, name in arms
            for time, share in zip(survival.times, arm.kaplan_meier, strict=True)
            if share
        )
        yield Part("Kaplan-Meier", _KAPLAN_MEIER, list(shares))
    if event := "|".join(sorted(stem[:4] for stem in terms.outcome - STOCK if len(stem) > 2)):
        yield Part(
            "count", re.compile(rf"(?:\braw\b|in the data\b)(?=.*\b(?:{event}))|(?=\b(?:{event}))"), counts
        )


def _point(value: Quantity, *names: Name, sd: Quantity | None = None, at: Quantity | None = None) -> Claim:
    low, high = (replace(value, value=value.value * (1 + side * _REACH), form="number") for side in (-1, 1))
    estimate = Estimate(value.name, "", value, "mean", sd, (Interval("confidence", 0, low, high),))
    return Claim(estimate, "level", value.name, names, settings=frozenset([at.value] if at else []))


def _means(terms: Terms) -> Iterator[Claim]:
    described = terms.result.question.data.described
    if not described:
        return
    by = described.by
    groups = [(terms.setting(Setting(by, one or "")),) for one in described.groups] if by else []
    for line in described.lines:
        if line.kind == "mean" and line.variable:
            for group, entry in zip([*groups, ()], line.entries, strict=True):
                if entry:
                    yield _point(entry.value, terms.column(line.variable), *group, sd=entry.beside)


def _steps(terms: Terms, effect: Effect) -> Iterator[Claim]:
    """The mean outcome with the rows as they are, and with each a step on."""
    name, step = terms.column(effect.variable), effect.step.size.value if effect.step else 1
    sizes = frozenset(
        float(f"{size:.3g}") for size in (*numbers_of([one.setting for one in effect.levels]), step)
    )
    return (Claim(one.mean, "level", one.mean.name, (name,), settings=sizes) for one in effect.levels)
