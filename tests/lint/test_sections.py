"""How a sentence's place in a long write-up bears on the section that it serves."""

from pathlib import Path

import pytest

from bayesreport.lint.readers import read
from bayesreport.lint.reading import Reading
from bayesreport.lint.sections import absent

FILLER = "The hives were weighed by the same keeper on every day of the season.\n\n" * 120
PLAIN = "The hives stand in a row. They face the south. Their roofs are green."
REFIT = "```r\nsecond <- update(first, chains = 4)\n```"


def lacks(name, text):
    document = read(f"# Bees\n\n{FILLER}{text}".encode(), Path("a.md"))
    return name in [topic.concept.name for topic in absent(Reading(document))]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("limits", "## Limitations\n\n- One apiary\n- Spring weights\n- Kitchen scales"),
        ("limits", "## Conclusion\n\nA later study could also include the mites and the weather."),
        ("sensitivity", f"## Prior sensitivity\n\n{REFIT}"),
        ("checks", "```python\nprint(brier_score_loss(swarmed, chance))\n```"),
        ("checks", "Leave-one-out comparison shows that clover improves the predictions."),
        ("priors", "The prior for a hive's gain is centred on zero and fairly wide."),
    ],
)
def test_a_section_is_present(name, text):
    assert not lacks(name, text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("limits", f"## The weight limit of a frame\n\n{PLAIN}"),
        ("limits", "## Conclusion\n\nHeather gives the heaviest combs."),
        ("sensitivity", f"## Sensitivity\n\n## The apiary\n\n{PLAIN}"),
        ("sensitivity", f"## Sensitivity and specificity\n\n{PLAIN}"),
        ("sensitivity", "## Sensitivity\n\nWe did not get to this. There was no time. It will follow."),
        ("sensitivity", "## Sensitivity\n\n```r\n# TODO\n```"),
        ("checks", f"## Model fitting\n\n{REFIT}"),
        ("checks", f"## Prior predictive check\n\n{PLAIN}"),
    ],
)
def test_a_section_is_absent(name, text):
    assert lacks(name, text)
