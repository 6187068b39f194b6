"""What a classifier sees of a sentence. Training and linting share this, so a change here needs `make wording`."""

import math
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import pairwise

from bayesreport.lint.clauses import AUXILIARIES
from bayesreport.lint.vocabulary import CLAUSE_ENDS, Token

# These colour each word up to the end of their clause.
_SCOPES = frozenset({"NOT", "HENCE", "SHOWS", "IF", "MAY", "WILL", "MISTAKE", "BECAUSE", "BUT"})
_LITTLE = frozenset({"the", "a", "an", "this", "these", "that", "its", "their", "of"}) | AUXILIARIES
_ROOT = 5
_USUAL_COUNT = 60

# A name, and the positions of the two tokens that it rests on.
Feature = tuple[str, int, int]


def features(tokens: Sequence[Token]) -> Iterator[Feature]:
    """Words, their kinds, and pairs of them: adjacent (`a b`), in order (`A>B`) and in scope (`A:b`)."""
    last_of_kind: dict[str, int] = {}
    scopes: dict[str, int] = {}
    quoted = False
    for at, (word, stem, kind, _, _) in enumerate(tokens):
        general = kind or stem
        yield stem, at, at
        if word != stem:
            yield f"={word}", at, at
        if len(stem) > _ROOT:
            yield f"{stem[:_ROOT]}-", at, at
        if general in CLAUSE_ENDS:
            scopes = {}
        for scope, opened in scopes.items():
            yield f"{scope}:{general}", opened, at
        if kind in _SCOPES:
            scopes[kind] = at
        quoted ^= word == '"'
        if kind:
            yield kind, at, at
            if quoted:
                yield f'":{kind}', at, at
            for earlier, there in last_of_kind.items():
                yield f"{earlier}>{kind}", there, at
            last_of_kind[kind] = at
    for at, (first, second) in enumerate(pairwise(tokens)):
        yield f"{first.stem} {second.stem}", at, at + 1
        if first.kind or second.kind:
            yield f"{first.kind or first.stem} {second.kind or second.stem}", at, at + 1
    # "Fits the data" is "fits data", and "the model is good" is "model good".
    full = [(at, token) for at, token in enumerate(tokens) if token.word not in _LITTLE]
    for (at, first), (there, second) in pairwise(full):
        if there > at + 1 and (first.kind or second.kind):
            yield f"{first.kind or first.stem} {second.kind or second.stem}", at, there


def setting(tokens: Iterable[Token]) -> set[str]:
    """The words and kinds that a claim stands among (`~a`), which may give its grounds or take it back."""
    return {f"~{name}" for token in tokens for name in (token.stem, token.kind) if name}


def damping(present: Set[str]) -> float:
    """What each feature counts for, so that a long sentence does not add up to a claim by chance."""
    return min(1.5, math.sqrt(_USUAL_COUNT / max(len(present), 1)))
