"""Phrases around a user's label or level that stay grammatical whatever it is.

A label's spelling only chooses between two phrasings of the same thing, so a wrong guess costs style and not sense.
"""

import calendar
import re
from collections.abc import Sequence


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PLURAL = re.compile(r"\b(?:[a-z]{2,}(?<![sui])(?<!ic)s|people|children|men|women)\b", re.IGNORECASE)
_SINGULAR_IN_S = re.compile(
    r"\b(?:species|series|diabetes|gas|bias|news|lens|means|measles)\b", re.IGNORECASE
)
_AFTER_HEAD = re.compile(
    r" (?:of|per|in|on|at|for|to|by|from|with|between|where|across|since|who|that)\b.*"
    r"| \(.*| (?:[a-z]+(?<!e)ed|absent|lost|sold|spent)$"
)
_NEEDS_ARTICLE = re.compile(r"(?:number|share|proportion|percentage|amount|rate|level|price|cost) of ")
_ARTICLE = re.compile(r"^(?:the|an?) ")
_SORT_OF = re.compile(r"^(\w+) of .*")  # "type of ship", whose level C is "type C"
_WORD = re.compile(r"[^\W\d_]{3,}(?:[ '’-][^\W_]+)*|[^\W\d_]+(?:[ '’-][^\W\d_]+)+")
_NUMERIC = re.compile(r"\d[\d.,:–+-]*(?:st|nd|rd|th| to [\d.,]+)?")
_DATE = re.compile(rf"(?:\d+ )?(?:{'|'.join(calendar.month_name[1:])})(?: \d{{4}})?")
_ANSWERS = _words("yes no true false none other others unknown both neither any all never always")
_PERIODS = _words("before after pre post")
_DEGREES = _words(
    "low lower medium middle mid moderate high higher small large big short long light heavy new old "
    "early late good fair poor bad mild severe first second third"
)
_CONTROLS = _words("placebo control ctrl sham untreated baseline standard usual")
# A yes-or-no column with such a name does not say what its yes is.
_NO_EVENT = _words(
    "y status outcome result class label target type group category state sex gender arm code flag value"
)


def is_plural(label: str) -> bool:
    """Whether the noun at the head of a label looks plural, as in "ticks per chick" and "days absent"."""
    *_, head = re.split("[ -]", _AFTER_HEAD.sub("", label))
    return bool(_PLURAL.fullmatch(head)) and not head.isupper() and not _SINGULAR_IN_S.fullmatch(head)


def be(label: str) -> str:
    return "are" if is_plural(label) else "is"


def without_article(label: str) -> str:
    return _ARTICLE.sub("", label)


def with_article(label: str) -> str:
    """Only where a label needs one: "the number of deaths", but "rainfall"."""
    return f"the {label}" if _NEEDS_ARTICLE.match(label) else label


def measure_of(measure: str, label: str) -> str:
    """A singular noun phrase: "the mean weight", but "the mean of sales"."""
    return f"the {measure} of {label}" if _stands_apart(label) else f"the {measure} {without_article(label)}"


def mean_of(measure: str, label: str, counted: bool, from_name: bool) -> str:
    """The same, where the label may be of things that are counted: "the mean number of breaks".

    A count's column is often named for something else, as "doctor" is for visits, so such a name is quoted.
    """
    if counted and from_name and not is_plural(label):
        return measure_of(measure, quoted(label))
    return (
        f"the {measure} number of {without_article(label)}"
        if counted and _stands_apart(label)
        else measure_of(measure, label)
    )


def expected(label: str, counted: bool = False) -> str:
    """A singular noun phrase for an outcome's expected value."""
    if not _stands_apart(label):
        return f"the expected {without_article(label)}"
    return f"the expected number of {without_article(label)}" if counted else measure_of("mean", label)


def _stands_apart(label: str) -> bool:
    return is_plural(label) or label.startswith("“")


def quoted(text: str) -> str:
    return text if text.startswith("“") and text.endswith("”") else f"“{text}”"


def names_an_event(label: str, level: str) -> bool:
    """Whether the label alone says what happens at this level of a yes-or-no outcome, as "relapse" does at "yes"."""
    return level.casefold() in ("1", "yes", "true") and label.rpartition(" ")[2].casefold() not in _NO_EVENT


def are_flags(levels: Sequence[str]) -> bool:
    return {one.casefold() for one in levels} in ({"0", "1"}, {"no", "yes"}, {"n", "y"}, {"false", "true"})


def is_word(level: str) -> bool:
    """Whether a level says what it is without its column's name, as "placebo" does and "B" or "high" does not."""
    spelt = _WORD.fullmatch(level) and not (level.isupper() and len(level) < 3)
    return bool(spelt or (len(level) > 1 and level.isalpha() and not level.isascii())) and (
        level.casefold() not in _ANSWERS | _DEGREES | _PERIODS
    )


def is_topic(level: str, other: str, question: str) -> bool:
    """Whether a comparison is about this level, and not the `other`, which is a control or is named later."""

    def rank(name: str) -> tuple[bool, int]:
        found = is_word(name) and re.search(rf"\b{re.escape(name)}", question, re.IGNORECASE)
        return name.casefold().split(" ")[0] in _CONTROLS, found.start() if found else len(question)

    return rank(level) < rank(other)


def level_name(label: str, level: str, among: Sequence[str] = ()) -> str:
    """A noun phrase for a level of the column `label`: "placebo", "page B", "the high dose group"."""
    if is_word(level) and not _among_codes(label, level, among):
        adjectives = any(is_word(one) and (one.endswith("ed") or "-" in one) for one in (level, *among))
        return f"the {level} group" if adjectives else level
    if level.casefold() in _DEGREES:
        kind = "" if any(map(is_word, among)) else f"{without_article(label)} "
        return f"the {level.lower()} {kind}group"
    if _is_code(label, level):
        label = _SORT_OF.sub(r"\1", without_article(label))
    plain = level.isalnum() and level.casefold() not in _ANSWERS
    return f"{without_article(label)} {level if plain else quoted(level)}"


def arm_name(label: str, level: str, among: Sequence[str]) -> str:
    """What cases can be assigned to: "the placebo group", "page B"."""
    if level.casefold() in ("yes", "true"):
        return label
    name = level_name(label, level, among)
    if level.casefold() in _ANSWERS and any(map(is_word, among)):
        return f"the {quoted(level)} group"
    return _group(level) if name == level else name


def _group(level: str) -> str:
    """Several words with a capital would run into the sentence around them."""
    return f"the {quoted(level) if ' ' in level and level[0].isupper() else level} group"


def stated(level: str) -> str:
    """A level after "is": in quotation marks, unless it reads as a word or a number."""
    return level if is_word(level) or _NUMERIC.fullmatch(level) else quoted(level)


def at_level(label: str, level: str, again: bool = False, among: Sequence[str] = ()) -> str:
    """The rows at a level: "in the placebo group", "for page B", "where smoker is “yes”".

    With `again`, the sentence has already named the column. A level `among` others is named as they are.
    """
    if _DATE.fullmatch(level):
        return f"for {level}"
    if _among_codes(label, level, among):
        return f"for {level_name(label, level, among)}"
    if not all(_reads_alone(label, one) for one in (level, *among)):
        return where(label, level, again, among)
    if level.casefold() in _PERIODS:
        return f"in the “{level.lower()}” period"
    if is_word(level):
        return f"for {level}" if all(map(is_plural, (level, *among))) else f"in {_group(level)}"
    if level.casefold() in _DEGREES:
        return f"in {level_name(label, level, among)}"
    return f"for {level_name(label, level)}"


def where(label: str, level: str, again: bool = False, among: Sequence[str] = ()) -> str:
    """The rows at a level, in the one form that cannot be taken for another column's."""
    subject = ("they" if is_plural(label) else "it") if again else label
    bare = all(stated(one) == one for one in (level, *among))
    return f"where {subject} {be(label)} {level if bare else quoted(level)}"


def rather_than(label: str, level: str, baseline: str) -> str:
    return f"{where(label, level)} rather than {stated(baseline)}"


def _reads_alone(label: str, level: str) -> bool:
    return is_word(level) or _is_code(label, level) or level.casefold() in _PERIODS | _DEGREES


def _is_code(label: str, level: str) -> bool:
    return (
        level.isalpha() and level.isupper() and level.casefold() not in _ANSWERS and not _stands_apart(label)
    )


def _among_codes(label: str, level: str, among: Sequence[str]) -> bool:
    return level.isalpha() and any(_is_code(label, one) and not is_word(one) for one in among)


def than(label: str, level: str, baseline: str, among: Sequence[str] = ()) -> str:
    """What follows "higher": "for page B than for page A"."""
    first = at_level(label, level, among=(*among, baseline))
    return f"{first} than {at_level(label, baseline, first.startswith('where '), (*among, level))}"
