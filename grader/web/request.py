"""A request, as views see it."""

from django.http import HttpRequest

from grader.classroom.models import Person
from grader.texts import LANGUAGES
from grader.web.site import Site

LANGUAGE_COOKIE = "language"


class Request(HttpRequest):
    """With what the guard adds."""

    site: Site
    person: Person
    """None for a signed-out visitor, whom only a view `for_anyone` meets."""
    language: str


def language_of(request: HttpRequest, person: Person | None) -> str:
    """Their own choice, else their browser's."""
    accepted = [entry.strip()[:2].lower() for entry in request.headers.get("Accept-Language", "").split(",")]
    wishes = [person and person.language, request.COOKIES.get(LANGUAGE_COOKIE), *accepted]
    return next((wish for wish in wishes if wish in LANGUAGES), LANGUAGES[0])


def wants_json(request: HttpRequest) -> bool:
    return request.path.startswith("/api/") or request.headers.get("Accept") == "application/json"
