"""Bringing everything that people read up to date with the grades."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.classroom.folder import ClassFolder
from grader.classroom.grade import Grade
from grader.classroom.grading import final_grades
from grader.course.model import Assignment
from grader.files import write_atomically
from grader.lms.intake import read_intake
from grader.reports.class_report import ClassReport, report_name
from grader.reports.feedback import feedback_page
from grader.reports.table import write_table
from grader.texts import LANGUAGES


def publish(folder: ClassFolder, assignment: Assignment) -> None:
    """Write the feedback pages, the class CSV and the class report, holding one result at a time."""
    name = assignment.name
    intake = read_intake(folder.intake(name), folder.submitted, name)
    report = ClassReport(folder, assignment, intake.unmatched)

    def published() -> Iterator[Grade]:
        for grade in final_grades(folder, assignment):
            page = folder.feedback(name, grade.result.student)
            if grade.result.status == "missing":
                page.unlink(missing_ok=True)
            else:
                _update(page, feedback_page(assignment, grade).encode())
            report.add(grade)
            yield grade

    with TemporaryDirectory() as scratch:
        table = Path(scratch, f"{name}.csv")
        write_table(table, assignment, published())
        _update(folder.reports / table.name, table.read_bytes())
    for language in LANGUAGES:
        _update(folder.reports / report_name(name, language), report.page(language).encode())


def _update(path: Path, content: bytes) -> None:
    """An unchanged file keeps its time, so that the instructor can see whose feedback is new."""
    if not (path.is_file() and path.read_bytes() == content):
        write_atomically(path, content)
