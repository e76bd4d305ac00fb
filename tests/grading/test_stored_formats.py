"""Class folders as format 1 wrote them must open, whole, in every later release. Never regenerate them."""

import csv
import itertools
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from grader.classroom.attempts import decide
from grader.classroom.models import Attempt, Mark, Person
from grader.classroom.opening import open_class
from grader.course.loading import Course
from grader.errors import GraderError
from tests.classroom.killing import killed_after
from tests.classroom.small_class import grades_of
from tests.support import edit, run_grader, write_files

# What format 1 exported for format_1_marked/.
TOTALS = {"absent": None, "broken": None, "changed": 98, "late": 80, "overridden": 48.5, "worse": 6}
MARKS = {
    ("worse", "outliers", 6, 0, "Say why."),
    ("changed", "outliers", 8, 0, ""),
    ("overridden", "mean", 45, 2.5, "Close."),
    ("overridden", "outliers", 1, 0, ""),
    ("broken", "outliers", 9, 0, ""),
    ("late", "removed", 3, 0, "On a removed level."),
}


def stored(name, target):
    out = shutil.copytree(Path(__file__).with_name(name), target)
    with closing(sqlite3.connect(out / "gradebook.db")) as gradebook:
        gradebook.executescript((out / "gradebook.sql").read_text("utf-8"))
    return out


def notebooks(*folders):
    return {path.read_bytes() for folder in folders for path in folder.rglob("*.ipynb")}


def assert_whole(out, course):
    original = Path(__file__).with_name("format_1_marked")
    with open_class(out) as folder:
        grades = grades_of(folder, Course(course).assignment("stats"))
        fields = ("person__student", "part", "points", "extra_credit", "comment")
        assert sorted(Mark.objects.values_list(*fields)) == sorted(MARKS)
        assert Attempt.objects.count() == 8
    assert {student: grade.total for student, grade in grades.items()} == TOTALS
    assert [(student, part.id) for student in grades for part in grades[student].outdated] == [
        ("changed", "outliers")
    ]
    assert [mark.part for mark in grades["late"].stranded] == ["removed"]
    assert [each.time for each in grades["worse"].history.attempts] == [
        "2030-03-01T10:00:00",
        "2030-03-02T10:00:00",
    ]
    assert notebooks(folder.attempts) == notebooks(original / "submitted", original / "replaced")
    assert (out / "backups/format-1/gradebook.db").exists() and not (out / "intake").exists()


def test_a_class_folder_of_format_1_exports_and_regrades(tmp_path, small_course):
    out = stored("format_1", tmp_path / "class")
    options = ["stats", "--course", small_course, "--out", out]

    def exported():
        run_grader("export", *options, "--to", tmp_path / "grades.csv")
        with (tmp_path / "grades.csv").open(encoding="utf-8-sig") as table:
            return [(row["name"], row["status"], row["total"]) for row in csv.DictReader(table)]

    # 90 from the checks, 7 marked by hand, and 10 lost for one day's lateness.
    expected = [("学生甲", "graded", "87"), ("学生乙", "unreadable", ""), ("学生丙", "missing", "")]
    assert exported() == expected
    run_grader("grade", *options)
    assert exported() == expected
    assert "A comment." in (out / "feedback/20300001/stats/stats.html").read_text("utf-8")


def test_totals_marks_and_replaced_attempts_survive_a_preview_and_a_regrade(tmp_path, small_course):
    out = stored("format_1_marked", tmp_path / "class")
    grade = ["grade", "stats", "--course", small_course, "--out", out, "--jobs", 1]
    before = sorted(out.rglob("*"))
    assert "0 of the scores would change" in run_grader(*grade, "--dry-run").stdout
    assert sorted(out.rglob("*")) == before
    assert_whole(out, small_course)
    run_grader(*grade)
    assert_whole(out, small_course)
    with open_class(out) as folder:
        decide(Attempt.objects.filter(members__student="worse").earliest("time"), "include")
        assert grades_of(folder, Course(small_course).assignment("stats"))["worse"].total == 96


@pytest.mark.parametrize("stride", [17, pytest.param(1, marks=pytest.mark.slow)])
def test_a_migration_that_is_killed_at_any_step_loses_nothing(tmp_path, small_course, stride):
    for steps in itertools.count(0, stride):
        out, finished = stored("format_1_marked", tmp_path / str(steps)), False
        with killed_after(steps), open_class(out):
            finished = True
        assert_whole(out, small_course)
        if finished:
            break
    assert steps > 50


@pytest.mark.parametrize("moment", ["class.db", "gradebook.db"])
def test_a_migration_survives_kill_9(tmp_path, small_course, moment):
    out = stored("format_1_marked", tmp_path / "class")
    killer = f"""
import os, sys
def hook(event, args):
    event == "os.rename" and str(args[1]).endswith({moment!r}) and os.kill(os.getpid(), 9)
sys.addaudithook(hook)
"""
    system = os.environ | {"PYTHONPATH": str(write_files(tmp_path / "system", {"sitecustomize.py": killer}))}
    run_grader("grade", "stats", "--course", small_course, "--out", out, env=system, status=-9)
    assert_whole(out, small_course)


def test_one_id_that_format_1_gave_to_two_people_stays_two_people(tmp_path):
    out = stored("format_1_marked", tmp_path / "class")
    shutil.copy(out / "intake/stats.json", out / "intake/second.json")
    edit(out / "intake/second.json", "Student 01", "Student 77")
    with open_class(out):
        assert {p.name for p in Person.objects.filter(student__startswith="worse")} == {
            "Student 01",
            "Student 77",
        }
        assert Person.objects.count() == len(TOTALS) + 1


def test_a_time_that_format_1_could_not_read_brings_no_penalty_now(tmp_path, small_course):
    out = stored("format_1_marked", tmp_path / "class")
    stamp = "submitted/late/stats/timestamp.txt"
    (out / stamp).write_text("2030-03-09 10:00:00 EDT")
    edit(out / "intake/stats.json", '"unmatched": {', f'"unmatched": {{"{stamp}": {{"en": "Unreadable."}}')
    with open_class(out) as folder:
        assert grades_of(folder, Course(small_course).assignment("stats"))["late"].total == 90


def test_a_damaged_gradebook_of_format_1_is_named_and_left_alone(tmp_path):
    out = stored("format_1_marked", tmp_path / "class")
    (out / "gradebook.db").write_bytes(b"")
    with pytest.raises(GraderError, match=r"gradebook\.db, which holds"), open_class(out):
        pass
    assert (out / "intake").exists() and not (out / "class.db").exists()
