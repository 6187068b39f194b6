"""Finds each of the eight sections by what a write-up does, under any heading or none."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from bayesreport.lint.document import Block
from bayesreport.lint.reading import Concept, Reading
from bayesreport.lint.rules.default_prior import states_a_prior
from bayesreport.lint.wording import Words

# The log odds asked of a sentence in a short document.
_LEAST = -1.0
# How far a fitting heading lowers the log odds asked of a sentence, and how far a term of art lowers wariness.
_ANNOUNCED = 2.5
_NAMED = 1.8
# So many sentences under a fitting heading, or one piece of code, do its job however they are worded.
_AMPLE = 3
# A write-up owns up to its limits as it closes, under such a heading.
_CLOSING = Words(r"discuss|conclu|future|further|improve|next step|issues")
_EXTRACT = Words(
    r"(?:page one|first page|summary|abstract|extract) (?:of|from) (?:the|a|our) full (?:report|paper)"
)
_LONGEST_EXTRACT = 60


class Topic(NamedTuple):
    """A section's job is done by a sentence that says its concept, or by code that matches `code`.

    A long document has many sentences that could pass by a fluke. `wariness` is how far that raises the bar. It is
    negative for what a long document hardly ever lacks.
    """

    concept: Concept
    wariness: float
    heading: Words
    terms: Words
    code: Words | None
    repair: str


class _Place(NamedTuple):
    """Where a block stands. Any title above it may have `announced` a topic; its own heading `headed` some.

    `written` measures the text so far under that heading, and `closes` says whether the write-up is winding up.
    """

    announced: set[Topic]
    headed: set[Topic]
    written: int
    closes: bool


_TOPICS = (
    Topic(
        Concept("question"),
        -1.1,
        Words(r"question|introduction|aim|objective|goal|purpose|motivation|problem|abstract|data"),
        Words(
            r"aim|goal|objective|purpose|question|interested|investigat|this (?:project|study|report|paper)"
        ),
        None,
        "Say what was asked, about which measurable quantity, and what the data are.",
    ),
    Topic(
        Concept("model"),
        -1.1,
        Words(r"model|likelihood|method"),
        Words(r"likelihood|regression|model|~"),
        Words(r"obs(?:erved)? ?=|\w\S* ?~ ?\w|target ?\+="),
        "Give the likelihood in words and in symbols, and say what it assumes.",
    ),
    Topic(
        Concept("priors"),
        0.3,
        Words(r"prior"),
        Words(r"priors?\b"),
        None,
        "State each prior's family and values, what it asserts in the problem's units, and why it was chosen.",
    ),
    Topic(
        Concept("computation"),
        0.5,
        Words(r"computation|sampling|convergence|diagnostic|software|mcmc"),
        Words(r"chains?\b|iterations|r.?hat|converge|conjuga|closed.form|burn|mcmc|samples"),
        Words(r"r_?hat|chains|gelman|pm\.sample\("),
        "Say what is closed form and what simulated: software, chains, draws, seed and diagnostics.",
    ),
    Topic(
        Concept("checks"),
        2.2,
        Words(
            r"(?<!prior )predictive check|model (?:check|fit\b|eval|compar|assess)|validation|criticism|goodness"
        ),
        Words(
            r"predictive|replicat|residual|[wd]aic|dic\b|loo\b|leave.one|elpd|test (?:set|data)|cross.?valid",
            r"rmse|accuracy|goodness|r.squared",
            r"predicted .{0,40}(?:actual|observed)|(?:actual|observed) .{0,40}predicted",
        ),
        Words(r"pp_check|ppc|loo\b|waic|dic\.samples|az\.compare|accuracy|brier|rmse|confusion"),
        "Compare the data with replicates from the fitted model, on something that could have failed.",
    ),
    Topic(
        Concept("summaries"),
        -1.1,
        Words(r"result|summar|findings|estimates|conclusion|posterior"),
        Words(r"posterior|credible|interval|hdi|estimate"),
        Words(r"summary\(|plot_(?:posterior|forest)|hdi|est\.error|97\.5%|precis\("),
        "Give the estimates, predictions and probabilities that answer the question, with their intervals.",
    ),
    Topic(
        Concept("sensitivity"),
        2.1,
        Words(r"sensitivity(?!.*specif)|robustness"),
        Words(r"priors?\b|sensitiv|robust|re-?fit"),
        Words(r"powerscale|psense"),
        "Refit under another defensible prior, and say what moved and whether the conclusion changed.",
    ),
    Topic(
        Concept("limits"),
        2.4,
        Words(
            r"limit(?:s\b|ation)|caveat|weakness|shortcoming|threats|future work|(?:potential|possible|and) improvement"
        ),
        Words(
            r"limitation|caveat|weakness|drawback|shortcoming|caution|confound|unreliab|future (?:work|stud|research)",
            r"generali[sz]|causal|bias|to improve|improvement",
        ),
        None,
        "Say what the analysis cannot support.",
    ),
)
TOPICS = {topic.concept.name: topic for topic in _TOPICS}

_PLACEHOLDER = Words(
    r"to-?do\b|tb[dac]\b|fixme|x{3,}\b|lorem ipsum|placeholder|coming soon|under construction|work in progress",
    r"to be (?:written|done|added|completed|determined|filled|decided|supplied|confirmed)|^to (?:do|come|follow)\b",
    r"(?:write|insert|add|fill in|describe|put) (?:\w+ ){0,4}(?:here|later)\b|goes here|not (?:yet )?written",
    r"left blank|^\W*(?:n/a|none|not applicable|pending|wip)\W*$",
)


def is_placeholder(words: str) -> bool:
    """A long paragraph is a placeholder only if it opens as one."""
    return bool(_PLACEHOLDER.search(words if len(words) < 160 else words[:40]))


def absent(reading: Reading) -> list[Topic]:
    """In one pass, so that each sentence's features are worked out once."""
    if _is_an_extract(reading):
        return []
    wanted = list(_TOPICS)
    for block, place in _placed(reading):
        wanted = [topic for topic in wanted if not _does(reading, block, topic, place)]
    return wanted


def _placed(reading: Reading) -> Iterator[tuple[Block, _Place]]:
    """Every block but the headings."""
    place, follows_a_heading = _Place(set(), set(), 0, False), False
    for block in reading.document.blocks:
        if block.kind == "heading":
            named, closes = _named(block), bool(_CLOSING.search(block.words))
            # Readers cannot tell a subheading's level, so an announcement lapses only once it has had some text.
            place = _Place({*named, *(place.announced if follows_a_heading else ())}, named, 0, closes)
        else:
            if _stands_for_a_heading(reading, block):
                closes = place.closes or bool(_CLOSING.search(block.words))
                place = place._replace(announced=place.announced | _named(block), closes=closes)
            if place.headed and place.written < _AMPLE:
                place = place._replace(written=place.written + _worth(reading, block))
            yield block, place
        follows_a_heading = block.kind == "heading"


def _named(title: Block) -> set[Topic]:
    return {topic for topic in _TOPICS if topic.heading.search(title.words)}


def _worth(reading: Reading, block: Block) -> int:
    """In sentences. What was not done, or is yet to be, fills no section."""
    if is_placeholder(block.words) or reading.names("NOT WILL", block):
        return 0
    return _AMPLE if block.kind == "code" else 1


def _is_an_extract(reading: Reading) -> bool:
    """A page that says that it sums up a full report leaves the sections to that report."""
    sentences = list(islice(reading.document.of("sentence"), _LONGEST_EXTRACT + 1))
    return len(sentences) <= _LONGEST_EXTRACT and any(_EXTRACT.search(one.words) for one in sentences)


def _stands_for_a_heading(reading: Reading, block: Block) -> bool:
    """A word or two that open a paragraph."""
    opens = block.kind == "sentence" and reading.document.extent[block.group][0] is block
    return opens and block.words.count(" ") < 2


def _does(reading: Reading, block: Block, topic: Topic, place: _Place) -> bool:
    if place.written >= _AMPLE and topic in place.headed:
        return True
    if topic is TOPICS["priors"] and states_a_prior(reading, block):
        return True
    if block.kind in ("code", "output"):
        return bool(topic.code and topic.code.search(block.words[:20_000]))
    announced = topic in place.announced
    if block.kind == "cell" and not announced:
        return False
    score = reading.score(topic.concept, block)
    # Few sentences stand in a fitting place or use a term of art, so few of those can be flukes.
    bar = topic.wariness * reading.doubt + _LEAST
    if announced:
        bar = min(bar, _LEAST) - _ANNOUNCED
    elif place.closes and topic is TOPICS["limits"]:
        bar = _LEAST
    elif topic.terms.search(block.words):
        bar -= _NAMED * reading.doubt
    return score > bar and not is_placeholder(block.words)
