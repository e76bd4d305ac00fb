"""Signing in and out, and choosing a language."""

from django.core.exceptions import BadRequest
from django.http import HttpResponse, HttpResponseRedirect, JsonResponse
from django.utils.http import url_has_allowed_host_and_scheme

from grader.classroom.models import Person
from grader.errors import Refusal
from grader.texts import LANGUAGES, pick, say
from grader.web.access import for_anyone, for_members
from grader.web.identity import begin_session, whose_key
from grader.web.pages import page, redirect
from grader.web.request import LANGUAGE_COOKIE, Request

_A_YEAR = 365 * 24 * 3600


@for_members("GET")
def home(request: Request) -> HttpResponse:
    return HttpResponseRedirect("/staff/" if request.person.is_staff else "/assignments/")


@for_anyone("GET", "POST")
def sign_in(request: Request) -> HttpResponse:
    if request.method != "POST":
        return page(request, "sign_in.html", problem=None)
    try:
        begin_session(request, request.POST.get("key", ""))
    except Refusal as refusal:
        return page(request, "sign_in.html", status=refusal.status, problem=refusal.message)
    return _onward(request.GET.get("next", ""))


@for_anyone("POST")
def whose(request: Request) -> HttpResponse:
    """A link signs nobody in unasked: it may be another person's."""
    person = whose_key(request, request.POST.get("key", ""))
    return JsonResponse({"question": pick(say("web.sign_in_as", person=str(person)), request.language)})


@for_anyone("POST")
def sign_out(request: Request) -> HttpResponse:
    request.session.flush()
    return redirect("sign_in")


@for_anyone("POST")
def choose_language(request: Request) -> HttpResponse:
    if (language := request.POST.get("language")) not in LANGUAGES:
        raise BadRequest
    if request.person:
        Person.objects.filter(pk=request.person.pk).update(language=language)
    response = _onward(request.POST.get("next", ""))
    response.set_cookie(LANGUAGE_COOKIE, language, max_age=_A_YEAR, samesite="Lax", httponly=True)
    return response


def _onward(address: str) -> HttpResponse:
    is_ours = address.startswith("/") and url_has_allowed_host_and_scheme(address, allowed_hosts=None)
    return HttpResponseRedirect(address, status=303) if is_ours else redirect("home")
