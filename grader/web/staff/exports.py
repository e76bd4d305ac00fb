"""Grades, feedback and the class report, as the commands make them."""

from django.http import HttpResponse, HttpResponseRedirect

from grader.classroom.grades import class_grades, grade_for, result_behind
from grader.classroom.models import Person
from grader.classroom.people import folded
from grader.classroom.submitted import notice_changes
from grader.course.model import Assignment
from grader.errors import UsageError
from grader.lms import export as exporting
from grader.lms.feedback_zip import SYSTEMS
from grader.reports.class_report import ClassReport, report_name
from grader.reports.feedback import feedback_page, has_feedback
from grader.reports.publish import notices_of
from grader.texts import LANGUAGES, pick, say
from grader.web.access import for_staff
from grader.web.errors import Refusal
from grader.web.middleware import allow_style_elements
from grader.web.pages import attachment, page, url
from grader.web.request import Request
from grader.web.staff.lookups import found
from grader.web.staff.uploads import SHEET_BYTES, uploaded_sheet


@for_staff("GET", "POST", max_bytes=SHEET_BYTES)
def export(request: Request, assignment: Assignment) -> HttpResponse:
    """What to check is shown before the file is offered."""
    made, problem = None, ""
    if request.method == "POST":
        try:
            made = request.site.exports[request.session.session_key] = _make(request, assignment)
        except UsageError as error:
            problem = pick(error.text, request.language)
    return page(
        request,
        "staff/export.html",
        status=422 if problem else 200,
        assignment=assignment,
        made=made,
        problem=problem,
        sections=exporting.sections(),
        systems=SYSTEMS,
    )


@for_staff("GET")
def exported(request: Request, name: str) -> HttpResponse:
    made = request.site.exports.get(request.session.session_key)
    if not made or made.name != name:
        raise Refusal(404, say("staff.export_gone"))
    return attachment(made.content, made.name)


@for_staff("GET")
def own_report(request: Request, assignment: Assignment) -> HttpResponse:
    return HttpResponseRedirect(
        url("report", assignment.name, report_name(assignment.name, request.language))
    )


@for_staff("GET")
def report(request: Request, assignment: Assignment, file: str) -> HttpResponse:
    """Its address and the feedback's mirror the class folder, so that its links work here too."""
    variants = [(language, section) for section in ["", *exporting.sections()] for language in LANGUAGES]
    language, section = found({report_name(assignment.name, *each): each for each in variants}.get(file))
    made = ClassReport(request.site.folder, assignment, notices_of(assignment), section)
    for grade in class_grades(request.site.folder, assignment):
        if not section or folded(grade.person.section) == folded(section):
            made.add(grade, result_behind(grade, assignment))
    return _whole_page(made.page(language))


@for_staff("GET")
def feedback(request: Request, assignment: Assignment, student: str, file: str) -> HttpResponse:
    folder = request.site.folder
    grade = grade_for(folder, assignment, found(Person.objects.filter(student=student).first()))
    found(has_feedback(grade))
    return _whole_page(feedback_page(folder, assignment, grade, result_behind(grade, assignment)))


def _whole_page(text: str) -> HttpResponse:
    return allow_style_elements(HttpResponse(text.encode(errors="replace")))


def _make(request: Request, assignment: Assignment) -> exporting.Export:
    form, site = request.POST, request.site
    if (kind := form.get("kind")) not in (".csv", ".xlsx", "gradebook", "feedback"):
        raise Refusal(400, say("web.bad_request"))
    name = None if form.get("scope") == "term" else assignment.name
    with site.folder.lock():
        for each in [assignment] if name else exporting.class_assignments(site.course):
            notice_changes(site.folder, each.name)
        chosen = exporting.select(site.folder, site.course, name, form.get("section", ""), "zeros" in form)
    if kind == "feedback":
        return exporting.feedback_archive(chosen, form.get("lms", ""))
    if kind == "gradebook":
        with uploaded_sheet(request, "gradebook") as path:
            return exporting.filled_gradebook(chosen, path, form.get("column", "").strip() or None)
    return exporting.points_table(chosen, kind)
