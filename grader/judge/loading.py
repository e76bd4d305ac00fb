"""Loading a student's code into a sandbox. It asks before each statement, so each answers for itself."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import msgspec

from grader import limits
from grader.checkkit.student import StudentError
from grader.errors import GraderError
from grader.judge.replies import error_of, value_of
from grader.runtime.inputs import MOST_CHECKPOINTS, MOST_PROBLEMS, Announcement, cell_file
from grader.sandbox.client import Sandbox, Stopped
from grader.texts import number

_RESTART_SECONDS = 0.5
"""Charged for each statement that ends the sandbox, so that their number is bounded too."""
_MOST_UNEXPLAINED_FAILURES = 3
_QUICK_SECONDS = 0.003
"""A statement that ends this soon cannot have started many processes."""


class Report(msgspec.Struct):
    """What the sandbox says of the code. A false one can only change which of its own attempts are made."""

    problems: list[dict[str, Any]] = []
    unwritten: list[str] = []
    borrowed: list[str] = []
    """Graded names that stand only for a library's function or class."""
    uses: dict[str, list[str]] = {}
    """By level, the graded names that its code may call."""
    checkpoints: dict[str, list[int]] = {}
    """By level, the steps before which its failed checks get another try."""


@dataclass
class Loading:
    """What became of the top-level statements."""

    report: Report = field(default_factory=Report)
    problems: list[StudentError | Stopped] = field(default_factory=list)
    undefined_by: dict[str, StudentError | Stopped] = field(default_factory=dict)
    """The problem that kept a name from being defined."""
    hurried: bool = False


class Loader:
    """It remembers each statement's fate, so that every sandbox of one submission runs the same ones."""

    def __init__(self, cpu_seconds: float, allow: Callable[[Sandbox, float], None]) -> None:
        self._scale, self._allow = max(1, cpu_seconds / limits.STATEMENT_SECONDS), allow
        self._runs: dict[tuple[int, int], bool] = {}
        self._spent: dict[bool, float] = {True: 0, False: 0}
        """On the statements that answers need, and on the others."""
        self._unexplained, self._reported = 0, False
        self.loading = Loading()
        self.hopeless: Stopped | None = None

    def load(self, sandbox: Sandbox, action: str, *arguments: Any) -> None:
        """Raises Stopped if a statement ends the sandbox. The next attempt leaves that one out."""
        watchdog, step, limit = sandbox.watchdog, None, self._limit(needed=False)
        start, most = watchdog.seconds, 2 * limits.NEEDED_LOADING_SECONDS * self._scale
        give_up_at = time.monotonic() + most * limits.wall_factor()
        try:
            self._allow(sandbox, limit)
            kind, value = sandbox.ask(action, *arguments)
            if kind == "error" and action == "load":  # none of the student's code has run yet
                raise GraderError(f"The sandbox could not be prepared: {value}")
            while kind == "step":
                step = _converted(sandbox, value, Announcement)
                key, began, clock = (step.cell, step.position), watchdog.seconds, time.monotonic()
                if began - start > most or clock > give_up_at:
                    sandbox.abandon("timeout")
                is_new, limit = key not in self._runs, self._limit(step.needed)
                self._allow(sandbox, limit)
                kind, value = sandbox.ask("resume", self._decide(step))
                is_quick = step.declares or time.monotonic() - clock < _QUICK_SECONDS
                sandbox.check_limits(processes=not is_quick)
                self._spent[step.needed] += (watchdog.seconds - began) * is_new
            try:
                report = value_of(sandbox, kind, value)
            except StudentError as error:  # the code broke the loader itself
                sandbox.abandon("tampered", error.file, error.line)
            if report is not None and not self._reported:
                self._take(sandbox, _converted(sandbox, report, Report))
        except Stopped as stop:
            if sandbox.alive:
                sandbox.close()
            if stop.cause == "timeout":
                stop.cause, stop.detail = "slow_statement", number(limit)
            self._charge(stop, step, watchdog.seconds - start + _RESTART_SECONDS)
            raise

    def _limit(self, needed: bool) -> float:
        ordinary = limits.STATEMENT_SECONDS * self._scale
        has_time = needed and self._spent[True] < limits.NEEDED_LOADING_SECONDS
        return max(ordinary, limits.NEEDED_STATEMENT_SECONDS) if has_time else ordinary

    def _decide(self, step: Announcement) -> bool:
        key = step.cell, step.position
        if key not in self._runs:
            self._runs[key] = step.needed or self._spent[False] < limits.LOADING_SECONDS * self._scale
            self.loading.hurried |= not self._runs[key]
        return self._runs[key]

    def _charge(self, stop: Stopped, step: Announcement | None, seconds: float) -> None:
        if step and self._runs.get((step.cell, step.position)):
            stop.file, stop.line = cell_file(step.cell), step.line
            self._runs[step.cell, step.position] = False
            self._spent[step.needed] += seconds
            self.loading.problems.append(stop)
            self.loading.undefined_by |= dict.fromkeys(step.binds, stop)
        else:
            self._unexplained += 1
        too_long = self._spent[True] > 2 * limits.NEEDED_LOADING_SECONDS * self._scale
        if too_long or self._unexplained >= _MOST_UNEXPLAINED_FAILURES:
            self.hopeless = stop

    def _take(self, sandbox: Sandbox, report: Report) -> None:
        errors = [error_of(sandbox, found) for found in report.problems[:MOST_PROBLEMS]]
        for error, found in zip(errors, report.problems, strict=False):
            for name in _converted(sandbox, found.get("binds"), list[str]):
                self.loading.undefined_by.setdefault(name, error)
        report.checkpoints = {level: steps[:MOST_CHECKPOINTS] for level, steps in report.checkpoints.items()}
        self.loading.problems += errors
        self.loading.report, self._reported = report, True


def _converted(sandbox: Sandbox, value: Any, form: Any) -> Any:
    try:
        return msgspec.convert(value, form)
    except msgspec.ValidationError:
        sandbox.abandon("tampered")
