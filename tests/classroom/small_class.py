"""A two-level assignment and hand-made results, so that these tests need no grading run."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from grader.classroom.database import SUBMISSIONS
from grader.classroom.gradebook import GradebookWriter
from grader.classroom.grading import final_grades
from grader.course.model import Assignment, Check, Level, Question
from grader.reading.model import Cell, Work
from grader.results import CheckResult, LevelResult, Result


def make_assignment(root, **points):
    """100 points unless told otherwise: add 40, halve 50, and 10 for the question `why`."""
    handout = root / "assignments" / "sums"
    handout.mkdir(parents=True, exist_ok=True)
    cells = [
        {"id": "text-1", "cell_type": "markdown", "source": "## Think\nWhy does it work?", "metadata": {}},
        {"id": "question-why", "cell_type": "markdown", "source": "Your answer", "metadata": {}},
    ]
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    (handout / "sums.ipynb").write_text(json.dumps(notebook))
    levels = tuple(
        Level(name, {"en": name}, (name,), (), 5, (Check(f"test_{name}", name, worth, {}, handout, 1),))
        for name, worth in (points or {"add": 40, "halve": 50}).items()
    )
    questions = (Question("why", {"en": "Why"}, 10),)
    return Assignment("sums", root, 1, {"en": "Sums"}, ("en",), levels, questions, (), {}, {})


def make_result(assignment, student, failing=(), **fields):
    levels = []
    for level in assignment.levels:
        outcome = "failed" if level.id in failing else "passed"
        check = CheckResult(level.checks[0].id, {"en": "It works."}, False, level.points, outcome)
        levels.append(LevelResult(level.id, level.title, [check]))
    return Result("sums", student, "graded", assignment.max_score, levels=levels, **fields)


def make_work(code="def add(a, b):\n    return a + b"):
    return Work("sums.ipynb", [Cell("code", code, 1)], "en")


def record(folder, assignment, *results, work=None):
    with GradebookWriter(folder, assignment) as writer:
        for result in results:
            folder.save(result)
            if writer.needs(result):
                writer.add(result, (work or make_work()) if result.status == "graded" else None)


def enter_mark(folder, student, part, points=None, extra=None, comment=None):
    """What formgrader stores when the boxes are filled in."""
    row = f"""
        notebook_id = (SELECT notebook.id FROM {SUBMISSIONS} WHERE student_id = ?)
        AND cell_id IN (SELECT id FROM base_cell WHERE name = ?)
    """
    with closing(sqlite3.connect(folder.gradebook)) as connection, connection:
        changed = connection.execute(
            f"UPDATE grade SET manual_score = ?, extra_credit = ?, needs_manual_grade = 0 WHERE {row}",
            [points, extra, student, part],
        )
        assert changed.rowcount == 1
        connection.execute(f"UPDATE comment SET manual_comment = ? WHERE {row}", [comment, student, part])


def grades_of(folder, assignment):
    return {grade.result.student: grade for grade in final_grades(folder, assignment)}


def run_nbgrader(cwd, *arguments):
    command = [Path(sys.executable).with_name("nbgrader"), *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=180)
