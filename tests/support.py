"""Running the real command, and making submissions for it."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from grader.authoring.notebooks import code_cell, handout_notebook, save, solved_notebook
from grader.authoring.release import release
from grader.course.loading import Course
from tests.forked import run_forked

__all__ = [
    "COURSE", "FOREST", "GRADER", "ROOT", "code_cell", "copy_course", "grade_json", "handout_notebook",
    "run_grader", "save", "solved_notebook", "solved_with",
]  # fmt: skip

ROOT = Path(__file__).parents[1]
GRADER = [sys.executable, "-P", "-m", "grader"]
COURSE = Course(ROOT)
FOREST = COURSE.assignment("random_forest")
_PYTHONPATH = os.environ.get("PYTHONPATH")
_SECONDS = 7200
"""Long enough for a sweep of 200 seeds."""


def run_grader(*arguments, status=0, cwd=None, command=GRADER, **options):
    """A new interpreter is started only where `command`, `options` or the environment could need one."""
    words = list(map(str, arguments))
    if command is GRADER and not options and os.environ.get("PYTHONPATH") == _PYTHONPATH:
        done = run_forked(words, cwd, _SECONDS)
    else:
        done = subprocess.run(
            [*command, *words], cwd=cwd, capture_output=True, encoding="utf-8", timeout=_SECONDS, **options
        )
    assert status is None or done.returncode == status, f"{done.stdout}\n{done.stderr}"
    return done


def grade_json(*arguments, assignment="random_forest", **options):
    """Each student's entry in the output of `grader grade --json`."""
    output = json.loads(run_grader("grade", assignment, "--json", *arguments, **options).stdout)
    return {entry["student"]: entry for entry in output["submissions"]}


def solved_with(*sources, assignment=FOREST, language=None):
    """The solved notebook, with more code cells at its end."""
    notebook = solved_notebook(assignment, language)
    notebook["cells"] += [code_cell(source, f"extra-{number}") for number, source in enumerate(sources)]
    return notebook


def copy_course(folder, name="random_forest"):
    """An editable course of one assignment, for --course."""
    for part in ("solutions", "assignments"):
        shutil.copytree(
            ROOT / part / name, folder / part / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    for shared in (ROOT / "solutions").glob("*.py"):
        shutil.copy(shared, folder / "solutions")
    return folder


def new_course(folder):
    (folder / "solutions").mkdir(parents=True)
    (folder / "solutions" / "__init__.py").touch()
    run_grader("new", "stats", "--course", folder)
    edit(folder / "solutions/stats/assignment.toml", "languages =", "cpu_seconds = 1\nlanguages =")
    release(stats := Course(folder).assignment("stats"), stats.handout)
    return folder


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


def write_files(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    return folder


def processes_under(temporary_folder):
    """The live processes of a command that was given this TMPDIR."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("TMPDIR") == str(temporary_folder):
                found.append(process)
    return found


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
