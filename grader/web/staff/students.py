"""One student in one assignment: their grade, their attempts and their deadline."""

from django.http import FileResponse, HttpResponse

from grader.classroom.attempts import decide
from grader.classroom.editing_settings import extension_of, set_extension
from grader.classroom.grades import grade_for, result_behind
from grader.classroom.models import Attempt
from grader.course.model import Assignment
from grader.errors import UsageError
from grader.reading.folders import as_text, submitted_files
from grader.reports.feedback import feedback_page
from grader.texts import say
from grader.web.access import for_staff
from grader.web.errors import Refusal
from grader.web.middleware import allow_style_elements
from grader.web.pages import notify, page, redirect
from grader.web.request import Request
from grader.web.staff.lookups import found, page_of, person_with_key, whole_number
from grader.web.staff.work import shown_work

_DECISIONS = ("pin", "unpin", "exclude", "include")


@for_staff("GET")
def student(request: Request, assignment: Assignment, person: int) -> HttpResponse:
    grade = grade_for(request.site.folder, assignment, person_with_key(person))
    return page(
        request,
        "staff/student.html",
        assignment=assignment,
        grade=grade,
        problem=result_behind(grade, assignment).problem if grade.total is None else {},
        attempts=page_of(request, list(enumerate(grade.history.attempts, 1))[::-1]),
        extension=extension_of(request.site.folder, assignment, grade.history.ids[grade.person.pk]),
    )


@for_staff("GET")
def feedback(request: Request, assignment: Assignment, person: int) -> HttpResponse:
    grade = grade_for(request.site.folder, assignment, person_with_key(person))
    result = result_behind(grade, assignment)
    found(result.status != "missing")
    text = feedback_page(request.site.folder, assignment, grade, result)
    return allow_style_elements(HttpResponse(text.encode(errors="replace")))


@for_staff("POST")
def extend(request: Request, assignment: Assignment, person: int) -> HttpResponse:
    grade = grade_for(request.site.folder, assignment, person_with_key(person))
    typed, ids = request.POST.get("until", "").strip(), grade.history.ids[grade.person.pk]
    try:
        set_extension(request.site.folder, assignment, grade.student, ids, typed)
        notify(request, say("staff.extended" if typed else "staff.extension_removed"))
    except UsageError as error:
        notify(request, say("staff.not_changed", reason=str(error)), "urgent")
    return redirect("staff_student", assignment.name, person)


@for_staff("POST")
def decide_on_attempt(request: Request, assignment: Assignment, person: int) -> HttpResponse:
    if (action := request.POST.get("action")) not in _DECISIONS:
        raise Refusal(400, say("web.bad_request"))
    decide(attempt_of(assignment, whole_number(request.POST.get("attempt"))), action, request.person)
    notify(request, say(f"staff.done_{action}"))
    return redirect("staff_student", assignment.name, person)


@for_staff("GET")
def attempt(request: Request, assignment: Assignment, attempt: int) -> HttpResponse:
    shown, folder = attempt_of(assignment, attempt), request.site.folder
    stored = folder.files(assignment.name, shown.digest)
    return page(
        request,
        "staff/attempt.html",
        assignment=assignment,
        attempt=shown,
        members=list(shown.members.all()),
        work=shown_work(folder, assignment, shown),
        files=[as_text(name) for name in submitted_files(stored)] if stored.exists() else [],
    )


@for_staff("GET")
def attempt_file(request: Request, assignment: Assignment, attempt: int, number: int) -> HttpResponse:
    """Always to be saved, never to be shown."""
    stored = request.site.folder.files(assignment.name, attempt_of(assignment, attempt).digest)
    (path,) = found(list(submitted_files(stored).values())[number : number + 1])
    name, kind = as_text(path.name), "application/octet-stream"
    return FileResponse(path.open("rb"), as_attachment=True, filename=name, content_type=kind)


def attempt_of(assignment: Assignment, key: int) -> Attempt:
    return found(Attempt.objects.filter(assignment=assignment.name, pk=key).first())
