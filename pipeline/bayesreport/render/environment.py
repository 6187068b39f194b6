"""Jinja, set up so that users' text stays text and no number reaches the page without its basis."""

import contextlib
import re
import traceback
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
from jinja2.bccache import Bucket
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from bayesreport.errors import BayesReportError, nearest
from bayesreport.render import authored, numbers, selection, statements, words
from bayesreport.render.formulas import typeset
from bayesreport.render.points import in_points
from bayesreport.render.statements.base import say
from bayesreport.result import naming
from bayesreport.result.digits import plain_ends, rough, shows_error

_BEFORE_PUNCTUATION = re.compile(r" {0,4}\n[ \n]*+(?=[.,;:)])")
_LINE_BREAK = re.compile(r" ?\n[ \n]*")
_BEFORE_CLOSING = re.compile(r" {1,4}(?=</(?:p|li|dd|td|th|figcaption)>)")
_ABOUT_OR_STOP = re.compile(
    r"(?P<about>\b[Aa]bout (?=[^\s<]{0,3}<data ))|[.?!](?=\s|</)|</(?:p|li|dd|td|th|figcaption)>"
)
_BLOCK = re.compile(r" ?(<(?:section|div|nav|header|main|h\d|p|ul|ol|li|dl|dt|figure|table|tr|pre)\b)")


class _Compiled(jinja2.FileSystemBytecodeCache):
    """Compiling the templates takes longer than filling them. A full disk only loses the saving."""

    def dump_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(OSError):
            super().dump_bytecode(bucket)


@contextlib.contextmanager
def templates_in(folder: Path | None) -> Iterator[jinja2.Environment]:
    """The built-in templates under the user's, with a mistake in the user's reported at its line."""
    if folder is None:
        yield _built_in()
        return
    _require_overrides(Path(folder))
    try:
        # A new overlay each time, so that a file added or edited since the last build is read.
        loader = jinja2.ChoiceLoader([jinja2.FileSystemLoader(folder), _loader()])
        yield _built_in().overlay(loader=loader)
    except (
        jinja2.TemplateError,
        ArithmeticError,
        AttributeError,
        LookupError,
        TypeError,
        ValueError,
    ) as error:
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [f"{f.filename}, line {f.lineno}" for f in frames if Path(f.filename).parent == Path(folder)]
        mend = "Mend the template, or remove it to use the built-in one."
        raise BayesReportError(
            f"cannot fill the template: {error}", mend, [str(folder), *theirs][-1]
        ) from None


def compile_templates() -> None:
    for name in _names():
        if name.endswith(".j2"):
            _built_in().get_template(name)


def tidy(html: str) -> Markup:
    """Close up the templates' own line breaks. Users' text has none left, so it is not touched."""
    joined = _BEFORE_CLOSING.sub("", _LINE_BREAK.sub(" ", _BEFORE_PUNCTUATION.sub("", html)))
    return Markup(_about_once(_BLOCK.sub("\n\\1", joined)).strip())


def _about_once(html: str) -> str:
    """A sentence's first "about" covers its other simulated numbers."""
    said = False

    def kept(match: re.Match[str]) -> str:
        nonlocal said
        again, said = said, bool(match["about"])
        return "" if again and said else match[0]

    return _ABOUT_OR_STOP.sub(kept, html)


def _require_overrides(folder: Path) -> None:
    """A misspelt file name must not pass for an override that changed nothing."""
    if not folder.is_dir():
        raise BayesReportError("there is no such folder of templates", where=str(folder))
    known = [*_names(), "reference.docx"]
    found = sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))
    if found and not set(found) & set(known):
        raise BayesReportError(f'"{found[0]}" overrides no template', nearest(found[0], known), str(folder))


def _names() -> list[str]:
    return [name for name in _built_in().list_templates(extensions=["j2", "css"]) if "/" not in name]


def _loader() -> jinja2.BaseLoader:
    """A user's template can extend the one that it replaces, as "built-in/NAME"."""
    package = jinja2.PackageLoader("bayesreport.templates", "")
    return jinja2.ChoiceLoader([package, jinja2.PrefixLoader({"built-in": package})])


@cache
def _built_in() -> jinja2.Environment:
    release = version("bayesreport")
    environment = SandboxedEnvironment(
        loader=_loader(),
        autoescape=True,
        finalize=_shown,
        undefined=jinja2.StrictUndefined,
        extensions=["jinja2.ext.do"],
    )
    with contextlib.suppress(OSError, RuntimeError):  # there may be no private temporary folder to keep it in
        environment.bytecode_cache = _Compiled(pattern=f"bayesreport-{release}-%s.cache")
    environment.filters.update({function.__name__: function for function in _FILTERS})
    environment.globals.update(
        naming=naming, selection=selection, statements=statements, stylesheet=_stylesheet, version=release
    )
    return environment


@jinja2.pass_environment
def _stylesheet(environment: jinja2.Environment, name: str) -> Markup:
    """As it is, since CSS such as "{#id" would read as Jinja."""
    assert environment.loader
    return Markup(environment.loader.get_source(environment, name)[0].strip())


def _shown(value: Any) -> Any:
    if isinstance(value, str):
        # A macro with nothing to say leaves a line break, so that `tidy` closes up the gap.
        return words.as_html(value) or Markup("\n" * isinstance(value, Markup))
    if isinstance(value, int | jinja2.Undefined):
        return value
    raise TypeError(
        f"a {type(value).__name__} cannot be printed as it is; "
        "pass a quantity through the filter number, amount or chance"
    )


def each(items: Iterable[Any], macro: Callable[[Any], Markup]) -> list[Markup]:
    """Jinja's `map` takes a filter, and this a macro."""
    return [macro(item).strip() for item in items]


_FILTERS = (
    *(authored.as_blocks, authored.as_run),
    *(
        numbers.among,
        numbers.amount,
        numbers.between,
        numbers.briefly,
        numbers.cell,
        numbers.chance,
        numbers.ends,
        numbers.ends_near,
        numbers.event,
        numbers.level,
        numbers.like,
        numbers.named,
        numbers.beside,
        numbers.reach,
        numbers.share,
        numbers.observed_share,
    ),
    *(numbers.number, numbers.percentages, numbers.rounded, numbers.plain, numbers.span, numbers.value),
    *(
        words.agreeing,
        words.bare,
        words.capital,
        words.closed,
        words.closing,
        words.on_two_lines,
        words.quoted,
        words.sentence,
        words.series,
        words.several,
    ),
    *(words.spelled, words.uncapital, words.with_unit, words.code, each, in_points, say, tidy, typeset),
    *(plain_ends, rough, shows_error),
)
