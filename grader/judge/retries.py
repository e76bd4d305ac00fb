"""The runs that a check gets, and which of them counts.

Every check is first run on the notebook as it ends. One that fails is tried again with a right stand-in for
the earlier answers that failed, and again in the notebook as it was at the level's self-check.

An earlier answer may also pass its level and yet not fit the code that calls it, as a list does not where an
array is needed. The first level in which that raises pays for it, and later ones get the stand-in.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from grader.checkkit.student import StudentError
from grader.course.model import Assignment, Check, Level
from grader.judge.job import Job
from grader.judge.session import Session
from grader.judge.stand_in import Use
from grader.judge.wording import Failure, Wording
from grader.results import CheckResult, LevelResult


@dataclass
class Run:
    failure: Failure | None
    result: CheckResult
    replaced: tuple[str, ...] = ()

    @property
    def merit(self) -> tuple[bool, bool, bool]:
        """A pass with the student's own code, then any pass, then the most telling failure."""
        if not self.failure:
            return True, not self.replaced, True
        too_early = isinstance(self.failure, StudentError) and self.failure.kind == "NameError"
        return False, not too_early, bool(self.replaced)


class Retries:
    """`run` runs a check once. `is_safe` says whether its inputs may be given to the student's code."""

    def __init__(
        self,
        assignment: Assignment,
        job: Job,
        session: Session,
        run: Callable[[Level, Check, Use | None], tuple[Failure | None, CheckResult]],
        is_safe: Callable[[Check], bool],
    ) -> None:
        self._levels, self._job, self._session = assignment.levels, job, session
        self._run, self._is_safe, self._values = run, is_safe, assignment.values
        self._places = {level.id: place for place, level in enumerate(self._levels)}
        self._best: dict[str, Run] = {}
        self._misfits: dict[str, tuple[str, ...]] = {}
        """By level, the earlier answers that passed, and in whose place a stand-in ends an exception."""

    def make(self, wording: Wording) -> list[LevelResult]:
        tried = []
        for level in self._levels:
            self._try_level(level, self._asked_for(level))
            tried.append(level)
            is_caught = self._is_open(level) and not self._checkpoints(level)
            if self._job.only and not self._job.practice and is_caught:
                break
        retries = [(point, place) for place, level in enumerate(tried) for point in self._checkpoints(level)]
        reached = None
        for point, place in sorted(retries):
            if self._is_open(level := tried[place]):
                if point != reached:
                    self._session.go_to(reached := point)
                self._try_level(level, self._checks_tried(level))
        return [result for level in tried if (result := self._conclude(level, wording)).checks]

    def _try_level(self, level: Level, checks: list[Check]) -> None:
        for check in checks:
            if not self._session.gave_up and self._could_do_better(level, check):
                self._try_check(level, check)

    def _could_do_better(self, level: Level, check: Check) -> bool:
        """A pass with a stand-in stays while the helpers that it replaced are still at fault."""
        best = self._best.get(check.id)
        if not best or best.failure:
            return True
        return bool(best.replaced) and not set(best.replaced) <= set(self._faulty_helpers(level))

    def _try_check(self, level: Level, check: Check) -> None:
        # Waiting for an endless loop once is enough.
        stand_in_first = bool(self._faulty_helpers(level, "timeout"))
        if stand_in_first and self._try_stand_in(level, check):
            return
        own = self._record(check, Run(*self._run(level, check, None)))
        if own.failure and own.result.outcome != "not_attempted" and not stand_in_first:
            self._catch_up(self._levels_used_by(level))
            self._try_stand_in(level, check)
        if self._finds_misfit(level, check):
            self._catch_up(self._before(level))
            self._try_stand_in(level, check)

    def _catch_up(self, levels: Sequence[Level]) -> None:
        """A job that asks for one level has left the others out."""
        for level in levels:
            if self._asked_for(level) or not self._job.others_pass:
                self._try_level(level, [check for check in level.checks if self._is_untried(check)])

    def _finds_misfit(self, level: Level, check: Check) -> bool:
        """The level's first exception decides."""
        error = self._best[check.id].failure
        if (
            not isinstance(error, StudentError)
            or error.cause != "exception"
            or error.kind == "RecursionError"
        ):
            return False
        helpers, faulty = self._helpers(level), self._faulty_helpers(level)
        if level.id in self._misfits or helpers == faulty or self._session.gave_up:
            return False
        failure, _ = self._run(level, check, use := Use(helpers, level.cpu_seconds))
        names = () if failure else tuple(name for name in helpers if name in use.called - set(faulty))
        self._misfits[level.id] = names
        return bool(names)

    def _try_stand_in(self, level: Level, check: Check) -> bool:
        """Whether that settles the check."""
        names = self._faulty_helpers(level)
        if not names or self._session.gave_up:
            return False
        failure, result = self._run(level, check, use := Use(names, level.cpu_seconds))
        if failure and use.failed:
            return False
        best = self._best.get(check.id)
        if best and (not use.called or (failure and result.message == best.result.message)):
            return False  # It made no difference, and is no second chance.
        self._record(check, Run(failure, result, tuple(name for name in names if name in use.called)))
        return not (failure and use.called)

    def _record(self, check: Check, made: Run) -> Run:
        if check.id not in self._best or made.merit >= self._best[check.id].merit:
            self._best[check.id] = made
        return made

    def _helpers(self, level: Level) -> tuple[str, ...]:
        """The functions and classes of earlier levels that this level calls and does not grade."""
        uses = set(self._session.loading.report.uses.get(level.id, ())) - {*level.names, *self._values}
        names = (name for earlier in self._before(level) for name in earlier.names if name in uses)
        return tuple(dict.fromkeys(names))

    def _faulty_helpers(self, level: Level, outcome: str = "") -> tuple[str, ...]:
        """Those for which an earlier level lost points."""
        charged = {
            name
            for earlier in self._before(level)
            if any(run.failure and outcome in ("", run.result.outcome) for run in self._best_runs(earlier))
            for name in (*earlier.names, *self._misfits.get(earlier.id, ()))
        }
        return tuple(name for name in self._helpers(level) if name in charged) if charged else ()

    def _levels_used_by(self, level: Level) -> list[Level]:
        helpers = set(self._helpers(level))
        return [earlier for earlier in self._before(level) if helpers.intersection(earlier.names)]

    def _before(self, level: Level) -> Sequence[Level]:
        return self._levels[: self._places[level.id]]

    def _conclude(self, level: Level, wording: Wording) -> LevelResult:
        runs = [self._best[check.id] for check in self._asked_for(level) if check.id in self._best]
        result = LevelResult(level.id, level.title, [made.result for made in runs])
        replaced = [name for made in runs for name in made.replaced]
        if replaced:
            result.advice = [wording.stood_in(list(dict.fromkeys(replaced)))]
        elif result.status not in ("passed", "not_attempted"):
            failed = [other for other in self._before(level) if self._has_failed(other)]
            result.advice = wording.builds_on(level, failed)
        if self._misfits.get(level.id) and not replaced and result.status != "passed":
            result.advice.append(wording.misfit(self._misfits[level.id]))
        return result

    def _asked_for(self, level: Level) -> list[Check]:
        only, levels = self._job.only, self._job.levels
        if levels and level.id not in levels:
            return []
        return [check for check in level.checks if (not only or check.id in only) and self._is_safe(check)]

    def _checkpoints(self, level: Level) -> list[int]:
        """None where tries are limited: each would be one more guess."""
        return [] if level.tries else self._session.loading.report.checkpoints.get(level.id, [])

    def _checks_tried(self, level: Level) -> list[Check]:
        return [check for check in level.checks if check.id in self._best]

    def _best_runs(self, level: Level) -> list[Run]:
        return [self._best[check.id] for check in self._checks_tried(level)]

    def _is_untried(self, check: Check) -> bool:
        return check.id not in self._best and self._is_safe(check)

    def _is_open(self, level: Level) -> bool:
        return any(self._could_do_better(level, check) for check in self._checks_tried(level))

    def _has_failed(self, level: Level) -> bool:
        return any(made.failure for made in self._best_runs(level))
