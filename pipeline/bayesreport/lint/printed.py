"""The figures that an author's code works out from the draws and prints, and that stand as the answer."""

import re
from collections.abc import Iterator

from bayesreport.lint.document import Block, Document
from bayesreport.lint.numbers import Number, numbers_in
from bayesreport.lint.vocabulary import tokens
from bayesreport.lint.wording import Words

_DRAWING = Words(
    r"(?:pm|pymc|\w*mod\w*)[.$]sample\(|coda\.samples|(?:sampling|jags|bugs|stan|brm|stan_\w+|ulam|mcmc\w*)\(",
    r"run_mcmc|gibbs|metropolis|rvs\(|r(?:beta|gamma)\(|random\.(?:beta|gamma)\(",
)
_SUMMARISES = Words(r"(?:col)?mean|median|quantile|percentile|hdi|hpd")
_NO_ESTIMATE = Words(
    r"r_?hat|ess\b|effective|autocorr|accept|accuracy|r?mse|mae\b|auc|[wd]aic|loo\b|elpd|p.value|[pq](?:beta|gamma|norm)",
    r"prior|observed|\bdata\b|groupby|true|exact|mcse|stats\(|ppf|cdf",
)
# A longer listing is a table in the software's own format, whose digits nobody chose.
_MOST_DECIMALS = 8
_LONGEST = 400


def printed_answers(document: Document) -> Iterator[tuple[Block, Number]]:
    code, drawn = "", False
    for block in document.of("code", "output"):
        if block.kind == "code":
            code, drawn = block.words, drawn or fits(block)
        elif len(block.words) <= _LONGEST and (drawn or _is_pasted_from_draws(document, block)):
            figures = [one for one in numbers_in(block) if one.decimals > 2 * one.is_percentage]
            # What prints last is asked for last.
            asked = " ".join([*code.rstrip().splitlines()[-3:], block.words])
            if (
                len(figures) <= _MOST_DECIMALS
                and _SUMMARISES.search(asked)
                and not _NO_ESTIMATE.search(asked)
            ):
                said = [one for near in document.around(block, 3, 5) for one in _numbers_said(near)]
                if not any(rounds(short, long) for short in said for long in figures):
                    yield from (
                        (block, one) for one in figures if block.offsets[one.start] not in document.settled
                    )


def fits(code: Block) -> bool:
    return bool(_DRAWING.search(code.words))


def _is_pasted_from_draws(document: Document, block: Block) -> bool:
    """With no code to show it, the output or its lead-in must name the draws."""
    words = " ".join(one.words for one in document.around(block, 1, 0) if one.kind != "code")
    return ".posterior" in words or any(token.kind == "SAMPLER" for token in tokens(words))


def _numbers_said(block: Block) -> list[Number]:
    return list(numbers_in(block)) if block.kind == "sentence" and re.search(r"\d", block.words) else []


def rounds(short: Number, long: Number) -> bool:
    """A sentence that repeats every digit is judged as prose."""
    return short.significant > 1 and abs(short.value - long.value) <= 10.0 ** min(short.place, 300)
