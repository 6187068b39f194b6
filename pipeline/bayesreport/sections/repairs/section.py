"""What became of each flag, from the repairs that were kept and the answers that they gave."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from msgspec import structs

from bayesreport.errors import BayesReportError, SamplingError
from bayesreport.models.protocols import HasFamily, Refits
from bayesreport.models.regression.fitted import RegressionFit
from bayesreport.result import Result
from bayesreport.result.checks import Check, CheckWords, Consequence
from bayesreport.result.quantity import Tail
from bayesreport.result.repairs import FlagFate, Move, Obstacle, Repair, Repairs, UnusedColumn
from bayesreport.result.report import rewritten
from bayesreport.result.summaries import Ruling
from bayesreport.sections.asked import Asked
from bayesreport.sections.checks.kinds import kinds
from bayesreport.sections.comparison.weights import is_slow, refit_budget
from bayesreport.sections.repairs.questions import (
    LARGE_SHIFT,
    NARROWER,
    WIDER,
    Answers,
    NoCounterpart,
    Questions,
)
from bayesreport.sections.repairs.script import script
from bayesreport.sections.repairs.search import Search, is_unused
from bayesreport.sections.repairs.trials import Blocked, Stage, Trials, key_of
from bayesreport.sections.repairs.unused import unused_column
from bayesreport.sections.sensitivity.section import followed
from bayesreport.sections.side import NUMERICAL, attempted
from bayesreport.sections.study import Study

_WORK = 0.25  # in the allowances of a refit
_LEAST_ESS, _MARGIN = 800, 1.3
_MOST_ESS, _MOST_ESS_IF_SLOW = (8000, 16_000), (800, 3000)  # if harmless, and if not


def repairs(study: Study, items: Sequence[Asked], flagged: Sequence[Check]) -> Repairs:
    """`items` are the asked-for quantities under the study's own fit, and `flagged` its flags in order."""
    fit = study.fit
    if not (isinstance(fit, Refits) and isinstance(fit, HasFamily)):
        return _untested(flagged, "elsewhere")
    if not study.analysis.repair:
        return _untested(flagged, "off")
    study, items = followed(study, items)
    found = attempted("the repairs", lambda: _repaired(study, Stage(fit, tuple(items), tuple(flagged))))
    return found or _untested(flagged, "no fit")


def _untested(flagged: Sequence[Check], obstacle: Obstacle) -> Repairs:
    return Repairs(tuple(FlagFate(check.name, "untested", obstacle=obstacle) for check in flagged))


def _repaired(study: Study, author: Stage) -> Repairs:
    questions = Questions(study, author.items)
    trials = Trials(study, questions, author.flagged)
    search = Search(trials, author)
    search.run()
    answers = {
        stage: questions.answers(stage.fit, stage.items, f"repairs/{number}/{place}")
        for number, chain in enumerate(search.chains, 1)
        for place, stage in enumerate(chain[1:], 1)
    }
    # The model to hand over comes last. It is the first of those that change the most.
    chains = sorted(search.chains, key=lambda chain: -_gravity(answers[chain[-1]]))[::-1]
    stages = [stage for chain in chains for stage in chain[1:]]
    unused: list[UnusedColumn] = []
    fates = tuple(_fate(search, trials, stages, check, unused) for check in author.flagged)
    if not stages:
        return Repairs(fates, unused=tuple(unused))

    last, longer = stages[-1], _longer(questions, stages[-1], answers[stages[-1]])
    answers[last] = questions.answers(longer.fit, longer.items, "repaired")
    ends = {stage: answers[chain[-1]] for chain in chains for stage in chain[1:]}
    return Repairs(
        fates,
        tuple(_record(study, place, stage, answers, ends[stage]) for place, stage in enumerate(stages, 1)),
        tuple(unused),
        tuple({flip.name: flip for chain in chains for flip in answers[chain[-1]].flips}.values()),
        tuple(script(study, last)),
        last.made.lost if last.made else (),
        tuple(_words(last, check).fault for check in last.flagged if not is_unused(check)),
    )


def _gravity(answers: Answers) -> int:
    """2 if the first answer changes, 1 if only another does, and else 0."""
    return answers.changed + any(move.grounds for move in answers.moves[:1])


def _record(study: Study, place: int, stage: Stage, answers: Mapping[Stage, Answers], end: Answers) -> Repair:
    assert stage.target and stage.change and stage.parent
    name, (gain, se), earlier = f"repairs/gain {place}", stage.gain, answers.get(stage.parent)
    words = _words(stage.parent, stage.target)
    return Repair(
        stage.change.allows_for or words.fault,
        stage.change.words(study.fit.glossary),
        gain.quantity(name, spread=max(se.value, 1)),
        se.quantity(f"{name}/se", spread=max(se.value, 1)),
        answers[stage].moves,
        _has_a_part(earlier.moves if earlier else (), answers[stage], end),
        on_top=earlier is not None,
        finding=words.suggests,
    )


def _words(stage: Stage, check: Check) -> CheckWords:
    """A column that a repair added, to number the rows, is not one that the reader knows."""
    added = {one.name for one in stage.made.specification.numberings} if stage.made else set()
    if kinds()[check.kind].of_order and added & {one.name for one in check.about}:
        return kinds()[check.kind].explained(structs.replace(check, about=()), stage.fit).words
    return check.words


def _longer(questions: Questions, stage: Stage, rough: Answers) -> Stage:
    """With the draws that its answers' digits need, as far as the work allows. A harmless repair is worth fewer."""
    fit, run = stage.fit, stage.fit.run
    assert isinstance(fit, Refits) and run.convergence
    most = (_MOST_ESS_IF_SLOW if is_slow(fit) else _MOST_ESS)[rough.changed]
    ess = min(_MARGIN * rough.shortfall * float(run.convergence.ess_bulk.min()), most, run.reach)
    with suppress(SamplingError), refit_budget(fit, _WORK):
        longer = fit.refit(fit.seed, ess=max(math.ceil(ess), _LEAST_ESS))
        assert isinstance(longer, HasFamily)
        return replace(stage, fit=longer, items=questions.again(longer))
    return stage


def _has_a_part(earlier: Sequence[Move], own: Answers, last: Answers) -> bool:
    """Whether a step gave an answer one of the grounds on which it has changed in the end, or moved it as much."""
    before, after = ({move.after.name: move for move in moves} for moves in (earlier, own.moves))
    for final in (move for move in last.moves if move.grounds and move.after.name in after):
        old, new = before.get(final.after.name), after[final.after.name]
        if set(final.grounds) & set(new.grounds) - set(old.grounds if old else ()):
            return True
        if (
            old
            and old.after.shift
            and new.after.shift
            and abs(new.after.shift.value - old.after.shift.value) > LARGE_SHIFT
        ):
            return True
        if (
            old
            and old.widening
            and new.widening
            and not NARROWER < new.widening.value / old.widening.value < WIDER
        ):
            return True
    return False


def _fate(
    search: Search, trials: Trials, stages: list[Stage], check: Check, unused: list[UnusedColumn]
) -> FlagFate:
    """An unused column that it measures joins the list."""
    if reached := search.reached.get(key_of(check)):
        return FlagFate(check.name, reached.fate, tuple(map(stages.index, reached.stages)))
    obstacle = search.obstacles.get(key_of(check), "no repair" if is_unused(check) else "budget")
    if is_unused(check) and check.about and isinstance(trials.study.fit, RegressionFit):
        try:
            unused.append(unused_column(trials, check.about[0].name))
            return FlagFate(check.name, "unused column", column=len(unused) - 1)
        except NoCounterpart:
            obstacle = "no counterpart"
        except Blocked as blocked:
            obstacle = blocked.obstacle
        except (BayesReportError, *NUMERICAL):
            obstacle = "no fit"
    return FlagFate(check.name, "untested", obstacle=obstacle)


def consequence(found: Repairs, fate: FlagFate) -> Consequence:
    if fate.fate == "untested":
        return "untested"
    causes = (
        [found.steps[step] for step in fate.steps] if fate.column is None else [found.unused[fate.column]]
    )
    return "changes-answer" if any(one.grave for one in causes) else "harmless"


def judged(result: Result, found: Repairs) -> Result:
    """With each flag's consequence, and with the verdicts that the repaired model overturns withheld."""
    consequences = {fate.check: consequence(found, fate) for fate in found.fates}
    main = result.checks.main
    checks = tuple(structs.replace(one, consequence=consequences.get(one.name)) for one in main.checks)
    overturned = {f"decision/{flip.name}" if flip.kind == "decision" else flip.name for flip in found.flips}

    def withheld(part: Any) -> Any:
        name = (
            part.name
            if isinstance(part, Ruling)
            else part.probability.name
            if isinstance(part, Tail)
            else None
        )
        return structs.replace(part, withheld=True) if name in overturned else part

    return structs.replace(
        result,
        checks=structs.replace(result.checks, main=structs.replace(main, checks=checks)),
        summaries=rewritten(result.summaries, withheld) if overturned else result.summaries,
        repairs=found,
    )
