"""Grading a class: from submissions to stored results and the gradebook."""

import secrets
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from typing import NamedTuple, Protocol, TypeVar

from grader.classroom.folder import ClassFolder
from grader.classroom.gradebook import GradebookWriter
from grader.course.model import Assignment
from grader.errors import UsageError
from grader.files import write_atomically
from grader.judge import fingerprints
from grader.judge.job import Job, Verdict
from grader.reading.expected import expected_of
from grader.reading.model import Submission, Unreadable, Work
from grader.reading.work import read_work
from grader.results import Result
from grader.texts import say

Key = TypeVar("Key")


class Judges(Protocol):
    """A JudgePool on this machine, or a cluster of them."""

    def grade_all(self, jobs: Iterable[tuple[Key, Job]]) -> Iterator[tuple[Key, Verdict]]: ...


class Graded(NamedTuple):
    result: Result
    before: Result | None
    fresh: bool
    """False where the stored result still held."""


def class_seed(folder: ClassFolder, chosen: int | None) -> int:
    """Kept in the folder, so that every student of a class, now or later, gets the same inputs."""
    try:
        stored = int(folder.seed.read_bytes()) if folder.seed.exists() and chosen is None else None
    except ValueError:
        raise UsageError(f"{folder.seed} should hold one whole number. Mend it, or give --seed N.") from None
    if stored is not None:
        return stored
    seed = secrets.randbits(128) if chosen is None else chosen
    write_atomically(folder.seed, f"{seed}\n", durable=True)
    return seed


class ClassRun:
    def __init__(self, assignment: Assignment, folder: ClassFolder, seed: int, *, confined: bool) -> None:
        self._assignment, self._folder, self._seed, self._confined = assignment, folder, seed, confined
        self._graders = fingerprints.of_graders(assignment, seed, confined)
        self._expected = expected_of(assignment)
        self._gradebook: GradebookWriter | None = None

    def grade(
        self,
        submissions: list[Submission],
        open_judges: Callable[[int], AbstractContextManager[Judges]],
        *,
        with_gradebook: bool = True,
    ) -> Generator[Graded, None, None]:
        """Each result is saved as it comes. `open_judges` is told how many jobs there are at most."""
        with ExitStack() as stack:
            if with_gradebook:
                self._gradebook = stack.enter_context(GradebookWriter(self._folder, self._assignment))
            self._folder.retire_results(self._assignment.name, keep={each.student for each in submissions})
            judges, waiting = None, []
            for position, submission in enumerate(submissions):
                blank = self._blank(submission)
                before = self._folder.result(blank.assignment, blank.student)
                if not submission.folder or submission.problem:
                    yield self._store(blank, before, fresh=blank != before)
                elif before and before.fingerprint == blank.fingerprint and before.status != "grader_error":
                    same = replace(before, name=blank.name, submitted_at=blank.submitted_at)
                    yield self._store(same, before, fresh=False)
                else:
                    waiting.append(blank)
                    if judges is None:  # they warm up while the rest are looked at
                        judges = stack.enter_context(open_judges(len(submissions) - position))
                        if self._gradebook:
                            self._gradebook.start()
            if judges:
                yield from self._judge(judges, waiting)

    def _judge(self, judges: Judges, waiting: list[Result]) -> Iterator[Graded]:
        unreadable = []

        def jobs() -> Iterator[tuple[tuple[Result, Work], Job]]:
            for blank in waiting:
                try:
                    work = self._read(blank)
                except Unreadable as error:
                    unreadable.append(
                        self._store_fresh(replace(blank, status="unreadable", problem=error.reason))
                    )
                else:
                    yield (blank, work), Job.of(work, self._seed)

        for (blank, work), verdict in judges.grade_all(jobs()):
            result = replace(blank, language=work.language, file=work.file, written=work.written)
            if verdict.error:
                result = replace(
                    result, status="grader_error", problem=say("judge.grader_error"), details=verdict.error
                )
            else:
                result = replace(result, levels=verdict.levels, notes=work.notes + verdict.notes)
            yield self._store_fresh(result, work)
        yield from unreadable

    def _blank(self, submission: Submission) -> Result:
        """All that is known of a result before its files are read."""
        time = submission.submitted_at.isoformat() if submission.submitted_at else None
        result = Result(self._assignment.name, submission.student, "graded", self._assignment.max_score)
        result = replace(result, name=submission.name, submitted_at=time, sandboxed=self._confined)
        if submission.problem:
            return replace(result, status="unreadable", problem=submission.problem)
        if not submission.folder:
            return replace(result, status="missing", problem=say("judge.missing"))
        return replace(result, fingerprint=fingerprints.of_submission(self._graders, submission.folder))

    def _read(self, result: Result) -> Work:
        return read_work(self._folder.submitted / result.student / result.assignment, self._expected)

    def _store_fresh(self, result: Result, work: Work | None = None) -> Graded:
        return self._store(
            result, self._folder.result(result.assignment, result.student), fresh=True, work=work
        )

    def _store(
        self, result: Result, before: Result | None, *, fresh: bool, work: Work | None = None
    ) -> Graded:
        if result != before:
            self._folder.save(result)
        if self._gradebook and self._gradebook.needs(result):
            self._gradebook.add(result, work or (self._read(result) if result.status == "graded" else None))
        return Graded(result, before, fresh)
