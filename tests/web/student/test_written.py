"""A written answer is handed in, with or without the button."""

from datetime import UTC, datetime, timedelta

from django.utils import timezone

from grader.classroom.grades import grade_for, result_behind
from grader.classroom.models import Attempt, Draft
from grader.classroom.visibility import open_to_students
from grader.course.loading import Course
from grader.web.server import running
from grader.web.site import Site
from grader.web.student.drafts import IDLE
from grader.web.student.handing_in import hand_in_idle
from tests.support import solved_with, wait_until
from tests.web.student.studying import (
    ANSWER,
    CODE,
    HOME,
    MEDIAN,
    QUESTION,
    RIGHT,
    all_graded,
    evaluate,
    post,
    read,
    save,
    set_dates,
    submit,
)
from tests.web.visitors import visitor


def graded(site, stats, client):
    """The total and the written answer that count."""
    all_graded()
    grade = grade_for(site.folder, stats, client.person)
    return grade.total, result_behind(grade, stats).written.get("outliers")


def fall_due(site, more=""):
    """The deadline passes now."""
    due = datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=1)
    wait_until(lambda: datetime.now(UTC) > due)
    set_dates(site, f'due = "{due:%Y-%m-%d %H:%M:%S}"\nlate_percent_per_day = 30\n{more}')


def test_an_answer_says_whether_it_is_in_and_goes_in_by_itself(site, stats, student, other_student):
    set_dates(site, 'counts = "latest"')
    assert "Not answered" in read(student, QUESTION)
    evaluate(student, RIGHT)
    save(student, CODE, "half-edited code")
    pieces = save(student, ANSWER, "It grows: $x^2$ <img src=x>").json()["pieces"]
    assert "About to be handed in" in pieces["receipt"]
    assert "<math" in pieces["preview"] and "<img" not in pieces["preview"]
    hand_in_idle(site, timezone.now())
    assert Attempt.objects.count() == 1
    hand_in_idle(site, timezone.now() + IDLE)
    assert "Handed in" in read(student, QUESTION)
    assert graded(site, stats, student) == (90, "It grows: $x^2$ <img src=x>")

    save(student, ANSWER, "Better.\n\n\n")
    for _ in range(2):
        reply = post(student, f"{QUESTION}hand-in").json()
    assert "Handed in" in reply["pieces"]["receipt"] and reply["text"] == "Better.\n\n\n"
    assert "does not take that answer back" in save(student, ANSWER, "").json()["pieces"]["receipt"]
    hand_in_idle(site, timezone.now() + IDLE)
    assert (graded(site, stats, student), Attempt.objects.count()) == ((90, "Better."), 3)
    assert "Better" not in read(other_student, QUESTION)


def test_what_was_typed_before_the_deadline_is_on_time_and_nothing_else(site, stats, student, other_student):
    for client in (student, other_student):
        evaluate(client, RIGHT if client is student else MEDIAN)
        save(client, ANSWER, "In time.")
    fall_due(site)
    save(student, ANSWER, "In time. And more, late.")
    submit(other_student, solved_with(assignment=stats))
    hand_in_idle(site, timezone.now() + IDLE)
    assert graded(site, stats, student) == (90, "In time.")
    assert "It is late" in read(student, QUESTION)
    assert graded(site, stats, other_student) == (60, "In time.")


def test_an_answer_that_would_bring_a_penalty_waits_for_the_button(site, stats, student):
    evaluate(student, RIGHT)
    fall_due(site, 'counts = "latest"')
    assert "Not handed in" in save(student, ANSWER, "Late.").json()["pieces"]["receipt"]
    hand_in_idle(site, timezone.now() + IDLE)
    assert graded(site, stats, student) == (90, None)
    assert "An answer is not handed in" in read(student, HOME)
    assert "even with fewer points" in read(student, QUESTION)
    post(student, f"{QUESTION}hand-in")
    assert graded(site, stats, student) == (60, "Late.")


def test_evaluate_does_not_put_an_old_answer_over_one_from_jupyter(site, stats, student):
    seen = save(student, ANSWER, "Old.").json()["revision"]
    evaluate(student, RIGHT)
    notebook = solved_with(assignment=stats)
    notebook["cells"][-1]["source"] = "New."
    submit(student, notebook)
    evaluate(student)
    assert graded(site, stats, student) == (90, "New.")
    assert save(student, ANSWER, "Old, edited.", seen=seen).status_code == 409


def test_a_server_that_stops_hands_in_what_waits(open_folder, small_course):
    site = Site(open_folder, Course(small_course), jobs=1)
    open_to_students(open_folder, site.assignment("stats"))
    with running(site):
        save(visitor("s1"), ANSWER, "Typed just now.")
    attempt = Attempt.objects.get()
    assert datetime.fromisoformat(attempt.time) == Draft.objects.get().saved_at
    assert "Typed just now." in (open_folder.files("stats", attempt.digest) / "stats.ipynb").read_text()
