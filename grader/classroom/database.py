"""The class's SQLite file: making it, proving it sound, and migrating it."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.db import connection, connections, transaction

from grader.errors import GraderError

_MIGRATIONS = {path.stem for path in Path(__file__).with_name("migrations").glob("0*.py")}
_APPEND_ONLY = ("attempt", "attempt_members", "decision", "comment", "mark")


class Damaged(Exception):
    """The file is missing, empty or corrupt."""


def connect(path: Path | None) -> None:
    """From now on the models use this file, in every thread that has no connection open."""
    connections.close_all()
    if connection.connection:  # Django keeps a database in memory open
        connection.connection.close()
        connection.connection = None
    connections.settings["default"]["NAME"] = f"{_address(path)}?mode=rw" if path else ":memory:"


@contextmanager
def own_connection() -> Iterator[None]:
    """Round the work of a thread other than the main one, whose connection nobody else can close."""
    try:
        yield
    finally:
        connection.close()


def plain_connection(path: Path) -> closing[sqlite3.Connection]:
    """It never makes a file. Not read-only, in which SQLite cannot undo a killed transaction."""
    return closing(sqlite3.connect(f"{_address(path)}?mode=rw", uri=True, timeout=60))


def needs_migration(path: Path) -> bool:
    """Raises Damaged unless every page of the file is sound."""
    if not path.exists():
        raise Damaged("is missing")
    try:
        with plain_connection(path) as plain:
            (verdict,) = plain.execute("PRAGMA quick_check(1)").fetchone()
            rows = plain.execute("SELECT name FROM django_migrations WHERE app = 'classroom'").fetchall()
            is_class = plain.execute("SELECT 1 FROM classroom_classstate").fetchone()
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode not in (
            sqlite3.SQLITE_ERROR,
            sqlite3.SQLITE_CORRUPT,
            sqlite3.SQLITE_NOTADB,
        ):
            raise
        raise Damaged(f"is empty or damaged ({error})") from None
    if verdict != "ok" or not is_class:
        raise Damaged("is empty or damaged")
    applied = {name for (name,) in rows}
    if applied - _MIGRATIONS:
        raise GraderError(f"{path} was written by a newer grader. Upgrade grader to open it.")
    return applied != _MIGRATIONS


def migrate() -> None:
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())


def forbid_overwriting() -> None:
    """Done at each opening, since a migration that alters a table drops its triggers."""
    with connection.cursor() as cursor:
        for table in _APPEND_ONLY:
            for action in ("UPDATE", "DELETE"):
                cursor.execute(
                    f"CREATE TRIGGER IF NOT EXISTS no_{action}_{table} BEFORE {action} ON classroom_{table}"
                    " BEGIN SELECT raise(ABORT, 'attempts and marks are only ever added'); END"
                )


@contextmanager
def creating(path: Path) -> Iterator[None]:
    """What is written within appears at `path` whole, or not at all."""
    partial = path.with_name(f".{path.name}.partial")
    remove_journals(partial)
    partial.write_bytes(b"")
    connect(partial)
    try:
        migrate()
        with transaction.atomic():
            yield
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA journal_mode = WAL")  # readers and the writer never wait for each other
    finally:
        connect(None)
    remove_journals(path)
    partial.replace(path)


def copy(source: Path, target: Path) -> None:
    """A consistent copy, even while others write."""
    partial = target.with_name(f".{target.name}.partial")
    partial.parent.mkdir(parents=True, exist_ok=True)
    remove_journals(partial)
    partial.write_bytes(b"")
    with plain_connection(source) as original, plain_connection(partial) as duplicate:
        original.backup(duplicate)
    remove_journals(target)
    partial.replace(target)


def last_change(path: Path) -> int:
    """In nanoseconds. Changes reach the file itself, and so its time, only at a checkpoint."""
    with plain_connection(path) as plain:
        busy, written, moved = plain.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
    return time.time_ns() if busy or moved < written else path.stat().st_mtime_ns


def journals(path: Path) -> list[Path]:
    return [path.with_name(path.name + ending) for ending in ("-wal", "-shm", "-journal")]


def remove_journals(path: Path) -> None:
    """SQLite would apply another file's journal to this one."""
    for journal in journals(path):
        journal.unlink(missing_ok=True)


def _address(path: Path) -> str:
    return path.resolve().as_uri()
