"""The class folder under the real nbgrader command."""

import csv
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from grader.classroom.nbgrader_config import write_nbgrader_config
from grader.classroom.opening import start_assignment
from grader.course.loading import Course
from grader.lms.nbgrader_course import lay_out
from grader.results import Result
from tests.classroom.small_class import enter_mark, grades_of, hand_in, make_result, person, run_nbgrader

SETTINGS = """
[stats]
due = "2030-03-01 12:00 +08:00"
late_percent_per_day = 12.5
extensions.excused = "1 day"
"""


@pytest.fixture
def stats(folder, small_course):
    stats = Course(small_course).assignment("stats")
    start_assignment(folder, stats)
    lay_out(folder, stats)
    return stats


def test_nbgrader_export_gives_our_totals_with_todays_deadlines(folder, stats):
    late, answer = "2030-03-02T13:00:00", {"outliers": "Because."}
    for student, name in (("marked", "Student, 01"), ("pending", "=1+1"), ("late", '"学生甲')):
        person(student, name=name)
    hand_in(folder, stats, "marked", make_result(stats, ["mean"], written=answer))
    hand_in(folder, stats, "pending", make_result(stats, written=answer))
    hand_in(folder, stats, ["late", "partner"], make_result(stats), time=late)
    hand_in(folder, stats, "excused", make_result(stats), time=late)
    hand_in(folder, stats, "hopeless", make_result(stats), time="2031-01-01T00:00:00+00:00")
    hand_in(folder, stats, "broken", Result("stats", "unreadable", 90))
    enter_mark(folder, stats, "marked", "outliers", 6.5, extra_credit=1)
    enter_mark(folder, stats, "marked", "mean", 20)
    enter_mark(folder, stats, "pending", "outliers", extra_credit=3)
    folder.settings.write_text(SETTINGS)
    assert not folder.gradebook.exists()

    run = run_nbgrader(folder.root, "export")
    assert run.returncode == 0, run.stderr
    with (folder.root / "grades.csv").open() as file:
        rows = {row["student_id"]: row for row in csv.DictReader(file)}
    full, day = stats.max_score, stats.total_points / 8
    expected = {"marked": 27.5, "pending": full, "excused": full - day, "hopeless": 0}
    expected |= dict.fromkeys(["late", "partner"], full - 2 * day)
    ours = {student: grade.total for student, grade in grades_of(folder, stats).items()}
    assert ours == expected | {"broken": None}
    assert {student: float(row["score"]) for student, row in rows.items()} == expected
    assert {float(row["max_score"]) for row in rows.values()} == {stats.total_points}
    assert (rows["late"]["duedate"], rows["late"]["timestamp"]) == (
        "2030-03-01 04:00:00",
        "2030-03-02 05:00:00",
    )
    assert rows["pending"]["last_name"] == "'=1+1"
    assert run.stderr.count("shown as 0: broken") == 1
    with closing(sqlite3.connect(folder.gradebook)) as gradebook:
        assert len(gradebook.execute("SELECT * FROM alembic_version").fetchall()) == 1


def test_a_failed_refresh_stops_nbgrader_export(folder, stats):
    folder.settings.write_text('[stats]\ndue = "whenever"')
    run = run_nbgrader(folder.root, "export")
    assert run.returncode != 0 and "settings.toml" in run.stderr and "Traceback" not in run.stderr
    assert not (folder.root / "grades.csv").exists()


@pytest.mark.parametrize(
    "command",
    [
        "autograde",
        pytest.param("generate_assignment", marks=pytest.mark.slow),
        pytest.param("generate_feedback", marks=pytest.mark.slow),
    ],
)
def test_nbgraders_own_grading_refuses_even_when_forced(folder, stats, command):
    (folder.submitted / "late" / "stats").mkdir(parents=True)
    shutil.copy(stats.handout / "stats.ipynb", folder.submitted / "late" / "stats")

    def contents():
        return {path: path.read_bytes() for path in folder.root.rglob("*") if path.is_file()}

    before = contents()
    run = run_nbgrader(folder.root, command, "stats", "--force")
    assert run.returncode != 0
    assert "`grader grade" in run.stderr
    assert contents() == before


def test_an_instructors_own_lines_are_kept_and_each_of_our_parts_is_added_once(folder):
    config = folder.root / "nbgrader_config.py"
    config.write_text('c.CourseDirectory.course_id = "mine"')
    write_nbgrader_config(folder)
    guarded, _ = config.read_text().split("\n\n# gradebook.db is a copy")  # as version 0.1 left it
    config.write_text(theirs := f'{guarded}c.Exchange.root = "/srv/exchange"')
    write_nbgrader_config(folder)
    write_nbgrader_config(folder)
    text = config.read_text()
    assert text.startswith('c.CourseDirectory.course_id = "mine"\n') and text.startswith(f"{theirs}\n")
    assert text.count("c.Autograde.exporter_class") == text.count("refresh_for_grader(__file__)") == 1


def test_grading_and_exporting_do_not_import_nbgrader():
    code = "import sys, grader.batch, grader.lms.export; sys.exit('nbgrader' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
