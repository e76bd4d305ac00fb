"""Intake through the real commands."""

import csv
import json
from pathlib import Path

import pytest

from grader.classroom.models import Attempt, Person
from grader.classroom.opening import open_class
from tests.grading.test_stored_formats import stored
from tests.intake.downloads import Desk, zipped
from tests.support import run_grader, write_files

RIGHT = "def mean(values): return sum(values) / len(values)"
ROSTER = "学号,姓名\n20300001,学生甲\n20300002,学生乙\n20300003,学生乙\n"


@pytest.fixture
def grader(tmp_path, small_course):
    def run(command, *arguments, status=0):
        course = ["--course", small_course] * (command != "merge")
        return run_grader(command, *arguments, *course, cwd=tmp_path, status=status)

    return run


def totals(tmp_path):
    with (tmp_path / "classroom/reports/stats.csv").open(encoding="utf-8-sig") as table:
        return {row["student"]: row["total"] for row in csv.DictReader(table) if row["total"]}


def test_a_file_is_assigned_and_taken_back(tmp_path, grader):
    write_files(tmp_path, {"roster.csv": ROSTER})
    write_files(tmp_path / "in", {"学生乙.py": RIGHT, "20309999.py": RIGHT})
    said = grader("grade", "stats", "in", "--roster", "roster.csv").stdout
    assert said.startswith("Unassigned") and "Likely: 20300002 学生乙, 20300003 学生乙" in said
    assert "could be" in grader("assign", "stats", "学生乙.py", "学生乙", status=2).stderr
    grader("assign", "stats", "学生乙.py", "20300003")
    assert totals(tmp_path) == {"20300003": "90", "20309999": "90"}
    grader("merge", "20309999", "20300001")
    grader("assign", "stats", "in/学生乙.py", "--undo")
    assert totals(tmp_path) == {"20300001": "90"}
    assert not (tmp_path / "classroom/submitted/20300003/stats").exists()
    (waiting,) = json.loads(grader("grade", "stats", "--json").stdout)["unmatched"]
    assert (waiting["path"], waiting["likely_owners"]) == ("in/学生乙.py", ["20300002", "20300003"])


def test_what_is_no_attempt_displaces_nothing(tmp_path, grader):
    other = json.dumps(
        {
            "cells": [{"cell_type": "code", "source": "def vote(labels): return 1"}],
            "metadata": {"grader": {"assignment": "other"}},
            "nbformat": 4,
        }
    )
    batches = {
        "a_101_9001_other.ipynb": other,
        "a_101_5001_stats.py": RIGHT,
        "a_101_9002_utils.py": "a = 1\nb = 2",
    }
    seen = []
    for name, text in batches.items():
        (tmp_path / "download.zip").write_bytes(zipped({name: text}))
        output = json.loads(grader("grade", "stats", "download.zip", "--json").stdout)
        seen += [each["score"] for each in output["submissions"]]
    assert seen == [None, 90, 90]
    assert "download.zip/a_101_9002_utils.py" in [each["path"] for each in output["unmatched"]]


def test_a_download_of_format_1_again(tmp_path):
    old = Path(__file__).parents[1] / "grading/format_1_marked"
    files = {}
    for path in old.rglob("stats.ipynb"):
        time = (path.parent / "timestamp.txt").read_text()[:19].replace(" ", "-").replace(":", "-")
        files[f"Stats_{path.relative_to(old).parts[1]}_attempt_{time}_stats.ipynb"] = path.read_bytes()
    with open_class(stored(old.name, tmp_path / "class")) as folder:
        desk, before = Desk(tmp_path, folder), (Attempt.objects.count(), Person.objects.count())
        writes = desk.writes_of(lambda: desk.take(desk.zip(files), assignment="stats"))
        assert [each for each in writes if "classroom_enrolment" not in each] == []  # the names for feedback
        desk.take(desk.file("Student 05.py", "by mail"), assignment="stats")
        assert desk.texts["absent"] == ["by mail"]
        assert (Attempt.objects.count() - 1, Person.objects.count()) == before == (len(files), 6)


def test_a_rosters_id_outranks_moodles_number_and_a_penalty_is_named(tmp_path, grader):
    settings = '[stats]\ndue = "2030-03-01 12:00Z"\nlate_percent_per_day = 10'
    write_files(tmp_path, {"roster.csv": ROSTER, "times.csv": "学号,提交时间\n20300001,2030-03-02 18:00Z"})
    write_files(tmp_path / "in/学生甲_7_assignsubmission_file", {"a.py": RIGHT})
    grader("grade", "stats", "in", "--roster", "roster.csv")
    assert totals(tmp_path) == {"20300001": "90"}
    write_files(tmp_path / "classroom", {"settings.toml": settings})
    said = grader("grade", "stats", "--times", "times.csv").stdout
    assert totals(tmp_path) == {"20300001": "70"}
    assert "20300001 学生甲" in said.partition("Late penalties")[2]
