"""Keeping nbgrader's gradebook in step with the stored results."""

import hashlib
import json
import os
import subprocess
import sys
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Self

from grader.classroom.database import SUBMISSIONS, connect, read_digests, select
from grader.classroom.folder import ClassFolder
from grader.classroom.grading import final_grades
from grader.classroom.layout import COURSE_ID, lay_out
from grader.classroom.marking_copy import MarkingCopy
from grader.classroom.settings import Deadline, deadline_of
from grader.course.model import Assignment
from grader.errors import GraderError
from grader.files import write_atomically
from grader.reading.model import Work
from grader.results import Result

# nbgrader puts names unescaped into pages and unquoted into its CSV, so these become look-alikes.
_HARMLESS = str.maketrans('<>&",', "＜＞＆＂，")

_STORED = f"""
    SELECT student_id, notebook.id, submission.id,
        (SELECT total(coalesce(manual_score, auto_score) + coalesce(extra_credit, 0)) FROM grade
            WHERE grade.notebook_id = notebook.id),
        late_submission_penalty, duedate, timestamp, extension
    FROM {SUBMISSIONS} WHERE assignment.name = ?
"""
_REFRESH = [
    "UPDATE assignment SET duedate = :due WHERE name = :name",
    "UPDATE submitted_assignment SET timestamp = :time, extension = :extension WHERE id = :submission",
    "UPDATE submitted_notebook SET late_submission_penalty = :penalty WHERE id = :notebook",
]


class GradebookWriter:
    """Hands results to a process that alone imports nbgrader, and only if there is work for it."""

    def __init__(self, folder: ClassFolder, assignment: Assignment) -> None:
        self._folder, self._assignment = folder, assignment
        self._parts = [
            *({"id": level.id, "points": level.points, "kind": "code"} for level in assignment.levels),
            *({"id": item.id, "points": item.points, "kind": "markdown"} for item in assignment.questions),
        ]
        self._scribe: subprocess.Popen[bytes] | None = None
        self._complaints: IO[bytes]

    def __enter__(self) -> Self:
        deadline_of(self._folder, self._assignment)  # A mistake in the settings shows now, not at the end.
        self._layout = _digest([self._parts, repr(self._assignment.handout_cells)])
        lay_out(self._folder, self._assignment)
        self._written = read_digests(self._folder, self._assignment.name)
        if not self._folder.gradebook.exists():  # `nbgrader collect` needs one before anything is graded.
            self.start()
        return self

    def needs(self, result: Result) -> bool:
        """Whether the gradebook or formgrader's copy is behind this result."""
        if result.student not in self._written:
            return result.status == "graded"
        copy = self._folder.autograded(result.assignment, result.student)
        return self._written[result.student] != self._digest_of(result) or not copy.exists()

    def start(self) -> None:
        if self._scribe:
            return
        self._complaints = TemporaryFile()  # noqa: SIM115 (closed in __exit__)
        self._scribe = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("scribe.py"), str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=self._complaints,
            start_new_session=True,  # Ctrl-C is for the parent, which then lets this process finish.
        )
        path = str(self._folder.gradebook.resolve())
        self._send(
            {"path": path, "course": COURSE_ID, "assignment": self._assignment.name, "parts": self._parts}
        )

    def add(self, result: Result, work: Work | None) -> None:
        """Work that was never graded stays out of the gradebook, where it would read as a score of 0."""
        if result.status != "graded" and result.student not in self._written:
            return
        self.start()
        copy = MarkingCopy(self._assignment, result, work)
        write_atomically(self._folder.autograded(result.assignment, result.student), copy.to_json())
        scores: dict[str, float | None] = {}
        bases = {}  # What a mark for each part rests on. When that changes, the mark needs another look.
        if result.status == "graded":
            scores = {level.id: level.score for level in result.levels} | dict.fromkeys(result.written)
            for question in self._assignment.questions:
                bases[question.id] = _digest(
                    [float(question.points), result.written.get(question.id, "").split()]
                )
            for level in self._assignment.levels if work else ():
                bases[level.id] = _digest([float(level.points), copy.code[level.id]])
        digest = self._written[result.student] = self._digest_of(result)
        name = [_harmless(result.name), _harmless(result.student)] if result.name else None
        self._send(
            {"student": result.student, "name": name, "scores": scores, "bases": bases, "digest": digest}
        )

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        failure = self._finish(self._scribe) if self._scribe else None
        if error_type:
            return
        if failure:
            raise GraderError(
                f"The scores are saved, but {self._folder.gradebook} could not be updated: {failure}\n"
                "Put that right and run `grader grade` again, which writes what is missing."
            )
        refresh_penalties(self._folder, self._assignment)

    def _finish(self, scribe: subprocess.Popen[bytes]) -> str | None:
        """Why the process failed, if it did."""
        scribe.communicate(b"null\n")
        with self._complaints as complaints:
            complaints.seek(0)
            lines = complaints.read().decode(errors="replace").splitlines()
        if scribe.returncode == 0:
            return None
        return lines[-1] if lines else f"its writer ended with status {scribe.returncode}."

    def _send(self, message: object) -> None:
        assert self._scribe and self._scribe.stdin
        # If the process has failed, grading goes on and __exit__ says why.
        with suppress(BrokenPipeError):
            self._scribe.stdin.write(json.dumps(message).encode() + b"\n")
            self._scribe.stdin.flush()

    def _digest_of(self, result: Result) -> str:
        return hashlib.sha256((self._layout + result.to_json()).encode(errors="replace")).hexdigest()


def refresh_penalties(folder: ClassFolder, assignment: Assignment) -> None:
    """Store today's due dates, times and penalties, so that `nbgrader export` agrees with us."""
    rows = {student: row for student, *row in select(folder, "assignment", _STORED, assignment.name)}
    if not rows:
        return
    deadline = deadline_of(folder, assignment)
    found = {
        grade.result.student: (grade.result.submitted_at, None if grade.total is None else grade.penalty)
        for grade in final_grades(folder, assignment)
    }
    changes = []
    for student, (notebook, submission, points, *current) in rows.items():
        if student not in found:  # No longer in the class. Without its copy, formgrader leaves the row out.
            folder.autograded(assignment.name, student).unlink(missing_ok=True)
        submitted_at, penalty = found.get(student, (None, None))
        # nbgrader knows no "ungraded", so a penalty cancels the marks that are kept for such work.
        wanted = {"penalty": points if penalty is None else penalty} | _times(deadline, student, submitted_at)
        if list(wanted.values()) != current:
            changes.append(wanted | {"name": assignment.name, "submission": submission, "notebook": notebook})
    if changes:
        with connect(folder) as connection:
            for statement in _REFRESH:
                connection.executemany(statement, changes)


def _times(deadline: Deadline | None, student: str, submitted_at: str | None) -> dict[str, str | None]:
    due = extension = None
    time = datetime.fromisoformat(submitted_at) if submitted_at else None
    if deadline:
        due = deadline.due.astimezone(UTC)
        time = deadline.in_utc(submitted_at) if submitted_at else None
        if extra := deadline.due_for(student) - due:
            extension = datetime(1970, 1, 1) + extra  # How SQLAlchemy stores a length of time.
    return {"due": _stored_time(due), "time": _stored_time(time), "extension": _stored_time(extension)}


def _stored_time(moment: datetime | None) -> str | None:
    if moment is None:
        return None
    return f"{moment.astimezone(UTC) if moment.tzinfo else moment:%Y-%m-%d %H:%M:%S.%f}"


def _harmless(name: str) -> str:
    name = " ".join(name.encode(errors="replace").decode().split()).translate(_HARMLESS)
    return f"'{name}" if name.startswith(("=", "+", "-", "@")) else name


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]
