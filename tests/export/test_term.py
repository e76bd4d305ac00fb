"""A term of two assignments and two sections through each LMS, by the real commands.

In `stats`, 学生甲 of section A hands in the solution, 学生乙 the stub and 学生丁 a broken file. The other
学生甲, of section B, hands in the solution on a day that is late only for section A. In `more`, only 学生乙
hands in, and late.
"""

import json
import re
import shutil
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from grader.cli.app import app
from grader.course.loading import Course
from grader.errors import UsageError
from grader.lms.feedback_zip import zipped
from tests.export.exporting import rows_of, unzipped
from tests.export.importers import brightspace_upload, canvas_upload, moodle_upload
from tests.support import handout_notebook, run_grader, solved_notebook

PEOPLE = [("学生甲", "A"), ("学生乙", "A"), ("学生甲", "B"), ("学生丁", "B")]
SETTINGS = """
[stats]
due = "2030-03-01 12:00 UTC"
late_percent_per_day = 10
sections.B.due = "2030-03-03 12:00 UTC"

[more]
due = "2030-03-01 12:00 UTC"
late_percent_per_day = 10
"""
# In these, {n} is the person and {a} the assignment. Moodle's participant ids differ for each assignment.
SYSTEMS = {
    "canvas": SimpleNamespace(
        file="{name}{late}_101{n}_500{a}{n}_作业.ipynb",
        header="Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),{title} (8)\n"
        "    Points Possible,,,,,5.00,20.00\n",
        row="{name},101{n},0030000{n},u{n},{section},4.50,{points}\n",
        maximum=20,
        encoding="utf-8",
    ),
    "moodle": SimpleNamespace(
        file="{name}_7{a}{n}_assignsubmission_file/作业.ipynb",
        header='Identifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed",'
        '"Last modified (submission)","Last modified (grade)"\n',
        row='"Participant 7{a}{n}",{name},u{n}@example.org,Submitted,{points},50.00,Yes,'
        '"Saturday, {day} March 2030, 10:00 AM",-\n',
        maximum=50,
        encoding="utf-8-sig",
    ),
    "brightspace": SimpleNamespace(
        file="60{n}-9{a} - u{n} {name} - Mar {day}, 2030 1022 AM/作业.ipynb",
        header="OrgDefinedId,Username,Last Name,First Name,{title} Points Grade <Numeric MaxPoints:40>,"
        "End-of-Line Indicator\n",
        row="#0030000{n},#u{n},{name[0]},{name[1]}{name[2]},{points},#\n",
        maximum=40,
        encoding="utf-8",
    ),
    "blackboard": SimpleNamespace(
        file="Homework {a}_u{n}_attempt_2030-03-0{day}-10-00-00_作业.ipynb",
        header='"Last Name"\t"Username"\t"Student ID"\t"Homework {a} [Total Pts: 10 Score] |4711"\r\n',
        row='"{name}"\t"u{n}"\t""\t"{points}"\r\n',
        maximum=10,
        encoding="utf-16",
    ),
    "chaoxing": SimpleNamespace(
        file="0030000{n}-{name}.zip",
        header="机器学习 成绩册\r\n序号;学号;姓名;{title}（满分30）\r\n",
        row="{n};0030000{n};{name};{points}\r\n",
        maximum=30,
        encoding="gbk",
    ),
}


@pytest.fixture(scope="module")
def course(small_course_template, tmp_path_factory):
    root = shutil.copytree(small_course_template, tmp_path_factory.mktemp("term") / "course")
    run_grader("new", "more", "--course", root)
    return Course(root)


def grader(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


def facts(n, a):
    """Those who hand in on the second day are late, unless that is for `stats` in section B."""
    name, section = PEOPLE[n]
    day = 2 if (n, a) in ((2, 0), (1, 1)) else 1
    return {
        "n": n,
        "a": a,
        "name": name,
        "section": section,
        "day": day,
        "late": "_LATE" * ((n, a) == (1, 1)),
    }


def gradebook(system, a, people, points):
    header = system.header.format(a=a, title=["stats", "more"][a])
    rows = [system.row.format(points=points.get(n, ""), **facts(n, a)) for n in people]
    return (header + "".join(rows)).encode(system.encoding)


def download(system, a, work):
    files = {system.file.format(**facts(n, a)): text for n, text in work.items()}
    if system.file.endswith(".zip"):
        files = {name: zipped([("作业.ipynb", text)]) for name, text in files.items()}
    return zipped(files.items())


def uploaded(lms, files, a, people):
    """The text that each person gets, by the LMS's own rules."""
    if lms == "canvas":
        got = canvas_upload(files, {f"101{n}": {f"500{a}{n}": "作业.ipynb"} for n in people})
        return {
            int(user[-1]): json.loads(own["作业.ipynb"])["cells"][0]["source"] for user, own in got.items()
        }
    if lms == "moodle":
        got = moodle_upload(files, {int(f"7{a}{n}"): [n] for n in people})
    else:
        got = brightspace_upload(
            files, {SYSTEMS[lms].file.format(**facts(n, a)).split("/")[0]: n for n in people}
        )
    return {n: re.sub("<[^>]*>", "", own["feedback.html"].decode()) for n, own in got.items()}


@pytest.mark.parametrize("lms", SYSTEMS)
def test_a_term_from_zips_to_gradebooks_feedback_and_the_terms_table(lms, course, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    system, stats, more = SYSTEMS[lms], course.assignment("stats"), course.assignment("more")
    solved, stub = json.dumps(solved_notebook(stats)), json.dumps(handout_notebook(stats))
    full, maximum = stats.max_score, stats.total_points
    penalty = 0 if lms == "chaoxing" else maximum / 10  # Its download has no times.
    (tmp_path / "classroom").mkdir()
    (tmp_path / "classroom" / "settings.toml").write_text(SETTINGS)

    def grade(a, people, work, *options):
        (tmp_path / "book.csv").write_bytes(gradebook(system, a, people, {}))
        (tmp_path / "download.zip").write_bytes(download(system, a, work))
        name = ["stats", "more"][a]
        grader(
            "grade",
            name,
            "download.zip",
            "--roster",
            "book.csv",
            "--course",
            course.root,
            "--jobs",
            1,
            *options,
        )

    def fill(a, people, totals, *options):
        (tmp_path / "book.csv").write_bytes(gradebook(system, a, people, {}))
        said = grader("export", ["stats", "more"][a], "--fill", "book.csv", "--to", "filled.csv", *options)
        points = {n: f"{round(total / maximum * system.maximum, 2):g}" for n, total in totals.items()}
        assert (tmp_path / "filled.csv").read_bytes() == gradebook(system, a, people, points)
        return said

    grade(0, [0, 1], {0: solved, 1: stub}, "--section", "A")
    grade(0, [2, 3], {2: solved, 3: stub[:50]}, "--section", "B")
    grade(1, range(4), {1: json.dumps(solved_notebook(more))})

    said = fill(0, range(4), {0: full, 1: 0, 2: full})
    assert f"maximum, {system.maximum}." in said and re.search("Unreadable.*\n.*学生丁", said)
    assert "penalty was taken" not in said
    fill(0, range(4), {2: full}, "--section", "B")
    said = fill(1, range(4), {0: 0, 1: full - penalty, 2: 0, 3: 0}, "--zeros")
    assert bool(re.search(rf"penalty was taken.*\n.*学生乙 \(-{penalty:g}\)", said)) == bool(penalty)

    if lms == "moodle":
        with pytest.raises(UsageError, match="worksheet of another assignment"):
            grader("export", "stats", "--fill", "book.csv", "--to", "filled.csv")

    if lms in ("canvas", "moodle", "brightspace"):
        grader("export", "stats", "--to", "feedback.zip", "--lms", lms)
        texts = uploaded(lms, unzipped((tmp_path / "feedback.zip").read_bytes()), 0, range(4))
        assert all(PEOPLE[n][0] in texts[n] for n in range(4)) and texts[0] != texts[2]
        assert f"{full:g} / {maximum:g}" in texts[2] and "could not be read" in texts[3]
        grader("export", "more", "--to", "feedback.zip", "--lms", lms)
        (text,) = uploaded(lms, unzipped((tmp_path / "feedback.zip").read_bytes()), 1, [1]).values()
        assert f"{full - penalty:g} / {maximum:g}" in text

    grader("export", "--to", "term.csv")
    rows = rows_of((tmp_path / "term.csv").read_bytes()).values()
    assert sorted((row["section"], row["name"], row["stats"], row["more"]) for row in rows) == [
        ("A", "学生乙", "0", f"{full - penalty:g}"),
        ("A", "学生甲", f"{full:g}", ""),
        ("B", "学生丁", "", ""),
        ("B", "学生甲", f"{full:g}", ""),
    ]
    before = (tmp_path / "book.csv").read_bytes()
    with pytest.raises(UsageError, match="--fill"):
        grader("export", "stats", "--to", "book.csv")
    with pytest.raises(UsageError, match=r"ends in \.csv"):
        grader("export", "more", "--fill", "book.csv", "--to", "book.xlsx")
    assert (tmp_path / "book.csv").read_bytes() == before


def test_export_before_grading_says_what_to_do(tmp_path):
    assert "grader grade" in run_grader("export", "--to", "points.csv", cwd=tmp_path, status=2).stderr
    assert not list(tmp_path.iterdir())
