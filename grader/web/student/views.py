"""The pages that a student reads."""

from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.paginator import Paginator
from django.http import FileResponse, Http404, HttpResponse

from grader.course.model import Assignment
from grader.errors import Refusal
from grader.files import digest_of
from grader.texts import say
from grader.web.access import for_members
from grader.web.pages import page, url
from grader.web.request import Request
from grader.web.student.drafts import Drafts
from grader.web.student.pages import Page, handout_cells, is_code, lesson_language, needs_answers, pages_of
from grader.web.student.places import Places
from grader.web.student.running import kept_demo
from grader.web.student.standing import UPLOAD, WRITTEN, Entry
from grader.web.student.steps import step_after, steps_of

ATTEMPTS_A_PAGE = 50
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")


def drafts_of(request: Request, assignment: Assignment) -> Drafts:
    if not request.site.for_students:
        raise Refusal(404, say("student.only_marking"))
    return Drafts(request.site.folder, assignment, request.person, request.language)


def page_named(request: Request, assignment: Assignment, id: str, *, is_level: bool = True) -> Page:
    for each in pages_of(assignment, request.language)[1:]:
        if each.id == id and each.is_level == is_level:
            return each
    raise Http404


def own_entry(drafts: Drafts, id: int) -> Entry:
    """The one way to an attempt, so no view can forget whose it is."""
    for entry in drafts.standing.entries:
        if entry.attempt.pk == id:
            return entry
    raise Refusal(404, say("evaluation.no_attempt"))


def shared_values(drafts: Drafts, here: Page | None = None) -> dict[str, Any]:
    """What every template of one assignment has."""
    steps = steps_of(drafts)
    return {
        "assignment": drafts.assignment,
        "drafts": drafts,
        "standing": drafts.standing,
        "steps": steps,
        "here": here,
        "following": here and step_after(steps, here),
        "origins": {WRITTEN: "written", UPLOAD: "upload"},
    }


@for_members("GET")
def home(request: Request) -> HttpResponse:
    assignments = request.site.assignments_for(request.person)
    return _page(request, "home", cards=[shared_values(drafts_of(request, each)) for each in assignments])


@for_members("GET")
def overview(request: Request, assignment: Assignment) -> HttpResponse:
    introduction = pages_of(assignment, request.language)[0]
    values = shared_values(drafts_of(request, assignment)) | _lesson(request, assignment, introduction)
    return _page(request, "overview", **values)


@for_members("GET")
def level(request: Request, assignment: Assignment, id: str) -> HttpResponse:
    here, drafts = page_named(request, assignment, id), drafts_of(request, assignment)
    request.site.evaluator.warm_up(assignment)
    last = next((each for each in drafts.standing.entries[::-1] if each.attempt.origin == id), None)
    values = shared_values(drafts, here) | _lesson(request, assignment, here)
    values["shared_by"] = {
        cell: [step.page.number for step in values["steps"] if cell in step.page.editors]
        for cell in here.editors
    }
    return _page(request, "level", last=last, newer=drafts.newer_elsewhere(here.editors), **values)


@for_members("GET")
def question(request: Request, assignment: Assignment, id: str) -> HttpResponse:
    here, drafts = page_named(request, assignment, id, is_level=False), drafts_of(request, assignment)
    part = drafts.standing.part(id) if drafts.standing.is_released else None
    marked = drafts.texts_in(part.attempt).get(here.editors[0], "") if part else ""
    values = shared_values(drafts, here) | _lesson(request, assignment, here)
    return _page(request, "question", marked=marked, **values)


@for_members("GET")
def attempts(request: Request, assignment: Assignment) -> HttpResponse:
    drafts = drafts_of(request, assignment)
    listed = Paginator(drafts.standing.entries[::-1], ATTEMPTS_A_PAGE).get_page(request.GET.get("page"))
    return _page(request, "attempts", listed=listed, **shared_values(drafts))


@for_members("GET")
def attempt(request: Request, assignment: Assignment, id: int) -> HttpResponse:
    evaluator, drafts = request.site.evaluator, drafts_of(request, assignment)
    own = own_entry(drafts, id).attempt
    evaluator.verdict(request.person, assignment, own, wait=5, complete=True)
    result = evaluator.verdict(request.person, assignment, own, wait=5).result
    drafts = drafts_of(request, assignment)  # It may have been graded meanwhile.
    texts, work = drafts.texts_in(own), drafts.work_in(own)
    places = Places({cell.number: cell.source for cell in work.cells} if work else {}, texts)
    response = _page(
        request,
        "attempt",
        entry=own_entry(drafts, id),
        result=result,
        levels={each.id: places.in_level(each) for each in result.levels} if result else {},
        notes=[places.reworded(note) for note in result.notes] if result else [],
        texts=texts,
        has_code=any(map(is_code, texts)),
        **shared_values(drafts),
    )
    if not result:
        response["Refresh"] = "3"
    return response


@for_members("GET")
def picture(request: Request, assignment: Assignment, name: str) -> HttpResponse:
    if not (path := _pictures(assignment).get(name)):
        raise Http404
    return FileResponse(path.open("rb"))


def _pictures(assignment: Assignment) -> dict[str, Path]:
    """The handout's, which its lesson may show."""
    return {
        name: path for name, path in assignment.handout_files().items() if name.lower().endswith(_PICTURES)
    }


def _lesson(request: Request, assignment: Assignment, shown: Page) -> dict[str, Any]:
    """`fixed` has the demos that are the same for everyone, each with its output if that has been made."""
    language = lesson_language(assignment, request.language)
    cells = handout_cells(assignment, language)
    fixed = [demo for demo in shown.demos if not needs_answers(demo, assignment, cells)]
    return {
        "lesson": shown,
        "lesson_language": language,
        "setup": next((cell.source for cell in cells if cell.id == "setup"), ""),
        "pictures": {name: url("student_picture", assignment.name, name) for name in _pictures(assignment)},
        "fixed": {demo.id: kept_demo(assignment, language, demo) for demo in fixed},
    }


def _page(request: Request, name: str, **values: Any) -> HttpResponse:
    # The browser keeps unsaved text under this, apart from other people's and other classes'.
    owner = digest_of(f"{settings.SECRET_KEY} {request.person.pk}")
    return page(request, f"student/{name}.html", owner=owner, **values)
