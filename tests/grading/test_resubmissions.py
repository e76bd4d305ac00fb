"""A later batch never costs a student what they had."""

import csv

from grader.classroom.opening import open_class
from grader.classroom.submitted import notice_changes
from tests.support import grade_json, run_grader, write_files

RIGHT = "def mean(values): return sum(values) / len(values)"


def test_late_work_leaves_the_grade_and_work_that_is_not_graded_yet_is_named(tmp_path, small_course):
    out, options = tmp_path / "class", ["--course", small_course, "--out", tmp_path / "class"]

    def exported():
        done = run_grader("export", "stats", *options, "--to", tmp_path / "grades.csv")
        with (tmp_path / "grades.csv").open(encoding="utf-8-sig") as table:
            return [row["total"] for row in csv.DictReader(table)], done.stdout + done.stderr

    write_files(out, {"settings.toml": '[stats]\ndue = "2030-03-01 12:00Z"\nlate_percent_per_day = 10'})
    place = out / "submitted/s1/stats"
    write_files(place, {"a.py": RIGHT, "timestamp.txt": "2030-03-01 10:00:00 UTC"})
    grade_json(*options, assignment="stats")
    write_files(place, {"timestamp.txt": "2030-03-11 10:00:00 UTC"})
    with open_class(out) as folder:  # as far as a command that is interrupted gets
        notice_changes(folder, "stats")
    totals, said = exported()
    assert totals == ["90"] and "s1" in said.partition("not yet graded")[2]
    assert grade_json(*options, assignment="stats")["s1"]["submitted_at"] == "2030-03-01T10:00:00+00:00"
    totals, said = exported()
    assert totals == ["90"] and "not yet graded" not in said
