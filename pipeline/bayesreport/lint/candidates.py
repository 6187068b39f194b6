"""Every estimate that a quoted one could be, each with the signs that speak for it or against it.

A sign is a short name, such as "another variable". `matching.py` weighs them together.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from bayesreport.lint.chances import chances
from bayesreport.lint.claims import Claim, Claims, Kind, Part
from bayesreport.lint.cues import Cues, Said
from bayesreport.lint.derived import between_levels, sizes_in
from bayesreport.lint.mentions import Mention
from bayesreport.lint.names import NAMED, UNNAMED, Name, stems
from bayesreport.lint.readings import AGREEING, NEAR, RATIOS, STALE, Reading, is_in_points, is_in_reach, readings
from bayesreport.lint.sides import (
    factor_of,
    is_negated,
    is_plainly_of,
    own_words,
    says,
    sides,
    stated_turn,
    turns,
    unheld,
)

_FITS: dict[Said, tuple[Kind, ...]] = {
    "odds ratio": ("odds ratio", "pooled"),
    "ratio": ("ratio", "pooled"),
    "hazard ratio": ("hazard ratio",),
    "i squared": ("i squared",),
    "multiple": (*RATIOS, "pooled"),
    "coefficient": ("coefficient", "slope", "pooled"),
    "difference": ("difference", "slope", "pooled"),
    "sd": ("sd",),
    "correlation": ("correlation",),
    "chance": ("level",),
    "foreign": (),
    "": (*RATIOS, "coefficient", "slope", "difference", "level", "pooled", "sd", "other"),
}
# These show that a number is another quantity, unless some part of it agrees.
_RULING_OUT = {"rescaled", "another unit", "change within a group", "scenario stated False, other True"}
WELL_NAMED = f"named {NAMED}, best {NAMED}"
_VAGUE = ("", "difference", "sd")
# The words that tell one sort of ratio from another.
_MEASURES = re.compile(
    r"\b(?:(?P<odds>odds)|(?P<hazard>hazard)|(?P<risk>risk|likel|probab|chance)|(?P<time>time\b|longe|shorte|as long))"
)
_MODELLED = re.compile(
    r"posterior|credib|cri\b|hdi|hpd|estimat|predict|expect|forecast|pooled|model|fitted|would|should|extrapolat|impl[yi]"
    r"|(?<!un)adjust|standardi[sz]ed|marginal|(?:overall|summary|combined) effect|random.effects"
)
_WITHIN = re.compile(
    r"\b(?:gain(?:ed| was)|lost|grew|rose|fell|dropped|improved)(?: by)? +#(?!.*\b(?:more|less)\b)"
)
_A_CHANCE = re.compile(r"probab|chance|\b(?:sure|certain)\b")
_AN_END = re.compile(r"\bas \w+ as #|anywhere|\bup to #|\b(?:limits?|bounds?|interval)\b")
_BRACKETS = re.compile(r"[(\[][^)\]]*[)\]]")
_OF_AN_EFFECT = re.compile(r"effect|associat|estimat|posterior|\b(?:per|each|every)\b")
_PER = re.compile(
    r"\b(?:per|each|every)(?: (?:extra|additional|further|one|[\d,.]+))*[ -]"
    r"((?:year|month|week|day|hour|minute|kilo|centi|milli|gram|pound|metre|meter|mile|inch|foot|kg|lb|[ck]m)\w*)",
    re.I,
)


class Candidate(NamedTuple):
    """`part` is the one that it belongs to, if the words call that."""

    reading: Reading
    signs: list[str]
    part: Part | None = None


def is_modelled(mention: Mention) -> bool:
    """Whether its words say that a model made it."""
    return bool(
        _MODELLED.search(
            f"{mention.earlier} {mention.before} {mention.after}".lower() + mention.interval_words
        )
    )


def candidates(mention: Mention, said: Cues, known: Claims, previous: str) -> list[Candidate]:
    """`previous` is the sentence before. A subgroup or a variation that the words do not call can only agree."""
    called = _called(mention, known)
    words = _Words(mention, said, known, known.claims, previous)
    # Most numbers are right, and so many digits do not agree by chance.
    if mention.ends[1:] and (same := [one for one in words.candidates(exact=True) if one.reading.digits > 5]):
        return same
    found = []
    for reading, signs, _ in words.candidates():
        for part, phrase in called[:1]:
            # A level that makes a subgroup may itself be the subject, as in "women scored 3 more than men".
            own = reading.claim.strength(stems(phrase.title())) == NAMED
            signs += ["not the part", f"not the {part.kind}, {'its subject' if own else 'apart'}"]
        found.append(Candidate(reading, signs))
    for part in known.parts:
        if any(part is one for one, _ in called):
            inside = _Words(without(part, mention), said, known, part.claims, previous)
            several = ["several parts"] * (len({one.called for one, _ in called}) > 1)
            found += [
                Candidate(reading, [*signs, "called part", f"called {part.kind}", *several], part)
                for reading, signs, _ in inside.candidates()
            ]
        elif says(part.level, words.own):
            named = _Words(mention, said, known, part.claims, previous).candidates()
            found += [Candidate(one.reading, [*one.signs, "hinted subgroup"], part) for one in named]
        else:
            agreeing = _Words(mention, said, known, part.claims, previous).candidates(exact=True)
            found += [
                Candidate(one, [*signs, f"uncalled {part.kind}", *["uncalled, alone"] * (not mention.ends)])
                for one, signs, _ in agreeing
            ]
    found += _lesser(mention, said, known, previous)
    # A sign is lost only if the words allow no reading that keeps it, and say what kind of estimate it is.
    kept = [one for one in found if one.reading.far <= 1 and not one.reading.mirrored]
    subjects = {one.reading.claim.subject for one in kept}
    explained = any(WELL_NAMED in one.signs for one in kept) or not (said.kind or mention.ends)
    return [
        one
        for one in found
        if "sign lost" not in one.signs or not (explained or one.reading.claim.subject in subjects)
    ]


def without(part: Part, mention: Mention) -> Mention:
    earlier, before, after = map(part.without, (mention.earlier, mention.before, mention.after))
    return mention._replace(earlier=earlier, before=before, after=after)


def _lesser(mention: Mention, said: Cues, known: Claims, previous: str) -> Iterator[Candidate]:
    """They must be near, and the sentence must call their sort and name all that they are of."""
    whole = f"{mention.earlier} {mention.before} {mention.after}"
    for part in known.lesser:
        if part.called.search(whole.lower()) and (part.kind == "step" or not mention.ends):
            named = [claim for claim in part.claims if claim.strength(stems(whole))]
            plain = said._replace(kind="", direction=1, step=None)
            for reading, signs, _ in _Words(mention, plain, known, named, previous).candidates():
                if reading.far <= 1 and not any(sign.startswith("scenario stated False") for sign in signs):
                    own = [f"lesser {part.kind}", f"lesser, said '{said.kind}'"]
                    yield Candidate(reading, [*signs, *own], part)


def _called(mention: Mention, known: Claims) -> list[tuple[Part, str]]:
    """The parts that the nearest words call, each with those words."""
    for words in (f"{mention.before}# {mention.after}".lower(), mention.earlier.lower()):
        if named := [(part, found[0]) for part in known.parts if (found := part.called.search(words))]:
            # An interaction is told by naming the subgroups that it compares.
            return [one for one in named if one[0].kind == "interaction"] or named
    return []


class _Words:
    """One mention, set against the claims of the main analysis or of one part."""

    def __init__(
        self, mention: Mention, said: Cues, known: Claims, claims: list[Claim], previous: str
    ) -> None:
        if said.step and f"{said.step:g}" in known.units:
            said = said._replace(step=None)
        self.mention, self.said, self.known = mention, said, known
        self.claims, self.previous = claims, previous
        self.text = own_words(mention)
        self.own = stems(self.text)
        self.per_cent = any(figure.number.is_percentage for figure in mention.figures)
        relative = said.kind == "difference" and self.per_cent and not said.points
        self.fits = _FITS[said.kind] + (RATIOS if relative else ())

    def candidates(self, *, exact: bool = False) -> Iterator[Candidate]:
        mention, said = self.mention, self.said
        is_share = bool(mention.centre and not mention.ends and 0 <= mention.centre.number.value <= 1)
        is_chance = said.kind == "chance" or (is_share and _A_CHANCE.search(mention.block.words))
        for claim in self.claims:
            for reading, signs in chances(mention, said, claim, self.known) if is_chance else ():
                if reading.agrees or not exact:
                    signs += ["another kind, chance"] * (said.kind != "chance")
                    yield Candidate(reading, [*signs, *self._naming(claim), *_agreement(reading)])
            # Words for the kind can be misread, so one of another kind counts too if it is near.
            fits = claim.kind in self.fits
            if (self.per_cent and not self._takes_per_cent(claim)) or (
                not fits and (exact or (said.kind == "foreign" and not mention.ends))
            ):
                continue
            named = fits and not exact and claim.strength(self.own) == NAMED
            if named or is_in_reach(mention, said, claim, *(AGREEING if exact else STALE if fits else NEAR)):
                found = self._of(mention, claim, exact=exact)
                yield from (one for one in found if fits or one.reading.agreeing or one.reading.shift < 0.35)
            if mention.centre and not (mention.ends or exact) and fits and _AN_END.search(self.text):
                for end in ("lower", "upper"):
                    alone = mention._replace(centre=None, ends=(mention.centre,), interval_words=end)
                    for one in self._of(alone, claim, exact=False):
                        yield Candidate(one.reading, [*one.signs, "as an end"])
        if mention.centre and not exact:
            for claim in between_levels(mention, [one for one in self.claims if one.kind in self.fits]):
                yield from self._of(mention._replace(ends=(), sd=None), claim, exact=False)

    def _takes_per_cent(self, claim: Claim) -> bool:
        if claim.kind in RATIOS or (claim.kind == "pooled" and self.said.directed):
            return True
        centre = claim.estimate.centre
        share = claim.kind in ("level", "difference") and (self.known.of_shares or self._are_levels_shares)
        return share or centre.scale.startswith("proportion") or is_in_points(centre)

    def _of(self, mention: Mention, claim: Claim, *, exact: bool) -> Iterator[Candidate]:
        stated = stated_turn(mention, claim)
        found = [
            one
            for one in readings(mention, self.said, claim, turns(mention, claim))
            if one.agrees or not exact
        ]
        # A comparison is turned against its words only where that makes it right, or a ratio is upside down.
        if not (claim.kind in RATIOS and any(one.mirrored and one.turn == 1 for one in found)):
            found = [one for one in found if one.agrees or one.turn == 1 or stated != 1]
        # Readings that come to the same numbers are one candidate, and the plainest stands for them.
        found.sort(key=lambda one: (one.turn == -stated, one.sign != (self.said.direction or 1)))
        once = {tuple(pair.quantity.value for pair in one.pairs): one for one in reversed(found)}
        shared = [*self._kind(claim), *self._naming(claim), *self._setting(claim)] if found else []
        for one in once.values():
            way = [f"turn {one.turn}, stated {stated}"] if claim.estimate.no_effect is not None else []
            way += ["signed by no word"] * (one.sign == -1 and not self.said.direction)
            way += ["part unread"] * (len(one.pairs) < len(self.mention.figures) and not claim.implied)
            way += ["plainly its own, sign lost"] * (one.mirrored and is_plainly_of(claim, self.text))
            way += ["exact, but misnamed"] * (one.agrees and "another variable, named 0" in shared)
            signs = [*shared, *way, *_agreement(one), *_distance(one)]
            if one.agreeing or _RULING_OUT.isdisjoint(signs):
                yield Candidate(one, signs)

    def _kind(self, claim: Claim) -> Iterator[str]:
        said, kind = self.said, claim.kind
        yield f"'{said.kind}' for {kind}"
        if kind not in self.fits:
            yield from ("another kind", f"another kind, said '{said.kind}'")
        elif self.claims is self.known.claims and self._fitting == {claim.subject}:
            yield "only one of its kind"
        yield from ["per cent for ratio, undirected"] * (kind in RATIOS and self.per_cent and not said.directed)
        yield from [f"opposite, outcome named {bool(self.own & self.known.outcome)}"] * claim.opposite
        lower, reference = self.text.lower(), sides(self.text)[1]
        if kind in RATIOS and said.kind not in RATIOS:
            sort = "time ratio" if claim.estimate.kind == "time ratio" else kind
            yield from (f"'{word}' for {sort}" for word in self._measures or ["no measure"])
        elif kind == "difference" and self.per_cent:
            yield f"per cent for difference, points {said.points}"
        if said.kind == "difference" and factor_of(claim) and not reference:
            # "The treated group gained 7 lb" compares it with nothing.
            yield from ["change within a group"] * bool(_WITHIN.search(lower))
        if kind == "level":
            yield from ["compared for level"] * bool(reference or said.directed)
        elif not said.kind and claim.estimate.no_effect is not None:
            worded = reference or self.mention.level or _OF_AN_EFFECT.search(lower)
            yield f"'' for an effect, worded {bool(worded)}"
        if re.search(r"\b(?:per|each|every)\b", lower) and claim.estimate.no_effect is not None:
            yield "step for a factor" if factor_of(claim) else "step for a slope"
        if re.search(r"\b(?:pooled|overall|summary|combined)\b", lower):
            yield f"pooled, nameless {not claim.names}"
        if claim.adjusted or claim.needs:
            yield "adjusted, said" if self.mention.level or is_modelled(self.mention) else "adjusted, unsaid"
        yield from ["implied"] * claim.implied

    @cached_property
    def _fitting(self) -> set[str]:
        return {one.subject for one in self.claims if one.kind in self.fits}

    @cached_property
    def _measures(self) -> list[str]:
        return sorted({str(found.lastgroup) for found in _MEASURES.finditer(self.text.lower())})

    @cached_property
    def _are_levels_shares(self) -> bool:
        """A rate for each head is often given in per cent."""
        levels = [one.estimate.centre.value for one in self.claims if one.adjusted]
        return bool(levels) and all(0 < value < 1 for value in levels)

    @cached_property
    def _names(self) -> set[Name]:
        return {name for claim in self.claims for name in claim.names if name.variable}

    @cached_property
    def _best_named(self) -> int:
        return max((one.strength(self.own) for one in self.claims if one.kind in self.fits), default=UNNAMED)

    def _naming(self, claim: Claim) -> Iterator[str]:
        mention, known, own = self.mention, self.known, self.own
        strength = claim.strength(own)
        if not claim.names:
            yield f"nameless, best {self._best_named}"
            yield from ["nameless, outcome named"] * bool(own & known.outcome)
        else:
            yield f"named {strength}, best {max(self._best_named, strength)}"
            wider = (("earlier", unheld(mention.earlier)), ("in sentence", unheld(mention.block.text)))
            for where, text in (*wider, ("before", self.previous)) if strength < NAMED else ():
                if (far := claim.strength(stems(text))) > strength:
                    yield f"named {far} {where}"
                    break
        if claim.subject == known.claims[0].subject:
            yield f"leading, named {strength}"
        if strength == UNNAMED and claim.names and not mention.ends:
            yield (
                f"unnamed and alone, said '{self.said.kind}'"
                if self.said.kind in _VAGUE
                else "unnamed and alone"
            )
        if claim.is_prediction:
            yield f"{'illustration' if claim.subject == 'illustration' else 'prediction'}, named {strength}"
        elif not any(name.variable for name in claim.names) and claim.names:
            yield f"no column, named {strength}"
        variables = {name.variable for name in claim.names if name.variable}
        if "interaction" in self.text.lower() or "×" in mention.block.row:
            yield "interaction, said" if len(variables) > 1 else "interaction, said of none"
        elif len(variables) > 1 and not claim.is_prediction:
            yield f"interaction, unsaid, named {strength}"
        if "respectively" in self.text:
            yield "respectively"
            return
        # A further clause may name anything.
        near = stems(unheld(f"{mention.before} {_BRACKETS.sub('', mention.after).partition(', ')[0]}"))
        rest = near - known.outcome - claim.words
        others = (name for name in self._names if name.variable not in variables)
        if not claim.settings and any(name.strength(rest) == NAMED for name in others):
            yield from (
                f"another variable, named {strength}",
                f"another variable, interval {bool(mention.ends)}",
            )
        yield from self._levels(claim)

    def _levels(self, claim: Claim) -> Iterator[str]:
        subject, reference = (stems(words) for words in sides(self.text))
        for name in (name for name in claim.names if name.variable):
            levels = {
                level
                for one in self.known.names
                if one.variable == name.variable
                for level in (one.level, one.baseline)
            }
            others = [one for one in levels - {name.level, name.baseline} if says(one, self.own)]
            if others and not claim.implied:
                as_reference = any(says(one, reference) for one in others)
                yield "another level as reference" if as_reference else "another level"
            if name.baseline:
                yield f"level {says(name.level, self.own)}, baseline {says(name.baseline, self.own)}"
                against = reference or stems(sides(self.mention.earlier)[1])
                if (
                    len(levels - {frozenset()}) > 2
                    and against
                    and not says(name.baseline, self.own | against)
                ):
                    yield "unknown reference"
            elif claim.kind == "level":
                if says(name.level, reference) and not says(name.level, subject):
                    yield "level as reference"
                # A level "yes" goes by its variable's name, which "without" turns into the other level.
                yield from ["level negated"] * (not name.level and is_negated(self.text))

    def _setting(self, claim: Claim) -> Iterator[str]:
        """Any other number among the words must set the scenario, or be a threshold, a step or part of a name."""
        mention, said, units = self.mention, self.said, self.known.units
        if claim.needs:
            yield "needed words" if claim.needs.search(mention.block.words) else "needed words absent"
        named = units | claim.words
        sizes = sizes_in(mention) - {tail.threshold.value for tail in claim.estimate.tails}
        sizes = {size for size in sizes if f"{size:g}" not in named}
        if claim.settings:
            yield claim.scenario_sign(sizes or {one.value for one in mention.scene})
            return
        sloped = any(name.variable for name in claim.names) and claim.kind != "level" and not factor_of(claim)
        # A number in words, as in "the two groups", matters only where it could be a step.
        sizes &= sizes if sloped else {one.value * 100**one.is_percentage for one in mention.others}
        sizes -= {1, said.step, claim.step, *[1000] * (stems("thousand") <= units)}
        if sizes:
            yield f"another size, slope {sloped}, interval {bool(mention.ends)}"
        if sloped and units:
            own = units.union(named, self.known.outcome, *(name.hints for name in claim.names))
            yield from ["another unit"] * any(not stems(unit) <= own for unit in _PER.findall(self.text))
        yield from ["step for no slope"] * bool(said.step and not sloped)


def _agreement(reading: Reading) -> Iterator[str]:
    """A lone 0.5 is bound to agree with something, and six digits are not."""
    if reading.agrees:
        yield "agrees"
        yield from (f"agrees in {count} digits" for count in range(2, min(reading.digits, 6) + 1))
    elif reading.agreeing:
        yield from (f"partly agrees in {count} digits" for count in range(1, min(reading.digits, 5) + 1))


def _distance(reading: Reading) -> Iterator[str]:
    if reading.agrees:
        return
    if reading.mirrored:
        yield "sign lost"
    else:
        yield from _beyond("far", reading.far, (0.1, 0.25, 0.5, 0.75, 1, 1.5, 2))
        yield from _beyond("far in sds", reading.distance, (6, 12))
        yield from _beyond("shift", reading.shift, (0.25, 0.35, 0.5))
    if not reading.agreeing:
        yield from _beyond("widening", reading.widening, (1.2, 1.45, 2, 3))
    yield from ["rescaled"] * reading.rescaled
    yield from ["crossed"] * (reading.crossed and not reading.mirrored)


def _beyond(name: str, value: float, marks: tuple[float, ...]) -> Iterator[str]:
    return (f"{name} over {mark}" for mark in marks[: bisect_left(marks, value)])
