"""submitted/<student>/<assignment>/: it shows the latest attempt, and a change there is a new one."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, tzinfo
from functools import cached_property
from pathlib import Path

from django.db import transaction

from grader.classroom.attempts import add_attempt, digest_of_files, store_files
from grader.classroom.folder import ClassFolder
from grader.classroom.history import History, histories
from grader.classroom.models import Attempt, Notice, Person, SubmittedFolder
from grader.classroom.people import add_person, folded, folder_name, person_with_id, taken_ids
from grader.classroom.settings import course_zone
from grader.classroom.timestamps import TIMESTAMP, format_timestamp, parse_timestamp
from grader.reading.documents import MAX_FILE_MB
from grader.reading.folders import as_text, submitted_files
from grader.reading.model import Unreadable
from grader.texts import Text, say


@dataclass(frozen=True)
class Contents:
    """What lies in one student's folder."""

    path: Path
    names: list[str]
    timestamp: bytes
    problem: Text

    @classmethod
    def of(cls, path: Path) -> "Contents":
        stamp = path / TIMESTAMP
        timestamp = stamp.read_bytes()[:1000] if stamp.is_file() and not stamp.is_symlink() else b""
        try:
            return cls(
                path, [name for name in submitted_files(path) if _can_be_kept(path, name)], timestamp, {}
            )
        except Unreadable as refusal:
            return cls(path, [], timestamp, refusal.reason)

    def time(self, course_zone: tzinfo | None = None) -> str | None:
        with suppress(ValueError):
            return parse_timestamp(self.timestamp, course_zone).isoformat()
        return None

    @cached_property
    def digest(self) -> str:
        """Of all but the timestamp."""
        return digest_of_files(self.files()) + ascii(self.problem)

    def files(self) -> dict[str, Iterator[bytes]]:
        return {name: _pieces(self.path / name) for name in self.names}


def notice_changes(folder: ClassFolder, assignment: str) -> None:
    """Record what `nbgrader collect` brought, or the instructor repaired."""
    seen = _seen(assignment)
    taken, zone = taken_ids(), course_zone(folder, assignment)
    for path in sorted(folder.submitted.glob(f"[!.]*/{assignment}")):
        if path.is_dir():
            _notice(folder, Contents.of(path), seen.get(_name(path)), taken, zone)


def show_latest(folder: ClassFolder, assignment: str) -> None:
    """Bring each student's folder up to date. Call this with the folder's lock."""
    seen = _seen(assignment)
    by_person = {row.person.merged_into_id or row.person_id: row for row in seen.values()}
    names = set(map(folded, seen))
    owned = set()
    for history in histories(assignment):
        owned |= {attempt.pk for attempt in history.attempts}
        for person in history.members if history.attempts else ():
            row = by_person.get(person.pk)
            name = row.name if row else folder_name(person.student, names)
            path = folder.submitted / name / assignment
            wanted = _latest(history)
            if not (row and row.attempt in (wanted, history.attempts[-1]) and path.exists()):
                _replace(folder, path, row, person, wanted)
    for row in _seen(assignment).values():
        if row.attempt_id not in owned and _clear(folder, folder.submitted / row.name / assignment, row):
            row.delete()


def remember(path: Path, contents: Contents, person: Person, attempt: Attempt) -> None:
    facts = {"person": person, "attempt": attempt, "timestamp": contents.timestamp, "digest": contents.digest}
    SubmittedFolder.objects.bulk_create(
        [SubmittedFolder(assignment=path.name, name=_name(path), **facts)],
        update_conflicts=True,
        unique_fields=["assignment", "name"],
        update_fields=list(facts),
    )


def _name(path: Path) -> str:
    """A name on disk need not be valid text."""
    return path.parent.name.encode(errors="backslashreplace").decode()


def _seen(assignment: str) -> dict[str, SubmittedFolder]:
    rows = SubmittedFolder.objects.filter(assignment=assignment).select_related("attempt", "person")
    return {row.name: row for row in rows}


def _latest(history: History) -> Attempt:
    """What is no attempt at this assignment displaces nothing here either."""
    summaries = history.summaries
    real = [each for each in history.attempts if each.pk not in summaries or summaries[each.pk].is_attempt]
    return (real or history.attempts)[-1]


def _is_unchanged(contents: Contents, row: SubmittedFolder | None) -> bool:
    return row is not None and (contents.timestamp, contents.digest) == (bytes(row.timestamp), row.digest)


def _notice(
    folder: ClassFolder, contents: Contents, row: SubmittedFolder | None, taken: set[str], zone: tzinfo | None
) -> None:
    if _is_unchanged(contents, row):
        return
    assignment, name = contents.path.name, _name(contents.path)
    digest = store_files(folder, assignment, contents.files())
    with transaction.atomic():
        person = row.person if row else person_with_id(name) or add_person(name, taken)
        members, facts = [person], {"time": contents.time(zone)}
        if row and contents.timestamp == bytes(row.timestamp):  # a repair, which keeps what it repairs
            members = row.attempt.members.all()
            facts = {fact: getattr(row.attempt, fact) for fact in ("time", "late", "serial", "lms")}
        origin = f"submitted/{name}/{assignment}"
        attempt = add_attempt(
            assignment, members, digest, source="submitted", origin=origin, problem=contents.problem, **facts
        )
        remember(contents.path, contents, person, attempt)
        where = {"assignment": assignment, "path": f"{origin}/{TIMESTAMP}"}
        Notice.objects.filter(**where).delete()
        if contents.timestamp and not attempt.time:
            Notice.objects.create(**where, reason=say("intake.bad_timestamp"))


def _replace(
    folder: ClassFolder, path: Path, row: SubmittedFolder | None, person: Person, attempt: Attempt
) -> None:
    """The record is written while the folder is absent, so a kill at any step invents no attempt."""
    if not _clear(folder, path, row):
        return
    staging = _scratch(folder)
    shutil.copytree(folder.files(attempt.assignment, attempt.digest), staging, copy_function=shutil.copyfile)
    if attempt.time:
        (staging / TIMESTAMP).write_bytes(format_timestamp(datetime.fromisoformat(attempt.time)))
    remember(path, Contents.of(staging), person, attempt)
    path.parent.mkdir(parents=True, exist_ok=True)
    staging.rename(path)


def _clear(folder: ClassFolder, path: Path, row: SubmittedFolder | None) -> bool:
    """False where the folder has changed since it was last seen: the next look records that."""
    if not path.exists():
        return True
    contents = Contents.of(path)
    if not _is_unchanged(contents, row):
        return False
    aside = _scratch(folder)
    path.rename(aside)
    if sum(len(names) for _, _, names in os.walk(aside)) > len(contents.names) + bool(contents.timestamp):
        # It has files that no attempt holds.
        folder.backups.mkdir(exist_ok=True)
        aside.rename(folder.backups / f"submitted-{path.parent.name}-{path.name}{aside.name}")
    else:
        shutil.rmtree(aside)
    return True


def _scratch(folder: ClassFolder) -> Path:
    return folder.submitted / f".{uuid.uuid4().hex[:12]}"


def _can_be_kept(path: Path, name: str) -> bool:
    """Data that is too large or closed stays out of the attempt. Such code makes it unreadable."""
    shown = as_text(name)
    if (path / name).stat().st_size > MAX_FILE_MB * 1e6:
        reason = say("reading.too_large", file=shown, limit=MAX_FILE_MB)
    elif not os.access(path / name, os.R_OK):
        reason = say("reading.cannot_open", file=shown, cause="Permission denied")
    else:
        return True
    if name.lower().endswith((".ipynb", ".py")):
        raise Unreadable(reason)
    return False


def _pieces(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while piece := file.read(1 << 20):
            yield piece
