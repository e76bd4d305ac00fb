"""Changing dates and extensions in settings.toml. Its comments and its layout stay."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import tomlkit

from grader.classroom.deadlines import comparable
from grader.classroom.folder import ClassFolder
from grader.classroom.opening import start_assignment
from grader.classroom.settings import parse_settings, policy_of
from grader.course.model import Assignment
from grader.files import write_atomically
from grader.reading.decoding import decode

DATE_KEYS = ("time_zone", "opens", "due", "closes", "late_percent_per_day", "late_percent_max", "counts")


def dates_as_written(folder: ClassFolder, assignment: Assignment) -> dict[str, str]:
    table = _read(folder, assignment).unwrap().get(assignment.name, {})
    return {key: str(table[key]) for key in DATE_KEYS if key in table}


def set_dates(folder: ClassFolder, assignment: Assignment, typed: dict[str, str]) -> None:
    """An empty value removes its line."""
    written = dates_as_written(folder, assignment)
    with _editing(folder, assignment) as table:
        for key, value in typed.items():
            if not (value := value.strip()):
                table.pop(key, None)
            elif value != written.get(key):
                table[key] = int(value) if value.isdecimal() and len(value) < 4 else value


def extension_of(folder: ClassFolder, assignment: Assignment, ids: set[str]) -> str:
    """As it was written, under any of one person's ids."""
    given = _read(folder, assignment).unwrap().get(assignment.name, {}).get("extensions", {})
    return next((str(given[id]) for id in _among(given, ids)), "")


def set_extension(
    folder: ClassFolder, assignment: Assignment, student: str, ids: set[str], typed: str
) -> None:
    """It replaces any under their other ids. An empty one removes it."""
    with _editing(folder, assignment) as table:
        given = table.get("extensions", {})
        for id in _among(given, ids):
            if id != student or not typed:
                del given[id]
        if typed and "extensions" in table:
            given[student] = typed
        elif typed:
            table["extensions"] = {student: typed}


def _among(given: dict[str, Any], ids: set[str]) -> list[str]:
    return [id for id in given if comparable(id) in set(map(comparable, ids))]


def _read(folder: ClassFolder, assignment: Assignment) -> tomlkit.TOMLDocument:
    policy_of(folder, assignment)  # it explains a mistake in the file
    return tomlkit.parse((decode(folder.settings.read_bytes()) or "") if folder.settings.exists() else "")


@contextmanager
def _editing(folder: ClassFolder, assignment: Assignment) -> Iterator[Any]:
    """The assignment's table. It is saved only if the whole file is then sound."""
    start_assignment(folder, assignment)
    with folder.lock(".settings.lock"):
        document = _read(folder, assignment)
        document.setdefault(assignment.name, tomlkit.table())
        yield document[assignment.name]
        text = tomlkit.dumps(document)
        parse_settings(text)
        write_atomically(folder.settings, text, durable=True)
