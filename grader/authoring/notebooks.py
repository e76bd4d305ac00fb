"""Filled-in copies of a released notebook: the solved one, and those of known answers."""

import json
from pathlib import Path
from typing import Any

from grader.authoring.known import KnownAnswer
from grader.authoring.reference import ReferenceSolution, read_reference
from grader.course.model import Assignment
from grader.files import write_atomically

Notebook = dict[str, Any]


def handout_notebook(assignment: Assignment, language: str | None = None) -> Notebook:
    return load(assignment.handout / assignment.notebook_name(language or assignment.languages[0]))


def solve(notebook: Notebook, reference: ReferenceSolution) -> Notebook:
    """Fill in each answer cell. The reference's own helpers go into the first."""
    helpers, cells = reference.private, []
    for cell in notebook["cells"]:
        if answer := reference.answers.get(cell["id"].removeprefix("answer-")):
            cell, helpers = cell | {"source": f"{helpers}\n\n\n{answer}".lstrip()}, ""
        cells.append(cell)
    return notebook | {"cells": cells}


def solved_notebook(assignment: Assignment, language: str | None = None) -> Notebook:
    return solve(handout_notebook(assignment, language), read_reference(assignment))


def answer_notebook(assignment: Assignment, answer: KnownAnswer, language: str | None = None) -> Notebook:
    notebook = (handout_notebook if answer.alone else solved_notebook)(assignment, language)
    last = max(n for n, cell in enumerate(notebook["cells"]) if cell["id"].startswith("answer-"))
    source = answer.source
    if answer.check and not answer.alone and not answer.defines & set(assignment.names):
        # It changes only a helper. Unless the answer follows again, that is a scratch cell and costs nothing.
        [level] = [level for level in assignment.levels if answer.check in [c.id for c in level.checks]]
        answers = read_reference(assignment).answers
        source = "\n\n\n".join([source, *(answers[name] for name in level.names)])
    if variables := {f"answer-{name}" for name in answer.defines & assignment.values}:
        # A variable is graded as its own cell leaves it.
        cell = [cell for cell in notebook["cells"] if cell["id"] in variables][-1]
        cell["source"] = f"{''.join(cell['source'])}\n\n{source}"
        if answer.defines & set(assignment.names) <= assignment.values:
            return notebook
    notebook["cells"].insert(last + 1, code_cell(source, "known-answer"))
    return notebook


def code_cell(source: str, cell_id: str) -> dict[str, Any]:
    return {
        "cell_type": "code",
        "id": cell_id,
        "metadata": {},
        "source": source,
        "outputs": [],
        "execution_count": None,
    }


def load(path: Path) -> Notebook:
    return dict(json.loads(path.read_bytes()))


def save(notebook: Notebook, path: Path) -> Path:
    write_atomically(path, json.dumps(notebook, ensure_ascii=False, indent=1))
    return path
