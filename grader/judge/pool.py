"""The engine's public entry: a pool of judge processes that share one template."""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Self, TypeVar

from grader.course.model import Assignment
from grader.errors import GraderError
from grader.judge.job import Job, Verdict
from grader.runtime.inputs import Setup
from grader.sandbox import framing
from grader.sandbox.launching import ONE_THREAD, Template

Key = TypeVar("Key")


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class JudgePool:
    """Starts at once, in the background. `secrets` are paths that the canary must fail to read."""

    def __init__(
        self, assignment: Assignment, size: int, *, confined: bool = True, secrets: Iterable[Path] = ()
    ):
        self._assignment, self._size = assignment, size
        self._setup = Setup.of(assignment, confined=confined)
        self._secrets = [assignment.folder, assignment.folder / "reference.py", *secrets]
        self._template = Template(self._setup) if confined else None
        self._judges: list[subprocess.Popen[bytes]] = []
        self._idle = SimpleQueue[tuple[subprocess.Popen[bytes], bool]]()
        self._threads, self._closed = ThreadPoolExecutor(size), False
        self._failure: Exception | None = None
        for _ in range(size):
            self._idle.put((self._start_judge(), False))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        for judge in self._judges:
            assert judge.stdin
            judge.stdin.close()
        self._threads.shutdown(cancel_futures=True)
        for judge in self._judges:
            judge.wait()
            assert judge.stdout
            judge.stdout.close()
        if self._template:
            self._template.close()

    def grade(self, job: Job) -> Verdict:
        """Safe to call from many threads. Raises where no job could be graded, as with no sandbox."""
        judge, ready = self._idle.get()
        try:
            if not ready:
                self._await(judge)
                ready = True
            return _exchange(judge, job)
        except (EOFError, OSError):
            if self._closed:
                raise
            status, judge, ready = judge.wait(), self._start_judge(), False
            return Verdict(error=f"The judge process died with status {status}.")
        finally:
            self._idle.put((judge, ready))

    def grade_all(self, jobs: Iterable[tuple[Key, Job]]) -> Iterator[tuple[Key, Verdict]]:
        """Verdicts as they come. Jobs are taken only a few ahead, so memory does not grow with the class."""
        running: dict[Future[Verdict], Key] = {}

        def finished() -> Iterator[tuple[Key, Verdict]]:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()

        for key, job in jobs:
            running[self._threads.submit(self.grade, job)] = key
            if len(running) >= 2 * self._size:
                yield from finished()
        while running:
            yield from finished()

    def _await(self, judge: subprocess.Popen[bytes]) -> None:
        if not self._failure:
            try:
                _exchange(judge)
            except (EOFError, OSError):
                self._failure = GraderError(
                    "A judge process died as it started. Its own message, if any, is above."
                )
            except Exception as error:
                self._failure = error
        if self._failure:
            raise self._failure

    def _start_judge(self) -> subprocess.Popen[bytes]:
        supervisors = [self._template.new_supervisor().detach()] if self._template else []
        judge = subprocess.Popen(
            [sys.executable, "-P", "-m", "grader.judge.server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=supervisors,
            env=os.environ | ONE_THREAD | {"MPLBACKEND": "agg"},
            start_new_session=True,
        )
        for supervisor in supervisors:
            os.close(supervisor)
        self._judges.append(judge)
        assert judge.stdin
        introduction = pickle.dumps((self._assignment, self._setup, supervisors, self._secrets))
        with suppress(OSError):
            framing.send(judge.stdin.fileno(), introduction)
        return judge


def _exchange(judge: subprocess.Popen[bytes], job: Job | None = None) -> Any:
    """With no job, wait until the judge is ready. Judges are trusted, so their replies are pickles."""
    assert judge.stdin and judge.stdout
    if job:
        framing.send(judge.stdin.fileno(), pickle.dumps(job))
    reply = pickle.loads(framing.receive(judge.stdout.fileno()))
    if isinstance(reply, BaseException):
        raise reply
    return reply
