"""The probabilities of a result that a quoted one could be. Each is known by its estimate, threshold and side."""

import math
import re
from collections.abc import Iterator

from bayesreport.lint.claims import Claim, Claims
from bayesreport.lint.cues import Cues
from bayesreport.lint.derived import SPELT
from bayesreport.lint.mentions import Mention
from bayesreport.lint.names import stems
from bayesreport.lint.readings import Pair, Reading, is_in_points
from bayesreport.lint.sides import factor_of, own_words
from bayesreport.result.quantity import Tail, restated

_OF_AN_EFFECT = re.compile(
    r"posterior|effect|slope|coef|ratio|\b[or]r\b|differen|benefi|superior|direction|[α-ω]|\bpr? ?\(|y that"
)
_OF_DIRECTION = re.compile(
    r"benefi|superior|effective|direction|\bpd\b|harm|positive|negative|better|worse|higher|increas|improv|more"
    r"|rais|outperf|beat|\bwin|exceed|greater|protect|probability that"
)
_OF_A_SIZE = re.compile(
    r"meaningful|importan|clinical|worthwhile|equival|negligible|within|\brope\b|substantial|twice"
    r"|\b(?:best|worst|highest|lowest|large|small|both|all)\b|non-?inferior"
)
_SIDE = re.compile(
    r"(?P<below>below|less|under|fewer|lower|negative|smaller|at most|[<≤])|above|exceed|over|more|greater"
    r"|higher|positive|least|[>≥]"
)
_SPELT = {"zero": 0.0, "one": 1.0, "unity": 1.0, **SPELT}
_SPELT_THRESHOLD = re.compile(
    rf"(?:above|below|than|exceed\w*|under|over|least) (?:a )?({'|'.join(_SPELT)})\b(?!-)"
)


def chances(mention: Mention, said: Cues, claim: Claim, known: Claims) -> Iterator[tuple[Reading, list[str]]]:
    """Each tail that the words allow, and its complement where they leave the side open; with their signs."""
    if not (mention.centre and claim.estimate.tails):
        return
    text, written = own_words(mention).lower(), mention.centre.number.value
    stated = {one.value for one in mention.others if f"{one.value:g}" not in claim.words}
    stated |= {_SPELT[word] for word in _SPELT_THRESHOLD.findall(text)}
    stated |= {size for word, size in (("halv", 0.5), ("doubl", 2.0)) if word in text}
    loose = mention.before.endswith("about ")
    for tail in claim.estimate.tails:
        forms = _forms(claim, tail)
        met = {
            one for one in stated if any(math.isclose(one, to, abs_tol=1e-9, rel_tol=1e-6) for to in forms)
        }
        if met:
            signs = ["threshold stated"]
        elif tail.threshold.value == (claim.estimate.no_effect or 0) and claim.kind != "level":
            signs = ["direction said" if said.directed or _OF_DIRECTION.search(text) else "direction unsaid"]
            signs += ["chance of a size"] * bool(_OF_A_SIZE.search(text))
            signs += ["chance of an event"] * _is_of_an_event(text, known)
        else:
            signs = ["threshold unstated"]
        signs += ["another threshold"] * bool(stated - met - claim.settings)
        signs += ["chance of an effect"] * bool(_OF_AN_EFFECT.search(text))
        if claim.settings:
            signs.append(claim.scenario_sign(stated - met or {one.value for one in mention.scene}))
        for complement in _sides(claim, tail, stated, text):
            chance = tail.probability
            chance = restated(chance, f"1 − {chance.name}", "", -1, 1) if complement else chance
            reading, gap = (
                Reading.of_a_chance(claim, Pair(mention.centre, chance, loose=loose, bound=mention.bound)),
                abs(written - chance.value),
            )
            far = [f"chance off by {mark}" for mark in (0.05, 0.1, 0.2, 0.3, 0.5) if gap > mark]
            if reading.agrees or "threshold unstated" not in signs:
                yield reading, [*signs, *far, *["complement"] * complement]


def _is_of_an_event(text: str, known: Claims) -> bool:
    """As in "the chance of relapse" or "of having had it", and unlike "the chance of being better"."""
    event = re.search(r"(?:probability|chance) of (\S+)([^#,;]*)", text)
    if not event:
        return False
    happening = event[1].endswith("ing") and not any(one.search(event[0]) for one in (_OF_DIRECTION, _SIDE))
    return happening or bool(stems(event[1]) & known.outcome)


def _forms(claim: Claim, tail: Tail) -> set[float]:
    """A ratio's threshold of 0.8 is also a reduction of 20%."""
    threshold = tail.threshold.value
    forms = {threshold, abs(threshold), threshold * 1000, *[threshold / 100] * is_in_points(tail.threshold)}
    if tail.threshold.scale == "proportion difference":
        forms.add(abs(threshold) * 100)
    if claim.estimate.no_effect == 1:
        forms |= {abs(1 - threshold), math.log(threshold) if threshold > 0 else 0}
    elif claim.kind == "pooled":
        forms.add(math.exp(min(threshold, 300)))
    return forms


def _sides(claim: Claim, tail: Tail, stated: set[float], text: str) -> tuple[bool, ...]:
    """Whether it is the tail's complement: either, where the words leave the side open."""
    sides = list(_SIDE.finditer(text))
    signed = tail.threshold.value in stated or bool(sides and sides[0][0] in ("positive", "negative"))
    if tail.side == "exactly":
        return (False,)
    if signed and len(sides) == 1 and not factor_of(claim):
        return (bool(sides[0]["below"]) != (tail.side in ("below", "at_most")),)
    return (False, True)
