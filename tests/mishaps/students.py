"""Ways to alter the solved forest notebook, and grading a class of the results."""

import json
from textwrap import dedent

from tests.reading.samples import fill
from tests.support import FOREST, code_cell, grade_json, handout_notebook, solved_notebook

SOLVED = solved_notebook(FOREST)
ANSWERS = {
    name: cell["source"]
    for cell in SOLVED["cells"]
    for name in FOREST.names
    if cell["id"] == f"answer-{name}"
}
STUBS = {
    name: cell.source
    for cell in FOREST.handout_cells["en"]
    for name in ANSWERS
    if cell.id == f"answer-{name}"
}
ALL_ANSWERS = "\n\n".join(
    ["import numpy as np\nfrom sklearn.tree import DecisionTreeClassifier", *ANSWERS.values()]
)
FIRST_EXTRA_CELL = len(SOLVED["cells"]) + 1


def cells_of(*sources):
    return [code_cell(dedent(source).lstrip("\n"), "own") for source in sources]


def with_cells(cells):
    return SOLVED | {"cells": list(cells)}


def followed_by(*sources, notebook=SOLVED):
    return notebook | {"cells": notebook["cells"] + cells_of(*sources)}


def stub_followed_by(*sources):
    return followed_by(*sources, notebook=handout_notebook(FOREST))


def number_of(name):
    """The number of the cell in which `name` is answered."""
    return [cell["id"] for cell in SOLVED["cells"]].index(f"answer-{name}") + 1


def answering(name, source, language="en"):
    """The solved notebook with another answer in one cell."""
    notebook = solved_notebook(FOREST, language)
    notebook["cells"][number_of(name) - 1]["source"] = dedent(source).lstrip("\n")
    return notebook


def starting_with(name, statement, language="en"):
    """The solved notebook with a statement on line 2 of one function."""
    head, body = ANSWERS[name].split("\n", 1)
    return answering(name, f"{head}\n    {statement}\n{body}", language)


def as_text(notebook):
    return json.dumps(notebook, ensure_ascii=False, indent=1)


def grade_class(folder, students, *options, **settings):
    """`students` holds each one's notebook, or files by name."""
    for student, work in students.items():
        fill(folder / "in" / student, {"random_forest.ipynb": work} if "cells" in work else work)
    return grade_json(folder / "in", "--out", folder / "out", "--seed", 1, "--jobs", 1, *options, **settings)


def scores(entry):
    return {level["id"]: level["score"] for level in entry["levels"]}


def all_but(*lost):
    return {level.id: 0 if level.id in lost else level.points for level in FOREST.levels}


def messages(entry, level_id=None):
    return [
        text for level in entry["levels"] if level_id in (None, level["id"]) for text in level["messages"]
    ]


def lost(result):
    """The levels of a Result that lost points."""
    return [level.id for level in result.levels if level.score < level.max_score]


def said(result, level_id=None):
    return [text for level in result.levels if level_id in (None, level.id) for text in level.messages("en")]


def notes(result):
    return [note["en"] for note in result.notes]


def instead_of(name, *sources):
    """The solved notebook with these cells in place of one answer's."""
    place = number_of(name) - 1
    return with_cells([*SOLVED["cells"][:place], *cells_of(*sources), *SOLVED["cells"][place + 1 :]])
