"""Judges on a Dask cluster. Each worker gets the assignment's files and runs its own confined JudgePool."""

import tempfile
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

from distributed import Client, KilledWorker, WorkerPlugin, as_completed, get_worker

from grader.course.loading import Course
from grader.course.model import Assignment, files_under
from grader.errors import GraderError, UsageError
from grader.files import write_atomically
from grader.judge.fingerprints import of_engine
from grader.judge.job import Job, Verdict
from grader.judge.pool import JudgePool

Key = TypeVar("Key")
_CONNECT_SECONDS = 10
_WORKER_SECONDS = 120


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


def _grade(plugin: str, job: Job) -> Verdict:
    on_worker: Any = get_worker().plugins[plugin]
    return on_worker.pool.grade(job)


class Cluster:
    def __init__(self, address: str, assignment: Assignment, *, confined: bool) -> None:
        self._plugin = _PoolOnWorker(assignment, confined)
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
            self._client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except (OSError, ValueError) as error:
            raise UsageError(f"No Dask scheduler with workers answers at {address}: {error}") from None

    def __enter__(self) -> Self:
        self._client.register_plugin(self._plugin, name=self._plugin.name)
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError), self._client:
            self._client.unregister_worker_plugin(self._plugin.name)

    def grade_all(self, jobs: Iterable[tuple[Key, Job]]) -> Iterator[tuple[Key, Verdict]]:
        """Dask runs again whatever a lost worker had."""
        ahead = 3 * max(2, sum(self._client.nthreads().values()))
        keys: dict[Any, Key] = {}
        running = as_completed(loop=self._client.loop)

        def finished() -> tuple[Key, Verdict]:
            key = keys.pop(future := next(running))
            try:
                return key, future.result()
            except KilledWorker as error:
                return key, Verdict(error=str(error))
            except CancelledError:
                raise GraderError("The scheduler was lost. Run the same command to go on.") from None

        for key, job in jobs:
            keys[future := self._client.submit(_grade, self._plugin.name, job, pure=False)] = key
            running.add(future)
            if len(keys) >= ahead:
                yield finished()
        while keys:
            yield finished()
