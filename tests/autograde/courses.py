"""Making nbgrader courses and submissions, and running both programs on them."""

import json
import os
import sqlite3
import subprocess
import sys
import sysconfig
from contextlib import closing

import nbformat

from tests.support import run_grader

PYTHON = {"name": "python3", "display_name": "Python 3", "language": "python"}
_POINTS = """
    select submitted_assignment.student_id, notebook.name, base_cell.name,
           auto_score, manual_score, needs_manual_grade, late_submission_penalty
    from grade
    join base_cell on base_cell.id = grade.cell_id
    join submitted_notebook on submitted_notebook.id = grade.notebook_id
    join notebook on notebook.id = submitted_notebook.notebook_id
    join submitted_assignment on submitted_assignment.id = submitted_notebook.assignment_id
"""
# Several commands in one start, and without a grammar that takes two seconds to build.
_NBGRADER = """
import contextlib, json, sys
sys.modules["rfc3987_syntax"] = None
from jupyter_core.application import NoStart
from nbgrader.apps import NbGraderApp
for words in json.loads(sys.argv[1]):
    app = NbGraderApp.instance()
    app.initialize(words)
    with contextlib.suppress(NoStart):
        app.start()
    app.reset()
"""


def query(gradebook, statement):
    with closing(sqlite3.connect(gradebook)) as database, database:
        return database.execute(statement).fetchall()


def points_in(gradebook):
    """By student, notebook and cell: the points, the marker's, whether pending, and the late penalty."""
    return {row[:3]: row[3:] for row in query(gradebook, _POINTS)}


def scores_of(course, student):
    return {key[2]: row[0] for key, row in points_in(course / "gradebook.db").items() if key[0] == student}


def nbgrader(course, *commands):
    # Under pytest, ipykernel would leave the file descriptors uncaptured.
    environment = {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}
    environment["PATH"] = sysconfig.get_path("scripts") + os.pathsep + environment["PATH"]  # for alembic
    words = json.dumps([command.split() for command in commands])
    command = [sys.executable, "-c", _NBGRADER, words]
    done = subprocess.run(command, cwd=course, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]


def autograde(course, *arguments, **options):
    done = run_grader("autograde", *arguments, cwd=course, **options)
    return done.stdout + done.stderr


def listed_under(heading, summary):
    """Each student's line under the heading that has these words."""
    [block] = [block for block in summary.split("\n\n") if heading in block.partition("\n")[0]]
    return dict(line.strip().split(": ", 1) for line in block.splitlines()[1:] if line.startswith("  "))


def code(source):
    return nbformat.v4.new_code_cell(source)


def _marked(cell, name, **flags):
    unset = {"grade": False, "solution": False, "locked": False}
    cell.metadata.nbgrader = unset | {"schema_version": 3, "grade_id": name} | flags
    return cell


def answer(name, source):
    return _marked(code(source), name, solution=True)


def check(name, source, points=1):
    return _marked(code(source), name, grade=True, locked=True, points=points)


def locked(name, source):
    return _marked(code(source), name, locked=True)


def essay(name, text):
    return _marked(nbformat.v4.new_markdown_cell(text), name, grade=True, solution=True, points=2)


def task(name, text):
    return _marked(nbformat.v4.new_markdown_cell(text), name, task=True, locked=True, points=1)


def notebook(*cells, kernel=PYTHON):
    return nbformat.v4.new_notebook(cells=list(cells), metadata={"kernelspec": kernel})


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")


def read(path):
    return nbformat.from_dict(nbformat.reader.reads(path.read_text("utf-8")))


def cell_of(book, name):
    return next(cell for cell in book.cells if cell.metadata.get("nbgrader", {}).get("grade_id") == name)


def answered(path, **sources):
    book = read(path)
    for name, source in sources.items():
        cell_of(book, name).source = source
    return book


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
