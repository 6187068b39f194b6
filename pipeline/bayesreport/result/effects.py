"""The answer to an `Effect` or a `Means`: the expected outcome with every fitted row set to each level, averaged."""

from typing import Literal

from bayesreport.result.estimates import Estimate, Setting
from bayesreport.result.quantity import Quantity, Record, Variable

# A "probability" is that of an event, in one row or one trial, or of some grades. A "proportion" is a measured share.
# A "rate" is a count for each unit of exposure. An "overall mean" counts the zeros of an outcome in two parts.
Measure = Literal["mean", "overall mean", "median", "probability", "proportion", "rate"]


class Observed(Record, frozen=True):
    """What the data show in some `rows`, with no model. `mean` is on the scale of the adjusted mean beside it.

    For a probability, there were `events` `out_of` so many rows or trials: "27 of 295". For a rate, `out_of` is
    the total exposure. Censored outcomes have no `mean`; if they are times, `events` counts those that were seen.
    """

    rows: Quantity
    mean: Quantity | None = None
    events: Quantity | None = None
    out_of: Quantity | None = None
    sd: Quantity | None = None


class Level(Record, frozen=True):
    """The adjusted `mean` with every row set to this level, and what was `observed` in the rows that really have it.

    `chance_best` is the probability that its mean is the highest, or the lowest: see `Effect.best`. `expected_loss`
    is how far, on average, choosing it falls short of the best level, on the scale of a difference.
    Only an author's `Means` has it.
    """

    setting: Setting
    mean: Estimate
    observed: Observed | None = None
    chance_best: Quantity | None = None
    expected_loss: Quantity | None = None


class Pair(Record, frozen=True):
    """The level at place `level` compared with that at place `against`.

    The `difference` has the scale "proportion difference" if it is between probabilities or proportions. The `ratio`
    is of the two adjusted means, and its kind is "risk ratio", "rate ratio" or "ratio". It is absent if means can
    be negative. Each has a `gap` where it reads as "so much higher". The one that was asked about has the author's
    thresholds as its `tails`; with none, and on the other, the one tail is that above no effect.
    `chance_higher` is the probability that the difference is above 0, whatever the thresholds.
    """

    level: int
    against: int
    difference: Estimate
    ratio: Estimate | None
    chance_higher: Quantity


class Subgroup(Record, frozen=True):
    """The same levels and pairs, averaged over the subgroup's own `rows`. A number's range is a text: "18 to 39"."""

    setting: Setting
    rows: Quantity
    levels: tuple[Level, ...]
    pairs: tuple[Pair, ...]


class Interaction(Record, frozen=True):
    """How the pair at place `pair` differs between the subgroups at places `subgroup` and `against`.

    `difference` is a difference of differences, and `ratio` a ratio of ratios. Either is absent where the model
    lets it take only one value.
    """

    subgroup: int
    against: int
    pair: int
    difference: Estimate | None
    ratio: Estimate | None


class Split(Record, frozen=True):
    """The subgroups of one column, and each one's `interactions` with the first.

    It is `modelled` if a term of the formula lets the effect depend on this column. If not, the subgroups differ
    only as the model assumes, through the link or their other predictors, and are no evidence of an interaction.
    """

    by: Variable
    subgroups: tuple[Subgroup, ...]
    interactions: tuple[Interaction, ...]
    modelled: bool


class Increment(Record, frozen=True):
    """Each row's own number is raised by `size` or, if it `multiplies`, multiplied by it. A date's is in days.

    `phrase` says so after a difference: "for an extra 10 years of age", or "for a doubling of income".
    """

    size: Quantity
    phrase: str
    multiplies: bool = False


class AveragedOver(Record, frozen=True):
    """The fitted `rows` keep their own values of the other `predictors`, and the effects of their own `groups`.

    If there are none of either, nothing was adjusted for. Rows count in proportion to the trials or the exposure
    in the column `weighted_by`, if any. `rows` is absent if only totals are known. The effect itself differs
    between the groups in `slopes_by`: the answer is then for those in the data, unless it is for their `population`.
    """

    rows: Quantity | None
    predictors: tuple[Variable, ...] = ()
    groups: tuple[Variable, ...] = ()
    weighted_by: Variable | None = None
    slopes_by: tuple[Variable, ...] = ()
    population: bool = False


class Effect(Record, frozen=True):
    """How the outcome differs along one `variable`. `subject` is the noun phrase for each level's mean.

    An `Effect` pairs each level with the one at place `baseline`, or with every other if `all_pairs`. A `Means` has
    no baseline, and its one pair is the likeliest best against the runner-up, unless `all_pairs`. `leading` is the
    place of the pair that the answer's `estimates` repeat: the one furthest from no effect.

    For a `step` in a number there are two levels, with nothing observed: the rows as they are, and a step on. Their
    settings hold the column's average. `on_ratio` says that the author asked about ratios. `best` says which end
    `chance_best` is about; that is given for a `Means`, and for any three levels or more. `best_stated` is whether
    the author said that it is the better end. `event` follows "the chance" for a probability: "of switching".
    `exposure` is the column of which a rate counts one unit. A `randomised` variable's effect is causal.
    An `uneven` step does much more for some rows than for others, so that its effect is only an average.
    Its levels are `ambiguous` if their names alone could be taken for another predictor's.
    """

    variable: Variable
    subject: str
    measure: Measure
    levels: tuple[Level, ...]
    pairs: tuple[Pair, ...]
    over: AveragedOver
    baseline: int | None = None
    leading: int = 0
    all_pairs: bool = False
    step: Increment | None = None
    splits: tuple[Split, ...] = ()
    on_ratio: bool = False
    best: Literal["highest", "lowest"] = "highest"
    best_stated: bool = False
    event: str | None = None
    exposure: Variable | None = None
    randomised: bool = False
    uneven: bool = False
    ambiguous: bool = False
