"""What the class's nbgrader_config.py calls when one of nbgrader's commands starts."""

import hmac
import re
from pathlib import Path
from typing import Any

from grader.classroom.folder import ClassFolder
from grader.classroom.grade_model import Grade
from grader.classroom.grades import class_grades
from grader.classroom.models import Attempt, ClassState
from grader.classroom.opening import course_of, open_class
from grader.classroom.submitted import notice_changes
from grader.classroom.timestamps import TIMESTAMP
from grader.course.model import Assignment
from grader.files import write_if_changed
from grader.lms.export import class_assignments, lost_assignments
from grader.lms.nbgrader_gradebook import write_gradebook
from grader.reports.publish import publish

_SECRET = "submission_secret.txt"


def prepare(config_file: str, app: Any) -> None:
    """Class folders name this function, so it keeps its name and place."""
    with open_class(Path(config_file).resolve().parent) as folder, folder.lock():
        course, graded = course_of(folder, None), []
        for name in lost_assignments(course):
            app.log.warning("%s is left out, since the course in %s no longer has it.", name, course.root)
        for assignment in class_assignments(course):
            notice_changes(folder, assignment.name)  # `collect --update` deletes what it replaces
            graded.append((assignment, class_grades(folder, assignment)))
        if type(app).__name__ != "ReleaseFeedbackApp":
            write_gradebook(folder, graded)
        for assignment, grades in graded:
            if type(app).__name__ == "ExportApp":
                unsettled = [g for g in grades if g.ungraded or (g.attempt and g.total is None)]
                _warn(app, f"{assignment.name}: work that has no score is left out, or shown as 0", unsettled)
            elif type(app).__name__ == "ReleaseFeedbackApp" and _is_chosen(app, assignment):
                publish(folder, assignment, grades)
                others = _address_feedback(folder, assignment, grades)
                _warn(app, "These did not use `nbgrader submit`, so they cannot fetch feedback", others)


def _is_chosen(app: Any, assignment: Assignment) -> bool:
    named = [*app.extra_args, app.config.CourseDirectory.get("assignment_id")]
    return assignment.name in named or not any(named)


def _warn(app: Any, heading: str, grades: list[Grade]) -> None:
    if grades:
        app.log.warning("%s: %s", heading, ", ".join(grade.student for grade in grades))


def _address_feedback(folder: ClassFolder, assignment: Assignment, grades: list[Grade]) -> list[Grade]:
    """Gives those whose work did not come through the exchange.

    A student finds a page by a hash of their submission's secret and the name of one of its notebooks.
    """
    key, others = ClassState.objects.get().secret_key.encode(), []
    for path in folder.root.glob(f"feedback/*/{assignment.name}/*.html"):
        if path.stem != assignment.name:
            path.unlink()
    for grade in grades:
        page = folder.feedback(assignment.name, grade.student)
        if not page.exists():
            continue
        attempt = _last_from_exchange(folder, grade)
        if attempt:
            files = folder.files(assignment.name, attempt.digest)
            secret = (files / _SECRET).read_text("ascii")
            for notebook in files.glob("*.ipynb"):
                write_if_changed(page.with_name(f"{notebook.stem}.html"), page.read_bytes())
        else:  # release_feedback stops at the first page without a secret, so this has one that nobody knows.
            secret = hmac.digest(key, f"feedback {page.parent}".encode(errors="replace"), "sha256").hex()
            others.append(grade)
        write_if_changed(page.with_name(_SECRET), secret)
        write_if_changed(page.with_name(TIMESTAMP), (attempt and attempt.time) or "")
    return others


def _last_from_exchange(folder: ClassFolder, grade: Grade) -> Attempt | None:
    """In a group, only the member who submitted an attempt holds its secret."""
    found = []
    for attempt in grade.history.attempts:
        path = folder.files(attempt.assignment, attempt.digest) / _SECRET
        if path.is_file() and re.fullmatch(rb"[0-9a-f]{32,256}", path.read_bytes()):
            found.append(attempt)
    ids = grade.history.ids[grade.person.pk]
    own = [attempt for attempt in found if Path(attempt.origin).parent.name in ids]
    return (own or found)[-1] if found else None
