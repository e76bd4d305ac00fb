"""Copies of the database. Each holds the seed too; attempts' files never change, so they need none."""

import os
import time
from contextlib import suppress
from datetime import datetime
from itertools import groupby
from pathlib import Path

from grader.classroom import database
from grader.classroom.folder import ClassFolder
from grader.errors import GraderError, UsageError
from grader.files import write_atomically

_KEPT_TODAY = 3


def all_backups(folder: ClassFolder) -> list[Path]:
    """The oldest first."""
    return sorted(folder.backups.glob("[0-9]*.db"))


def back_up(folder: ClassFolder, reason: str = "") -> Path:
    """A backup with a reason is kept for good. Of the others, each earlier day keeps its last."""
    with folder.lock(".backup.lock"):
        now = datetime.now()
        target = folder.backups / f"{now:%Y-%m-%d_%H%M%S.%f}{f'-{reason}' if reason else ''}.db"
        changed = database.last_change(folder.database)
        database.copy(folder.database, target)
        os.utime(target, ns=(changed, changed))  # which tells later whether it is still current
        routine = [path for path in all_backups(folder) if path.stem[-1].isdigit()]
        for day, paths in groupby(routine, key=lambda path: path.name[:10]):
            for path in list(paths)[: -_KEPT_TODAY if day == f"{now:%Y-%m-%d}" else -1]:
                path.unlink()
    return target


def back_up_if_changed(folder: ClassFolder, *, at_most_every: float = 0) -> None:
    """Every command calls this as it ends, and the site as it runs. `at_most_every` is in seconds."""
    for latest in all_backups(folder)[-1:]:
        with suppress(FileNotFoundError):  # Another process has just made a newer one.
            made = latest.stat()
            if time.time() - made.st_ctime < at_most_every:
                return
            if made.st_mtime_ns == database.last_change(folder.database):
                return
    back_up(folder)


def refusal(folder: ClassFolder, problem: str) -> GraderError:
    """Why the class cannot be opened, and the way back."""
    if backups := all_backups(folder):
        advice = f"The latest backup is {backups[-1]}. To go on, run: {folder.command('restore')}"
    else:
        advice = f"There is no backup in {folder.backups}. Put the file back from a copy of your own."
    return GraderError(f"{problem} Nothing was changed. {advice}")


def restore(folder: ClassFolder, backup: Path | None) -> Path | None:
    """Put back what is missing or damaged, or else go back to `backup`. Gives the backup that was used."""
    with folder.lock(), folder.lock(".open.lock"):
        if backup or not _is_sound(folder.database):
            backup = backup or next(filter(_is_sound, reversed(all_backups(folder))), None)
            if not backup or not _is_sound(backup):
                raise UsageError(f"{backup or folder.backups} holds no sound backup. Name another file.")
            aside = folder.backups / f"replaced-{datetime.now():%Y-%m-%d_%H%M%S.%f}"
            database.copy(backup, aside / "restored.db")
            os.utime(aside / "restored.db", ns=(backup.stat().st_mtime_ns,) * 2)
            for path in [folder.database, *database.journals(folder.database)]:
                with suppress(FileNotFoundError):
                    path.rename(aside / path.name)
            (aside / "restored.db").rename(folder.database)
        with database.plain_connection(folder.database) as plain:
            (seed,) = plain.execute("SELECT seed FROM classroom_classstate").fetchone()
        write_atomically(folder.seed, f"{seed}\n", durable=True)
    return backup


def _is_sound(path: Path) -> bool:
    try:
        database.needs_migration(path)
    except database.Damaged:
        return False
    return True
