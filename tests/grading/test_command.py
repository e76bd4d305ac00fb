import csv
import subprocess
import sys

import pytest

from tests.support import ROOT, run_grader, write_files


def test_demo_grades_a_varied_class(tmp_path):
    output = run_grader("demo", cwd=tmp_path).stdout
    with (tmp_path / "demo-class/reports/random_forest.csv").open(encoding="utf-8-sig") as table:
        rows = list(csv.reader(table))[1:]
    assert len(rows) >= 12 and len({tuple(row[2:]) for row in rows}) >= 8
    assert "demo-truncated: unreadable" in output
    secrets = [
        (ROOT / "solutions/random_forest" / name).read_text("utf-8")
        for name in ("test_forest.py", "reference.py")
    ]
    lines = {
        line.strip() for text in secrets for line in text.split("\n") if " = " in line or "expect(" in line
    }
    pages = list(tmp_path.glob("demo-class/feedback/*/*/*.html"))
    assert len(pages) == len(rows)
    for page in pages:
        [sample] = tmp_path.glob(f"demo-class/samples/{page.parts[-3]}.*")
        own, shown = sample.read_text("utf-8"), page.read_text("utf-8")  # Feedback shows their own code.
        assert not [line for line in lines if line in shown and line not in own]


@pytest.mark.parametrize("command", ["--help", "list"])
def test_quick_commands_import_no_heavy_library(command):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "grader", command], capture_output=True, text=True
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "typer" in imported
    assert not imported & {"sklearn", "nbgrader", "numpy"}


def test_list_shows_four_assignments_of_100_points():
    assert run_grader("list").stdout.count("(100 points; en, zh)") == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["grade", "forest"], "This course has: decision_tree"),
        (["grade", "random_forest", "nowhere.zip"], "nowhere.zip does not exist"),
        (["grade", "random_forest"], "Name the notebooks"),
        (["list", "--course", "."], "grader init"),
        (["new", "stats"], "grader init"),
        (["release", "--solved"], "Give --out"),
    ],
)
def test_wrong_usage_names_the_next_step(tmp_path, arguments, message):
    assert message in run_grader(*arguments, cwd=tmp_path, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_a_students_text_cannot_steer_the_terminal(tmp_path, small_course):
    files = {"20270001_[red]\x1b[2J.py": "def mean(values): return 3", "\x1b]0;x\x07.py": ""}
    inbox = write_files(tmp_path / "inbox", files)
    done = run_grader("grade", "stats", inbox, "--course", small_course, cwd=tmp_path)
    assert "\x1b" not in done.stdout + done.stderr and "\x07" not in done.stdout
    assert "[red]" in done.stdout
