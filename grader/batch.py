"""The way from a download to published grades, for the commands and the staff's pages alike."""

import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from grader.api import Judges
from grader.classroom.changes import Change, changes_between, scores_of
from grader.classroom.folder import ClassFolder
from grader.classroom.grade_model import Grade
from grader.classroom.grades import class_grades
from grader.classroom.models import Attempt, Notice, Unassigned
from grader.classroom.opening import class_seed, start_assignment
from grader.classroom.regrading import regrade, stale_attempts
from grader.classroom.submitted import notice_changes, show_latest
from grader.classroom.unassigned import waiting_files
from grader.course.model import Assignment
from grader.errors import UsageError
from grader.judge.fingerprints import of_graders
from grader.judge.pool import available_cores
from grader.lms.intake import take_in
from grader.lms.nbgrader_course import lay_out
from grader.reports.publish import notices_of, publish, write_result
from grader.texts import say

_PATHS_PROVED_UNREADABLE = 20


@dataclass(frozen=True)
class Batch:
    """What to take in, and how to grade it."""

    paths: Sequence[Path] = ()
    roster: Path | None = None
    jobs: int | None = None
    scheduler: str | None = None
    confined: bool = True
    preview_of: Path | None = None
    """In a dry run, the class folder that the graded one is a copy of. Nothing is then published."""
    times: Path | None = None
    section: str = ""


@dataclass(frozen=True)
class Outcome:
    grades: list[Grade]
    notices: list[Notice]
    unchanged: int
    """How many were not graded again."""
    changes: list[Change]
    failures: list[str]
    """The details of each failure of the grader itself."""
    unassigned: list[Unassigned]


def grade_batch(
    folder: ClassFolder,
    assignment: Assignment,
    batch: Batch,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Outcome:
    with folder.lock(), ExitStack() as stack:
        early = None
        if batch.paths and not (
            batch.scheduler or Attempt.objects.filter(assignment=assignment.name).exists()
        ):
            # There will be work for them, so they load their libraries during the intake.
            is_loose = all(path.suffix in (".ipynb", ".py") for path in batch.paths)
            early = _open_judges(folder, assignment, batch, len(batch.paths) if is_loose else sys.maxsize)
            stack.enter_context(early)

        def open_judges(jobs: int) -> Judges:
            return early or _open_judges(folder, assignment, batch, jobs)

        start_assignment(folder, assignment)
        lay_out(folder, assignment)
        notice_changes(folder, assignment.name)
        take_in(folder, assignment, batch.paths, batch.roster, batch.times, batch.section, batch.preview_of)
        outcome = _grade(folder, assignment, batch, open_judges, on_progress)
        if not batch.preview_of:
            show_latest(folder, assignment.name)
            publish(folder, assignment, outcome.grades)
    return outcome


def _open_judges(folder: ClassFolder, assignment: Assignment, batch: Batch, jobs: int) -> Judges:
    secrets = [folder.root, folder.seed, folder.database, *batch.paths[:_PATHS_PROVED_UNREADABLE]]
    return Judges(
        assignment,
        jobs=min(jobs, batch.jobs or available_cores()),
        confined=batch.confined,
        secrets=[path.resolve() for path in secrets],
        scheduler=batch.scheduler,
    )


def _grade(
    folder: ClassFolder,
    assignment: Assignment,
    batch: Batch,
    open_judges: Callable[[int], Judges],
    on_progress: Callable[[int, int], None],
) -> Outcome:
    grades, notices = class_grades(folder, assignment), notices_of(assignment)
    unassigned = waiting_files(assignment.name)
    if not (grades or notices or unassigned):
        raise UsageError(say("intake.none_found", assignment=assignment.name))
    seed = class_seed()
    graders = of_graders(assignment, seed, batch.confined)
    stale = stale_attempts(grades, graders)
    waiting = set(stale)
    affected = [grade for grade in grades if waiting.intersection(grade.history.attempts)]
    unchanged = sum(g.status == "graded" for g in grades) - sum(g.status == "graded" for g in affected)
    before = scores_of(affected)
    first_attempts = {grade.attempt: grade for grade in affected if len(grade.history.attempts) == 1}

    failures = []
    with closing(regrade(folder, assignment, stale, open_judges, seed=seed, graders=graders)) as results:
        for done, (attempt, result) in enumerate(results, 1):
            if attempt in first_attempts:  # No other can count, so it need not wait for the class.
                write_result(folder, first_attempts[attempt], result)
            if result.status == "grader_error":
                failures.append(result.details)
            on_progress(done, len(stale))
    grades = class_grades(folder, assignment) if stale else grades
    after = scores_of(grade for grade in grades if grade.student in before)
    return Outcome(grades, notices, unchanged, list(changes_between(before, after)), failures, unassigned)
