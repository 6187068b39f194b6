"""The many ways of typesetting a number or a symbol, brought to the one spelling that the rules read.

Every reader's prose passes through here. That spelling is -12,400.5 and 3.2×10⁻⁴, R-hat, ESS_bulk and I^2.
A reader only says which characters are raised or lowered, by putting these marks around them.
"""

import re
import unicodedata

from bayesreport.lint.readers.text import Text, joined, pinned

# Unicode sets these code points aside for a program's own use.
_UP, _UP_END, _DOWN, _DOWN_END = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"
RAISED, LOWERED = _UP + _UP_END, _DOWN + _DOWN_END
MARK = re.compile(f"[{RAISED}{LOWERED}]")

_SUPERSCRIPTS = "⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹"
_THIN = "\u00a0\u2002-\u200a\u202f\u205f"
_DASHES = "-−‐‑‒–﹣－"

_INVISIBLE = re.compile(
    f"[\u00ad\u200b-\u200f\u2060-\u2064\ufeff\ud800-\udfff]|{_UP_END}{_UP}|{_DOWN_END}{_DOWN}"
)
# Ligatures, mathematical italics and full-width forms.
_VARIANT = re.compile("[\ufb00-\ufb04\U0001d400-\U0001d7ff\u210e\uff01-\uff5e]")
_R_HAT = re.compile(r"\bR ?[ˆ\u0302]|[ˆ\u0302] ?R\b|Ȓ|\bR\^(?=\s*[=<>≤≥≈]| [a-z])")
_SCRIPT_CHARACTERS = re.compile(f"(?P<raised>[{_SUPERSCRIPTS}]+(?:[,˒–-][{_SUPERSCRIPTS}]+)*)|[₀-₉]+")
_POWER_OF_TEN = re.compile(
    rf"(?:(?<=\d)(?P<times>\s?[×x*·⋅∙]\s?)|(?<![\d.,]))10(?:{_UP}\s?|\^\(?)"
    rf"(?P<minus>[{_DASHES}]\s?)?\+?(?P<power>\d{{1,3}})(?:\s?{_UP_END}|(?<=[(-]\d)\)|(?![.,]?\d))"
)
_SUPERSCRIPT = re.compile(f"{_UP}([^{_UP}{_UP_END}]{{0,80}}){_UP_END}")
_NOTE_MARK = re.compile(rf"[\d\s,;()\[\]*†‡§¶{_DASHES}]*|[a-z](?:,[a-z])*")
_TAKES_A_POWER = re.compile(r"(?:(?<![^\W\d_])[^\W\d_]{1,2}|sigma|tau|chi|_\w+)$")
_SUBSCRIPT = re.compile(rf"(?<=\S){_DOWN}(?=\S)")
_RAISED_DOT = re.compile(r"(?<![\d.·])\d++(\u2005?[·⋅∙•]\u2005?)(?=\d++(?![.·]\d))")
# An ordinary space also parts two numbers, so it groups digits only where no other number stands beside them.
_GROUPED = re.compile(
    rf"(?<![\w.,])\d{{1,3}}(?:[{_THIN}'’]\d{{3}}){{1,5}}(?!\d)"
    r"|(?<![\w.,])(?<!\d\s)(?<!\d\s[-−–])[1-9]\d{0,2}(?:\s\d{3}){1,5}(?!\s?[-−–]?\d)"
)
_GROUPED_DECIMALS = re.compile(r"(?<=\d\.\d{3})(?:[\u2006\u2009\u202f]\d{1,3}(?![\d.]))+")
# Neither thousands, nor a date's year, nor a list such as Beta(2,30), [12,15] or 1,2,3.
_DECIMAL_COMMA = re.compile(
    r"(?<![\w.,])(?<!\w[(\[])(?!(?<=[(\[])\d+,\d+[)\]])(?:0|\d++(?!,\d{3}(?!\d)|,(?:19|20)\d\d(?!\d)))(,)(?=\d++(?![.,]\d))"
)
_SPACE = re.compile(r"\s{2,}|[^\S ]")
# A dash is a sign unless it follows what it could join or be taken from. Some journals set a space after it.
_SIGN = re.compile(
    rf"(?<![^ (\[=,;:<>≤≥≈~/–])[{_DASHES[1:]}](?=[$€£]?\.?\d)|(?<=\de)[−–](?=\d)"
    r"|(?:^|(?<=[(\[=,;:–])|(?<=[=,;:] )|(?<=[a-zA-Z]{2} ))− (?=\.?\d)"
)


def marked(text: Text, marks: str) -> Text:
    """The text between the two marks of `RAISED` or `LOWERED`."""
    if not text.string:
        return text
    return joined([pinned(marks[0], text.offsets[0]), text, pinned(marks[1], text.offsets[-1])])


def plainly_spelt(text: Text) -> Text:
    if not text.string.isascii():
        text = text.substitute(_INVISIBLE, lambda _: "")
        text = text.substitute(_VARIANT, lambda match: unicodedata.normalize("NFKC", match[0]))
        text = text.substitute(_SCRIPT_CHARACTERS, _as_marked)
    text = text.substitute(_R_HAT, lambda _: "R-hat").substitute(_POWER_OF_TEN, _power_of_ten)
    text = _with_plain_separators(_on_the_line(text))
    return text.substitute(_SPACE, lambda _: " ").stripped().substitute(_SIGN, lambda _: "-")


def _as_marked(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", match[0]).join(RAISED if match["raised"] else LOWERED)


def _power_of_ten(match: re.Match[str]) -> str:
    power = "".join(_SUPERSCRIPTS[2 + int(digit)] for digit in match["power"])
    return f"{' × ' if match['times'] else ''}10{'⁻' if match['minus'] else ''}{power}"


def _on_the_line(text: Text) -> Text:
    """A citation or footnote mark goes, since it is no part of the number or word that it follows."""

    def superscript(match: re.Match[str]) -> str | Text:
        before, inside = text.string[max(match.start() - 12, 0) : match.start()], text.cut(*match.span(1))
        if match[1] in ("st", "nd", "rd", "th"):
            return inside
        if _NOTE_MARK.fullmatch(match[1]) and not _TAKES_A_POWER.search(before):
            return ""
        return joined([pinned("^", text.offsets[match.start()]), inside]) if before.strip() else inside

    if not MARK.search(text.string):
        return text
    lowered = text.substitute(_SUPERSCRIPT, superscript).substitute(_SUBSCRIPT, lambda _: "_")
    return lowered.substitute(MARK, lambda _: "")


def _with_plain_separators(text: Text) -> Text:
    for pattern in (_RAISED_DOT, _DECIMAL_COMMA):
        text = text.substitute(pattern, lambda _: ".", group=1)
    text = text.substitute(_GROUPED_DECIMALS, lambda match: re.sub(r"\D", "", match[0]))
    return text.substitute(
        _GROUPED, lambda match: Text(re.sub(r"\D", ",", match[0]), text.offsets[match.start() : match.end()])
    )
