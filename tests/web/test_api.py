"""The HTTP API. test_access.py also walks its routes."""

import json

import pytest

from grader.classroom.grades import grade_for
from grader.classroom.models import Attempt
from grader.classroom.visibility import release_marks
from grader.evaluation import admission
from grader.web import api
from tests.support import solved_with

ATTEMPTS = "/api/assignments/stats/attempts"


def hand_in(client, assignment, *cells):
    body = json.dumps(solved_with(*cells, assignment=assignment))
    return client.post(ATTEMPTS, body, "application/x-ipynb+json", headers=client.bearer)


def test_an_attempt_is_graded_and_only_its_owner_reads_it(
    site, stats, student, other_student, staff, stranger
):
    reply = hand_in(student, stats)
    found = reply.json()
    assert (reply.status_code, found["student"], found["status"], found["score"]) == (200, "s1", "graded", 90)
    assert found["levels"] == [
        {"id": "mean", "status": "passed", "score": 90, "max_score": 90, "messages": []}
    ]
    assert grade_for(site.folder, stats, student.person).total == 90
    own = f"{ATTEMPTS}/{found['id']}"
    assert student.get(own, headers=student.bearer).json() == found
    assert student.get(ATTEMPTS, headers=student.bearer).json() == {"attempts": [found]}
    for other in (other_student, staff):
        assert other.get(own, headers=other.bearer).status_code == 404
        assert other.get(ATTEMPTS, headers=other.bearer).json() == {"attempts": []}
    assert hand_in(staff, stats).json()["student"] == "t1"
    for reply in (stranger.get(own), stranger.get(ATTEMPTS), stranger.post(ATTEMPTS)):
        assert reply.status_code == 401
    unreadable = student.post(
        ATTEMPTS, '{"cells": [', "application/x-ipynb+json", headers=student.bearer
    ).json()
    assert (unreadable["status"], unreadable["score"]) == ("unreadable", None) and "truncated" in unreadable[
        "message"
    ]
    assert grade_for(site.folder, stats, student.person).total == 90


def test_a_long_wait_gives_the_id_alone(stats, student, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(api, "WAIT_SECONDS", 0.01)
        reply = hand_in(student, stats, "import time; time.sleep(0.7)")
    assert (reply.status_code, list(reply.json())) == (202, ["id"])
    assert student.get(f"{ATTEMPTS}/{reply.json()['id']}", headers=student.bearer).json()["score"] == 90


@pytest.mark.parametrize(
    ("why", "status", "says"),
    [
        ("empty", 400, "no body"),
        ("large", 413, "20 MB"),
        ("closed", 403, "2020-01-02"),
        ("released", 403, "released"),
    ],
)
def test_a_refusal_says_why_and_stores_nothing(site, stats, student, why, status, says):
    if why == "closed":
        site.folder.settings.write_text('[stats]\ntime_zone = "UTC"\ncloses = "2020-01-02 12:00"')
    if why == "released":
        release_marks(site.folder, stats)
    body = {"empty": b"", "large": b" " * (admission.ATTEMPT_BYTES + 1)}.get(why, b"x = 1")
    reply = student.post(ATTEMPTS, body, "application/x-ipynb+json", headers=student.bearer)
    assert reply.status_code == status and says in reply.json()["error"]
    assert not Attempt.objects.exists()


def test_a_slip_in_the_settings_leaves_students_the_earlier_ones(site, student, caplog):
    def after_a_slip(dates):
        site.folder.settings.write_text(f'[stats]\ntime_zone = "UTC"\n{dates}')
        student.get("/assignments/")
        site.folder.settings.write_text("[stats]\ndeu = 1")
        reply = student.post(ATTEMPTS, "no notebook", "application/x-ipynb+json", headers=student.bearer)
        return student.get("/assignments/stats/").status_code, reply.status_code

    assert after_a_slip('due = "2999-01-01"') == (200, 200)
    assert after_a_slip('closes = "2020-01-01"') == (200, 403)
    assert after_a_slip('opens = "2999-01-01"') == (404, 404)
    assert Attempt.objects.count() == caplog.text.count("unknown key 'deu'") == 1


def test_too_many_attempts_are_refused_for_that_student_alone(stats, student, other_student):
    def send(client):
        return client.post(ATTEMPTS, "no notebook", "application/x-ipynb+json", headers=client.bearer)

    assert {send(student).status_code for _ in range(admission.ATTEMPTS_A_MINUTE)} == {200}
    refusal = send(student)
    assert refusal.status_code == 429 and 0 < int(refusal["Retry-After"]) <= 60
    assert send(other_student).status_code == 200
