"""A two-level assignment and ready-made results, so that tests of a class need no grading run."""

import json
import subprocess
import sys

from grader.classroom.attempts import add_attempt, store_files
from grader.classroom.grades import class_grades, grade_for
from grader.classroom.marks import give_mark, latest_mark_id
from grader.classroom.models import Person
from grader.classroom.stored_results import save_result
from grader.course.model import Assignment, Check, Level, Question
from grader.files import digest_of
from grader.results import CheckResult, LevelResult, Result

CODE = "def add(a, b):\n    return a + b"
_NBGRADER = """
import sys
sys.modules["rfc3987_syntax"] = None
from nbgrader.apps.nbgraderapp import main
sys.exit(main())
"""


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


def make_result(assignment, failing=(), source=CODE, **fields):
    levels = []
    for level in assignment.levels:
        outcome = "failed" if level.id in failing else "passed"
        check = CheckResult(level.checks[0].id, {"en": "It works."}, False, level.points, outcome)
        levels.append(LevelResult(level.id, level.title, [check]))
    code = {level.id: digest_of(source) for level in assignment.levels}
    return Result(assignment.name, "graded", assignment.max_score, levels=levels, code=code, **fields)


def person(student, **fields):
    return Person.objects.update_or_create(student=student, defaults=fields)[0]


def hand_in(folder, assignment, students, result, files=None, **facts):
    """An attempt by one student, or a list of them. With no result it is not yet graded."""
    members = map(person, [students] if isinstance(students, str) else students)
    pieces = {name: [text.encode()] for name, text in (files or {"work.py": CODE}).items()}
    digest = store_files(folder, assignment.name, pieces)
    attempt = add_attempt(assignment.name, members, digest, **{"source": "download"} | facts)
    if result:
        save_result(attempt, result, "graders")
    return attempt


def enter_mark(folder, assignment, student, part, points=None, **fields):
    """Mark what a marker would be shown: an answer that is waiting, else the one that counts."""
    grade = grade_for(folder, assignment, person(student))
    shown = next(each for each in grade.pending + grade.parts if each.id == part)
    after = latest_mark_id(grade.history, part)
    return give_mark(grade.person, shown, after=after, author=None, points=points, **fields)


def grades_of(folder, assignment):
    return {grade.student: grade for grade in class_grades(folder, assignment)}


def run_nbgrader(cwd, *arguments):
    command = [sys.executable, "-P", "-c", _NBGRADER, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=180)
