"""The way from paths to published grades, for `grade` and `demo`."""

from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from grader.classroom.changes import change_between, rehearsal_of
from grader.classroom.folder import ClassFolder
from grader.classroom.regrading import ClassRun, Judges, class_seed
from grader.cli import summary
from grader.cli.common import say_waiting, tell
from grader.cli.reminders import remind
from grader.cli.running import progress_bar
from grader.course.model import Assignment
from grader.errors import GraderError, UsageError
from grader.judge.pool import JudgePool, available_cores
from grader.lms.intake import take_in
from grader.reports.publish import publish


@dataclass(frozen=True)
class Request:
    assignment: Assignment
    out: Path
    paths: list[Path]
    roster: Path | None = None
    jobs: int | None = None
    seed: int | None = None
    as_json: bool = False
    dry_run: bool = False
    scheduler: str | None = None


def grade_and_report(request: Request, confined: bool) -> None:
    assignment, folder = request.assignment, ClassFolder(request.out)
    if not (request.paths or request.roster or folder.submitted.exists()):
        raise UsageError(f"{folder.submitted} does not exist. Name the notebooks, folder or zip to grade.")
    with ExitStack() as stack:
        if folder.root.exists() or not request.dry_run:
            stack.enter_context(folder.lock(say_waiting))
        if request.dry_run:
            folder = stack.enter_context(rehearsal_of(folder, assignment.name))
        intake = take_in(
            request.paths,
            assignment=assignment.name,
            submitted=folder.submitted,
            record=folder.intake(assignment.name),
            roster=request.roster,
            handout_files=assignment.handout_files().keys(),
            leave_out=request.out,
        )
        if not (intake.submissions or intake.unmatched):
            raise UsageError(
                f"No submission of {assignment.name} was found. Name its notebooks, folder or zip."
            )
        run = ClassRun(assignment, folder, class_seed(folder, request.seed), confined=confined)
        judges = partial(_open_judges, request, confined, [folder.root, folder.seed, *request.paths[:20]])
        grading = run.grade(intake.submissions, judges, with_gradebook=not request.dry_run)
        tally = summary.Tally(intake.unmatched)
        with progress_bar("Grading") as advance, closing(grading):
            for done, (result, before, fresh) in enumerate(grading, 1):
                tally.add(result, fresh, change_between(before, result))
                advance(done, len(intake.submissions))
        if not request.dry_run:
            publish(folder, assignment)
        show = summary.print_json if request.as_json else summary.print_table
        show(folder, assignment, tally, request.dry_run)
        if not request.dry_run and (unmarked := remind(folder, assignment)) and not request.as_json:
            tell(f"To mark written answers ({unmarked}): grader mark {assignment.name} --out {folder.root}")
    if broken := tally.statuses["grader_error"]:
        raise GraderError(
            f"The grader itself failed on {broken} of the submissions, which have no score. Mend it and grade"
            f" again. The first failure:\n{tally.first_error}"
        )


def _open_judges(
    request: Request, confined: bool, secrets: list[Path], jobs: int
) -> AbstractContextManager[Judges]:
    if request.scheduler:
        if not find_spec("distributed"):
            raise UsageError(
                '--scheduler needs Dask. Install this project with its extra: pip install ".[cluster]"'
            )
        from grader.judge.cluster import Cluster

        return Cluster(request.scheduler, request.assignment, confined=confined)
    size = min(jobs, request.jobs or available_cores())
    return JudgePool(
        request.assignment, size, confined=confined, secrets=[path.resolve() for path in secrets]
    )
