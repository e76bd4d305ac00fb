"""The judge is pytest. It collects an assignment's checks once, and runs them for each submission."""

import hashlib
import pickle
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from inspect import iscoroutinefunction
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from _pytest.runner import runtestprotocol

from grader.checkkit.language import handout
from grader.checkkit.outputs import Capture
from grader.checkkit.student import Connection, Student
from grader.course.model import Assignment, Check, Level
from grader.course.sources import line_of
from grader.errors import AuthoringError, GraderError, SetupFailed
from grader.judge import seeds
from grader.judge.comparing import Comparer, draws_at_random
from grader.judge.job import Job, Verdict
from grader.judge.retries import Retries
from grader.judge.session import Session
from grader.judge.stand_in import Use
from grader.judge.wording import Failure, Wording
from grader.results import CheckResult, LevelResult
from grader.sandbox.client import Stopped

_OWN_CPU_SECONDS = 60


class Judge:
    """A pytest plugin. `serve` is given the function that grades a job, once the checks are collected."""

    def __init__(
        self,
        assignment: Assignment,
        new_session: Callable[[Job], Session],
        serve: Callable[[Callable[[Job], Verdict]], None],
    ) -> None:
        self._assignment, self._new_session, self._serve = assignment, new_session, serve
        self._items: dict[str, list[pytest.Item]] = {}
        self._levels, self._comparer = {level.id: level for level in assignment.levels}, Comparer(assignment)
        handout()["constants"] = assignment.constants
        self._raised: BaseException | None = None
        self._connection: Connection | None = None
        self.error: BaseException | None = None
        """What kept the checks from being collected or run."""

    @pytest.fixture
    def student(self, request: pytest.FixtureRequest) -> Student:
        return self._student(request.node.name)

    @pytest.fixture
    def capsys(self, student: Student) -> Capture:
        return Capture(student._connection)

    @pytest.fixture
    def rng(self, request: pytest.FixtureRequest) -> np.random.Generator:
        return self._rng(request.node.name)

    @pytest.fixture
    def seed(self) -> int:
        return seeds.for_class(self._job.seed)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> bool | None:
        """Given no file, pytest would search the folder."""
        return all(check.compares for check in self._assignment.checks) or None

    def pytest_exception_interact(self, node: pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        assert call.excinfo
        error = call.excinfo.value.__cause__ or call.excinfo.value
        self.error = self.error or self._locate(error, node.path)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> pytest.TestReport:
        """pytest's own report is slow to make, and quotes the hidden source."""
        if call.excinfo:
            self._raised = self._raised or call.excinfo.value
        outcome: Any = "failed" if call.excinfo else "passed"
        return pytest.TestReport(item.nodeid, ("", 0, ""), {}, outcome, None, "call")

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        for item in session.items:
            self._items.setdefault(getattr(item, "originalname", item.name), []).append(item)
        self._plain = {item for item in session.items if _is_plain(item)}
        for check in self._assignment.checks:
            if check.id not in self._items and not check.compares and not self.error:
                self.error = AuthoringError.at(check.path, check.line, f"pytest did not collect {check.id}.")
        if not self.error:
            try:
                self._serve(self._grade)
            except SetupFailed as error:
                self.error = self._locate_setup(*error.args)
            except Exception as error:
                self.error = error
        return True

    def _grade(self, job: Job) -> Verdict:
        self._job, self._session = job, self._new_session(job)
        self._wording = Wording(self._assignment, job.file, self._session.loading)
        self._replies: dict[str, Any] = {}
        start = time.process_time()
        try:
            levels = Retries(self._assignment, job, self._session, self._run, self._is_safe).make(
                self._wording
            )
        except Exception:
            return Verdict(error=traceback.format_exc())
        finally:
            self._session.close()
        for level in levels:
            level.try_id = self._try_id(level)
        cpu_seconds = time.process_time() - start + self._session.cpu_seconds
        return Verdict(levels, self._wording.notes(), cpu_seconds=cpu_seconds, gave_up=self._session.gave_up)

    def _is_safe(self, check: Check) -> bool:
        if not self._job.practice or check.public:
            return True
        level = self._levels[check.level]
        if level.tries or self._has_fixed_answer(level):
            return False
        if check.compares:
            return any(map(draws_at_random, level.inputs))
        return not {"rng", "seed"}.isdisjoint(getattr(self._items[check.id][0], "fixturenames", ()))

    def _has_fixed_answer(self, level: Level) -> bool:
        return not self._assignment.values.isdisjoint(level.names)

    def _try_id(self, level: LevelResult) -> str:
        """Code that replied nothing, or nothing that could be right, has used no try."""
        is_void = level.status == "not_attempted" or all(c.mistake == "not_a_choice" for c in level.checks)
        if not self._levels[level.id].tries or is_void or not (level.score or level.id in self._replies):
            return ""
        digest = self._replies.get(level.id, hashlib.sha256())
        digest.update(repr([(check.outcome, check.mistake) for check in level.checks]).encode())
        return str(digest.hexdigest()[:16])

    def _run(self, level: Level, check: Check, use: Use | None) -> tuple[Failure | None, CheckResult]:
        self._level, self._use = level, use
        passed = CheckResult(check.id, check.title, check.public, check.points, "passed")
        for item in [None] if check.compares else self._items[check.id]:
            self._raised = self._connection = None
            with _own_time_limit():
                if item:
                    self._run_test(item)
                else:
                    self._compare(check)
            try:
                self._session.end_test()
            except Stopped as stop:
                self._raised = stop
            if isinstance(self._raised, pytest.fail.Exception):
                self._raised = AssertionError(self._raised.msg)
            if isinstance(self._raised, Failure):
                failed = self._wording.failed(passed, self._raised, self._connection)
                is_secret = not check.public and self._has_fixed_answer(level)
                return self._raised, replace(failed, expected="") if is_secret else failed
            if isinstance(self._raised, GraderError):  # the engine's own, and no fault of the check
                raise self._raised
            if self._raised:
                raise self._locate(self._raised, check.path, check.line) from self._raised
        return None, passed

    def _compare(self, check: Check) -> None:
        try:
            self._comparer.compare(
                self._level, self._student(check.id), self._rng(check.id), self._job.practice
            )
        except BaseException as error:
            self._raised = error

    def _run_test(self, item: Any) -> None:
        # Which check comes next is not known in advance, so what it does not share goes only now.
        item.session._setupstate.teardown_exact(item)
        if item not in self._plain:
            runtestprotocol(item, log=False, nextitem=item.parent)
            return
        makers = {
            "student": self._student,
            "rng": self._rng,
            "seed": lambda _: seeds.for_class(self._job.seed),
        }
        try:
            item.obj(**{name: makers[name](item.name) for name in item._fixtureinfo.argnames})
        except BaseException as error:
            self._raised = error

    def _student(self, test: str) -> Student:
        self._connection = self._session.connect(self._level, test, self._use)
        if self._level.tries:
            self._connection.send = partial(self._send_and_note, self._connection.send)
        return Student(self._connection)

    def _send_and_note(self, send: Callable[[str, bytes], Any], name: str, request: bytes) -> Any:
        """Tries are told apart by the replies, since the same source can be made to give other answers."""
        reply = send(name, request)
        self._replies.setdefault(self._level.id, hashlib.sha256()).update(pickle.dumps(reply))
        return reply

    def _rng(self, test: str) -> np.random.Generator:
        return np.random.default_rng(seeds.for_inputs(self._job.seed, test))

    def _locate_setup(self, statement: str, problem: str) -> AuthoringError:
        """With no statement of the setup cell, it was `warm_up`."""
        path = self._assignment.folder / ("reference.py" if statement else "assignment.toml")
        what = "the setup cell" if statement else "warm_up"
        return AuthoringError.at(path, line_of(path, statement or what), f"{what} failed: {problem}")

    def _locate(self, error: BaseException, path: Path, line: int | None = None) -> AuthoringError:
        """The last place in the course's own files that an error passed through."""
        course = (self._assignment.folder, self._assignment.handout)
        for frame in traceback.extract_tb(error.__traceback__):
            if any(folder in Path(frame.filename).parents for folder in course):
                path, line = Path(frame.filename), frame.lineno
        if isinstance(error, pytest.FixtureLookupError):
            known = "student, rng, seed and capsys"
            return AuthoringError.at(
                path, line, f"there is no fixture '{error.argname}'. The grader's are {known}."
            )
        return AuthoringError.at(path, line, f"{type(error).__name__}: {getattr(error, 'msg', error)}")


def _is_plain(item: Any) -> bool:
    """Whether a test needs only the judge's fixtures, and so can be called without pytest's overhead."""
    if not isinstance(item, pytest.Function) or item.cls or item.own_markers or iscoroutinefunction(item.obj):
        return False
    hooks = item.config.pluginmanager.get_plugins()
    if any(getattr(plugin, "__name__", "").endswith("conftest") for plugin in hooks):
        return False
    definitions = [found[-1] for found in item._fixtureinfo.name2fixturedefs.values()]
    return set(item._fixtureinfo.argnames) <= {"student", "rng", "seed"} and all(
        isinstance(getattr(definition.func, "__self__", None), Judge) for definition in definitions
    )


@contextmanager
def _own_time_limit() -> Iterator[None]:
    """An endless loop in a check is a grader error, and must not stop the class."""
    if sys.platform == "win32":
        yield
        return

    def give_up(*_: object) -> None:
        raise TimeoutError(f"the check's own code ran for {_OWN_CPU_SECONDS} seconds")

    signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, _OWN_CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
