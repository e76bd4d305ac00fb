"""One submission's code, kept loaded in a sandbox for as long as its checks need one."""

from dataclasses import dataclass, field, fields
from typing import Any

from grader import limits
from grader.checkkit.student import Connection, MissingAttribute, StudentError
from grader.course.model import Assignment, Level
from grader.errors import GraderError
from grader.judge import seeds
from grader.judge.job import Job, RunJob
from grader.runtime.inputs import Setup
from grader.sandbox.client import Sandbox, Stopped
from grader.sandbox.launching import Launcher
from grader.texts import number

_CAUSES = {
    "exception",
    "not_attempted",
    "undefined",
    "unfinished",
    "forbidden",
    "missing_attribute",
    "too_large",
    "syntax",
}
_RESTART_SECONDS = 0.5
"""Charged for each statement that kills the sandbox, so that their number is bounded too."""


@dataclass
class Loading:
    """What became of the top-level statements."""

    problems: list[StudentError | Stopped] = field(default_factory=list)
    undefined_by: dict[str, StudentError | Stopped] = field(default_factory=dict)
    """The problem that kept a name from being defined."""
    unwritten: list[str] = field(default_factory=list)
    uses: dict[str, list[str]] = field(default_factory=dict)
    """The graded names that each graded name's code refers to."""
    hurried: bool = False


class Session:
    def __init__(self, assignment: Assignment, setup: Setup, launcher: Launcher, job: Job | RunJob) -> None:
        self._assignment, self._setup, self._launcher, self._job = assignment, setup, launcher, job
        self._sandbox: Sandbox | None = None
        self._skipped: dict[int, Stopped] = {}
        self._timeouts: dict[tuple[str, str], Stopped] = {}
        self._loading_seconds = 0.0
        self._hopeless: Stopped | None = None
        self.loading = Loading()
        self.cpu_seconds = 0.0
        self.gave_up = False
        """The job has a patience, and the code ran past it or ended a sandbox."""

    def connect(self, level: Level, test: str) -> Connection:
        """The line for one test. Its clock starts with its first call."""
        new_check = [(seeds.for_sandbox(self._job.seed, test), level.forbidden)]

        def send(name: str, request: bytes) -> Any:
            if earlier := self._timeouts.get((level.id, name)):
                raise earlier
            sandbox = self.loaded()
            if new_check:
                self._allow(sandbox, level.cpu_seconds)
            try:
                reply = sandbox.ask(
                    "run", request, new_check.pop() if new_check else None, refer=connection.handle_for
                )
                return _value_of(sandbox, *reply)
            except Stopped as stop:
                self._give_up_if_impatient(stop)
                if stop.cause == "timeout":
                    stop.detail = number(level.cpu_seconds)
                    self._timeouts[level.id, name] = stop
                raise

        connection = Connection(send, *self._assignment.interface)
        return connection

    def close(self) -> None:
        if self._sandbox and self._sandbox.alive:
            self.cpu_seconds = self._sandbox.cpu_seconds()
            self._sandbox.close()

    def _allow(self, sandbox: Sandbox, seconds: float) -> None:
        if self._job.patience is not None:
            seconds = min(seconds, self._job.patience - sandbox.watchdog.seconds)
        sandbox.watchdog.allow(seconds)

    def _give_up_if_impatient(self, stop: Stopped) -> None:
        if self._job.patience is not None:
            self.gave_up, self._hopeless = True, stop

    def loaded(self) -> Sandbox:
        scale = max(1, *(level.cpu_seconds / limits.STATEMENT_SECONDS for level in self._assignment.levels))
        while not (self._sandbox and self._sandbox.alive):
            if self._hopeless:
                raise self._hopeless
            self._sandbox = Sandbox(self._launcher, self._setup)
            if not self._setup.confined and isinstance(self._job, Job):
                self._sandbox.ask("ban_libraries")
            self._load(self._sandbox, limits.STATEMENT_SECONDS * scale, limits.LOADING_SECONDS * scale)
        return self._sandbox

    def _load(self, sandbox: Sandbox, statement_seconds: float, total_seconds: float) -> None:
        """Run the top-level statements. One that ends the sandbox is left out of the next attempt."""
        watchdog, step = sandbox.watchdog, None
        needed_only, start = self._loading_seconds >= total_seconds, watchdog.seconds
        left = total_seconds if needed_only else total_seconds - self._loading_seconds
        self._allow(sandbox, statement_seconds)
        try:
            seed = seeds.for_sandbox(self._job.seed, "loading")
            kind, value = sandbox.ask("load", self._job.code, seed, list(self._skipped), needed_only)
            if kind == "error":  # none of the student's code has run yet
                raise GraderError(f"The sandbox could not be prepared: {value}")
            while kind == "step":
                if not (isinstance(value, list) and [*map(type, value)] == [int] * 3):
                    sandbox.abandon("tampered")
                step = None
                if watchdog.seconds - start > left:
                    sandbox.abandon("timeout")
                step = value
                self._allow(sandbox, statement_seconds)
                kind, value = sandbox.listen()
            try:
                self._take_report(sandbox, _value_of(sandbox, kind, value), needed_only)
            except StudentError as error:  # the code broke the loader itself
                sandbox.abandon("tampered", error.file, error.line)
            self._loading_seconds += watchdog.seconds - start
        except Stopped as stop:
            if sandbox.alive:
                sandbox.close()
            self._loading_seconds += watchdog.seconds - start + _RESTART_SECONDS
            if stop.cause == "timeout":
                stop.detail = number(statement_seconds)
            if step:
                stop.file, stop.line = f"<cell {step[1]}>", step[2]
                self._skipped[step[0]] = stop
            if self._loading_seconds > 3 * total_seconds:
                self._hopeless = stop
            self._give_up_if_impatient(stop)

    def _take_report(self, sandbox: Sandbox, report: Any, hurried: bool) -> None:
        match report:
            case {
                "problems": list(problems),
                "unwritten": list(unwritten),
                "uses": dict(uses),
                "skipped": list(skipped),
            }:
                loading = Loading(list(self._skipped.values()), {}, _names(unwritten), hurried=hurried)
                loading.uses = {name: _names(uses.get(name)) for name in self._assignment.names}
                for stop, binds in zip(self._skipped.values(), skipped, strict=False):
                    loading.undefined_by |= dict.fromkeys(_names(binds), stop)
                for found in problems[:100]:
                    loading.problems.append(_error_of(sandbox, found))
                    for name in _names(found.get("binds")):
                        loading.undefined_by.setdefault(name, loading.problems[-1])
                self.loading = loading
            case _:
                sandbox.abandon("tampered")


def _value_of(sandbox: Sandbox, kind: str, value: Any) -> Any:
    if kind == "ok":
        return value
    error = _error_of(sandbox, value)
    if error.kind == "MemoryError":  # what it took may still be held, so the next check gets a new sandbox
        sandbox.abandon("memory", error.file, error.line)
    if error.kind == "SystemExit":
        raise Stopped("exit", error.detail or "0", error.file, error.line)
    raise error


def _error_of(sandbox: Sandbox, found: Any) -> StudentError:
    if not isinstance(found, dict) or type(found.get("kind")) is not str:
        sandbox.abandon("tampered")
    given = {f.name: found[f.name] for f in fields(StudentError) if type(found.get(f.name)) is f.type}
    given = {name: value[:300] if isinstance(value, str) else value for name, value in given.items()}
    error = (MissingAttribute if given.get("cause") == "missing_attribute" else StudentError)(**given)
    if error.cause not in _CAUSES:
        sandbox.abandon("tampered")
    error.file = error.file.removeprefix(f"{sandbox.scratch}/")
    error.detail = error.detail.replace(f"{sandbox.scratch}/", "")
    return error


def _names(value: Any) -> list[str]:
    return [name for name in value[:1000] if isinstance(name, str)] if isinstance(value, list) else []
