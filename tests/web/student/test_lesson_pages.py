"""Cutting a handout into pages, and going between the editors and the notebook."""

import json
from dataclasses import replace

import nbformat
import pytest

from grader.course.model import HandoutCell
from grader.reading.expected import expected_of
from grader.reading.work import read_work
from grader.web.student.notebook import build_notebook, texts_of
from grader.web.student.pages import handout_cells, needs_answers, pages_of, with_prerequisites
from grader.web.student.places import Places
from tests.support import COURSE, FOREST, code_cell, handout_notebook, solved_notebook

EACH_HANDOUT = pytest.mark.parametrize(
    ("assignment", "language"),
    [pytest.param(a, lang, id=f"{a.name}-{lang}") for a in COURSE.assignments() for lang in a.languages],
)


def read_back(folder, files, assignment=FOREST):
    for name, content in files.items():
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return texts_of(read_work(folder, expected_of(assignment)), assignment)


@EACH_HANDOUT
def test_each_part_has_a_page_with_its_own_lesson_and_editors(assignment, language):
    introduction, *pages = pages_of(assignment, language)
    assert [page.id for page in pages] == [part.id for part in assignment.parts]
    assert "pip install" not in "".join(cell.source for cell in introduction.cells)
    for page, level in zip(pages, assignment.levels, strict=False):
        assert page.editors == [f"answer-{name}" for name in level.names]
        assert page.cells[0].source.lstrip().startswith("### ")
        assert page.cells[0].source.count("\n### ") == 4
    demos = [cell for cell in handout_cells(assignment, language) if cell.id.startswith("demo-")]
    assert [demo for page in (introduction, *pages) for demo in page.demos] == demos


def test_a_page_starts_at_its_title_or_else_at_the_last_heading_or_text():
    layout = [
        ("text-0", "# Title\nWelcome"),
        ("text-1", "## Level 1: Bootstrap sampling\nOne"),
        ("text-2", "## Background\nMore"),
        ("check-bootstrap", ""),
        ("text-4", "## An aside"),
        ("text-5", "## Second\nTwo"),
        ("check-feature_subset", ""),
        ("text-7", "Three"),
        ("check-vote", ""),
        ("check-fit", ""),
    ]
    assignment = replace(FOREST)
    cells = [HandoutCell(id, "markdown" if source else "code", source) for id, source in layout]
    vars(assignment)["handout_cells"] = {"en": cells}
    shown = [[cell.source for cell in page.cells] for page in pages_of(assignment, "en")]
    assert shown == [["Welcome"], ["One\n\n## Background\nMore\n\n## An aside"], ["Two"], ["Three"], []]


def test_a_demo_runs_after_those_whose_variables_it_uses():
    sources = {
        "data": "X = [1, 2]",
        "other": "z = 1",
        "cut": "X = X[:1]",
        "own": "y = majority_vote(X)",
        "later": "def show():\n    print(y)\nshow()",
    }
    cells = [HandoutCell(f"demo-{name}", "code", source) for name, source in sources.items()]
    assert [cell.id[5:] for cell in with_prerequisites(cells[-1:], cells)] == ["data", "cut", "own", "later"]
    assert [needs_answers(cell, FOREST, cells) for cell in cells] == [False, False, False, True, True]


@EACH_HANDOUT
def test_the_editors_come_back_unchanged_from_their_notebook(assignment, language, tmp_path):
    assert read_back(tmp_path, {"a.ipynb": handout_notebook(assignment, language)}, assignment) == {}
    texts = read_back(tmp_path, {"a.ipynb": solved_notebook(assignment, language)}, assignment)
    assert list(texts) == [f"answer-{name}" for name in assignment.names]
    first, second, *_ = texts
    texts[first] = f"import math\n# %%\n%%time\n{texts[first]}\n# %%\nprint('试一试')\n"
    texts[second] = "def misspelt(:"
    texts[f"question-{assignment.questions[0].id}"] = "Because $x^2$.\n\n- 第二点"
    notebook = build_notebook(assignment, language, texts)
    nbformat.validate(notebook)
    assert read_back(tmp_path, {"a.ipynb": notebook}, assignment) == texts


def test_a_students_own_cells_and_modules_join_the_answer_that_follows(tmp_path):
    cells = [
        "import helper",
        "def feature_subset(n):\n    return [0]",
        "def feature_subset(n):\n    return [1]",
        "x = 1",
    ]
    notebook = handout_notebook(FOREST)
    notebook["cells"] += [code_cell(source, f"own{place}") for place, source in enumerate(cells)]
    texts = read_back(tmp_path, {"a.ipynb": notebook, "helper.py": "K = 3\n"})
    assert list(texts) == ["answer-feature_subset"]
    rebuilt = ["".join(cell["source"]).strip() for cell in build_notebook(FOREST, "en", texts)["cells"]]
    start = rebuilt.index("%%writefile helper.py\nK = 3")
    assert rebuilt[start + 1 : start + 5] == cells


def test_a_script_is_shared_out_among_the_editors(tmp_path):
    first = "import random\n\ndef bootstrap_sample(X, y):\n    return X, y"
    second = "K = 2\n\n@staticmethod\ndef feature_subset(n):\n    return [K]\n\nprint(K)"
    texts = read_back(tmp_path, {"work.py": f"{first}\n\n\n{second}\n"})
    assert texts == {"answer-bootstrap_sample": first, "answer-feature_subset": second}


def test_a_cells_line_is_found_in_its_editor_until_that_changes():
    places = Places(
        {7: "a = 1\n", 8: "def f():\n    1 / 0"}, {"answer-f": "a = 1\n# %%\ndef f():\n    1 / 0"}
    )
    assert places.find(8, 2) == ("answer-f", 4)
    message = {"en": "f raised (cell 8, line 2): x", "zh": "f（第 8 个单元格第 2 行）"}
    assert places.reworded(message) == {"en": "f raised (f, line 4): x", "zh": "f（f 第 4 行）"}
    assert replace(places, texts={"answer-f": "def f():\n    pass"}).find(8, 2) is None
