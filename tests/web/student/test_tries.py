"""Tries are counted over every way of handing in, and nothing past them is told."""

import json

import pytest

from grader.authoring.release import release
from grader.classroom.grades import grade_for, result_behind
from grader.course.loading import Course
from tests.authoring.page import append
from tests.support import edit, handout_notebook, run_grader, wait_until
from tests.support import save as save_notebook
from tests.web.student.studying import STATS, all_graded, post, read, save, submit, words
from tests.web.visitors import JSON

LEVEL = f"{STATS}/levels/robust/"
ADDED = {
    "assignment.toml": '[[level]]\nid = "robust"\ntitle = "Robust"\npoints = 5\n'
    'choices = ["a", "b", "c"]\ntries = 2\n',
    "reference.py": '\n# BEGIN SOLUTION\nrobust = ["a", "c"]\n# END SOLUTION\n',
    "lesson.en.md": "\n<!-- level: robust -->\nWhich are robust?\n",
}


@pytest.fixture
def small_course(small_course):
    for file, text in ADDED.items():
        append(small_course / "solutions/stats" / file, text)
    release(stats := Course(small_course).assignment("stats"), stats.handout)
    return small_course


def choose(client, answer):
    save(client, "answer-robust", f"robust = {answer}")
    reply = post(client, f"{LEVEL}evaluate").json()
    pieces = reply["pieces"]
    while reply["next"]:
        reply = client.get(reply["next"], headers=JSON).json()
        pieces |= reply["pieces"]
    return words(pieces["verdict"] + pieces["cost"])


def send(client, stats, code):
    notebook = handout_notebook(stats)
    next(cell for cell in notebook["cells"] if cell["id"] == "answer-robust")["source"] = code
    return submit(client, notebook)["levels"][-1]


def test_an_answer_past_the_limit_earns_and_tells_nothing(site, stats, student, staff):
    assert "Tries left: 2 of 2" in read(student, LEVEL)
    for no_try in ("...", "'z'", "c"):
        assert "Tries left: 2 of 2" in choose(student, no_try)
    assert "Tries left: 1 of 2" in choose(student, "'a'")
    assert "Tries left: 1 of 2" in choose(student, "'a'  # the same answer")
    assert send(student, stats, "robust = 'a'\nglobals()['rob' + 'ust'] = 'b'")["score"] == 0
    right, wrong = choose(student, "'AC'"), choose(student, "'c'")
    assert right == wrong and "no tries left" in right and "0 of 5" in right
    assert send(student, stats, "robust = ['c', 'a']")["score"] == 0
    all_graded()
    grade = grade_for(site.folder, stats, student.person)
    assert grade.total == result_behind(grade, stats).score == 0
    for page in (f"marking/robust/{student.person.pk}", f"attempts/{grade.attempt.pk}/"):
        shown = read(staff, f"/staff/assignments/stats/{page}")
        assert "no tries left" in shown and "5 / 5" not in shown


def test_a_download_past_the_limit_changes_no_score(site, stats, student, tmp_path):
    choose(student, "'a'")
    send(student, stats, "robust = 'b'")
    all_graded()
    notebook = handout_notebook(stats)
    next(cell for cell in notebook["cells"] if cell["id"] == "answer-robust")["source"] = "robust = 'ac'"
    work = save_notebook(notebook, tmp_path / "download" / f"{student.person.student}.ipynb")
    options = ["--out", site.folder.root, "--course", stats.root, "--jobs", 1, "--json"]
    told = json.loads(run_grader("grade", "stats", work, *options).stdout)
    assert told["changes"] == [] and [entry["score"] for entry in told["submissions"]] == [0]


def test_a_right_try_stays_whatever_follows(site, stats, student, other_student):
    choose(other_student, "'a'")
    choose(student, "'b'")
    assert "5 of 5" in choose(student, "{'a', 'c'}")
    assert send(student, stats, "robust = 'a'")["score"] == 5
    assert grade_for(site.folder, stats, student.person).total == 5
    assert "Tries left: 1 of 2" in read(other_student, LEVEL)


def test_the_site_marks_a_bonus_level(site, student):
    assert "Bonus" not in read(student, LEVEL)
    edit(site.course.root / "solutions/stats/assignment.toml", "tries = 2", "bonus = true")
    wait_until(lambda: "5 points · Bonus" in read(student, LEVEL), 30)
