"""What a manuscript would call a model's parameters, columns and scenarios."""

import math
import re

from bayesreport.lint.claims import KINDS, Claim, Kind
from bayesreport.lint.names import Name, called, level_of, name_of, stems
from bayesreport.result import Quantity, Result
from bayesreport.result.quantity import Variable
from bayesreport.result.summaries import RATIOS, Estimate, Setting

_LOGGED = re.compile(r"(?<![a-z])(?:log|ln)", re.IGNORECASE)
VARYING = re.compile(r"(sd|cor)\((.*) \| (.*)\)")
_LEVEL = re.compile(r"\[(.*)\]")
_REFERENCE = re.compile(r"""(?:ref|baseline|reference) ?= ?["']?([^"')]+)""")
_TREATMENT = stems("treatment intervention drug arm active primary benefit randomised")
_TREATED, _CONTROL = (
    stems("treated intervention active experimental"),
    stems("control placebo usual untreated"),
)
_INTERCEPT = called("intercept", "constant")
BETWEEN_GROUPS = ("tau", "τ", "heterogeneity", "random", "between studies", "between trials")
_OWN_NAMES = {
    "sigma": called("sigma", "σ", "residual", "within", "noise", "unexplained", hints="error scatter"),
    "nu": called("nu", "ν", "degrees freedom"),
    "shape": called("shape", "dispersion", "overdispersion"),
    "phi": called("phi", "φ", "precision"),
}


class Terms:
    def __init__(self, result: Result) -> None:
        self.result, model = result, result.model
        said = stems(f"{model.outcome.label} {model.outcome.name} {model.outcome.unit} {model.event or ''}")
        if survival := result.summaries.survival:
            said |= stems(f"survival {survival.event or ''}")
        self.outcome = frozenset(filter(str.isalpha, said))
        self.columns = {column.variable.name: column for column in result.question.data.columns}
        # The studies' measure was made before the model saw it, so only its author's words can say this.
        self.logged = bool(_LOGGED.search(f"{model.outcome.label} {model.outcome.name}"))
        self.rows = {row.parameter: row for row in result.summaries.parameters}

    def subject(self, name: Name, estimate: Estimate) -> str:
        """An averaged effect and a coefficient are one subject, unless the variable has other terms that bear on it."""
        terms = {str(row): self.term(str(row)) for row in self.rows if not VARYING.fullmatch(str(row))}
        own = [
            row
            for row, names in terms.items()
            if any((one.variable, one.level) == (name.variable, name.level) for one in names)
        ]
        return own[0] if len(own) == 1 and terms[own[0]] == (name,) else estimate.name

    def column(self, variable: Variable) -> Name:
        name = name_of(variable, self.outcome)
        randomised = variable in self.result.question.randomised
        return name._replace(hints=name.hints | _TREATMENT) if randomised else name

    def arm(self, name: Name, variable: Variable, *, control: bool) -> Name:
        """The arms of an experiment go by their roles as well as by their names."""
        roles = _CONTROL if control else _TREATED
        return (
            name._replace(hints=name.hints | roles) if variable in self.result.question.randomised else name
        )

    def plain(self, estimate: Estimate) -> Claim:
        name = estimate.parameter or estimate.name
        row = self.rows.get(name, estimate)
        kind, names = parameter_kind(estimate), self.term(name)
        if row.submodel and name.endswith("~ Intercept"):
            names = (_INTERCEPT,)
        elif varying := VARYING.fullmatch(name):
            # The ratio between two groups is no effect of a predictor.
            kind = "other" if row.coefficient else kind
            group = self.term(varying[3])[0]
            between = called(*BETWEEN_GROUPS, hints="between")
            names = (Name("", (*group.outright, *between.outright), group.hints | between.hints),)
            names += self.term(varying[2]) if varying[1] == "sd" and varying[2] != "Intercept" else ()
        elif name in _OWN_NAMES:
            kind, names = "sd" if name == "sigma" else "other", (_OWN_NAMES[name],)
        elif name.startswith("cut["):
            kind, names = "other", (called("cutpoint", "cut point", "threshold"),)
        elif name == "Intercept":
            roles = {column.role for column in self.columns.values()}
            pooled = "predictor" not in roles and ("se" in roles or self.result.summaries.meta_analysis)
            on_ratio = pooled and self.rows.get(name, estimate).kind in RATIOS
            kind = (
                (kind if estimate.kind in RATIOS else "coefficient")
                if on_ratio
                else "pooled"
                if pooled
                else "level"
            )
            names = (_INTERCEPT,) if "predictor" in roles else ()
        elif self.result.model.formula is None and name.partition("[")[0] in ("proportion", "rate", "mean"):
            level = _LEVEL.search(name)
            kind, names = "level", (called(level[1]),) if level else ()
        return Claim(estimate, kind, name, names, self.step(name), logged=kind == "pooled" and self.logged)

    def step(self, parameter: str | None) -> float:
        """The table may give an effect for 100 units, with the coefficient for one beside it."""
        row = self.rows.get(parameter)
        if not (row and row.coefficient and row.no_effect is not None):
            return 1
        plain, own = row.intervals[0], row.coefficient.intervals[0]
        low, high = plain.low.value, plain.high.value
        width = math.log(high / low) if row.no_effect == 1 and low > 0 else high - low
        return (
            float(f"{width / (own.high.value - own.low.value):.3g}") if own.high.value > own.low.value else 1
        )

    def term(self, term: str) -> tuple[Name, ...]:
        """One name for each variable of an interaction."""
        return tuple(map(self._factor, re.split(r":(?![^\[]*\])", term)))

    def _factor(self, factor: str) -> Name:
        level, bare = _LEVEL.search(factor), _LEVEL.sub("", factor)
        inside = [name for name in self.columns if re.search(rf"(?<![\w.]){re.escape(name)}(?![\w(])", bare)]
        if not inside:
            return called(factor)._replace(variable=factor)
        column = self.columns[max(inside, key=len)]
        name, levels = self.column(column.variable), column.levels
        if column.role == "predictor" and (level or len(levels) == 2) and levels:
            own = level[1] if level else levels[1]
            stated = _REFERENCE.search(bare)
            other = stated[1] if stated else next((one for one in levels if one != own), "")
            own, other = (column.variable.word(one) or one for one in (own, other))
            return level_of(name, own, other, only=len(levels) == 2)
        return name

    def setting(self, setting: Setting, baseline: str = "", *, only: bool = False) -> Name:
        return level_of(name_of(setting.variable, self.outcome), str(setting.value), baseline, only=only)

    def contrasted(self, scenarios: tuple[tuple[Setting, ...], ...]) -> tuple[Name, ...]:
        if len(scenarios) != 2:
            return ()
        against = {setting.variable: setting.value for setting in scenarios[1]}
        only = sum(answer.kind == "contrast" for answer in self.result.summaries.answers) == 1
        return tuple(
            self.setting(own, other, only=only)
            if isinstance(other, str)
            else name_of(own.variable, self.outcome)
            for own in scenarios[0]
            if value_of(other := against.get(own.variable, own.value)) != value_of(own.value)
        )


def parameter_kind(estimate: Estimate) -> Kind:
    return "slope" if estimate.kind == "difference" else KINDS.get(estimate.kind, "other")


def value_of(value: Quantity | str) -> float | str:
    return value if isinstance(value, str) else value.value


def numbers_of(settings: list[Setting] | tuple[Setting, ...]) -> frozenset[float]:
    """A weight of 2.5, in the unit "1000 lb", may be written 2500."""
    numbers = set()
    for setting in settings:
        if isinstance(setting.value, Quantity):
            size = re.match(r"\d+\b", setting.variable.unit.replace(",", ""))
            numbers |= {setting.value.value, setting.value.value * int(size[0] if size else 1)}
    return frozenset(numbers)
