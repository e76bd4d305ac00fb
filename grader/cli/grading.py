"""Grading a batch in the terminal, for `grade` and `demo`."""

from contextlib import ExitStack
from pathlib import Path

from grader.authoring.contents import staleness
from grader.batch import Batch, grade_batch
from grader.classroom.changes import throwaway_copy
from grader.classroom.folder import ClassFolder
from grader.classroom.opening import course_of, is_class, open_class
from grader.cli.common import notices, tell
from grader.cli.reminders import remind
from grader.cli.running import progress_bar
from grader.cli.summary import print_json, print_table
from grader.course.loading import Course
from grader.errors import GraderError, UsageError


def grade_and_report(
    name: str, course: Path | None, out: Path, batch: Batch, *, seed: int | None = None, as_json: bool = False
) -> None:
    real, dry_run = ClassFolder(out), bool(batch.preview_of)
    if not is_class(real):  # A mistake in the command must leave no folder behind.
        Course.find(course).assignment(name)
        if not (batch.paths or batch.roster or real.submitted.exists()):
            raise UsageError(f"{real.submitted} does not exist. Name the notebooks, folder or zip to grade.")
    with ExitStack() as stack:
        root = stack.enter_context(throwaway_copy(real, name)) if dry_run else out
        folder = stack.enter_context(open_class(root, create=True, seed=seed))
        assignment = course_of(real, course).assignment(name)
        with progress_bar("Grading") as advance:
            outcome = grade_batch(folder, assignment, batch, advance)
        if as_json:
            print_json(folder, assignment, outcome, dry_run)
        else:
            print_table(folder, assignment, outcome, dry_run, batch.section)
        if stale := staleness(assignment):
            tell(stale, "yellow", to=notices)
        unmarked = 0 if dry_run else remind(folder, assignment, outcome.grades)
        if unmarked and not as_json:
            tell(f"To mark written answers ({unmarked}): {folder.command(f'mark {name}')}")
    if outcome.failures:
        raise GraderError(
            f"The grader itself failed on {len(outcome.failures)} of the submissions, which have no score."
            f" Mend it and grade again. The first failure:\n{outcome.failures[0]}"
        )
