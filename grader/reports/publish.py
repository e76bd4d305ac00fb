"""Bringing the class folder's outputs up to date with the grades. They are never read back."""

from pathlib import Path

from grader.classroom.folder import ClassFolder
from grader.classroom.grade_model import Grade
from grader.classroom.models import Notice
from grader.classroom.people import folded
from grader.course.model import Assignment
from grader.files import write_if_changed
from grader.reports.as_json import result_file
from grader.reports.class_report import ClassReport, report_name, sections_among
from grader.reports.feedback import feedback_for, has_feedback
from grader.reports.table import table_of
from grader.results import Result
from grader.texts import LANGUAGES


def publish(folder: ClassFolder, assignment: Assignment, grades: list[Grade]) -> None:
    """Write the results, the feedback pages, the CSV and the class report, holding one result at a time."""
    name, notices = assignment.name, notices_of(assignment)
    whole_class = ClassReport(folder, assignment, notices)
    by_section = {
        folded(section): ClassReport(folder, assignment, notices, section)
        for section in sections_among(grade.person.section for grade in grades)
    }
    patterns = (f"results/{name}/*.json", f"feedback/*/{name}/{name}.html", f"reports/{name}.section-*.html")
    stale = {path for pattern in patterns for path in folder.root.glob(pattern)}

    def write(path: Path, content: str | bytes) -> None:
        write_if_changed(path, content)
        stale.discard(path)

    for feedback in feedback_for(folder, assignment, grades):
        grade, result = feedback.grade, feedback.result
        if grade.status != "waiting":
            write(folder.result_file(name, grade.student), result_file(grade.person, grade.attempt, result))
        if has_feedback(grade):
            write(folder.feedback(name, grade.student), feedback.page())
        for report in filter(None, [whole_class, by_section.get(folded(grade.person.section))]):
            report.add(grade, result)
    write(folder.reports / f"{name}.csv", table_of(assignment, grades))
    for report in [whole_class, *by_section.values()]:
        for language in LANGUAGES:
            write(folder.reports / report_name(name, language, report.section), report.page(language))
    for path in stale:
        path.unlink()


def write_result(folder: ClassFolder, grade: Grade, result: Result) -> None:
    path = folder.result_file(result.assignment, grade.student)
    write_if_changed(path, result_file(grade.person, grade.attempt, result))


def notices_of(assignment: Assignment) -> list[Notice]:
    return list(Notice.objects.filter(assignment=assignment.name).order_by("path"))
