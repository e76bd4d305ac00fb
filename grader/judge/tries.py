"""The tries that a check gets, and which of them counts.

Every check is first run on the notebook as it ends. One that fails is tried again with a right stand-in for
the earlier answers that failed, and again in the notebook as it was at the level's self-check.
"""

from collections.abc import Callable
from dataclasses import dataclass

from grader.checkkit.student import StudentError
from grader.course.model import Assignment, Check, Level
from grader.judge.job import Job
from grader.judge.session import Session
from grader.judge.stand_in import Use
from grader.judge.wording import Failure, Wording
from grader.results import CheckResult, LevelResult


@dataclass
class Try:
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


class Tries:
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
        self._best: dict[str, Try] = {}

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
        return not best or bool(best.failure) or not set(best.replaced) <= set(self._faulty_helpers(level))

    def _try_check(self, level: Level, check: Check) -> None:
        # Waiting for an endless loop once is enough.
        stand_in_first = bool(self._faulty_helpers(level, "timeout"))
        if stand_in_first and self._try_stand_in(level, check):
            return
        own = self._record(check, Try(*self._run(level, check, None)))
        if own.failure and own.result.outcome != "not_attempted" and not stand_in_first:
            for earlier in self._levels_used_by(level):  # a job that asks for one level has left them out
                self._try_level(earlier, [c for c in earlier.checks if self._is_untried(c)])
            self._try_stand_in(level, check)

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
        self._record(check, Try(failure, result, tuple(name for name in names if name in use.called)))
        return not (failure and use.called)

    def _record(self, check: Check, made: Try) -> Try:
        if check.id not in self._best or made.merit >= self._best[check.id].merit:
            self._best[check.id] = made
        return made

    def _faulty_helpers(self, level: Level, outcome: str = "") -> tuple[str, ...]:
        """The names that this level calls and does not grade, for which an earlier level lost points."""
        uses = self._session.loading.report.uses.get(level.id, ())
        names = [
            name
            for earlier in self._levels_used_by(level)
            if any(a.failure and outcome in ("", a.result.outcome) for a in self._tries(earlier))
            for name in earlier.names
            if name in uses and name not in level.names and name not in self._values
        ]
        return tuple(dict.fromkeys(names))

    def _levels_used_by(self, level: Level) -> list[Level]:
        uses = set(self._session.loading.report.uses.get(level.id, ())) - set(level.names)
        if not uses:
            return []
        earlier = self._levels[: [other.id for other in self._levels].index(level.id)]
        return [other for other in earlier if uses.intersection(other.names)]

    def _conclude(self, level: Level, wording: Wording) -> LevelResult:
        tries = [self._best[check.id] for check in self._asked_for(level) if check.id in self._best]
        result = LevelResult(level.id, level.title, [made.result for made in tries])
        replaced = [name for made in tries for name in made.replaced]
        if replaced:
            result.advice = [wording.stood_in(list(dict.fromkeys(replaced)))]
        elif result.status not in ("passed", "not_attempted"):
            failed = [other for other in self._levels[: self._levels.index(level)] if self._has_failed(other)]
            result.advice = wording.builds_on(level, failed)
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

    def _tries(self, level: Level) -> list[Try]:
        return [self._best[check.id] for check in self._checks_tried(level)]

    def _is_untried(self, check: Check) -> bool:
        return check.id not in self._best and self._is_safe(check)

    def _is_open(self, level: Level) -> bool:
        return any(self._could_do_better(level, check) for check in self._checks_tried(level))

    def _has_failed(self, level: Level) -> bool:
        return any(made.failure for made in self._tries(level))
