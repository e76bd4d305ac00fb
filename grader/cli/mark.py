"""grader mark"""

from typing import Annotated

import typer

from grader.cli.common import DEFAULT_CLASS, AssignmentName, ClassOption, CourseOption
from grader.errors import UsageError

PortOption = Annotated[
    int | None, typer.Option("--port", metavar="N", min=0, max=65535, help="Default: any free port.")
]
NoBrowserOption = Annotated[bool, typer.Option("--no-browser", help="Print the address only.")]


def mark(
    assignment: AssignmentName,
    out: ClassOption = DEFAULT_CLASS,
    port: PortOption = None,
    no_browser: NoBrowserOption = False,
    course: CourseOption = None,
) -> None:
    """Mark written answers, comment and override scores."""
    raise UsageError("The marking pages are not installed.")
