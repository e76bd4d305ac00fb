"""Grading one submission's files. Nothing is stored."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from pathlib import Path
from secrets import randbits
from typing import TYPE_CHECKING, Self, TypeVar

from grader.course.model import Assignment
from grader.errors import UsageError
from grader.files import digest_of
from grader.judge.job import Job, RunJob, Verdict
from grader.judge.pool import JudgePool, available_cores
from grader.reading.expected import expected_of
from grader.reading.level_code import code_by_level
from grader.reading.model import Unreadable, Work
from grader.reading.work import listed, read_versions
from grader.results import Result
from grader.texts import say

if TYPE_CHECKING:
    from grader.judge.cluster import Cluster

Key = TypeVar("Key")
Files = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


@dataclass(frozen=True)
class Manner:
    """How a server has a submission run. Not part of the public API."""

    patience: float | None = None
    """As a Job's. Past it TooSlow is raised, but a practice run gives what it has."""
    background: bool = False
    practice: tuple[str, ...] | None = None
    """Run only these checks, for the student to see."""


class TooSlow(Exception):
    """The code ran past the caller's patience, and has no verdict yet."""


@dataclass
class _Pending:
    """A submission's versions, and the verdicts that have come, by position."""

    versions: list[Work]
    verdicts: dict[int, Verdict] = field(default_factory=dict)


class Judges:
    """Warm judges for one assignment, which any number of threads may share.

    `secrets` are paths that student code is proved unable to read. `scheduler` is the address of a Dask
    cluster to grade on.
    """

    def __init__(
        self,
        assignment: Assignment,
        *,
        jobs: int | None = None,
        confined: bool = True,
        secrets: Iterable[Path] = (),
        scheduler: str | None = None,
    ) -> None:
        self.assignment = assignment
        self.seed = randbits(128)
        """The default. A fixed one would let anyone who has the course work out the hidden inputs."""
        self._expected = expected_of(assignment)
        self._confined = confined
        self._pool: JudgePool | Cluster
        if scheduler:
            self._pool = _cluster(scheduler, assignment, confined)
        else:
            self._pool = JudgePool(assignment, jobs or available_cores(), confined=confined, secrets=secrets)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def size(self) -> int:
        """How many submissions can be graded at a time."""
        return self._pool.size

    def close(self) -> None:
        """End every process. A thread that is still grading gets a GraderError."""
        self._pool.close()

    def grade(
        self,
        files: Files,
        *,
        seed: int | None = None,
        levels: Iterable[str] | None = None,
        manner: Manner = Manner(),
    ) -> Result:
        """Grade a file, several files or a folder. With `levels`, only those are run and scored."""
        chosen = self._chosen(levels)
        try:
            versions = read_versions(_paths(files), self._expected)
        except Unreadable as error:
            return self._unreadable(error)
        verdicts = []
        for work in versions:
            job = Job.of(work, self.seed if seed is None else seed, levels=chosen)
            job = replace(job, patience=manner.patience, only=manner.practice, practice=bool(manner.practice))
            verdicts.append(self._pool.grade(job, background=manner.background))
            if verdicts[-1].gave_up and not manner.practice:
                raise TooSlow
        result = self._best(versions, verdicts)
        counted = [level for level in self.assignment.levels if not level.bonus]
        points = sum(level.points for level in counted if chosen is None or level.id in chosen)
        return replace(result, max_score=round(points, 6))

    def grade_all(
        self, folders: Iterable[tuple[Key, Path]], *, seed: int | None = None
    ) -> Iterator[tuple[Key, Result]]:
        """Grade many folders at once. Each result comes with its folder's key, as soon as it is ready."""
        unreadable = []

        def jobs() -> Iterator[tuple[tuple[Key, _Pending, int], Job]]:
            for key, folder in folders:
                try:
                    pending = _Pending(read_versions(Path(folder), self._expected))
                except Unreadable as error:
                    unreadable.append((key, self._unreadable(error)))
                    continue
                for position, work in enumerate(pending.versions):
                    yield (key, pending, position), Job.of(work, self.seed if seed is None else seed)

        for (key, pending, position), verdict in self._pool.grade_all(jobs()):
            pending.verdicts[position] = verdict
            if len(pending.verdicts) == len(pending.versions):
                verdicts = [pending.verdicts[n] for n in range(len(pending.versions))]
                yield key, self._best(pending.versions, verdicts)
        yield from unreadable

    def run(self, job: RunJob, manner: Manner) -> Verdict:
        """A server's Run button. Not part of the public API."""
        verdict = self._pool.grade(replace(job, patience=manner.patience), background=manner.background)
        if verdict.gave_up:
            raise TooSlow
        return verdict

    def end_spare_judges(self) -> None:
        """A server calls this now and then. Not part of the public API."""
        if isinstance(self._pool, JudgePool):
            self._pool.end_spare_judges()

    def _chosen(self, levels: Iterable[str] | None) -> tuple[str, ...] | None:
        if levels is None:
            return None
        chosen = (levels,) if isinstance(levels, str) else tuple(levels)
        known = [level.id for level in self.assignment.levels]
        if not chosen or not set(chosen) <= set(known):
            raise UsageError(f"Choose levels of {self.assignment.name} from: {', '.join(known)}.")
        return chosen

    def _blank(self) -> Result:
        return Result(self.assignment.name, "graded", self.assignment.max_score, sandboxed=self._confined)

    def _unreadable(self, error: Unreadable) -> Result:
        return replace(self._blank(), status="unreadable", problem=error.reason)

    def _best(self, versions: list[Work], verdicts: list[Verdict]) -> Result:
        """Among equals, the version with the most work. One that broke the grader may have been the best."""
        results = list(map(self._result, versions, verdicts))
        limited = {level.id for level in self.assignment.levels if level.tries}
        first = {level.id: level for level in results[0].levels if level.id in limited}
        for result in results:  # A second file is no second guess.
            result.levels = [first.get(level.id, level) for level in result.levels]
        best = max(results, key=lambda result: float("inf") if result.score is None else result.score)
        if others := [result.file for result in results if result is not best]:
            best.notes.append(say("reading.best_version", file=best.file, others=listed(others)))
        return best

    def _result(self, work: Work, verdict: Verdict) -> Result:
        code = {level: digest_of(source) for level, source in code_by_level(self.assignment, work).items()}
        result = replace(self._blank(), language=work.language, file=work.file, rivals=work.rivals)
        result.written, result.code = work.written, code
        if verdict.error:
            problem = say("judge.grader_error")
            return replace(result, status="grader_error", problem=problem, details=verdict.error)
        return replace(result, levels=verdict.levels, notes=work.notes + verdict.notes)


def _cluster(address: str, assignment: Assignment, confined: bool) -> "Cluster":
    if not find_spec("distributed"):
        raise UsageError(
            '--scheduler needs Dask. Install this project with its extra: pip install ".[cluster]"'
        )
    from grader.judge.cluster import Cluster

    return Cluster(address, assignment, confined=confined)


def _paths(files: Files) -> Path | list[Path]:
    """A folder, or a list of files."""
    paths = [Path(files)] if isinstance(files, str | os.PathLike) else list(map(Path, files))
    if len(paths) == 1 and paths[0].is_dir():
        return paths[0]
    for path in paths:
        if not path.is_file():
            raise UsageError(f"{path} is not a file. Give one folder, or one or more files.")
    return paths
