"""Options and output that the commands share."""

import unicodedata
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

DEFAULT_CLASS = Path("classroom")

AssignmentName = Annotated[str, typer.Argument(metavar="ASSIGNMENT", help="As `grader list` shows it.")]
OptionalAssignment = Annotated[str | None, typer.Argument(metavar="[ASSIGNMENT]", help="Default: all.")]
ClassOption = Annotated[Path, typer.Option("--out", metavar="DIR", file_okay=False, help="The class folder.")]
CourseOption = Annotated[
    Path | None,
    typer.Option(
        "--course", metavar="DIR", help="Default: the course in this folder, else the installed one."
    ),
]
JobsOption = Annotated[
    int | None,
    typer.Option("--jobs", metavar="N", min=1, help="Submissions at a time. Default: one for each core."),
]

# Markup is off so that users' text stays text. Notices go to standard error, which leaves --json clean.
console = Console(markup=False, emoji=False, highlight=False)
notices = Console(markup=False, emoji=False, highlight=False, stderr=True)


def printable(text: str) -> str:
    """Text that cannot steer a terminal."""
    return "".join(
        ascii(character)[1:-1]
        if character != "\n" and unicodedata.category(character) in ("Cc", "Cf", "Cs")
        else character
        for character in text
    )


def tell(message: str, style: str = "", *, to: Console = console) -> None:
    to.print(printable(message), style=style, soft_wrap=True)
