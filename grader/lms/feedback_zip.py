"""Feedback as one zip: a page for each student, or what an LMS's bulk upload takes."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from grader.classroom.grade_model import Grade
from grader.classroom.models import Attempt, Enrolment
from grader.reports.feedback import Feedback
from grader.reports.feedback_text import as_notebook, as_plain_text, as_script

SYSTEMS = ("canvas", "moodle", "brightspace")
ZIP_COMMENT = b"feedback from grader"

_PAGE = "feedback.html"

# Canvas shows feedback under the name of one of the student's files, so it has to be a file of that type.
_CANVAS_FORMS: dict[str, Callable[[Feedback], str | bytes]] = {
    ".ipynb": as_notebook,
    ".py": as_script,
    ".html": Feedback.page,
    ".htm": Feedback.page,
    ".zip": lambda feedback: zipped([(_PAGE, feedback.page())]),
    ".txt": as_plain_text,
    ".md": as_plain_text,
    "": as_plain_text,
}

File = tuple[str, str | bytes]


@dataclass
class Upload:
    """The files for one system, and who is left out."""

    system: str
    count: int = 0
    not_from_lms: list[Grade] = field(default_factory=list)
    unfit_name: list[Grade] = field(default_factory=list)

    def files(self, everyone: Iterable[Feedback]) -> Iterator[File]:
        """A group's members share the files of its uploads."""
        written = set()
        for feedback in everyone:
            for name, content in self._files_of(feedback):
                if name not in written:
                    written.add(name)
                    self.count += 1
                    yield name, content

    def _files_of(self, feedback: Feedback) -> Iterator[File]:
        grade = feedback.grade
        if not self.system:
            yield f"{grade.student}_{feedback.assignment.name}.html", feedback.page()
            return
        uploads = _latest_uploads(grade, self.system)
        if not uploads:
            self.not_from_lms.append(grade)
        for attempt in uploads:
            if self.system == "moodle":
                yield _moodle_name(attempt), feedback.page()
            elif self.system == "brightspace":
                yield f"{attempt.lms['folder']}/{_PAGE}", feedback.page()
            elif file := _canvas_file(attempt, feedback):
                yield file
            else:
                self.unfit_name.append(grade)


def zipped(files: Iterable[File]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = ZIP_COMMENT
        for name, data in files:
            archive.writestr(name, data.encode(errors="replace") if isinstance(data, str) else data)
    return content.getvalue()


def _latest_uploads(grade: Grade, system: str) -> list[Attempt]:
    """One for each account. Canvas takes feedback only on the latest, whichever attempt counts."""
    for attempt in grade.history.attempts:
        if attempt.source == "download" and not attempt.lms:  # from format 1
            noted = Enrolment.objects.filter(assignment=attempt.assignment, person__in=grade.history.members)
            attempt.lms = next((row.lms for row in noted if row.lms), {})
    uploads = (attempt for attempt in grade.history.attempts if attempt.lms.get("system") == system)
    return list({attempt.lms.get("id"): attempt for attempt in uploads}.values())


def _moodle_name(attempt: Attempt) -> str:
    """Moodle splits at underscores and wants the id second. Before version 4.1 it needs the last one too."""
    name = " ".join(re.findall(r"[^\W_]+", attempt.lms.get("name", ""))) or "Participant"
    return f"{name}_{attempt.lms['id']}_assignsubmission_file_/{_PAGE}"


def _canvas_file(attempt: Attempt, feedback: Feedback) -> File | None:
    """Canvas takes the first two numbers for the user and the attachment, so no name of a person is used."""
    attachments = attempt.lms["attachments"]
    names = sorted(attachments, key=lambda name: name != feedback.result.file)
    who = "anon" if attempt.lms.get("anonymous") else "user"
    for ending, form in _CANVAS_FORMS.items():
        for name in names:
            if PurePosixPath(name).suffix.lower() == ending:
                return f"{who}_{attempt.lms['id']}_{attachments[name]}_feedback{ending}", form(feedback)
    return None
