"""Each kind of answer, on the assignment of docs/authors.md."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import grader
from grader.api import Manner
from grader.authoring.release import release
from grader.checkkit import error_from
from grader.checkkit.notebook import _returns_nothing, connect
from grader.checkkit.student import Student
from grader.course.loading import Course
from grader.judge.comparing import _same
from tests.authoring.page import write_rain
from tests.support import code_cell, edit, handout_notebook, save, solved_notebook


@pytest.fixture(scope="module")
def judges(tmp_path_factory):
    rain = Course(write_rain(tmp_path_factory.mktemp("rain"))).assignment("rain")
    release(rain, rain.handout)
    with grader.Judges(rain, jobs=1) as judges:
        yield judges


def answering(judges, name, code):
    notebook = solved_notebook(judges.assignment)
    next(cell for cell in notebook["cells"] if cell["id"] == f"answer-{name}")["source"] = code
    return notebook


def check_of(judges, folder, notebook, level):
    result = judges.grade(save(notebook, folder / "rain.ipynb"), seed=1, levels=level)
    assert result.status == "graded", result.details
    return result.levels[0].checks[0]


DRAW, REPORT = "def draw(months, mm):\n    ", "def report():\n    "
ANSWERS = [
    ("total_mm", "total_mm = 0\nfor mm in rain.mm:\n    total_mm += mm", ""),
    ("total_mm", "total_mm = 366.0000001\ntotal_mm = ...", ""),
    ("total_mm", "total_mm = 365", "wrong_value"),
    ("total_mm", "total_mm = '366'", "not_a_number"),
    ("total_mm", "total_mm = rain['cm'].sum()", "exception"),
    ("wet", "wet = rain.query('mm > 60').reset_index(drop=True)[['mm', 'month', 'station']]", ""),
    ("wet", "wet = rain[rain.mm > 61]", "wrong_value"),
    ("wet", "wet = rain[rain.mm > 60][['mm']]", "missing_columns"),
    ("wet", "wet = rain[rain.mm > 60].set_index('month')", "column_is_index"),
    ("wet", "wet = rain[rain.mm > 60].assign(mm=0)", "wrong_column"),
    ("inches", "inches = lambda mm: mm * (1 / 25.4)", ""),
    ("inches", "def inches(mm): return mm / 25", "wrong_result"),
    ("report", REPORT + "s = input(); print(s + ':', rain.groupby('station').mm.sum()[s], 'mm ')", ""),
    ("report", REPORT + "print('North: 194 mm')", "wrong_reply"),
    ("draw", DRAW + "pd.Series(mm, months).plot.bar(ylabel='MM', title='Rain'); plt.show()", ""),
    ("draw", DRAW + "plt.plot(months, mm); plt.ylabel('mm')", "wrong_plot"),
    ("draw", DRAW + "plt.bar(months, mm)", "wrong_plot_label"),
    ("draw", DRAW + "pass", "no_plot"),
    ("typical", "typical = ' Ｂ'", ""),
    ("typical", "typical = ['a', 'b', 'c']", "wrong_choice"),
    ("typical", "typical = 'median'", "not_a_choice"),
    ("typical", "typical = ['b']\ncheck('typical')\ntypical[0] = 'a'", "wrong_choice"),
]


@pytest.mark.parametrize(("level", "code", "mistake"), ANSWERS)
def test_an_answer_is_compared_with_the_reference(judges, tmp_path, level, code, mistake):
    check = check_of(judges, tmp_path, answering(judges, level, code), level)
    assert (check.mistake, check.outcome == "passed") == (mistake, not mistake), check.message
    assert not (check.expected and level in judges.assignment.values)


def test_a_later_use_of_the_name_costs_nothing(judges, tmp_path):
    notebook = solved_notebook(judges.assignment)
    notebook["cells"].append(code_cell("total_mm = 0\nwet['cm'] = wet.mm / 10", "scratch"))
    assert judges.grade(save(notebook, tmp_path / "rain.ipynb")).score == 100


def test_a_call_that_changes_its_argument_leaves_the_next_one_alone(tmp_path):
    folder = write_rain(tmp_path) / "solutions/rain"
    edit(folder / "reference.py", "return mm / 25.4", "mm[0][0] /= 25.4\n    return mm")
    edit(folder / "reference.py", "rain = pd", "GRID = [[1.0, 2.0]]\nrain = pd")
    inputs = '"inches(GRID)", "[inches(GRID) for _ in range(1)]"'
    edit(folder / "assignment.toml", '"inches(0)", "inches(rng.uniform(1, 200))"', inputs)
    rain = Course(tmp_path).assignment("rain")
    release(rain, rain.handout)
    with grader.Judges(rain, jobs=1) as judges:
        assert check_of(judges, tmp_path, solved_notebook(rain), "inches").outcome == "passed"


def test_a_second_file_is_no_second_guess(judges, tmp_path):
    save(answering(judges, "typical", "typical = str(\n    'a'\n)"), tmp_path / "one.ipynb")
    save(answering(judges, "typical", "typical = 'b'"), tmp_path / "two.ipynb")
    assert judges.grade(tmp_path).score == 90


def test_practice_has_only_inputs_that_are_drawn_anew(judges, tmp_path):
    notebook = handout_notebook(judges.assignment)
    notebook["cells"].append(code_cell("def inches(mm): return -1", "wrong"))
    manner = Manner(practice=tuple(check.id for check in judges.assignment.checks))
    inches, draw = judges.grade(save(notebook, tmp_path / "rain.ipynb"), manner=manner).levels
    assert (inches.id, draw.id) == ("inches", "draw") and inches.checks[0].call not in ("", "inches(0)")


def test_the_handout_holds_no_answer(judges):
    stubs = {cell.id: cell.source for cell in judges.assignment.handout_cells["en"]}
    assert stubs["answer-typical"].split("\n")[1:-1] == ["typical = ..."]
    facts = (judges.assignment.handout / "checkkit/handout.json").read_text("utf-8")
    assert json.loads(facts)["levels"]["typical"]["choices"] == ["a", "b", "c"]
    assert not any(secret in facts + str(stubs) for secret in ("366", "rng.uniform", 'typical = "b"'))


def test_the_self_check_tells_only_whether_there_is_an_answer(judges):
    script = (
        "import checkkit, IPython.display\ncheckkit.use_language('en')\n"
        "IPython.display.display = lambda shown, raw: print(shown['text/plain'].split('\\n')[0])\n"
        "for typical in (..., 'z', 'a', 'b'): checkkit.check('typical')"
    )
    shown = subprocess.check_output([sys.executable, "-Bc", script], cwd=judges.assignment.handout, text=True)
    stub, invalid, wrong, right = shown.splitlines()
    assert "not attempted" in stub and "cannot be read" in invalid and "answered" in wrong and wrong == right


@pytest.mark.parametrize(
    ("body", "nothing"),
    [
        ("print(x)", True),
        ("if x: return\n print(x)", True),
        ("return 1", False),
        ("return x if x else None", False),
        ("yield x", False),
    ],
)
def test_the_self_check_knows_a_function_that_only_prints(judges, body, nothing):
    exec(f"def f(x):\n {body}", names := {})
    assert _returns_nothing(names["f"]) is nothing
    levels = json.loads((judges.assignment.handout / "checkkit/handout.json").read_bytes())["levels"]
    assert [name for level in levels.values() for name in level["returning"]] == ["inches"]


def test_an_error_knows_its_bases():
    class BadDemand(ValueError):
        pass

    def sell():
        raise BadDemand

    error = error_from(Student(connect({"sell": sell}, (), ())).sell)
    assert error.is_a(ValueError) and error.is_a("BadDemand") and not error.is_a(KeyError)


BY_NAME = pd.Series([1.0, np.nan], pd.Index(["a", "b"]))


@pytest.mark.parametrize(
    ("actual", "expected", "same"),
    [
        ([[1, 2.0000001]], np.array([[1.0, 2.0]]), True),
        ([1, 2], np.array([[1.0, 2.0]]), False),
        (10**7 + 1, np.int64(10**7), False),
        (10**400, 1.0, False),
        (1e308, np.inf, False),
        (1e-17, 0.0, True),
        ([10, 9], {9, 10}, True),
        ([9, 9], {9, 10}, False),
        ([0, 1], iter(range(2)), True),
        ({"a": 1, "b": 2}, {"a": 1}, False),
        (BY_NAME.copy(), BY_NAME, True),
        (BY_NAME.set_axis(["b", "a"]), BY_NAME, False),
        (pd.DataFrame([[1, 1]], columns=["a", "a"]), pd.DataFrame({"a": [1], "b": [1]}), False),
        (np.array(["a", "b"]), "a", False),
    ],
)
def test_what_counts_as_the_same(actual, expected, same):
    assert _same(actual, expected, 1e-6) is same
