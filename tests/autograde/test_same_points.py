"""One course with each rule of nbgrader and each habit of its users, graded by both programs."""

import copy
import csv
import json
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from types import SimpleNamespace

import pytest

from tests.autograde.courses import (
    answer,
    answered,
    autograde,
    cell_of,
    check,
    code,
    essay,
    files_in,
    listed_under,
    locked,
    nbgrader,
    notebook,
    points_in,
    query,
    read,
    scores_of,
    task,
    write,
)  # fmt: skip

CONFIG = """
c.CourseDirectory.course_id = "rules"
c.CourseDirectory.source_directory = "master"
c.CourseDirectory.autograded_directory = "marked"
c.CourseDirectory.ignore = [".ipynb_checkpoints", "__pycache__", "*.log"]
c.Exchange.root = "exchange"
c.IncludeHeaderFooter.header = "master/header.ipynb"
c.ExecutePreprocessor.timeout = 60
c.Execute.timeout_func = lambda cell: 1 if "# hurry" in cell.source else 60
c.Autograde.exclude_overwriting = {"ps1": ["own.py"]}
c.AssignLatePenalties.plugin_class = "late.Half"
c.IgnorePattern.enabled = True
c.IgnorePattern.pattern = "harmless"
"""
LATE = """
from nbgrader.plugins import BasePlugin
class Half(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return score / 2
"""
AUTOTESTS = """
python3:
    setup: ""
    hash: "{{snippet}}"
    dispatch: "type({{snippet}})"
    normalize: "str({{snippet}})"
    check: 'assert {{snippet}} == "{{value}}"'
    success: "print('Success')"
    templates:
        default:
            - test: "{{snippet}}"
              fail: "wrong"
"""
SQUARE = "def square(x):\n    return x * x\ntotal = 6"
HIDDEN = "assert square(2) == 4\n### BEGIN HIDDEN TESTS\nassert square(3) == 9\n### END HIDDEN TESTS"
FIRST = notebook(
    code("%load_ext autoreload\nimport os, sys\nimport numpy as np\nimport helper, own"),
    locked("given", "LIMIT = 10"),
    answer("square", SQUARE),
    check("calls", HIDDEN, 2),
    check("variable", "assert total == 6 and total < LIMIT and from_header"),
    check(
        "types", "from nose.tools import assert_equal\nassert_equal(type(square(2)), int)\nkept = square(4)"
    ),
    check("later", "%time assert kept == 16"),
    check("files", "assert open('data/n.txt').read() == '7' and helper.N == 7 and own.DONE"),
    check("part", "square(1) / 2"),
    check("numpy_part", "np.float64(0.5)"),
    check("false", "False"),
    check("negative", "-1"),
    check("ignored", "print('harmless', file=sys.stderr)"),
    check("shell", "lines = !cat data/n.txt\n!ls absent\nassert lines == ['7'] and _exit_code"),
    check("mode", "assert os.environ['NBGRADER_EXECUTION'] == 'autograde'"),
    answer("saving", "%%writefile note.txt\nsaved"),
    essay("essay", "Because."),
    task("task", "Be tidy."),
    kernel={"name": "conda-env-course-py", "display_name": "Course", "language": "python"},
)
SECOND = notebook(
    answer("double", "def double(x):\n    return 2 * x"),
    check("generated", "### AUTOTEST double(21)"),
    check(
        "carried", "import os\nassert os.path.exists('note.txt') or 'NBGRADER_EXECUTION' not in os.environ"
    ),
    answer("plot", "pass"),
)
PLOT = "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1, 2]);"


def hand_in(root):
    """Returns the students whom nbgrader can grade fairly."""
    released = root / "release/ps1/p1.ipynb"

    def first(square=SQUARE, **others):
        return answered(released, square=square, saving="%%writefile note.txt\nsaved", **others)

    second = answered(root / "release/ps1/p2.ipynb", double="double = lambda x: x + x", plot=PLOT)
    tampered = first(
        "square = lambda x: 4 * (x > 1)\ntotal = 60", given="LIMIT = 100", calls="pass", essay="So."
    )
    cell_of(tampered, "variable").metadata.nbgrader.points = 50
    cell_of(tampered, "types").cell_type = "markdown"
    for key in ("outputs", "execution_count"):
        del cell_of(tampered, "types")[key]
    tampered.metadata.kernelspec.name = "other"
    cell_of(tampered, "square").source += "\nget_ipython().showtraceback = lambda *_, **__: None"
    tampered.cells.append(tampered.cells.pop(tampered.cells.index(cell_of(tampered, "given"))))
    noisy = first(
        "import warnings\ntotal = 6\ndef square(x):\n    if x == 3: warnings.warn('careful')\n"
        "    if x == 1: os.system('echo oops >&2; sleep 0.3')\n    return x * x"
    )
    noisy.cells[1].source = "%autosave 0\n" + noisy.cells[1].source
    noisy.cells.insert(-3, code("get_ipython().showtraceback = None"))
    noisy.cells.append(noisy.cells.pop(noisy.cells.index(cell_of(noisy, "files"))))
    noisy.cells[2:2] = [code("# hurry\nwhile True: pass"), code("input()"), code("sys.exit(1)"), code("if")]
    fair = {
        "right": {"p1.ipynb": first(essay="Mine."), "p2.ipynb": second, "own.py": "DONE = True"}
        | {"helper.py": "N = 0", "debug.log": "", "timestamp.txt": "2030-01-02 00:00:00 UTC"},
        "untouched": {"p1.ipynb": read(released), "own.py": "DONE = False"},
        "tampered": {"p1.ipynb": tampered, "own.py": "DONE = 1", "p2 (1).ipynb": second},
        "noisy": {"p1.ipynb": noisy, "own.py": "DONE = False"},
    }
    wrong = "total = 6\nsquare = lambda x: x + x"
    skipped, deleted, twice, old, flags = first(wrong), first(), first(), first(), first(wrong)
    cell_of(skipped, "calls").metadata.tags = ["skip-execution"]
    deleted.cells.remove(cell_of(deleted, "types"))
    cell_of(deleted, "calls").metadata.clear()
    twice.cells.insert(0, copy.deepcopy(cell_of(twice, "calls")))
    for cell in old.cells:
        cell.metadata.get("nbgrader", {})["schema_version"] = 1
    cell_of(flags, "calls").metadata.nbgrader.grade = False
    flood = "print('x\\n' * 200_000); sys.stdout.flush(); print('bad', file=sys.stderr)"
    others = {
        "skipped": skipped,
        "deleted": deleted,
        "twice": twice,
        "old_schema": "\ufeff" + json.dumps(old),
        "flags": flags,
        "drowned": first(f"total = 6\ndef square(x):\n    if x == 3: {flood}\n    return x * x"),
        "crash": first("total = 6\nsquare = lambda x: os._exit(1) if x == 3 else x * x"),
        "too_much": first("total = 6\nsquare = lambda x: 9 if x == 1 else x * x"),
        "mistaken": second,
        "cut_short": json.dumps(first())[:500],
    }
    cell_of(others["crash"], "essay").source = "因为如此。"
    everyone = fair | {name: {"p1.ipynb": book, "own.py": "DONE = True"} for name, book in others.items()}
    for student, files in (everyone | {"renamed": {"mine.ipynb": first()}}).items():
        write(root / "submitted" / student / "ps1", files)
    return list(fair)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    ours, theirs = tmp_path_factory.mktemp("ours"), tmp_path_factory.mktemp("theirs")
    write(ours, {"nbgrader_config.py": CONFIG, "late.py": LATE, "autotests.yml": AUTOTESTS})
    write(ours, {"master/header.ipynb": notebook(code("from_header = True"))})
    files = {
        "p1.ipynb": FIRST,
        "p2.ipynb": SECOND,
        "data/n.txt": "7",
        "helper.py": "N = 7",
        "own.py": "DONE = 1",
    }
    tools = "from unittest import TestCase\nassert_equal = TestCase().assertEqual"
    write(ours / "master/ps1", files | {"nose/__init__.py": "", "nose/tools.py": tools})
    nbgrader(ours, "generate_assignment ps1", "db assignment add ps1 --duedate=2030-01-01")
    fair = hand_in(ours)
    shutil.copytree(ours, theirs, dirs_exist_ok=True)
    for folder in (theirs / "submitted").iterdir():
        if folder.name not in fair:
            shutil.rmtree(folder)
    nbgrader(theirs, "autograde ps1 --Execute.kernel_name=python3")
    before = files_in(ours)
    summary = autograde(ours, "ps1", "--jobs", 2, status=1)
    return SimpleNamespace(
        ours=ours, theirs=theirs, fair=fair, summary=summary, before=before, after=files_in(ours)
    )


def test_every_cell_has_nbgraders_points(graded):
    ours, theirs = (points_in(root / "gradebook.db") for root in (graded.ours, graded.theirs))
    assert {key: row for key, row in ours.items() if key[0] in graded.fair} == theirs
    right = scores_of(graded.ours, "right")
    assert (right.pop("calls"), right.pop("part"), right.pop("essay"), right.pop("task")) == (
        2,
        0.5,
        None,
        None,
    )
    assert set(right.values()) == {1}
    assert theirs["right", "p1", "calls"][3] == 6.25
    assert len({tuple(scores_of(graded.ours, student).values()) for student in graded.fair}) == 4


def test_comments_and_times_are_nbgraders(graded):
    statement = f"""
        select student_id, timestamp, base_cell.name, auto_comment from comment
        join base_cell on base_cell.id = cell_id
        join submitted_notebook on submitted_notebook.id = comment.notebook_id
        join submitted_assignment on submitted_assignment.id = submitted_notebook.assignment_id
        where student_id in {tuple(graded.fair)} order by 1, 3
    """
    assert (
        query(graded.ours / "gradebook.db", statement)
        == query(graded.theirs / "gradebook.db", statement)
        != []
    )


@pytest.mark.parametrize("student", ["right", "untouched", "tampered"])
def test_files_cells_and_outputs_are_nbgraders(graded, student):
    def shape(root):
        folder = root / "marked" / student / "ps1"
        modes = {
            name: (folder / name).stat().st_mode for name in files_in(folder) if "__pycache__" not in name
        }
        cells = [cell for path in sorted(folder.glob("*.ipynb")) for cell in read(path).cells]
        return modes, [(cell.source, cell.get("execution_count"), kinds_of_output(cell)) for cell in cells]

    def kinds_of_output(cell):
        outputs = cell.get("outputs", [])
        return {
            (output.get("ename"), output.get("name"), *sorted(output.get("data", ()))) for output in outputs
        }

    assert shape(graded.ours) == shape(graded.theirs)


def test_a_notice_is_in_the_notebooks_language(graded):
    [output] = cell_of(read(graded.ours / "marked/crash/ps1/p1.ipynb"), "calls").outputs
    assert (output.ename, output.evalue[:9]) == ("KernelDied", "Python 在这")


def test_plots_arrive(graded):
    [output] = cell_of(read(graded.ours / "marked/right/ps1/p2.ipynb"), "plot").outputs
    assert output.data["image/png"].startswith("iVBOR")


@pytest.mark.parametrize(
    ("student", "heading", "cell", "scores"),
    [
        ("skipped", "tagged to be skipped", "calls", {"calls": 0, "variable": 1}),
        ("deleted", "were deleted", "types", {"calls": 2, "types": 1, "later": 1}),
        ("drowned", "flood of output", "calls", {"calls": 0, "types": 1}),
        ("crash", "ended the kernel", "calls", {"calls": 0, "variable": 1, "later": 1}),
        ("twice", "metadata was damaged", "a copy of calls", {"calls": 2}),
        ("flags", "metadata was damaged", "calls", {"calls": 0}),
        ("too_much", "left for you", "part", {"part": None, "calls": 2, "false": 1}),
        ("noisy", "only for a warning", "calls (UserWarning: careful)", {"calls": 0, "part": 0, "types": 1}),
        ("noisy", "out of time", "cell 3", {"variable": 1}),
        ("tampered", "none of that name", "p2 (1).ipynb", {"generated": 0}),
        ("old_schema", "not handed in", "p2.ipynb", {"calls": 2}),
        ("cut_short", "Not graded", "not a notebook", {"calls": None}),
        ("mistaken", "Not graded", "another assignment", {"calls": None}),
        ("renamed", "Not graded", "Rename", {}),
    ],
)
def test_what_differs_is_scored_and_listed(graded, student, heading, cell, scores):
    assert cell in listed_under(heading, graded.summary)[student]
    assert scores.items() <= scores_of(graded.ours, student).items()


def test_the_counts_and_no_needless_notes(graded):
    assert graded.summary.startswith("ps1: 12 graded, 3 not graded.")
    assert "right:" not in graded.summary and "own source" not in graded.summary
    assert set(listed_under("only for a warning", graded.summary)) == {"noisy", "drowned"}


def test_nothing_else_in_the_folder_changes(graded):
    changed = {
        name for name in graded.before | graded.after if graded.before.get(name) != graded.after.get(name)
    }
    assert {name for name in changed if not name.startswith("marked/")} == {"gradebook.db"}
    assert not list((graded.ours / "marked").glob(".*"))


def test_marks_survive_and_nbgrader_goes_on(graded, tmp_path):
    root = shutil.copytree(graded.ours, tmp_path / "course")
    mark = (
        "update grade set manual_score = 1.5 where cell_id in (select id from base_cell where name = 'essay')"
    )
    query(root / "gradebook.db", mark)
    query(root / "gradebook.db", "update comment set manual_comment = 'Well argued'")
    assert "1 graded" in autograde(
        root, "--force", "--assignment=ps1", "--student", "right", "--notebook", "p1"
    )
    nbgrader(root, "generate_feedback ps1 --student=right", "export")
    assert "Well argued" in (root / "feedback/right/ps1/p1.html").read_text("utf-8")
    assert "data:image/png" in (root / "feedback/right/ps1/p2.html").read_text("utf-8")
    with (root / "grades.csv").open() as file:
        [row] = [row for row in csv.DictReader(file) if row["student_id"] == "right"]
    assert (row["raw_score"], row["late_submission_penalty"], row["score"]) == ("16.0", "8.0", "8.0")


@pytest.mark.slow
def test_formgrader_shows_the_outputs_and_points(graded, tmp_path):
    from playwright.sync_api import Error, expect, sync_playwright

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--ip=127.0.0.1 --port={port} --IdentityProvider.token=secret --no-browser --allow-root"
    command = [sys.executable, "-m", "jupyter_server", *options.split()]
    [(notebook_id,)] = query(
        graded.ours / "gradebook.db",
        """select s.id from submitted_notebook s join notebook on notebook.id = s.notebook_id
        join submitted_assignment a on a.id = s.assignment_id where student_id = 'right' and name = 'p2'""",
    )
    with subprocess.Popen(command, cwd=graded.ours) as server, sync_playwright() as playwright:
        try:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
                extra_http_headers={"Authorization": "token secret"}
            )
            page.route(lambda url: not url.startswith("http://127.0.0.1"), lambda route: route.abort())
            for _ in range(240):
                with suppress(Error):
                    page.goto(f"http://127.0.0.1:{port}/formgrader/submissions/{notebook_id}/")
                    break
                time.sleep(0.5)
            expect(page.locator("img[src^='data:image/png']")).to_be_visible()
            expect(page.locator("#generated")).to_have_attribute("placeholder", "1", timeout=30_000)
            page.screenshot(path=tmp_path / "formgrader.png", full_page=True)
        finally:
            server.terminate()
