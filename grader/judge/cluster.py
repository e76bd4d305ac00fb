"""Judges on a Dask cluster. Each worker gets the assignment's files and runs its own confined JudgePool."""

import logging
import tempfile
import time
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from distributed import Client, KilledWorker, WorkerPlugin, get_worker

from grader.course.loading import Course
from grader.course.model import Assignment, files_under
from grader.errors import GraderError, UsageError
from grader.files import write_atomically
from grader.judge.fingerprints import of_engine
from grader.judge.job import Job, RunJob, Verdict
from grader.judge.pool import JudgePool

Key = TypeVar("Key")
_CONNECT_SECONDS = 10
_POLL_SECONDS = 1
WORKER_SECONDS = 120
"""How long a cluster may be without workers."""

log = logging.getLogger(__name__)


class _PoolOnWorker(WorkerPlugin):
    """Dask also sets it up on workers that join or restart during the run."""

    def __init__(self, assignment: Assignment, confined: bool) -> None:
        shared = assignment.folder.parent.glob("*.py")
        paths = [*shared, *files_under(assignment.folder).values(), *assignment.handout_files().values()]
        self.files = {path.relative_to(assignment.root).as_posix(): path.read_bytes() for path in paths}
        self.name, self.assignment, self.confined = f"grader-{uuid.uuid4().hex}", assignment.name, confined
        self.engine = of_engine()

    def setup(self, worker: Any) -> None:
        self.stack = ExitStack()
        if of_engine() != self.engine:
            raise GraderError(
                "A worker has other versions of grader or its libraries. Install the same on all."
            )
        root = Path(self.stack.enter_context(tempfile.TemporaryDirectory(dir=worker.local_directory)))
        for name, content in self.files.items():
            write_atomically(root / name, content)
        assignment = Course(root).assignment(self.assignment)
        self.pool = self.stack.enter_context(
            JudgePool(assignment, worker.state.nthreads, confined=self.confined)
        )

    def teardown(self, worker: Any) -> None:
        self.stack.close()


def _grade(plugin: str, job: Job | RunJob) -> Verdict:
    on_worker: Any = get_worker().plugins[plugin]
    return on_worker.pool.grade(job)


class Cluster:
    """Like a JudgePool. Dask runs again whatever a lost worker had."""

    def __init__(self, address: str, assignment: Assignment, *, confined: bool) -> None:
        self._address, self._plugin = address, _PoolOnWorker(assignment, confined)
        self._deserted_since: float | None = None
        with ExitStack() as stack:
            try:
                self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError) as error:
                raise UsageError(f"No Dask scheduler answers at {address}: {error}") from None
            stack.callback(self._client.close)
            while not self._has_workers():
                time.sleep(_POLL_SECONDS)
            self._client.register_plugin(self._plugin, name=self._plugin.name)
            stack.pop_all()

    def close(self) -> None:
        if self._client.status == "running":
            with suppress(OSError):
                self._client.unregister_worker_plugin(self._plugin.name)
        self._client.close()

    @property
    def size(self) -> int:
        return max(1, self._threads())

    def grade(self, job: Job | RunJob, *, background: bool = False) -> Verdict:
        [(_, verdict)] = self._run([(None, job)], ahead=1, priority=-background)
        return verdict

    def grade_all(self, jobs: Iterable[tuple[Key, Job]]) -> Iterator[tuple[Key, Verdict]]:
        return self._run(jobs, ahead=3 * max(2, self._threads()))

    def _run(
        self, jobs: Iterable[tuple[Key, Job | RunJob]], ahead: int, priority: int = 0
    ) -> Iterator[tuple[Key, Verdict]]:
        keys: dict[Any, Key] = {}
        done = SimpleQueue[Any]()

        def finished() -> tuple[Key, Verdict]:
            key = keys.pop(future := self._next(done))
            try:
                return key, future.result()
            except KilledWorker as error:
                return key, Verdict(error=str(error))
            except CancelledError:
                raise self._lost() from None

        for key, job in jobs:
            if self._client.status != "running":
                raise self._lost()
            future = self._client.submit(_grade, self._plugin.name, job, pure=False, priority=priority)
            keys[future] = key
            future.add_done_callback(done.put)
            if len(keys) >= ahead:
                yield finished()
        while keys:
            yield finished()

    def _next(self, done: SimpleQueue[Any]) -> Any:
        while True:
            try:
                future = done.get(timeout=_POLL_SECONDS)
            except Empty:
                self._has_workers()
            else:
                self._deserted_since = None
                return future

    def _has_workers(self) -> bool:
        """Says so when the last worker has gone, and raises when none has come in time."""
        if self._threads():
            self._deserted_since = None
            return True
        since = self._deserted_since
        if since is None:
            self._deserted_since = time.monotonic()
            log.warning("The cluster has no workers. Waiting %s seconds for one to join.", WORKER_SECONDS)
        elif time.monotonic() - since > WORKER_SECONDS:
            raise GraderError(
                f"The cluster at {self._address} has had no workers for {WORKER_SECONDS} seconds."
                " Start one, and run the same command: it goes on from where it was."
            )
        return False

    def _threads(self) -> int:
        if self._client.status == "running":
            with suppress(OSError):
                return sum(self._client.nthreads().values())
        raise self._lost()

    def _lost(self) -> GraderError:
        return GraderError(f"The scheduler at {self._address} was lost. Run the same command to go on.")
