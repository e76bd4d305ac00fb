"""Taking over a class folder of format 1, which kept JSON files and nbgrader's gradebook.

The old files are only read until the new database is in place, and are then put away. So a migration that is
killed starts again, or is finished, at the next opening.
"""

import json
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from logging import getLogger
from pathlib import Path
from typing import Any

import msgspec

from grader.classroom import database
from grader.classroom.attempts import add_attempt, decide, store_files
from grader.classroom.folder import ClassFolder
from grader.classroom.models import Alias, AssignmentState, Attempt, Mark, Notice, Person
from grader.classroom.people import add_person, differ
from grader.classroom.stored_results import digest_of_answer, load_result, save_result
from grader.classroom.submitted import Contents, remember
from grader.classroom.timestamps import TIMESTAMP, format_timestamp
from grader.errors import GraderError
from grader.reading.folders import as_text
from grader.results import Result

log = getLogger(__name__)

STORES = ("replaced", "autograded", "gradebook.db", "gradebook.db-journal", "intake")
"""`intake` goes last, since it shows that there is something left to put away."""
_UNSEEN = "an earlier answer"
_MARKS = """
    SELECT student_id, cell.name, max_score, manual_score, extra_credit, needs_manual_grade, (
        SELECT manual_comment FROM comment JOIN base_cell AS own ON own.id = comment.cell_id
        WHERE comment.notebook_id = grade.notebook_id AND own.name = cell.name)
    FROM assignment
    JOIN submitted_assignment AS submission ON submission.assignment_id = assignment.id
    JOIN submitted_notebook AS notebook ON notebook.assignment_id = submission.id
    JOIN grade ON grade.notebook_id IN (notebook.id, '-' || notebook.id)  -- with a dash, of a removed level
    JOIN base_cell AS cell ON cell.id = grade.cell_id JOIN grade_cells ON grade_cells.id = cell.id
    WHERE assignment.name = ?
"""


def is_format_1(folder: ClassFolder) -> bool:
    return (folder.root / "intake").is_dir() and (folder.seed.exists() or (folder.root / "results").exists())


def old_files(folder: ClassFolder) -> Path:
    return folder.backups / "format-1"


def take_over(folder: ClassFolder) -> None:
    """Fill the new database."""
    if not folder.gradebook.exists():
        log.warning("%s is missing, so there are no marks to take over.", folder.gradebook)
    places = [*folder.root.glob("intake/*.json"), *folder.root.glob("results/*/")]
    people = _People()
    for name in sorted({place.stem for place in places}):
        _Assignment(folder, name, people).take_over()


def put_away(folder: ClassFolder) -> None:
    old_files(folder).mkdir(parents=True, exist_ok=True)
    with suppress(FileNotFoundError):
        shutil.copytree(folder.root / "results", old_files(folder) / "results", dirs_exist_ok=True)
    for name in STORES:
        with suppress(FileNotFoundError):
            (folder.root / name).rename(old_files(folder) / name)


class _People:
    """Format 1 gave ids by assignment. One id with two names, as Moodle's can have, is two people."""

    def __init__(self) -> None:
        self.by_id: dict[str, list[Person]] = {}
        self.taken: set[str] = set()

    def enter(self, assignment: str, id: str, student: dict[str, Any]) -> Person:
        author, row = student.get("author") or {"kind": "label", "id": id}, student.get("person") or {}
        name = row.get("name") or (author.get("name", "") if author["kind"] != "label" else "")
        name = name or (author["id"] if author["id"] != id else "")
        known = self.by_id.setdefault(id, [])
        person = next((each for each in known if not differ(each.name, name)), None)
        if not person:
            known.append(person := add_person(id, self.taken))
        person.name, person.listed = person.name or name, person.listed or bool(row)
        person.save()
        for kind, value in [(author["kind"], author["id"]), *row.get("ids", {}).items()]:
            scope = assignment if kind == "moodle" else ""
            Alias.objects.get_or_create(person=person, kind=kind, value=value, assignment=scope)
        return person


class _Assignment:
    def __init__(self, folder: ClassFolder, name: str, people: _People) -> None:
        self.folder, self.name, self.people = folder, name, people
        self.record = _read(folder.root / "intake" / f"{name}.json") or {}
        self.unmatched = self.record.get("unmatched", {})
        self.counting: dict[str, tuple[Person, Attempt | None]] = {}

    def take_over(self) -> None:
        AssignmentState.objects.create(name=self.name)
        students = self.record.get("students", {})
        places = ("submitted", "replaced")
        found = {
            path.parent.name for place in places for path in self.folder.root.glob(f"{place}/*/{self.name}")
        }
        for id in sorted(students.keys() | found):
            person = self.people.enter(self.name, id, students.get(id, {}))
            self.counting[id] = person, self._attempts(id, person, students.get(id, {}).get("attempts", []))
        for path, reason in self.unmatched.items():
            Notice.objects.create(assignment=self.name, path=as_text(path), reason=reason)
        Mark.objects.bulk_create(list(self._marks()))

    def _attempts(self, id: str, person: Person, recorded: list[dict[str, Any]]) -> Attempt | None:
        """Replaced attempts are kept but excluded, so that no total changes. Gives the one that counts."""
        root = self.folder.root
        replaced = [path for path in (root / "replaced" / id / self.name).glob("*") if path.name.isdecimal()]
        place = root / "submitted" / id / self.name
        incoming = root / "intake" / f"{self.name}.incoming" / self.record.get("incoming", "") / id
        current = [path for path in (place, incoming) if path.is_dir()]
        counting = None
        for path in [*sorted(replaced, key=lambda path: int(path.name)), *current]:
            contents, counts = Contents.of(path), current[-1:] == [path]
            attempt = self._attempt(person, contents, recorded, counts)
            if path == place:
                remember(place, contents, person, attempt)
            if counts:
                counting = attempt
            else:
                decide(attempt, "exclude")
            if path == place and (result := self._result(id)):
                save_result(attempt, result, graders="")
        return counting

    def _attempt(
        self, person: Person, contents: Contents, recorded: list[dict[str, Any]], counts: bool
    ) -> Attempt:
        """The record knows whether a time had a zone. A timestamp that it does not know was changed since."""
        fitting = [
            each
            for each in recorded
            if contents.timestamp
            == (format_timestamp(datetime.fromisoformat(each["time"])) if each["time"] else b"")
        ]
        entry = fitting[-1] if fitting and (counts or fitting[-1]["time"]) else {}
        # A timestamp that format 1 could not read cost nothing, and no total may change.
        was_unread = f"{contents.path.relative_to(self.folder.root).as_posix()}/{TIMESTAMP}" in self.unmatched
        return add_attempt(
            self.name,
            [person],
            store_files(self.folder, self.name, contents.files()),
            time=entry["time"] if entry else None if was_unread else contents.time(),
            serial=entry.get("serial", 0),
            source="download" if entry.get("origin") else "submitted",
            origin=as_text(Path(entry.get("origin", "")).name),
            problem=contents.problem or ({} if contents.names else entry.get("problem", {})),
        )

    def _result(self, id: str) -> Result | None:
        """None where the files were taken in, but not yet graded."""
        path = self.folder.result_file(self.name, id)
        try:
            result = msgspec.convert(json.loads(path.read_bytes()), Result)
        except (FileNotFoundError, ValueError, msgspec.ValidationError):
            return None
        return None if result.status == "missing" else result

    def _marks(self) -> Iterator[Mark]:
        for id, part, max_points, points, extra, unresolved, comment in self._rows():
            if points is None and not extra and not comment:
                continue
            if id not in self.counting:  # They have left the class.
                self.counting[id] = self.people.enter(self.name, id, {}), None
            person, attempt = self.counting[id]
            result = load_result(attempt) if attempt else None
            if not result or result.status != "graded" or (unresolved and points is not None):
                answer = _UNSEEN
            elif any(level.id == part for level in result.levels):
                answer = ""  # The digest of the code comes with the next regrade.
            else:
                answer = digest_of_answer(result.written.get(part, ""))
            yield Mark(
                assignment=self.name,
                part=part,
                person=person,
                points=points,
                extra_credit=extra or 0,
                comment=comment or "",
                attempt=attempt,
                answer=answer,
                max_points=max_points,
            )

    def _rows(self) -> list[Any]:
        if not self.folder.gradebook.exists():
            return []
        try:
            with database.plain_connection(self.folder.gradebook) as gradebook:
                return gradebook.execute(_MARKS, [self.name]).fetchall()
        except sqlite3.Error as error:
            raise GraderError(
                f"{self.folder.gradebook}, which holds this class's marks, cannot be read: {error}. "
                "Nothing was changed. Restore it from a backup, or move it away to go on without marks."
            ) from None


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValueError as error:
        raise GraderError(
            f"{path} is damaged ({error}). Nothing was changed. "
            "Restore it, or delete it and give the roster again."
        ) from None
