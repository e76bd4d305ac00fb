"""Saving, resetting and restoring. test_access.py walks these routes signed out and with the wrong method."""

from grader.classroom.models import Attempt, Draft
from tests.web.student.studying import ANSWER, CODE, LEVEL, QUESTION, RIGHT, STATS, draft, post, read, save


def test_a_draft_is_kept_for_its_owner_alone_and_is_no_attempt(student, other_student, staff):
    stub = draft(student, CODE)["text"]
    assert "raise NotImplementedError" in stub and not Draft.objects.exists()
    text = "</script><b>'我的'\t\"draft\"\n"
    assert save(student, CODE, text).json()["text"] == text
    assert draft(student, CODE)["text"] == text
    assert "<b>'" not in student.get(LEVEL).text
    assert [draft(other, CODE)["text"] for other in (other_student, staff)] == [stub, stub]
    assert not Attempt.objects.exists()


def test_nobody_overwrites_what_they_have_not_seen(student):
    first = save(student, CODE, "one", seen="stub").json()["revision"]
    refused = save(student, CODE, "two", seen="stub")
    assert (refused.status_code, refused.json()["text"], refused.json()["revision"]) == (409, "one", first)
    assert save(student, CODE, "one", seen="stub").status_code == 200  # a repeat, after a lost reply
    assert save(student, CODE, "two", seen=f"stub {first}", overwrite="yes").status_code == 200
    post(student, f"{STATS}/restore", source="replaced", cell=CODE)
    assert draft(student, CODE)["text"] == "one"


def test_a_reset_can_be_undone_and_leaves_the_written_answer(student):
    stub, seen = draft(student, CODE)["text"], save(student, CODE, RIGHT).json()["revision"]
    save(student, ANSWER, "Kept.")
    for _ in range(2):
        assert post(student, f"{STATS}/restore", source="stub")["Location"] == LEVEL
    assert (draft(student, CODE)["text"], draft(student, ANSWER)["text"]) == (stub, "Kept.")
    assert save(student, CODE, "from a tab that missed the reset", seen=seen).status_code == 409
    assert "Bring back earlier text" in read(student, LEVEL)
    post(student, f"{STATS}/restore", source="replaced", cell=CODE)
    assert draft(student, CODE)["text"] == RIGHT
    Draft.objects.filter(cell=ANSWER).delete()


def test_bad_requests_are_refused_and_change_nothing(student):
    save(student, CODE, RIGHT)
    refused = [
        (404, post(student, f"{STATS}/drafts/setup", text="x", revision="a")),
        (400, post(student, f"{STATS}/drafts/{CODE}", text="x")),
        (413, save(student, CODE, "x" * 100_001)),
        (400, post(student, f"{STATS}/restore", source="1e3")),
        (404, post(student, f"{STATS}/restore", source="7")),
        (404, post(student, f"{STATS}/restore", source="stub", cell="setup")),
        (404, post(student, f"{STATS}/levels/outliers/evaluate")),
        (404, post(student, f"{STATS}/questions/mean/hand-in")),
        (400, post(student, f"{QUESTION}hand-in")),
    ]
    assert [response.status_code for _, response in refused] == [status for status, _ in refused]
    assert draft(student, CODE)["text"] == RIGHT and not Attempt.objects.exists()
