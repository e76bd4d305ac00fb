"""grader restore"""

from pathlib import Path
from typing import Annotated

import typer

from grader.cli.common import DEFAULT_CLASS, ClassOption, tell
from grader.errors import UsageError

BackupArgument = Annotated[
    Path | None,
    typer.Argument(
        metavar="[BACKUP]", exists=True, dir_okay=False, help="Default: the latest, if one is needed."
    ),
]


def restore(backup: BackupArgument = None, out: ClassOption = DEFAULT_CLASS) -> None:
    """Put back a class's lost or damaged database or seed, from its backups."""
    from grader.classroom import backups
    from grader.classroom.folder import ClassFolder

    if not out.is_dir():
        raise UsageError(f"{out} does not exist. Name the class folder with --out.")
    if used := backups.restore(ClassFolder(out), backup):
        tell(f"Restored {used}. What it replaced is kept beside the backups.", "green")
        tell("Marks given since then are not in it. Grade again any download that you took in since.")
    else:
        tell("The database is sound, so no backup was needed. The seed is in place.", "green")
