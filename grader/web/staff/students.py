"""One student in one assignment: their grade, their attempts and their deadline."""

from pathlib import Path

from django.core.exceptions import BadRequest
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404

from grader.classroom.attempts import decide
from grader.classroom.editing_settings import extension_of, set_extension
from grader.classroom.grades import grade_for, result_behind
from grader.classroom.models import Attempt
from grader.classroom.stored_results import load_result
from grader.classroom.stored_work import WorkReader
from grader.course.model import Assignment
from grader.errors import UsageError
from grader.reading.folders import as_text, submitted_files
from grader.texts import say
from grader.web.access import for_staff
from grader.web.pages import attachment, notify, page, redirect
from grader.web.request import Request
from grader.web.staff.lookups import found, page_of, person_with_key, whole_number
from grader.web.staff.pictures import address_of
from grader.web.staff.work import demos_job, own_demos, shown_work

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


@for_staff("POST")
def extend(request: Request, assignment: Assignment, person: int) -> HttpResponse:
    grade = grade_for(request.site.folder, assignment, person_with_key(person))
    typed, ids = request.POST.get("until", "").strip(), grade.history.ids[grade.person.pk]
    try:
        set_extension(request.site.folder, assignment, grade.student, ids, typed)
        notify(request, say("staff.extended" if typed else "staff.extension_removed"))
    except UsageError as error:
        notify(request, say("staff.not_changed", reason=error.text), "urgent")
    return redirect("staff_student", assignment.name, person)


@for_staff("POST")
def decide_on_attempt(request: Request, assignment: Assignment, person: int) -> HttpResponse:
    if (action := request.POST.get("action")) not in _DECISIONS:
        raise BadRequest
    decide(attempt_of(assignment, whole_number(request.POST.get("attempt"))), action, request.person)
    notify(request, say(f"staff.done_{action}"))
    return redirect("staff_student", assignment.name, person)


@for_staff("GET")
def attempt(request: Request, assignment: Assignment, attempt: int) -> HttpResponse:
    shown, folder = attempt_of(assignment, attempt), request.site.folder
    stored, members = folder.files(assignment.name, shown.digest), list(shown.members.all())
    return page(
        request,
        "staff/attempt.html",
        assignment=assignment,
        attempt=shown,
        members=members,
        has_demos=bool(own_demos(assignment, request.language)),
        work=shown_work(folder, assignment, shown, grade_for(folder, assignment, members[0]).history),
        files=[as_text(name) for name in submitted_files(stored)] if stored.exists() else [],
    )


@for_staff("POST")
def draw_plots(request: Request, assignment: Assignment, attempt: int) -> HttpResponse:
    """Work from the site has no saved plots, and a question may be about them."""
    shown = attempt_of(assignment, attempt)
    work = found(WorkReader(request.site.folder, assignment).work(shown, load_result(shown)))
    verdict = request.site.evaluator.run(None, assignment, demos_job(assignment, work, request.language))
    plots = (address_of(output.get("data")) for cell in verdict.cells for output in cell.outputs)
    return JsonResponse({"plots": list(filter(None, plots))})


@for_staff("GET")
def attempt_file(request: Request, assignment: Assignment, attempt: int, number: int) -> HttpResponse:
    digest = attempt_of(assignment, attempt).digest
    return stored_file(request.site.folder.files(assignment.name, digest), number)


def stored_file(stored: Path, number: int) -> HttpResponse:
    (path,) = found(stored.exists() and list(submitted_files(stored).values())[number : number + 1])
    return attachment(path.read_bytes(), as_text(path.name))


def attempt_of(assignment: Assignment, key: int) -> Attempt:
    return get_object_or_404(Attempt, assignment=assignment.name, pk=key)
