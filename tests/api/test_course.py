import shutil

import pytest
from typer.testing import CliRunner

import grader
from grader.cli.app import app
from grader.judge import fingerprints
from tests.support import ROOT, edit


def test_a_course_is_found_from_its_subfolders(small_course, tmp_path, monkeypatch):
    monkeypatch.chdir(small_course / "solutions/stats/known")
    assert (
        grader.Course.find()
        == grader.Course.find(small_course / "assignments")
        == grader.Course(small_course)
    )
    assert not grader.Course.find().is_installed
    monkeypatch.chdir(tmp_path)
    assert grader.Course.find().is_installed
    for wrong in (tmp_path, small_course / "misspelt"):
        with pytest.raises(grader.UsageError, match="holds no course"):
            grader.Course.find(wrong)


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("points =", "point =", ":13: unknown key 'point'. Use: id, title, points."),
        ("cpu_seconds", "seconds", ":1: unknown key 'seconds'. Use: title, level, languages, order,"),
        ("cpu_seconds = 1", "cpu_seconds = 0", ":1: 'cpu_seconds' must be a number of seconds above 0"),
        ('["en"]', '["fr"]', ":2: 'languages' must be a list chosen from"),
        ('names = ["mean"]', 'names = "mean"', ":8: 'names' must be a list of names"),
        ('title.en = "The mean"', "", ":5: this level needs 'title'"),
        ('title.en = "Outliers"', "title = 5", ":12: 'title' must be in quotes, or given by language"),
        ('"outliers"', '"out liers"', ":11: 'id' must be up to 48"),
        ('"outliers"', '"mean"', "this id is used twice"),
        ("points = 10", "points = true", ":13: 'points' is wrong"),
        ("[[question]]", "[[level]]\nweight = 1", ":11: unknown key 'weight'. Use: id, title, names,"),
    ],
)
def test_a_mistake_in_assignment_toml_has_its_line(small_course, old, new, says):
    edit(small_course / "solutions/stats/assignment.toml", old, new)
    with pytest.raises(grader.AuthoringError) as caught:
        grader.Course(small_course).assignment("stats")
    assert says in str(caught.value)


def test_only_what_makes_a_result_causes_a_regrade(tmp_path):
    engine = shutil.copytree(
        ROOT / "grader", tmp_path / "grader", ignore=shutil.ignore_patterns("__pycache__")
    )

    def regrades(file):
        before = fingerprints.of_engine(engine)
        with (engine / file).open("a") as opened:
            opened.write("# changed\n")
        return fingerprints.of_engine(engine) != before

    assert all(map(regrades, ["course/loading.py", "limits.py", "api.py", "texts/judge.toml"]))
    assert not any(map(regrades, ["texts/reports.toml", "texts/concealed.toml", "cli/app.py"]))


def test_a_changed_check_or_stub_regrades_and_a_lessons_wording_does_not(small_course):
    def regrades(file, old, new):
        before = fingerprints.of_graders(grader.Course(small_course).assignment("stats"), 1, True)
        edit(small_course / file, old, new)
        return fingerprints.of_graders(grader.Course(small_course).assignment("stats"), 1, True) != before

    assert not regrades("solutions/stats/lesson.en.md", "Write `mean", "Implement `mean")
    assert not regrades("assignments/stats/stats.ipynb", "Write `mean", "Implement `mean")
    assert regrades("assignments/stats/stats.ipynb", "import numpy", "import math, numpy")
    assert regrades("assignments/stats/public_checks.py", "[1, 2, 6]", "[1, 3, 5]")
    assert regrades("solutions/stats/test_mean.py", "101", "103")


def test_no_solution_is_left_in_a_folder_for_students(tmp_path):
    def release(*arguments):
        return CliRunner().invoke(app, ["release", *arguments, "--out", str(tmp_path)])

    assert release("random_forest", "--solved").exit_code == 0
    assert "random_forest.zh.ipynb" in str(release("random_forest", "--lang", "en").exception)
    assert "random_forest.ipynb" in str(release("decision_tree").exception)
    assert release("random_forest").exit_code == 0
    assert not any(b"SOLUTION" in path.read_bytes() for path in tmp_path.rglob("*.ipynb"))
