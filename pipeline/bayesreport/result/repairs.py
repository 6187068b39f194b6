"""Whether each flagged check bears on the answers: the repairs that were fitted, and what they moved."""

from typing import Literal

from bayesreport.result.quantity import Quantity, Record, Variable
from bayesreport.result.sensitivity import Flip, Position

Ground = Literal[
    "verdict",  # a decision, or the verdict on a threshold, flips
    "centre",  # it moves by over one posterior sd
    "width",  # the interval grows or shrinks by half
    "tail",  # a forecast's chance of passing a threshold moves by over one posterior sd of that chance
    "opposite",  # one figure hides effects of opposite sign
]
Obstacle = Literal[
    "off",  # repairs were turned off
    "elsewhere",  # the fit was made by another program
    "no repair",  # no model on offer allows for it
    "no fit",  # the repaired model could not be fitted
    "no counterpart",  # what was asked has no meaning in the repaired model
    "predicts worse",
    "not mended",
    "runs away",  # the repaired answer lies far outside the outcome's range
    "budget",
    "sorted",  # the file's order may come from the outcome
]


class Move(Record, frozen=True):
    """One answer under the author's model and under another. With any `grounds`, the answer has changed.

    `widening` is the ratio of the intervals' widths, on the log scale for a ratio. `tail` is the place of the
    threshold whose chance is a ground. The answer is `leading` if it is the whole of the first thing asked.
    """

    before: Position
    after: Position
    widening: Quantity | None = None
    grounds: tuple[Ground, ...] = ()
    no_effect: float | None = None
    tail: int | None = None
    leading: bool = False


class Repair(Record, frozen=True):
    """One repair, made to the author's model or `on_top` of the one before.

    `fault` and `change` are noun phrases. `finding` is the fault as a clause; an older result has none.
    `gain` is in the log density of held-out rows, with its standard error. `moves` are measured from the
    author's model. It is `grave` if it has a part in changing an answer.
    """

    fault: str
    change: str
    gain: Quantity
    gain_se: Quantity
    moves: tuple[Move, ...]
    grave: bool = False
    on_top: bool = False
    finding: str = ""


class UnusedColumn(Record, frozen=True):
    """What adding an unused column to the author's model would do. It is never added.

    It is `suspect` if there are signs that it follows from the outcome, or from a randomised treatment.
    Such a column has no `moves` if only forecasts were asked for.
    """

    column: Variable
    moves: tuple[Move, ...]
    suspect: bool = False

    @property
    def grave(self) -> bool:
        return any(move.grounds for move in self.moves)


class FlagFate(Record, frozen=True):
    """What became of the flagged check of this name.

    `steps` are the places of the repairs that mended it, that eased it though it is still flagged, or with which
    it vanished as a symptom; then of those for any flags that this uncovered.
    For an unused column, `column` is a place among the unused.
    """

    check: str
    fate: Literal["mended", "eased", "symptom", "unused column", "untested"]
    steps: tuple[int, ...] = ()
    column: int | None = None
    obstacle: Obstacle | None = None


class Repairs(Record, frozen=True):
    """There is a fate for each flag of the main model, in order. The last step gives the repaired model.

    `flips` are the conclusions that it overturns, and `lines` are its Python. `lost_priors` are the keys of the
    author's priors that have no meaning in it, and `remaining` the faults for which it is flagged in its turn.
    """

    fates: tuple[FlagFate, ...]
    steps: tuple[Repair, ...] = ()
    unused: tuple[UnusedColumn, ...] = ()
    flips: tuple[Flip, ...] = ()
    lines: tuple[str, ...] = ()
    lost_priors: tuple[str, ...] = ()
    remaining: tuple[str, ...] = ()

    @property
    def moves(self) -> tuple[Move, ...]:
        return self.steps[-1].moves if self.steps else ()

    @property
    def made(self) -> tuple[Repair, ...]:
        """The steps that the repaired model holds. Any before them could not be joined to it."""
        first = max((place for place, step in enumerate(self.steps) if not step.on_top), default=0)
        return self.steps[first:]

    @property
    def grave(self) -> bool:
        return any(step.grave for step in self.steps)
