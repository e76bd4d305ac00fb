"""Keys, sessions and what every response carries."""

import re

import pytest
from django.test import Client

from grader.classroom.keys import instructor, issue_key
from grader.classroom.models import Person
from grader.web import identity
from tests.classroom.small_class import person
from tests.web.visitors import JSON, visitor


def is_signed_in(client):
    return client.get("/", headers=JSON).status_code == 302


@pytest.mark.parametrize(
    "retype",
    [
        str.lower,
        lambda key: f" {key.replace('-', ' ')}\n",
        lambda key: key.replace("0", "O").replace("1", "l"),
        lambda key: "".join(chr(ord(character) + 0xFEE0) for character in key),
    ],
)
def test_a_key_works_however_it_is_typed(student, stranger, retype):
    stranger.post("/sign-in", {"key": retype(student.key)})
    assert is_signed_in(stranger)


def test_the_class_folder_holds_no_key(site, student):
    stored = b"".join(path.read_bytes() for path in site.folder.root.glob("class.db*"))
    assert student.person.key_hash.encode() in stored
    assert student.key.encode() not in stored and student.key.replace("-", "").encode() not in stored


@pytest.mark.parametrize(
    "end", [issue_key, lambda one: Person.objects.filter(pk=one.pk).update(active=False)]
)
def test_a_new_key_or_dropping_out_ends_the_key_and_its_sessions(student, stranger, end):
    end(student.person)
    assert not is_signed_in(student)
    assert stranger.post("/sign-in", {"key": student.key}).status_code == 401


def test_a_link_says_whose_it_is_without_signing_in(student, stranger):
    assert "s1 Student 01" in stranger.post("/sign-in/whose", {"key": student.key}).json()["question"]
    assert not is_signed_in(stranger)


def test_the_one_time_link_works_once(site):
    person("instructor")  # a student of that name is someone else
    key, first, second = site.one_time_key(instructor()), visitor(), visitor()
    first.post("/sign-in/whose", {"key": key})
    first.post("/sign-in", {"key": key})
    assert first.get("/")["Location"] == "/staff/"
    assert second.post("/sign-in", {"key": key}).status_code == 401
    assert Person.objects.filter(is_staff=True).get() == instructor()


def test_wrong_keys_are_limited_and_lock_nobody_out(student, stranger, monkeypatch):
    monkeypatch.setattr(identity, "WRONG_KEYS_A_MINUTE", 2)
    statuses = [stranger.post("/sign-in", {"key": "x"}, REMOTE_ADDR="here").status_code for _ in range(6)]
    assert statuses[0] == 401 and 429 in statuses
    assert stranger.post("/sign-in", {"key": student.key}, REMOTE_ADDR="here").status_code == 303


def test_signing_out_ends_the_session_on_the_server(student):
    thief = Client()
    thief.cookies.load({name: cookie.value for name, cookie in student.cookies.items()})
    assert is_signed_in(thief)
    student.post("/sign-out")
    assert not is_signed_in(thief)


@pytest.mark.parametrize("onward", ["//example.invalid", "https://example.invalid", "/\\example.invalid"])
def test_signing_in_leads_to_no_other_site(student, stranger, onward):
    response = stranger.post("/sign-in", {"key": student.key}, query_params={"next": onward})
    assert response["Location"] == "/"


def test_the_language_is_the_browsers_until_one_is_chosen(student, stranger):
    chinese = {"Accept-Language": "zh-CN,zh;q=0.9,en;q=0.8"}
    assert "你的密钥" in stranger.get("/sign-in", headers=chinese).text
    student.post("/language", {"language": "en"})
    stranger.post("/sign-in", {"key": student.key})
    assert "Your key" in stranger.get("/sign-in", headers=chinese).text


def test_cookies_are_secure_over_https(student, stranger):
    cookies = stranger.post("/sign-in", {"key": student.key}, secure=True).cookies.values()
    assert len(cookies) == 2 and all(cookie["secure"] and cookie["httponly"] for cookie in cookies)


def test_a_page_loads_only_what_the_site_serves(stranger):
    addresses = re.findall(r'(?:src|href)="(/static[^"]+)"', stranger.get("/sign-in").text)
    assert len(addresses) > 3
    for address in addresses:
        response = stranger.get(address)
        assert response.status_code == 200, address
        response.close()
    assert stranger.get("/static/reports/feedback.html").status_code == 404


def test_too_large_a_request_is_refused_with_the_limit(stranger):
    response = stranger.post("/sign-in", {"key": "x" * 2_000_000})
    assert response.status_code == 413 and "1 MB" in response.text
