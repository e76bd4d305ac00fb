"""grader grade"""

from pathlib import Path
from typing import Annotated

import typer

from grader.cli.common import DEFAULT_CLASS, AssignmentName, ClassOption, CourseOption, JobsOption
from grader.errors import UsageError


def grade(
    assignment: AssignmentName,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH]...", help="Notebooks, .py files, folders or archives. Default: submitted/."
        ),
    ] = None,
    out: ClassOption = DEFAULT_CLASS,
    roster: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The class list, as CSV or xlsx.")
    ] = None,
    section: Annotated[
        str, typer.Option(metavar="NAME", help="The section that this roster and this download are of.")
    ] = "",
    times: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A sheet of ids, and when each handed in.")
    ] = None,
    jobs: JobsOption = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Replaces the class folder's seed.")] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the results as JSON, and nothing else.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")
    ] = False,
    no_sandbox: Annotated[
        bool, typer.Option("--no-sandbox", help="Run student code with all your rights.")
    ] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Grade on this Dask cluster.")
    ] = None,
    course: CourseOption = None,
) -> None:
    """Grade submissions, and write feedback and a class report."""
    from grader.batch import Batch
    from grader.cli.grading import grade_and_report

    if missing := [path for path in [*(paths or []), roster, times] if path and not path.exists()]:
        raise UsageError(f"{missing[0]} does not exist.")
    preview_of = out if dry_run else None
    batch = Batch(paths or [], roster, jobs, scheduler, not no_sandbox, preview_of, times, section.strip())
    grade_and_report(assignment, course, out, batch, seed=seed, as_json=as_json)
