"""What the words around a quoted estimate say that it is."""

import re
from typing import Literal, NamedTuple

from bayesreport.lint.mentions import Mention
from bayesreport.lint.names import Stems, stems

# A "multiple" is a ratio of no stated kind. "Foreign" numbers, such as a P value, are no estimate.
Said = Literal[
    "odds ratio",
    "ratio",
    "hazard ratio",
    "i squared",
    "multiple",
    "coefficient",
    "difference",
    "sd",
    "correlation",
    "chance",
    "foreign",
    "",
]

_KINDS: dict[Said, str] = {
    "coefficient": r"log[- (]*(?:odds(?:[- ]ratio)?|(?:rate|risk)[- ]ratio|OR|or|RR|IRR)|logit|log scale"
    r"|log(?:arithm)? of|slopes?|gradient|elasticity|coef\w*\.?|beta(?! ?\(\d+(?:\.\d+)?,)|β\w*|(?-i:b)(?= ?=)",
    "odds ratio": r"odds[- ]ratios?|(?-i:[ac]?ORs?)",
    "ratio": r"(?:risk|rate|incidence|prevalence|probability|time|mean)[- ]ratios?"
    r"|relative (?:risk|rate)s?|(?-i:a?I?RRs?)",
    "hazard ratio": r"hazard[- ]ratios?|(?-i:a?HRs?)",
    "i squared": r"i ?(?:\^2|-squared|²|2)",
    "sd": r"standard deviations?|(?<!per )sds?(?! (?:units|higher|lower))|sigma|tau|[στ](?:_\w+)?"
    r"|standard error of the regression|heterogeneity|variability|spread",
    "correlation": r"correlation(?: coefficient)?|rho|ρ|(?-i:r)(?= ?=)",
    "foreign": r"(?:r|tau|sigma|[τσχ]) ?(?:\^2|-squared)|variance|p(?:[- ]values?| ?(?=[=<]))|n(?= ?=)"
    r"|iqr|interquartile"
    r"|(?<!credible )range(?=[ ,:]+$)|r-?hat|ess\w{0,5}|effective sample|mcse|monte carlo (?:\w+ )?error"
    r"|bayes factor|bf\w*|nnt"
    r"|number needed|auc|icc|intraclass|elpd|waic|looic|(?:typical|prediction"
    r"|square) error|power|kappa|rope",
    "": r"(?:pooled|overall|summary|combined|average) (?:effect|estimate|mean)",
}
_KIND = re.compile("|".join(rf"(?<!\w)({pattern})(?![\w^])" for pattern in _KINDS.values()), re.I)
_PHRASE_END = re.compile(r"^ $|[,;:(]|\b(?:is|was|were|are|and|with|gave|had)\b")
_DOWN = (
    r"lower\w*|less|fewer|reduc\w+|decreas\w+|declin\w+|f[ae]ll\w*|drop\w*|cuts?|los[set]\w*|smaller|shorter|slower"
    r"|lighter|below|sav\w+|costs?|penalty|shorten\w*|deficit|efficacy|trail\w*|behind"
)
_UP = (
    r"higher|more|greater|increas\w+|r[io]s(?:e[sn]?|ing)|rais\w+|gain\w*|add(?:s|ed)|larger|longer|faster"
    r"|heavier|gr[eo]ws?|(?:up)?lift\w*|boost\w*|ahead|(?:extend|prolong|lengthen)\w*"
)
_DIRECTION = re.compile(rf"\b(?:(?P<down>{_DOWN}|younger|cooler|colder|closer)|{_UP})\b")
_DIRECTION_FOLLOWS = re.compile(
    rf"(?:[ -][^\s(\[,;]+){{0,4}}? (?:\([^()]*\) (?:\S+ ){{0,2}})?(?:{_DOWN}|{_UP})\b"
)
# In "a slope of 3 is smaller than theirs" the number is what is compared, and not the size of the gap.
_ITSELF_COMPARED = re.compile(r"(?: \([^()]*\))?,? (?:which )?(?:is|was|are|were) (?:\w+ )?\w+er\b")
_MULTIPLE = re.compile(r"(?: [(\[][^()]*[)\]])?[ -](?:times|fold)|×")
_SIZE = re.compile(
    r"\bdiffer(?!ent)|\b(?:gap|margin|magnitude|apart|separat\w+|(?<!in )(?<!by )contrasts?"
    r"|premium|advantage|penalty|excess)\b"
)
_POINTS = re.compile(r"percentage[- ]points?|\bpp\b|absolute|risk difference")
_CHANCE = re.compile(r"(?:probabilit\w++(?![- ]ratio)|chance|\bpr? ?(?=[(\[])|\bpr(?= ?=)|\bpd\b)")
_STEP = re.compile(
    r"\b(?:per|each|every|an?)(?: (?:extra|additional|further|(?:increase"
    r"|rise) of))? [$€£]?(?P<size>\d[\d,.]*%?|ten|five|two|decade)"
    r"(?P<rest>[ -][^\W\d]*(?:[ /-][^\W\d]+){0,3})?"
)
_SIZES = {"ten": 10.0, "decade": 10.0, "five": 5.0, "two": 2.0}
_UNKNOWN_STEP = re.compile(
    r"(?:per|each|every)[- ](?:1[- ]|one[- ])?(?:sd\b|standard[- ]dev|iqr|interquartile)"
    r"|(?:sd|standard[- ]deviation|iqr) (?:increase|rise)|standardi[sz]ed (?:coef|slope|β|beta|reg)"
)


class Cues(NamedTuple):
    """`direction` is the sign that words give an unsigned number: -1, 1, or 0 if they may give either.

    `step` is the stated rise in the predictor; it is NaN if it cannot be known, like "per standard deviation".
    """

    kind: Said
    direction: int
    directed: bool
    points: bool
    step: float | None


def cues(mention: Mention, outcome: Stems, inherited: Said = "") -> Cues:
    """`inherited` is the kind of the estimate before it, as in "an OR of 0.5 for age and 1.5 for sex"."""
    before, after = (
        re.sub(r"lower (?=(?:\S+ )?(?:limit|end|bound))", "", mention.before.lower()),
        mention.after.lower(),
    )
    before, after, earlier = (
        _undirected(words, outcome) for words in (before, after, mention.earlier.lower())
    )
    own = f"{before} {after}"
    following = _DIRECTION_FOLLOWS.match(after)
    preceding = re.search(
        r"\b(?:by|of|is|was|lost|gained|added|adds)(?: (?:an? )?\w+(?: of)?)? [$€£]?$", before
    )
    turns = list(_DIRECTION.finditer(following[0] if following else before if preceding else ""))
    downs = sum(bool(word["down"]) for word in _DIRECTION.finditer(f"{earlier} {own}"))
    kind = _kind(mention, bool(turns), inherited)
    if turns:
        # "Lighter cars did 3 more" turns twice, and is as likely to be misread as read.
        # And "a lower slope of 3" is lower than some other slope.
        unsure = downs > bool(turns[-1]["down"]) or (
            not following and turns[-1][0].endswith("er") and before.endswith(" of ")
        )
        direction = 0 if unsure or _ITSELF_COMPARED.match(after) else -1 if turns[-1]["down"] else 1
    else:
        # After a verb that is not known here, such as "prevented", a bare size may have either sign.
        stated = mention.centre and re.search(
            r"(?:\b(?:is|was|be|of|at)|[=≈:(,]|\b[a-zβ]{1,3})(?: about)? ?$", before
        )
        # A "difference of 2.9" is a size, and says nothing of which is the larger.
        size = kind == "difference" or _SIZE.search(before)
        direction = 1 if stated and not (downs or size) else 0
    points = bool(_POINTS.search(own) or after.startswith(" points"))
    return Cues(kind, direction, bool(turns or downs), points, _step(own))


def _undirected(words: str, outcome: Stems) -> str:
    """An outcome called "falls" or "cost" gives no direction, except as in "a fall of 2"."""
    return _DIRECTION.sub(
        lambda word: (
            "outcome"
            if stems(word[0]) & outcome
            and not word[0].endswith("er")
            and not re.match(r" (?:of|by) (?:about )?$", words[word.end() :])
            else word[0]
        ),
        words,
    )


def _kind(mention: Mention, directed: bool, inherited: Said) -> Said:
    before, after = mention.before.lower(), mention.after.lower()
    # In "the sd of the log odds ratio", the first name of the last phrase governs; in "the slope sd", the last.
    named = list(_KIND.finditer(mention.before))
    while named[1:] and not _PHRASE_END.search(before[named[-2].end() : named[-1].start()]):
        named.pop()
    kind = list(_KINDS)[(named[-1].lastindex or 1) - 1] if named else ""
    if mention.sd and not mention.centre:
        return ""
    value = mention.centre.number.value if mention.centre and not mention.ends else -1
    if re.match(r" (?:\w+ )?(?:rows|observations|records)\b| of the (?:way|weight|varia)", after):
        return "foreign"
    if 0 <= value <= 1 and re.match(
        r" (?:posterior |predictive )?(?:chance|probability|certain|sure)", after
    ):
        return "chance"
    if 0 <= value <= 1 and inherited == "chance" and re.match(r"\W*(?:and )?that ", before):
        return "chance"
    if re.search(r"\(i ?(?:\^2|²|2)\)", before[-20:] + after):
        return "i squared"
    if _MULTIPLE.match(after):
        return "odds ratio" if "odds" in before + after else "multiple"
    chances = list(_CHANCE.finditer(before))
    if 0 <= value <= 1 and chances:
        # In "the probability that the OR is below 1 was 0.99", the first name governs.
        apart = re.sub(r"\([^()]*\)|\[[^\[\]]*\]", "", before[chances[-1].end() :])
        if not (named and named[-1].start() > chances[-1].start() and re.search(r"[(;]", apart)):
            # So it does in "the difference in the probability".
            size = _SIZE.search(before)
            compared = before.endswith("by ") and (directed or size)
            return (
                "difference"
                if compared or (size and size.start() < chances[0].start() < size.end() + 25)
                else "chance"
            )
    if re.match(r"[^;]{0,40}on the (?:log|logit)| log[- ](?:points|units|odds)", after):
        return "sd" if kind == "sd" else "coefficient"
    if kind:
        return kind
    if re.search(r"multipli|factor of|\bratio\b", before):
        return "odds ratio" if "odds" in before else "multiple"
    if (
        directed
        or re.search(r"\bchange|\b(?:s?md|ard|rd|arr)\b", before)
        or _SIZE.search(before)
        or re.match(r"(?: \S+){0,2} apart", after)
        or _POINTS.match(after[1:])
    ):
        return "difference"
    if (
        inherited
        and (inherited != "chance" or mention.others)
        and len(before.split()) <= 5
        and "(" not in before
    ):
        return inherited
    return "difference" if re.search(r"\bby (?:\w+ )?$", before) else ""


def _step(words: str) -> float | None:
    if _UNKNOWN_STEP.search(words):
        return float("nan")
    for step in _STEP.finditer(words):
        rises = re.search(r"increase|increment|rise|higher|longer", step[0])
        if not step[0].startswith("a") or rises or re.search("extra|additional|further", step[0]):
            size = step["size"].rstrip(".,").replace(",", "")
            return _SIZES.get(size) or (float(size) if re.fullmatch(r"\d+(?:\.\d+)?", size) else float("nan"))
    return None
