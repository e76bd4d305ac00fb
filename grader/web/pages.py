"""Filling in the site's templates. They have the reports' filters and templates too."""

from functools import cache, partial
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from django.http import FileResponse, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import get_token
from django.urls import reverse
from jinja2 import ChoiceLoader, Environment, FileSystemLoader

from grader.reports.markdown import highlighted
from grader.reports.pages import environment
from grader.texts import LANGUAGES, Text, pick, say
from grader.web.request import Request


def page(request: Request, template: str, /, *, status: int = 200, **values: Any) -> HttpResponse:
    """A template also gets `request`, `me`, `csrf_token`, `language`, `t(key, **values)` and `url(...)`."""
    shared = {"request": request, "me": request.person, "csrf_token": get_token(request)}
    shared |= {"take_notices": partial(_take_notices, request), "with_query": partial(_with_query, request)}
    text = _environment(request.language).get_template(template).render(shared | values)
    return HttpResponse(text.encode(errors="replace"), status=status)


def attachment(content: bytes, name: str) -> HttpResponse:
    """To be saved, and never to be shown as a page of this site."""
    return FileResponse(
        BytesIO(content), as_attachment=True, filename=name, content_type="application/octet-stream"
    )


def url(route: str, /, *arguments: object) -> str:
    return reverse(route, args=arguments)


def redirect(route: str, /, *arguments: object) -> HttpResponse:
    return HttpResponseRedirect(url(route, *arguments), status=303)


def notify(request: Request, message: Text, tone: str = "passed") -> None:
    """Show it at the top of the next page. The tones are `passed`, `waiting` and `urgent`."""
    request.session["notices"] = [*request.session.get("notices", []), (tone, message)]


def _with_query(request: Request, **changes: object) -> str:
    """This page's address with some parameters changed. None removes one."""
    return "?" + urlencode({name: value for name, value in (request.GET.dict() | changes).items() if value})


def _take_notices(request: Request) -> list[tuple[str, Text]]:
    return request.session.pop("notices", []) if request.person else []


@cache
def _environment(language: str) -> Environment:
    reports = environment(language)
    assert reports.loader
    own = FileSystemLoader(Path(__file__).with_name("templates"))
    site = reports.overlay(loader=ChoiceLoader([own, reports.loader]))
    site.globals = reports.globals | {
        "t": lambda key, **values: pick(say(key, **values), language),
        "url": url,
        "languages": LANGUAGES,
    }
    site.filters = reports.filters | {"highlighted": highlighted}
    return site
