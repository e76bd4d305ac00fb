"""Every route, signed out, as a student and as staff."""

import re

import pytest
from django.test import Client
from django.urls import get_resolver

from grader.classroom.models import AssignmentState
from tests.web.visitors import JSON

PUBLIC = {"sign-in", "sign-in/whose", "sign-out", "language"}


def routes(patterns, prefix=""):
    for entry in patterns:
        if hasattr(entry, "url_patterns"):
            yield from routes(entry.url_patterns, prefix + str(entry.pattern))
        else:
            yield prefix + str(entry.pattern), entry.callback


ROUTES = list(routes(get_resolver("grader.web.urls").url_patterns))


def address_of(route):
    return "/" + re.sub(r"<[^>]+>", "99", re.sub(r"<(\w+:)?assignment>", "stats", route))


def each_request(wanted):
    found = [(route, view.access) for route, view in ROUTES if wanted(route, view.access)]
    return [(method, address_of(route), access) for route, access in found for method in access.methods]


def test_the_audience_of_each_route_follows_from_its_address():
    for route, view in ROUTES:
        by_prefix = {"staff": "staff", "api": "key_holders"}.get(route.partition("/")[0], "members")
        assert view.access.audience == ("anyone" if route in PUBLIC else by_prefix), route


def test_signed_out_nothing_is_served(stranger):
    for method, address, _ in each_request(lambda route, _: route not in PUBLIC):
        response = stranger.generic(method, address)
        assert response.status_code == 401 or response["Location"].startswith("/sign-in?next="), address
        assert stranger.generic(method, address, headers=JSON).status_code == 401, address


def test_a_student_reaches_nothing_of_staff(student):
    for method, address, _ in each_request(lambda route, _: route.startswith("staff")):
        assert student.generic(method, address, headers=student.bearer).status_code == 403, address


def test_a_cookie_is_no_key_and_a_key_no_cookie(staff, stranger):
    for method, address, access in each_request(lambda route, _: route not in PUBLIC):
        client, headers = (
            (staff, JSON) if access.audience == "key_holders" else (stranger, JSON | staff.bearer)
        )
        assert client.generic(method, address, headers=headers).status_code == 401, address


def test_an_assignment_that_is_not_open_is_not_there(student):
    AssignmentState.objects.update(opened_at=None)
    for method, address, _ in each_request(lambda route, a: "assignment>" in route and a.audience != "staff"):
        assert student.generic(method, address, headers=student.bearer).status_code == 404, address


def test_while_only_marking_students_are_kept_out(site, student):
    site.for_students = False
    for method, address, _ in each_request(lambda route, _: route not in PUBLIC):
        assert student.generic(method, address, headers=student.bearer).status_code == 403, address


@pytest.mark.parametrize("who", ["student", "staff"])
def test_those_who_may_are_let_in_and_an_empty_request_breaks_nothing(who, request):
    client = request.getfixturevalue(who)
    allowed = {"members", "key_holders", *(["staff"] if who == "staff" else [])}
    for method, address, _ in each_request(lambda _, access: access.audience in allowed):
        response = client.generic(method, address, headers=client.bearer)
        assert response.status_code not in (401, 403, 405, 500), address
        assert "script-src 'self';" in response["Content-Security-Policy"]
        assert client.patch(address, headers=client.bearer).status_code == 405, address


def test_each_change_needs_the_csrf_token(staff):
    strict = Client(enforce_csrf_checks=True)
    strict.cookies = staff.cookies
    for method, address, _ in each_request(lambda _, access: access.audience != "key_holders"):
        assert method == "GET" or strict.generic(method, address).status_code == 403, address
