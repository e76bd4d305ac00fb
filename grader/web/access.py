"""Who may call which view. A view that does not say is refused to everyone."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar
from urllib.parse import urlencode

from django.http import HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin

from grader.errors import GraderError, Refusal
from grader.limits import MB
from grader.texts import number, say
from grader.web.errors import error_response, grader_error
from grader.web.identity import bearer_of, signed_in
from grader.web.request import Request, language_of, wants_json
from grader.web.site import current_site

View = TypeVar("View", bound=Callable[..., HttpResponse])
Audience = Literal["anyone", "members", "staff", "key_holders"]


@dataclass(frozen=True)
class Access:
    audience: Audience
    methods: tuple[str, ...]
    max_bytes: int


def _open_to(audience: Audience) -> Callable[..., Callable[[View], View]]:
    def rule(*methods: str, max_bytes: int = MB) -> Callable[[View], View]:
        def declare(view: Any) -> Any:
            view.access = Access(audience, methods, max_bytes)
            view.csrf_exempt = audience == "key_holders"  # no cookie counts there
            return view

        return declare

    return rule


for_anyone = _open_to("anyone")
for_members = _open_to("members")
"""Students and staff, by their session."""
for_staff = _open_to("staff")
for_key_holders = _open_to("key_holders")
"""Students and staff, by `Authorization: Bearer KEY` alone."""


class Guard(MiddlewareMixin):
    """It also turns a route's `<assignment>` into the Assignment, if the caller may see that."""

    def process_request(self, request: Request) -> None:
        request.site = current_site()
        request.person = signed_in(request)  # type: ignore[assignment]
        request.language = language_of(request, request.person)

    def process_view(self, request: Request, view: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        try:
            return _check(request, view.access, kwargs)
        except (Refusal, GraderError) as error:
            return self.process_exception(request, error)

    def process_exception(self, request: Request, error: Exception) -> HttpResponse | None:
        if isinstance(error, Refusal):
            return error_response(request, error)
        return grader_error(request, error) if isinstance(error, GraderError) else None


def _check(request: Request, access: Access, arguments: dict[str, Any]) -> HttpResponse | None:
    if access.audience == "key_holders":
        request.person = bearer_of(request)
        request.language = language_of(request, request.person)
    if access.audience != "anyone":
        if not request.person:
            if request.method != "GET" or wants_json(request) or "HX-Request" in request.headers:
                raise Refusal(401, say("web.signed_out"))
            return HttpResponseRedirect(
                f"{reverse('sign_in')}?{urlencode({'next': request.get_full_path()})}"
            )
        if not request.person.is_staff and (access.audience == "staff" or not request.site.for_students):
            raise Refusal(403, say("web.staff_only"))
    if ("GET" if request.method == "HEAD" else request.method) not in access.methods:
        response = error_response(request, Refusal(405, say("web.wrong_method")))
        response["Allow"] = ", ".join(access.methods)
        return response
    if int(request.META.get("CONTENT_LENGTH") or 0) > access.max_bytes:
        raise Refusal(413, say("web.too_large", limit=number(access.max_bytes / MB)))
    if "assignment" in arguments:
        arguments["assignment"] = request.site.assignment_for(request.person, arguments["assignment"])
        if not arguments["assignment"]:
            raise Refusal(404, say("web.no_assignment"))
    return None
