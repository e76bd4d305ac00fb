"""grader validate"""

from functools import partial
from statistics import median
from typing import Annotated

import typer

from grader.cli.common import CourseOption, JobsOption, OptionalAssignment, notices, tell
from grader.cli.running import progress_bar, with_sandbox_if_possible
from grader.course.loading import Course
from grader.course.model import Assignment
from grader.errors import GraderError

_SHOWN_PROBLEMS = 30


def validate(
    assignment: OptionalAssignment = None,
    seeds: Annotated[int, typer.Option(metavar="N", min=1, help="Grade every known answer on N seeds.")] = 1,
    kernel: Annotated[bool, typer.Option(help="Also run the notebooks in a Jupyter kernel.")] = True,
    jobs: JobsOption = None,
    course: CourseOption = None,
) -> None:
    """Prove that the graders pass right answers and catch wrong ones, and that the handouts are fresh."""
    from grader.judge.pool import available_cores

    found, failed = Course.find(course), []
    if assignment:
        found.assignment(assignment)
    for name in [assignment] if assignment else found.names():
        try:
            with_sandbox_if_possible(
                partial(_validate, found.assignment(name), seeds, kernel, jobs or available_cores())
            )
        except GraderError as error:
            tell(f"✗ {name}\n{error}", "red", to=notices)
            failed.append(name)
    if failed:
        raise GraderError(f"Validation failed for {', '.join(failed)}.")


def _validate(assignment: Assignment, seeds: int, kernel: bool, jobs: int, confined: bool) -> None:
    from grader.authoring import validation
    from grader.authoring.requirements import unlisted_packages
    from grader.judge.pool import JudgePool

    _refuse(list(validation.handout_problems(assignment)))
    with progress_bar(assignment.name) as advance, JudgePool(assignment, jobs, confined=confined) as pool:
        found = validation.grade_known_answers(assignment, pool, seeds, advance)
    _refuse(found.problems or (validation.notebook_problems(assignment, jobs) if kernel else []))
    proven = f"{found.right} right answers pass" if found.right else "the reference passes"
    proven += (
        f" and {found.wrong} wrong ones are caught"
        if found.wrong
        else " and the stub and nonsense earn nothing"
    )
    if unlisted := unlisted_packages(assignment):
        path = assignment.handout / "requirements.txt"
        tell(f"{path} lacks what the notebook imports. Add: {', '.join(unlisted)}.", "yellow", to=notices)
    tell(
        f"✓ {assignment.name}: {proven},"
        f" on {seeds} seed{'s' * (seeds > 1)}."
        f" The reference takes {median(found.reference_cpu_seconds):.2f} s of CPU.",
        "green",
    )


def _refuse(problems: list[str]) -> None:
    if problems:
        more = [f"... and {len(problems) - _SHOWN_PROBLEMS} more."] * (len(problems) > _SHOWN_PROBLEMS)
        raise GraderError("\n".join(problems[:_SHOWN_PROBLEMS] + more))
