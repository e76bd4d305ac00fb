"""Taking in an LMS's download, and saying whose its unassigned files are."""

import re
from pathlib import Path
from typing import Any

from django.http import HttpResponse

from grader.batch import Batch
from grader.classroom.models import Person, Unassigned
from grader.classroom.unassigned import assigned_files, waiting_files
from grader.course.model import Assignment
from grader.errors import UsageError
from grader.judge.pool import available_cores
from grader.lms import assigning
from grader.reports.publish import notices_of
from grader.texts import say
from grader.web.access import for_staff
from grader.web.errors import Refusal
from grader.web.pages import notify, page, redirect
from grader.web.request import Request
from grader.web.staff.lookups import found, page_of, person_with_key, students_with_ids, whole_number
from grader.web.staff.students import attempt_of, stored_file
from grader.web.staff.uploads import PIECE_BYTES, upload_folder


@for_staff("GET")
def downloads(request: Request, assignment: Assignment) -> HttpResponse:
    return page(
        request,
        "staff/downloads.html",
        assignment=assignment,
        piece_bytes=PIECE_BYTES,
        batches=request.site.batches.recent.get(assignment.name, []),
        waiting=page_of(request, waiting_files(assignment.name)),
        settled=assigned_files(assignment.name),
        notices=notices_of(assignment),
    )


@for_staff("POST")
def take_in(request: Request, assignment: Assignment) -> HttpResponse:
    """With no upload, it grades what is waiting or out of date."""
    if "upload" not in request.POST:
        _grade(request, assignment)
        return redirect("downloads", assignment.name)
    upload = upload_folder(request, request.POST["upload"])
    paths, roster, times = (sorted(upload.glob(f"{field}/*")) for field in ("downloads", "roster", "times"))
    if len(paths + roster + times) != whole_number(request.POST.get("count")) or not upload.exists():
        raise Refusal(409, say("staff.upload_lost"))
    sheets = {"roster": next(iter(roster), None), "times": next(iter(times), None)}
    _grade(
        request, assignment, upload, paths=paths, section=request.POST.get("section", "").strip(), **sheets
    )
    return redirect("downloads", assignment.name)


@for_staff("POST")
def assign(request: Request, assignment: Assignment, file: int) -> HttpResponse:
    """To a likely owner, or to those whose ids are typed."""
    waiting = _unassigned(assignment, file)
    try:
        if waiting.attempt:
            owned = _names(waiting.attempt.members.all())
            raise UsageError(say("intake.just_given", file=waiting.path, owners=owned))
        if "person" in request.POST:
            owners = [person_with_key(whole_number(request.POST["person"]))]
        else:
            ids = [id.strip() for id in re.split("[,，、;]", request.POST.get("ids", "")) if id.strip()]
            owners = students_with_ids(ids, assignment.name)
        assigning.assign(waiting, owners, request.person)
        _grade(request, assignment)
        notify(request, say("staff.assigned", file=waiting.path, owners=_names(owners)))
    except UsageError as error:
        notify(request, say("staff.not_changed", reason=error.text), "urgent")
    return redirect("downloads", assignment.name)


@for_staff("POST")
def unassign(request: Request, assignment: Assignment, attempt: int) -> HttpResponse:
    file = assigning.unassign(attempt_of(assignment, attempt), request.person)
    _grade(request, assignment)
    notify(request, say("staff.unassigned", file=file.path))
    return redirect("downloads", assignment.name)


@for_staff("GET")
def unassigned_file(request: Request, assignment: Assignment, file: int) -> HttpResponse:
    return stored_file(request.site.folder.files(assignment.name, _unassigned(assignment, file).digest), 0)


def _unassigned(assignment: Assignment, key: int) -> Unassigned:
    return found(Unassigned.objects.filter(assignment=assignment.name, pk=key).first())


def _names(people: list[Person]) -> str:
    return ", ".join(map(str, people))


def _grade(request: Request, assignment: Assignment, upload: Path | None = None, **what: Any) -> None:
    """While students use the site, half of the cores stay theirs."""
    site = request.site
    cores = site.jobs or available_cores()
    jobs = max(1, cores // 2) if site.for_students else cores
    batch = Batch(jobs=jobs, scheduler=site.scheduler, confined=site.confined, **what)
    site.batches.start(assignment, batch, upload)
