"""What the script of a level's or a question's page asks for. Each reply is JSON, with pieces of the page."""

from typing import Any

from django.core.exceptions import BadRequest
from django.http import Http404, HttpResponse, JsonResponse

from grader.classroom.models import Attempt
from grader.course.model import Assignment
from grader.errors import Refusal
from grader.evaluation.admission import is_released
from grader.reports.markdown import markdown
from grader.texts import pick, say
from grader.web.access import for_members
from grader.web.pages import page, url
from grader.web.request import Request
from grader.web.student import handing_in
from grader.web.student.drafts import MAX_CHARACTERS, Conflict, Drafts, Version
from grader.web.student.pages import Page, handout_cells, is_demo, is_written, lesson_language, needs_answers
from grader.web.student.places import Places
from grader.web.student.running import make_demo, run_page
from grader.web.student.steps import Step, step_after, steps_of
from grader.web.student.views import drafts_of, own_entry, page_named, shared_values

_WAIT_SECONDS = 3


@for_members("POST")
def save_draft(request: Request, assignment: Assignment, cell: str) -> HttpResponse:
    """With no `text` it saves nothing, and tells what the draft is now."""
    drafts = drafts_of(request, assignment)
    if cell not in drafts.stubs:
        raise Http404
    if "text" in request.POST:
        new = Version(request.POST["text"].replace("\r\n", "\n"), request.POST.get("revision", ""))
        if not (new.revision.isalnum() and len(new.revision) <= 32):
            raise BadRequest
        if len(new.text) > MAX_CHARACTERS:
            raise Refusal(413, say("student.too_long", limit=f"{MAX_CHARACTERS:,}"))
        handing_in.catch_deadline(request.site, drafts)
        try:
            drafts.save(cell, new, request.POST.get("seen", "").split(), keep_old="overwrite" in request.POST)
        except Conflict as conflict:
            problem = {"error": pick(say("student.conflict"), request.language)}
            return JsonResponse(conflict.current._asdict() | problem, status=409)
    return _draft_reply(request, drafts, cell)


@for_members("POST")
def hand_in(request: Request, assignment: Assignment, id: str) -> HttpResponse:
    here, drafts = page_named(request, assignment, id, is_level=False), drafts_of(request, assignment)
    (cell,) = here.editors
    if not drafts.current(cell).text.strip():
        raise Refusal(400, say("student.nothing_written"))
    handing_in.catch_deadline(request.site, drafts)
    if Step(here, drafts).state != "handed_in":
        handing_in.hand_in_written(request.site, drafts)
    return _draft_reply(request, drafts, cell)


@for_members("POST")
def evaluate(request: Request, assignment: Assignment, id: str) -> HttpResponse:
    here, drafts = page_named(request, assignment, id), drafts_of(request, assignment)
    return _verdict_reply(request, drafts, here, handing_in.evaluate(request.site, drafts, id))


@for_members("GET")
def verdict(request: Request, assignment: Assignment, id: str, attempt: int) -> HttpResponse:
    here, drafts = page_named(request, assignment, id), drafts_of(request, assignment)
    return _verdict_reply(request, drafts, here, own_entry(drafts, attempt).attempt)


@for_members("GET")
def total(request: Request, assignment: Assignment, id: str, attempt: int) -> HttpResponse:
    """What an attempt did to the grade, once all of its levels are graded."""
    here, drafts = page_named(request, assignment, id), drafts_of(request, assignment)
    # To wait needs no more than membership. `own_entry` decides below, on the record as it is by then.
    own = request.person.attempts.filter(pk=attempt, assignment=assignment.name).first()
    own = own or own_entry(drafts, attempt).attempt
    found = request.site.evaluator.verdict(request.person, assignment, own, wait=_WAIT_SECONDS, complete=True)
    if not found.complete and "again" in request.GET:  # The server is busy, and nothing has changed.
        return JsonResponse({"next": request.get_full_path()})
    drafts = drafts.as_of(None)
    values = shared_values(drafts, here) | {"entry": own_entry(drafts, attempt)}
    pieces = _pieces(request, ["progress", "outcome", "cost"], values)
    return JsonResponse({"pieces": pieces, "next": "" if found.complete else f"{request.path}?again"})


@for_members("GET")
def progress(request: Request, assignment: Assignment, id: str) -> HttpResponse:
    is_level = any(level.id == id for level in assignment.levels)
    here, drafts = page_named(request, assignment, id, is_level=is_level), drafts_of(request, assignment)
    return JsonResponse({"pieces": _pieces(request, ["progress", "cost"], shared_values(drafts, here))})


@for_members("POST")
def run(request: Request, assignment: Assignment, id: str) -> HttpResponse:
    here, drafts = page_named(request, assignment, id), drafts_of(request, assignment)
    done = run_page(request.site, drafts, here)
    return JsonResponse({"pieces": _pieces(request, ["output"], {"run": done}), "errors": done.errors})


@for_members("GET")
def demo(request: Request, assignment: Assignment, cell: str) -> HttpResponse:
    language = lesson_language(assignment, drafts_of(request, assignment).language)
    cells = handout_cells(assignment, language)
    found = next((each for each in cells if each.id == cell and is_demo(each)), None)
    if not found or needs_answers(found, assignment, cells):
        raise Http404
    shown = make_demo(request.site, assignment, language, found)
    return JsonResponse(_pieces(request, ["demo"], {"shown": shown}) if shown else {})


def _draft_reply(request: Request, drafts: Drafts, cell: str) -> HttpResponse:
    current, pieces = drafts.current(cell), {}
    if is_written(cell):
        here = page_named(request, drafts.assignment, cell.removeprefix("question-"), is_level=False)
        pieces = _pieces(request, ["progress", "receipt", "cost"], shared_values(drafts, here))
        pieces["preview"] = markdown(current.text)
    return JsonResponse(current._asdict() | {"pieces": pieces})


def _verdict_reply(request: Request, drafts: Drafts, here: Page, attempt: Attempt) -> HttpResponse:
    assignment = drafts.assignment
    found = request.site.evaluator.verdict(request.person, assignment, attempt, here.id, wait=_WAIT_SECONDS)
    result, places = found.result, Places({}, {})
    level = next((each for each in result.levels if each.id == here.id), None) if result else None
    failed = [check for check in level.checks if check.place] if level else []
    if (failed or (result and result.notes)) and (work := drafts.work_in(attempt)):
        places = Places({cell.number: cell.source for cell in work.cells}, drafts.texts(), here.only_editor)
    errors = [
        (*at, pick(places.reworded(check.message), request.language))
        for check in failed
        if check.place and (at := places.find(check.place.cell, check.place.line))
    ]
    steps, elsewhere = steps_of(drafts), {editor for editor, _, _ in errors} - set(here.editors)
    homes = {editor: step for step in reversed(steps) for editor in step.page.editors}
    values = {
        "assignment": assignment,
        "evaluation": found,
        "level": level and places.in_level(level),
        "notes": [places.reworded(note) for note in result.notes] if result else [],
        "following": step_after(steps, here),
        "elsewhere": [homes[editor] for editor in sorted(elsewhere)],
        "is_released": is_released(assignment),
    }
    then = url("student_total" if result else "student_verdict", assignment.name, here.id, attempt.pk)
    return JsonResponse({"pieces": _pieces(request, ["verdict"], values), "errors": errors, "next": then})


def _pieces(request: Request, names: list[str], values: dict[str, Any]) -> dict[str, str]:
    """By the id of the element that each fills."""
    return {name: page(request, f"student/{name}.html", **values).content.decode() for name in names}
