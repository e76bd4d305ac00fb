"""One submission's code, kept loaded in a sandbox for as long as its checks need one."""

from itertools import count
from typing import Any

from grader import limits
from grader.checkkit.student import Connection
from grader.course.model import Assignment, Level
from grader.judge import seeds
from grader.judge.job import Job, RunJob
from grader.judge.loading import Loader, Loading
from grader.judge.replies import value_of
from grader.judge.stand_in import StandIn, Use
from grader.runtime.inputs import CheckStart, Setup
from grader.sandbox.client import Sandbox, Stopped
from grader.sandbox.launching import Launcher
from grader.texts import number

_PATIENCES_IN_ALL = 6


class Session:
    def __init__(
        self, assignment: Assignment, setup: Setup, launcher: Launcher, spare: Launcher, job: Job | RunJob
    ) -> None:
        """`spare` makes the stand-in's sandbox."""
        self._assignment, self._setup, self._launcher, self._job = assignment, setup, launcher, job
        self._loader = Loader(max(level.cpu_seconds for level in assignment.levels), self._allow)
        self._stand_in = StandIn(assignment, setup, spare)
        self._sandbox: Sandbox | None = None
        self._until: int | None = None
        self._is_behind = False
        self._timeouts: dict[tuple[str, str, bool], Stopped] = {}
        self._shared: dict[str, dict[Any, Any]] = {}
        self._hopeless: Stopped | None = None
        self.cpu_seconds = 0.0
        self.gave_up = False
        """The job has a patience, and the code ran past it or ended a sandbox."""

    @property
    def loading(self) -> Loading:
        return self._loader.loading

    def go_to(self, checkpoint: int) -> None:
        """From now on, run only the steps before this one."""
        if self._until is None or checkpoint < self._until:
            self._close_sandbox()
        self._until, self._is_behind = checkpoint, True
        self._timeouts.clear()
        self._shared.clear()

    def connect(self, level: Level, test: str, use: Use | None = None) -> Connection:
        """The line for one test. Its clock starts with its first call."""
        seed = seeds.for_sandbox(self._job.seed, test)
        start = CheckStart(seed, level.id, level.forbidden, use.names if use else ())
        starts, restarts = [start], count()

        def restart(name: str) -> None:
            connection.handles.clear()
            name = f"shared/{name}" if name else f"{test}/{next(restarts)}"
            starts[:] = [start._replace(seed=seeds.for_sandbox(self._job.seed, name))]

        def send(name: str, request: bytes) -> Any:
            if earlier := self._timeouts.get((level.id, name, bool(use))):
                raise earlier
            sandbox = self.loaded()
            if starts:
                self._allow(sandbox, level.cpu_seconds)
                sandbox.bytes_left = limits.CHECK_BYTES
            sandbox.on_callback = connection.callbacks.answer
            try:
                reply = sandbox.ask("run", request, starts.pop() if starts else None, refer=refer)
                if use:
                    reply = self._stand_in.relay(use, sandbox, reply, refer)
                return value_of(sandbox, *reply)
            except Stopped as stop:
                self._give_up_if_impatient(stop)
                if stop.cause == "timeout":
                    stop.detail = number(level.cpu_seconds)
                    self._timeouts[level.id, name, bool(use)] = stop
                raise

        connection = Connection(send, *self._assignment.interface)
        connection.shared, connection.restart = {} if use else self._shared.setdefault(level.id, {}), restart
        connection.reload = self._close_sandbox
        refer = connection.handle_for
        return connection

    def end_test(self) -> None:
        """Raises Stopped if the test left more behind than is allowed."""
        if self._sandbox and self._sandbox.alive:
            self._sandbox.check_limits()

    def loaded(self) -> Sandbox:
        while not (self._sandbox and self._sandbox.alive) or self._is_behind:
            if hopeless := self._hopeless or self._loader.hopeless:
                raise hopeless
            try:
                self._load()
            except Stopped as stop:
                self._give_up_if_impatient(stop)
        return self._sandbox

    def close(self) -> None:
        self._close_sandbox()
        self._stand_in.close()
        self.cpu_seconds += self._stand_in.cpu_seconds

    def _load(self) -> None:
        self._is_behind = False
        if self._sandbox and self._sandbox.alive:
            self._loader.load(self._sandbox, "load_more", self._until)
            return
        self._sandbox = Sandbox(self._launcher, self._setup)
        files = self._job.code.files() | self._setup.data
        # Each may bring its folders along.
        entries = sum(1 + name.count("/") for name in files)
        self._sandbox.watchdog.excuse_files(entries, sum(map(len, files.values())))
        if not self._setup.confined and isinstance(self._job, Job):
            self._sandbox.ask("ban_libraries")
        seed = seeds.for_sandbox(self._job.seed, "loading")
        self._loader.load(self._sandbox, "load", self._job.code, seed, self._until)

    def _close_sandbox(self) -> None:
        if self._sandbox and self._sandbox.alive:
            self.cpu_seconds += self._sandbox.cpu_seconds()
            self._sandbox.close()

    def _allow(self, sandbox: Sandbox, seconds: float) -> None:
        if self._job.patience is not None:
            seconds = min(
                seconds, self._job.patience, _PATIENCES_IN_ALL * self._job.patience - sandbox.watchdog.seconds
            )
        sandbox.watchdog.allow(seconds)

    def _give_up_if_impatient(self, stop: Stopped) -> None:
        if self._job.patience is not None:
            self.gave_up, self._hopeless = True, stop
