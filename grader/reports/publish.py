"""Bringing the class folder's outputs up to date with the grades. They are never read back."""

from grader.classroom.folder import ClassFolder
from grader.classroom.grade_model import Grade
from grader.classroom.grades import result_behind
from grader.classroom.models import Notice
from grader.course.model import Assignment
from grader.files import write_if_changed
from grader.reports.as_json import result_file
from grader.reports.class_report import ClassReport, report_name
from grader.reports.feedback import feedback_page
from grader.reports.table import table_of
from grader.results import Result
from grader.texts import LANGUAGES


def publish(folder: ClassFolder, assignment: Assignment, grades: list[Grade]) -> None:
    """Write the results, the feedback pages, the CSV and the class report, holding one result at a time."""
    name = assignment.name
    report = ClassReport(folder, assignment, notices_of(assignment))
    stale = {*folder.root.glob(f"results/{name}/*.json"), *folder.root.glob(f"feedback/*/{name}/{name}.html")}
    for grade in grades:
        result = result_behind(grade, assignment)
        if grade.status != "waiting":
            write_result(folder, grade, result)
            stale.discard(folder.result_file(name, grade.student))
        if result.status != "missing":
            write_if_changed(folder.feedback(name, grade.student), feedback_page(assignment, grade, result))
            stale.discard(folder.feedback(name, grade.student))
        report.add(grade, result)
    for path in stale:
        path.unlink()
    write_if_changed(folder.reports / f"{name}.csv", table_of(assignment, grades))
    for language in LANGUAGES:
        write_if_changed(folder.reports / report_name(name, language), report.page(language))


def write_result(folder: ClassFolder, grade: Grade, result: Result) -> None:
    path = folder.result_file(result.assignment, grade.student)
    write_if_changed(path, result_file(grade.person, grade.attempt, result))


def notices_of(assignment: Assignment) -> list[Notice]:
    return list(Notice.objects.filter(assignment=assignment.name).order_by("path"))
