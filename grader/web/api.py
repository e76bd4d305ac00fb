"""The HTTP API: handing in a notebook, and reading one's own verdicts."""

from typing import Any

from django.http import HttpResponse, JsonResponse

from grader.classroom.history import history_of
from grader.classroom.models import Attempt
from grader.course.model import Assignment
from grader.errors import Refusal
from grader.evaluation.admission import ATTEMPT_BYTES
from grader.reports.as_json import submission_json
from grader.texts import say
from grader.web.access import for_key_holders
from grader.web.request import Request

WAIT_SECONDS = 60


@for_key_holders("GET", "POST", max_bytes=ATTEMPT_BYTES)
def attempts(request: Request, assignment: Assignment) -> HttpResponse:
    if request.method != "POST":
        return JsonResponse(
            {"attempts": [_as_json(request, assignment, each) for each in _own(request, assignment)]}
        )
    if not request.body or request.content_type == "multipart/form-data":
        raise Refusal(400, say("evaluation.empty"))
    files = {f"{assignment.name}.ipynb": request.body}
    return _reply(
        request, assignment, request.site.evaluator.evaluate(request.person, assignment, files, source="api")
    )


@for_key_holders("GET")
def attempt(request: Request, assignment: Assignment, id: int) -> HttpResponse:
    for each in _own(request, assignment):
        if each.pk == id:
            return _reply(request, assignment, each)
    raise Refusal(404, say("evaluation.no_attempt"))


def _own(request: Request, assignment: Assignment) -> list[Attempt]:
    return history_of(assignment.name, request.person).attempts


def _reply(request: Request, assignment: Assignment, attempt: Attempt) -> HttpResponse:
    found = _as_json(request, assignment, attempt, WAIT_SECONDS)
    return JsonResponse(found, status=200 if "status" in found else 202)


def _as_json(request: Request, assignment: Assignment, attempt: Attempt, wait: float = 0) -> dict[str, Any]:
    """One that is still being graded has its id alone."""
    result = request.site.evaluator.verdict(request.person, assignment, attempt, wait=wait).result
    return {"id": attempt.pk} | (submission_json(request.person, attempt, result) if result else {})
