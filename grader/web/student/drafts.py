"""What stands in a student's editors: their draft, else what they last handed in, else the stub."""

import copy
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from grader.classroom.folder import ClassFolder
from grader.classroom.models import Attempt, Draft, Person
from grader.classroom.stored_results import digest_of_answer, load_result
from grader.classroom.stored_work import WorkReader
from grader.course.model import Assignment
from grader.files import digest_of
from grader.reading.model import Work
from grader.web.student.attempt_texts import remembered
from grader.web.student.notebook import Texts, texts_of
from grader.web.student.pages import handout_cells, is_code, is_written
from grader.web.student.standing import WRITTEN, Entry, Standing, standing_of

MAX_CHARACTERS = 100_000
IDLE = timedelta(seconds=60)
"""A written answer that has not changed for so long is handed in."""


class Version(NamedTuple):
    text: str
    revision: str


@dataclass
class Conflict(Exception):
    """The text has changed since the caller saw it."""

    current: Version


class Drafts:
    """One person's, for one assignment. It lives for one request."""

    def __init__(self, folder: ClassFolder, assignment: Assignment, person: Person, language: str) -> None:
        self.folder, self.assignment, self.person, self.language = folder, assignment, person, language
        cells = handout_cells(assignment, language)
        self.stubs = {cell.id: cell.source for cell in cells if is_code(cell.id)}
        self.stubs |= {cell.id: "" for cell in cells if is_written(cell.id)}
        self.stored = Draft.objects.filter(person=person, assignment=assignment.name)
        self.rows = {row.cell: row for row in self.stored.all() if row.cell in self.stubs}
        self._works: dict[str, Work | None] = {}

    @cached_property
    def standing(self) -> Standing:
        return standing_of(self.folder, self.assignment, self.person)

    def as_of(self, time: datetime | None) -> "Drafts":
        """The same drafts, without the attempts that arrived later."""
        earlier = copy.copy(self)
        earlier.standing = standing_of(self.folder, self.assignment, self.person, time)
        return earlier

    def mark_handed_in(self) -> None:
        for row in self.rows.values():
            if row.is_pending and row.text.strip():
                # By revision, since the student may have typed on.
                self.stored.filter(pk=row.pk, revision=row.revision).update(is_pending=False, hand_in_at=None)
                row.is_pending, row.hand_in_at = False, None
        vars(self).pop("standing", None)

    def current(self, cell: str) -> Version:
        row = self.rows.get(cell)
        if row and (is_code(cell) or row.is_pending):
            return Version(row.text, row.revision)
        source = self.latest_code if is_code(cell) else self.handed_in(cell)
        text = self.texts_in(source.attempt).get(cell) if source else None
        if row and digest_of_answer(row.text) == digest_of_answer(text or ""):
            return Version(row.text, row.revision)
        return Version(text, digest_of(text)) if text else Version(self.stubs[cell], "stub")

    def texts(self) -> Texts:
        return {cell: self.current(cell).text for cell in self.stubs}

    @property
    def latest_code(self) -> Entry | None:
        return next((each for each in self.standing.admitted if each.attempt.origin != WRITTEN), None)

    def handed_in(self, cell: str) -> Entry | None:
        """The latest attempt that answers a written question."""
        for entry in self.standing.admitted:
            summary = entry.summary
            if summary and summary.status == "graded":
                if cell.removeprefix("question-") in summary.answers:
                    return entry
            elif cell in self.texts_in(entry.attempt):
                return entry
        return None

    def newer_elsewhere(self, cells: list[str]) -> Entry | None:
        """An attempt that came after these drafts with other code: from Jupyter, or from a partner."""
        latest = self.latest_code
        for row in (self.rows[cell] for cell in cells if cell in self.rows):
            if latest and is_code(row.cell) and latest.attempt.received_at > row.saved_at:
                theirs = self.texts_in(latest.attempt).get(row.cell)
                if theirs and digest_of(theirs) != digest_of(row.text):
                    return latest
        return None

    def work_in(self, attempt: Attempt) -> Work | None:
        if attempt.digest not in self._works:
            result = None if attempt.source in ("site", "api") else load_result(attempt)
            self._works[attempt.digest] = WorkReader(self.folder, self.assignment).work(attempt, result)
        return self._works[attempt.digest]

    def texts_in(self, attempt: Attempt) -> Texts:
        if (texts := remembered(attempt)) is None:
            work = self.work_in(attempt)
            texts = texts_of(work, self.assignment) if work else {}
        return texts

    def save(self, cell: str, new: Version, seen: list[str], *, keep_old: bool = False) -> Version:
        """`seen` are the revisions that the caller knows, those whose saving it never heard back of too."""
        current = self.current(cell)  # may read files, so not while the database is locked
        if new.text == current.text:
            return current
        with transaction.atomic():
            row, known = self.stored.filter(cell=cell).first(), self.rows.get(cell)
            if row and (not known or row.revision != known.revision):
                current = Version(row.text, row.revision)
            if current.revision not in seen:
                raise Conflict(current)
            self._store(cell, new, current.text if keep_old else None)
        return new

    def replace(self, texts: Texts, *, is_handed_in: bool = False) -> None:
        """What stood there before can be brought back."""
        for cell, text in texts.items():
            if cell in self.stubs and (old := self.current(cell).text) != text:
                self._store(cell, Version(text, secrets.token_hex(8)), old, is_handed_in)

    def _store(self, cell: str, new: Version, replaced: str | None, is_handed_in: bool = False) -> None:
        is_pending = is_written(cell) and not is_handed_in
        now = self.standing.now if is_pending else timezone.now()
        is_automatic = is_pending and not (self.standing.is_closed or self.standing.could_lose_by_trying)
        fields = {
            "text": new.text,
            "revision": new.revision,
            "saved_at": now,
            "is_pending": is_pending,
            "hand_in_at": now + IDLE if is_automatic and new.text.strip() else None,
        }
        if replaced and replaced != self.stubs[cell]:
            fields["replaced"] = replaced
        self.rows[cell], _ = Draft.objects.update_or_create(
            fields, person=self.person, assignment=self.assignment.name, cell=cell
        )
