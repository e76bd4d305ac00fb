"""A pool of judge processes that share one template."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from queue import Empty, LifoQueue
from typing import Any, Self, TypeVar

from grader.course.model import Assignment
from grader.errors import GraderError
from grader.judge.job import Job, RunJob, Verdict
from grader.runtime.inputs import Setup
from grader.sandbox import framing
from grader.sandbox.launching import ONE_THREAD, Template, lower_priority

Key = TypeVar("Key")
_TRIES = 2
SPARE_SECONDS = 15


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def background_size(size: int) -> int:
    """Room for two endless loops beside the quick jobs."""
    return max(3, size)


class _Died(Exception):
    """A judge is gone, or has lost its supervisor."""


class _JudgeProcess:
    """One thread at a time may ask it. Any may stop it."""

    def __init__(
        self,
        assignment: Assignment,
        setup: Setup,
        template: Template | None,
        secrets: list[Path],
        background: bool,
    ) -> None:
        supervisors = []
        if template:
            for banning in (True, False):
                supervisors.append(template.new_supervisor(banning=banning, background=background).detach())
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "grader.judge.server"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                pass_fds=supervisors,
                env=os.environ | ONE_THREAD | {"MPLBACKEND": "agg"},
                start_new_session=True,
            )
        finally:
            for supervisor in supervisors:
                os.close(supervisor)
        assert self._process.stdin and self._process.stdout
        self._jobs, self._verdicts = self._process.stdin, self._process.stdout
        self._sending = threading.Lock()
        self.used_at = time.monotonic()
        self.ready, self._background = False, background
        self._send((assignment, setup, supervisors, secrets))

    @property
    def stopped(self) -> bool:
        return self._jobs.closed

    def ask(self, job: Job | RunJob) -> Any:
        if not self.ready:
            self._receive()
            self.ready = True
            if self._background:  # only now, since a busy machine would make its start very slow
                lower_priority(self._process.pid)
        self._send(job)
        reply, self.used_at = self._receive(), time.monotonic()
        return reply

    def stop(self) -> None:
        with self._sending:
            self._jobs.close()

    def wait(self) -> int:
        self._verdicts.close()
        return self._process.wait()

    def _send(self, message: object) -> None:
        with self._sending, suppress(OSError):  # receiving finds out that it is gone
            if not self.stopped:
                framing.send(self._jobs.fileno(), pickle.dumps(message))

    def _receive(self) -> Any:
        """Judges are trusted, so their replies are pickles."""
        try:
            reply = pickle.loads(framing.receive(self._verdicts.fileno()))
        except (EOFError, OSError):
            raise _Died from None
        if isinstance(reply, BaseException):
            raise reply
        return reply


class JudgePool:
    """`size` judges start at once. Others, of low priority, start when background jobs come.

    `secrets` are paths that the canary must fail to read.
    """

    def __init__(
        self, assignment: Assignment, size: int, *, confined: bool = True, secrets: Iterable[Path] = ()
    ):
        self._assignment, self.size = assignment, size
        self._setup = Setup.of(assignment, confined=confined)
        self._secrets = [assignment.folder, assignment.folder / "reference.py", *secrets]
        self._template = Template(self._setup) if confined else None
        self._lock, self._closed = threading.Lock(), False
        self._judges: list[_JudgeProcess] = []
        self._threads = ThreadPoolExecutor(size)
        # By whether they are for the background. The last to be used is used next, so that few are started.
        self._idle = {
            False: LifoQueue[_JudgeProcess | None](size),
            True: LifoQueue[_JudgeProcess | None](background_size(size)),
        }
        for background, idle in self._idle.items():
            for _ in range(idle.maxsize):
                idle.put(None if background else self._start_judge(background))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            if self._closed:
                return
            self._closed = True
        for judge in self._judges:
            judge.stop()
        self._threads.shutdown(cancel_futures=True)
        for idle in self._idle.values():
            for returned in [idle.get() for _ in range(idle.maxsize)]:
                if returned:
                    returned.wait()
                idle.put(None)  # so that a later call is refused, and does not wait
        if self._template:
            self._template.close()

    def grade(self, job: Job | RunJob, *, background: bool = False) -> Verdict:
        """Safe to call from many threads. Raises where no job could be graded, as with no sandbox."""
        judge = self._idle[background].get()
        try:
            for _ in range(_TRIES):
                if not judge or judge.stopped:
                    judge = self._start_judge(background, replacing=judge)
                try:
                    verdict: Verdict = judge.ask(job)
                    return verdict
                except BaseException as error:  # after Ctrl-C too, or its reply would go to the next job
                    judge.stop()
                    status = judge.wait()
                    if not isinstance(error, _Died):
                        raise
            self._refuse_if_closed()
            if not (judge and judge.ready):
                raise GraderError(
                    "A judge process died as it started. Is the disk full? Its own message, if any, is above."
                )
            return Verdict(error=f"The judge process died twice, the second time with status {status}.")
        finally:
            self._idle[background].put(judge)

    def grade_all(self, jobs: Iterable[tuple[Key, Job]]) -> Iterator[tuple[Key, Verdict]]:
        """Verdicts as they come. Jobs are taken only a few ahead, so memory does not grow with the class."""
        running: dict[Future[Verdict], Key] = {}

        def finished() -> Iterator[tuple[Key, Verdict]]:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()

        for key, job in jobs:
            self._refuse_if_closed()
            running[self._threads.submit(self.grade, job)] = key
            if len(running) >= 2 * self.size:
                yield from finished()
        while running:
            yield from finished()

    def end_spare_judges(self) -> None:
        """Those of the background that have been idle for a while, but for one. Each holds 35 MB or more."""
        idle, taken = self._idle[True], []
        with suppress(Empty):
            while True:
                taken.append(idle.get_nowait())
        started = [judge for judge in taken if judge and not judge.stopped]
        for judge in started[1:]:
            if time.monotonic() - judge.used_at > SPARE_SECONDS:
                judge.stop()
                judge.wait()
        taken.reverse()
        for each in sorted(taken, key=lambda judge: bool(judge and not judge.stopped)):
            idle.put(each)

    def _start_judge(self, background: bool, replacing: _JudgeProcess | None = None) -> _JudgeProcess:
        with self._lock:
            self._refuse_if_closed()
            if self._template and not self._template.alive:
                self._template.close()
                self._template = Template(self._setup)
            judge = _JudgeProcess(self._assignment, self._setup, self._template, self._secrets, background)
            self._judges = [other for other in self._judges if other is not replacing] + [judge]
            return judge

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise GraderError("These judges have been closed.")
