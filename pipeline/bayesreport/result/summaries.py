"""The summaries section: estimates, predictions and the decision."""

from typing import Literal

from bayesreport.result.effects import Effect
from bayesreport.result.estimates import ODDS_RATIOS as ODDS_RATIOS
from bayesreport.result.estimates import RATIOS as RATIOS
from bayesreport.result.estimates import Estimate as Estimate
from bayesreport.result.estimates import EstimateKind as EstimateKind
from bayesreport.result.estimates import Gap as Gap
from bayesreport.result.estimates import Setting as Setting
from bayesreport.result.estimates import Weighting as Weighting
from bayesreport.result.evidence import Evidence
from bayesreport.result.meta_analysis import MetaAnalysis
from bayesreport.result.quantity import Floats, Interval, Quantity, Record, Section, Tail, Variable
from bayesreport.result.question import Fact
from bayesreport.result.series import Outlook


class Prediction(Record, frozen=True):
    """One new case: its `expected` value (credible) and the `outcome` itself (predictive).

    The outcome's variance is `noise_variance` plus `parameter_variance`; both are absent where it is
    infinite. `noise_share` is the first's part of it. `new_groups` were not in the data and are drawn from
    the population of groups. `beyond` are the predictors set outside the range of the data.
    For a yes-or-no outcome, `expected` is the probability of the event and says everything.
    """

    name: str
    settings: tuple[Setting, ...]
    expected: Estimate
    outcome: Estimate
    noise_variance: Quantity | None
    parameter_variance: Quantity | None
    yes_or_no: bool = False
    new_groups: tuple[Variable, ...] = ()
    beyond: tuple[Variable, ...] = ()
    noise_share: Quantity | None = None


class Answer(Record, frozen=True):
    """The answer to one thing that the script asked; `label` is the author's name for it.

    estimate: `estimates`, the one in the plainest units first.
    contrast: `estimates` holds the difference, then any ratio, of `scenarios[0]` against `scenarios[1]`.
    effect: `effect` has it all. `estimates` repeats its leading pair, first on the scale on which it was asked and
    then on the other. Their labels name the levels, so there are no `scenarios`.
    means: `effect` has it all, and `estimates` repeats the mean of the level that is likeliest to be best.
    prediction: `predictions`, one a scenario. With a `band`, they are points on a smooth, which that draws whole.
    total: one prediction, of the sum over `cases` new rows.
    file: `cases` new rows predicted into the attachment `file`; `predictions` shows the first few.
    Each side of an `averaged` contrast is an average over the fitted rows.
    """

    kind: Literal["estimate", "contrast", "effect", "means", "prediction", "total", "file"]
    label: str | None = None
    estimates: tuple[Estimate, ...] = ()
    predictions: tuple[Prediction, ...] = ()
    scenarios: tuple[tuple[Setting, ...], ...] = ()
    cases: Quantity | None = None
    file: str | None = None
    beyond: tuple[Variable, ...] = ()
    averaged: bool = False
    band: "Band | None" = None
    effect: Effect | None = None
    name: str | None = None  # the author's, for a manuscript


class Reading(Record, frozen=True):
    """A number from the model with its credible interval, beside its counterpart in the data if there is one."""

    centre: Quantity
    interval: Interval
    observed: Quantity | None = None


class Profile(Record, frozen=True, kw_only=True):
    """One scenario of a breakdown. `rows` counts those behind what was observed."""

    settings: tuple[Setting, ...]
    rows: Quantity | None


class Breakdown(Record, frozen=True, kw_only=True):
    """An outcome in several scenarios: those of the answer at place `answer`, or else along the leading predictor.

    If `averaged`, each is an average over the fitted rows. If `binned`, a row is observed at the nearest value.
    """

    averaged: bool
    binned: bool
    answer: int | None
    new_groups: tuple[Variable, ...]


class GradeProfile(Profile, frozen=True):
    """The chance of each grade and, from the second on, of it or a higher one."""

    exactly: tuple[Reading, ...]
    at_least: tuple[Reading, ...]


class Grades(Breakdown, frozen=True):
    """`names` run from lowest to highest. `upper` is the words for those from `names[pivot]` up."""

    names: tuple[str, ...]
    pivot: int
    upper: str
    profiles: tuple[GradeProfile, ...]


class PartsComparison(Record, frozen=True):
    """Against the baseline. Each is absent where the model lets nothing differ."""

    mean_difference: Estimate | None
    mean_ratio: Estimate | None
    chance_difference: Estimate | None
    amount_ratio: Estimate | None


class PartsProfile(Profile, frozen=True):
    """The overall `mean` is the `chance` of an outcome above zero, times the mean `amount` of those that are."""

    chance: Reading
    amount: Reading
    mean: Reading
    comparison: PartsComparison | None


class TwoParts(Breakdown, frozen=True):
    """`baseline` is the place of the profile with which the others are compared, if any."""

    profiles: tuple[PartsProfile, ...]
    baseline: int | None


class Band(Record, frozen=True):
    """The fitted outcome along one predictor, the others `held` fixed, over a sample of the rows.

    `credible` and `predictive` are (low, high) at `level`. If `x_levels` is set, `x` counts along them.
    `points_are` says whether the points are rows or, as for yes-or-no data, averages over bins of rows.
    `adjusted` points keep their distance from the model, but are moved to where the other predictors are held.
    `censoring` is -1 for a point that is a limit with the value below it, 1 with the value above, and else 0.
    In each of `typical_groups`, the centre and credible band are for a group of no effect, and the predictive
    band is for a new one. The points are only of rows at the held levels of the columns named in `among`.
    """

    along: Variable
    outcome: Variable
    level: float
    x: Floats
    centre: Floats
    credible: tuple[Floats, Floats]
    predictive: tuple[Floats, Floats] | None
    points: tuple[Floats, Floats]
    points_are: Literal["all rows", "a sample of rows", "averages"]
    held: tuple[Setting, ...] = ()
    x_levels: tuple[str, ...] = ()
    adjusted: bool = False
    censoring: Floats = ()
    typical_groups: tuple[Variable, ...] = ()
    among: tuple[str, ...] = ()


class SurvivalCurve(Record, frozen=True):
    """The model's curve at `times`; then Kaplan-Meier's `steps` and its `censored` rows, as (times, heights)."""

    times: Floats
    centre: Floats
    credible: tuple[Floats, Floats]
    steps: tuple[Floats, Floats]
    censored: tuple[Floats, Floats]


class Arm(Record, frozen=True):
    """One level of a predictor, or all rows if `name` is empty. `follow_up` is its longest time.

    `survival` and `kaplan_meier` have one entry for each stated time; the latter has none beyond the follow-up.
    `against` compares it with the first arm: the difference in survival at the headline time, then the time ratio
    and the hazard ratio, each if the model makes it the same in every row and at every time.
    """

    name: str
    rows: Quantity
    events: Quantity
    follow_up: Quantity
    median: Estimate
    survival: tuple[Estimate, ...]
    kaplan_meier: tuple[Quantity | None, ...]
    against: tuple[Estimate, ...]
    curve: SurvivalCurve


class Survival(Record, frozen=True):
    """A time to an event, for each level of `by`, averaged over the rows' values of the `others`.

    `event` is the author's label for it. `headline` is the place among `times` at which the arms are compared.
    `parameters` names those whose time ratios the arms give.
    """

    time: Variable
    event: str | None
    by: Variable | None
    others: tuple[Variable, ...]
    times: tuple[Quantity, ...]
    headline: int
    arms: tuple[Arm, ...]
    level: float
    parameters: tuple[str, ...] = ()


class Pooling(Record, frozen=True):
    """Raw against partially pooled estimates of `measure`, for some or all of `count` groups.

    `pooled_share` is how far the typical group was drawn from its own data toward the rest, from 0 to 1.
    The estimates are `in_shares` if they are probabilities.
    """

    group: Variable
    measure: Variable
    count: Quantity
    pooled_share: Quantity
    level: float
    names: tuple[str, ...]
    rows: Floats
    raw: Floats
    pooled: Floats
    low: Floats
    high: Floats
    overall: float
    in_shares: bool = False


class ClassicalTerm(Record, frozen=True):
    """One coefficient's classical estimate and confidence interval, beside its posterior."""

    label: str
    estimate: Quantity
    se: Quantity | None
    interval: Interval
    posterior: Estimate | None


class ClassicalFit(Record, frozen=True):
    """`rival` is None for the main model. `failure` says why no classical estimate exists."""

    rival: str | None
    method: str
    terms: tuple[ClassicalTerm, ...]
    facts: tuple[Fact, ...] = ()
    failure: str | None = None


class Option(Record, frozen=True):
    action: str
    expected_cost: Quantity


CloseCall = Literal["costs", "simulation", "sensitivity"]


class Ruling(Record, frozen=True):
    """The best of `options` for one scenario; for an act-or-not decision, option 0 is to act.

    `close_call` lists what makes it one. `turning_ratio` is the cost of a miss, in costs of a needless
    action, above which acting is right; it is absent where the event is all but certain or impossible.
    """

    name: str
    settings: tuple[Setting, ...]
    options: tuple[Option, ...]
    best: int
    close_call: tuple[CloseCall, ...] = ()
    event: Tail | None = None
    turning_ratio: Quantity | None = None
    withheld: bool = False  # a repair overturns it, so it is not given as a verdict


class Decision(Record, frozen=True):
    """A verdict from someone's costs about the noun phrase `subject`.

    The three costs are absent where the author gave a loss function for each of several actions.
    """

    owner: str
    subject: str
    rulings: tuple[Ruling, ...]
    cost_if_unneeded: Quantity | None = None
    cost_if_missed: Quantity | None = None
    cost_ratio: Quantity | None = None
    break_even: Quantity | None = None


class Summaries(Section, frozen=True):
    """`answers` follow the script's order, and the first leads the report; `asked` is False where the
    script named none and the software chose. `parameters` lists the whole model. `illustration` is a
    typical new case, given when no prediction was asked for. `undecided` is an action with no costs.
    """

    answers: tuple[Answer, ...]
    asked: bool
    parameters: tuple[Estimate, ...]
    illustration: Prediction | None = None
    band: Band | None = None
    pooling: tuple[Pooling, ...] = ()
    classical: tuple[ClassicalFit, ...] = ()
    decision: Decision | None = None
    undecided: str | None = None
    grades: tuple[Grades, ...] = ()
    two_parts: tuple[TwoParts, ...] = ()
    survival: Survival | None = None
    outlook: Outlook | None = None
    meta_analysis: MetaAnalysis | None = None
    evidence: Evidence = Evidence()
