"""Opening a class folder: a new one, a present one, or one of format 1."""

import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from logging import getLogger
from pathlib import Path

from django.db import DatabaseError, IntegrityError

from grader.classroom import backups, database, format_1
from grader.classroom.folder import ClassFolder
from grader.classroom.models import AssignmentState, ClassState
from grader.classroom.nbgrader_config import write_nbgrader_config
from grader.classroom.settings import TEMPLATE, policy_of
from grader.course.loading import Course
from grader.course.model import Assignment
from grader.errors import GraderError, UsageError
from grader.files import write_atomically

log = getLogger(__name__)

_WAYS_IN = ("submitted", "settings.toml", "seed", "samples")
_OUTPUTS = (
    "results", "feedback", "reports", "source", "release", "autograded", "gradebook.db", "nbgrader_config.py",
    "backups",
)  # fmt: skip


def is_class(folder: ClassFolder) -> bool:
    """Whether grader has written here, even if the database has since gone."""
    return bool(
        folder.database.exists()
        or folder.attempts.exists()
        or backups.all_backups(folder)
        or format_1.is_format_1(folder)
    )


@contextmanager
def open_class(root: Path, *, create: bool = False, seed: int | None = None) -> Iterator[ClassFolder]:
    """Within this, the models are that class's. A process has one class open at a time.

    `seed` replaces the class's own.
    """
    folder = ClassFolder(root)
    if not is_class(folder):
        _require_free(folder, create)
        root.mkdir(parents=True, exist_ok=True)
    try:
        with folder.lock(".open.lock"):
            _prepare(folder, seed)
        yield folder
        backups.back_up_if_changed(folder)
    except (DatabaseError, sqlite3.DatabaseError) as error:
        if isinstance(error, IntegrityError):
            raise
        raise _failure(folder, error) from error
    finally:
        database.connect(None)


def class_seed() -> int:
    """The same for every student of a class, now or later."""
    return int(ClassState.objects.get().seed)


def course_of(folder: ClassFolder, named: Path | None) -> Course:
    """The course that is named, else the private one that graded this class, else the usual one."""
    places = ClassState.objects.get().course
    if named or not places:
        return Course.find(named)
    for place in places:
        if (folder.root / place / "solutions" / "__init__.py").exists():
            return Course.find(folder.root / place)
    if (nearby := Course.find()).is_installed:
        raise UsageError(
            f"This class was graded with the course in {places[-1]}, which is no longer there. "
            "Say where it is with --course DIR."
        )
    return nearby


def start_assignment(folder: ClassFolder, assignment: Assignment) -> None:
    """Remember the assignment and its course. A mistake in the settings shows now, not after grading."""
    if not folder.settings.exists():
        write_atomically(folder.settings, TEMPLATE.format(assignment=assignment.name))
    policy_of(folder, assignment)
    AssignmentState.objects.get_or_create(name=assignment.name)
    places = [os.path.relpath(assignment.root, folder.root.resolve()), str(assignment.root)]
    wanted = [] if Course(assignment.root).is_installed else places
    if ClassState.objects.get().course != wanted:
        ClassState.objects.update(course=wanted)


def require_sound(folder: ClassFolder) -> bool:
    """Stop unless the database is whole. Gives whether it needs a migration."""
    try:
        return database.needs_migration(folder.database)
    except database.Damaged as damage:
        problem = f"{folder.database}, which holds the attempts and marks, {damage}."
        raise backups.refusal(folder, problem) from None


def _require_free(folder: ClassFolder, create: bool) -> None:
    if not create:
        raise UsageError(
            f"{folder.root} holds no class. Run `grader grade` first, or name the class folder with --out."
        )
    if taken := [name for name in _OUTPUTS if (folder.root / name).exists()]:
        raise UsageError(
            f"{folder.root} is no class folder of grader's, and its {taken[0]} would be overwritten. "
            f"Name a new folder with --out. To grade the work that lies there, give {folder.submitted} "
            "as the path."
        )


def _prepare(folder: ClassFolder, seed: int | None) -> None:
    is_old = format_1.is_format_1(folder)
    if not folder.database.exists() and (is_old or not is_class(folder)):
        _create(folder, seed, is_old)
    is_behind = require_sound(folder)
    database.connect(folder.database)
    if is_behind:
        backups.back_up(folder, "before-migration")
        database.migrate()
    database.forbid_overwriting()
    if is_old:
        write_nbgrader_config(folder)  # gradebook.db goes now, and the new config makes it again
        format_1.put_away(folder)
    if seed is not None:
        ClassState.objects.update(seed=str(seed))
        write_atomically(folder.seed, f"{seed}\n", durable=True)
    elif _written_seed(folder) != class_seed():
        problem = "is missing" if not folder.seed.exists() else "has changed"
        raise backups.refusal(
            folder,
            f"{folder.seed} {problem}. Another seed would change every check's inputs; if you want that, "
            "give `grader grade` --seed N.",
        )


def _create(folder: ClassFolder, seed: int | None, is_old: bool) -> None:
    if seed is None and (seed := _written_seed(folder)) is None:
        if is_old or folder.seed.exists():
            raise UsageError(
                f"{folder.seed} should hold one whole number. Put it back, or give `grader grade` --seed N."
            )
        seed = secrets.randbits(128)
    if not (ignore := folder.root / ".gitignore").exists():
        is_shared = not is_old and any(
            name not in _WAYS_IN and name[0] != "." for name in os.listdir(folder.root)
        )
        ours = [f"/{name}*" for name in (*_WAYS_IN, *_OUTPUTS, "attempts", "class.db", ".*lock")]
        lines = ["# Students' work and grades stay out of git.", *(ours if is_shared else ["*"])]
        write_atomically(ignore, "\n".join(lines) + "\n")
    write_atomically(folder.seed, f"{seed}\n", durable=True)
    with database.creating(folder.database):
        ClassState.objects.create(seed=str(seed), secret_key=secrets.token_urlsafe(50))
        if is_old:
            format_1.take_over(folder)
    if is_old:
        log.warning("Upgraded %s. Its earlier files are kept in %s.", folder.root, format_1.old_files(folder))


def _written_seed(folder: ClassFolder) -> int | None:
    try:
        return int(folder.seed.read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def _failure(folder: ClassFolder, error: Exception) -> GraderError:
    code = getattr(error.__cause__ or error, "sqlite_errorcode", 0) & 0xFF
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return backups.refusal(folder, f"{folder.database} is damaged ({error}).")
    remedy = "The disk is full. Free some space" if code == sqlite3.SQLITE_FULL else "Put that right"
    return GraderError(
        f"{folder.database} cannot be used: {error}.\n"
        f"{remedy}, then run the same command: it goes on from where it was."
    )
