"""Grading one submission's files. Nothing is stored."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self, TypeVar

from grader.course.model import Assignment
from grader.errors import UsageError
from grader.files import digest_of
from grader.judge.job import Job, Verdict
from grader.judge.pool import JudgePool, available_cores
from grader.reading.expected import expected_of
from grader.reading.level_code import code_by_level
from grader.reading.model import Unreadable, Work
from grader.reading.work import read_work
from grader.results import Result
from grader.texts import say

Key = TypeVar("Key")


class Judges:
    """Warm judges for one assignment. `secrets` are paths that student code is proved unable to read."""

    def __init__(
        self,
        assignment: Assignment,
        *,
        jobs: int | None = None,
        confined: bool = True,
        secrets: Iterable[Path] = (),
        scheduler: str | None = None,
    ) -> None:
        self._assignment, self._confined, self._stack = assignment, confined, ExitStack()
        self._pool: Any
        if not scheduler:
            pool: Any = JudgePool(assignment, jobs or available_cores(), confined=confined, secrets=secrets)
        elif find_spec("distributed"):
            from grader.judge.cluster import Cluster

            pool = Cluster(scheduler, assignment, confined=confined)
        else:
            raise UsageError(
                '--scheduler needs Dask. Install this project with its extra: pip install ".[cluster]"'
            )
        self._pool = self._stack.enter_context(pool)
        self._expected = expected_of(assignment)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def grade_all(self, folders: Iterable[tuple[Key, Path]], *, seed: int) -> Iterator[tuple[Key, Result]]:
        """Results as they come."""
        blank = Result(self._assignment.name, "graded", self._assignment.max_score, sandboxed=self._confined)
        unreadable = []

        def jobs() -> Iterator[tuple[tuple[Key, Work], Job]]:
            for key, folder in folders:
                try:
                    work = read_work(folder, self._expected)
                except Unreadable as error:
                    unreadable.append((key, replace(blank, status="unreadable", problem=error.reason)))
                else:
                    yield (key, work), Job.of(work, seed)

        for (key, work), verdict in self._pool.grade_all(jobs()):
            yield key, self._result(blank, work, verdict)
        yield from unreadable

    def _result(self, blank: Result, work: Work, verdict: Verdict) -> Result:
        code = {level: digest_of(source) for level, source in code_by_level(self._assignment, work).items()}
        result = replace(blank, language=work.language, file=work.file, written=work.written, code=code)
        if verdict.error:
            problem = say("judge.grader_error")
            return replace(result, status="grader_error", problem=problem, details=verdict.error)
        return replace(result, levels=verdict.levels, notes=work.notes + verdict.notes)
