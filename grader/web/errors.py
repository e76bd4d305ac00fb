"""Refusals, as a page or as `{"error": ...}`."""

from logging import getLogger

from django.http import HttpResponse, JsonResponse

from grader.errors import GraderError, Refusal
from grader.texts import pick, say
from grader.web.pages import page
from grader.web.request import Request, language_of, wants_json

log = getLogger(__name__)


def error_response(request: Request, refusal: Refusal) -> HttpResponse:
    if not hasattr(request, "language"):  # it failed before the guard knew the caller
        request.person, request.language = None, language_of(request, None)  # type: ignore[assignment]
    if wants_json(request):
        response = JsonResponse({"error": pick(refusal.message, request.language)}, status=refusal.status)
    else:
        response = page(request, "error.html", status=refusal.status, refusal=refusal)
    if refusal.retry_after:
        response["Retry-After"] = refusal.retry_after
    if refusal.status == 401:
        response["WWW-Authenticate"] = "Bearer"
    return response


def grader_error(request: Request, error: GraderError) -> HttpResponse:
    """Its text names files and may quote the course, so only staff read it."""
    log.error("%s", error)
    is_staff = request.person and request.person.is_staff
    return error_response(request, Refusal(503, error.text if is_staff else say("web.needs_staff")))


def bad_request(request: Request, exception: Exception) -> HttpResponse:
    return error_response(request, Refusal(400, say("web.bad_request")))


def not_found(request: Request, exception: Exception) -> HttpResponse:
    return error_response(request, Refusal(404, say("web.not_found")))


def stale_form(request: Request, reason: str = "") -> HttpResponse:
    if reason.startswith("Origin"):
        log.warning("%s A proxy must pass on the Host header, and set X-Forwarded-Proto.", reason)
    return error_response(request, Refusal(403, say("web.stale_form")))


def server_error(request: Request) -> HttpResponse:
    return error_response(request, Refusal(500, say("web.server_error")))
