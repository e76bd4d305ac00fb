"""A check does the same in the notebook's self-check as at grading."""

import json
import shutil
import subprocess
import sys

import pytest

import grader
from grader.authoring.release import release
from tests.support import write_files

CHECKS = """
from pathlib import Path
from checkkit import as_iterable, as_table, close, expect, level, plots_of, printed_by, repeat, value_of

def triple(x):
    return 3 * x

@level("mean", points=1)
def test_callbacks(student):
    seen = []
    assert student.apply(lambda x: seen.append(x) or x + 1, [1, 2]) == [2, 3] and seen == [1, 2]
    assert student.apply(triple, [2]) == [6] and student.apply(lambda x: 1 / x, [0]) == ["zero"]

@level("mean", points=1)
def test_a_failure_within_a_callback(student):
    student.apply(lambda x: expect(x == 1, "wrong_mean"), [1])

@level("mean", points=1)
def test_each_call_has_its_own_arguments(student):
    ring = [[]]
    ring.append(ring)
    assert repeat(student.grow, 3, ring, seen=set()) == [(1, 1, True)] * 3

@level("mean", points=1)
def test_generator(student):
    assert list(as_iterable(student.count(3))) == [0, 1, 2]
    assert [n for n, _ in zip(student.count(None), "ab")] == [0, 1]

@level("mean", points=1)
def test_container(student):
    box = student.Box()
    box.k = 5
    box[0] = "a"
    assert (len(box), box[0], box[1:3], 0 in box, box.k) == (5, "a", [0, 0], True, 5)
    assert student.Box() and student.Box() != student.Box()

@level("mean", points=1)
def test_printing(student, capsys):
    student.greet("A")
    assert capsys.readouterr().out == "Hello A\\n" and capsys.readouterr().out == ""

@level("mean", points=1)
def test_input(student):
    assert printed_by(student.greet, input="B\\n") == "Name? Hello B\\n"

@level("mean", points=1)
def test_table(student):
    table = as_table(value_of(student.rain), ["mm"])
    assert table.index.name == "day" and table.index[0].month == 3
    assert table["mm"].tolist() == [int(Path("data/rain.csv").read_text().split(",")[-1])]

@level("mean", points=1)
def test_plot(student):
    line, bars = plots_of(student.draw, [1, 4])
    assert close(line["lines"][0], [[0, 1], [1, 4]]) and (line["xlabel"], line["legend"]) == ("day", ["mm"])
    assert close(bars["bars"][:, 3], [1, 4]) and bars["xticks"] == ["a", "b"]
"""
RIGHT = """
import itertools
import matplotlib.pyplot as plt
import pandas as pd
from utils import RAIN

rain = pd.read_csv(RAIN, index_col="day", parse_dates=True)

def apply(function, values):
    try:
        return [function(value) for value in values]
    except Exception:
        return ["zero"]

def grow(ring, seen):
    ring[0].append(0)
    seen.add(len(seen))
    return len(ring[0]), len(seen), ring[1] is ring

def count(n):
    yield from itertools.islice(itertools.count(), n)

class Box:
    k, items = 0, [0] * 9
    def __len__(self): return self.k
    def __getitem__(self, at): return self.items[at]
    def __setitem__(self, at, item): self.items[at] = item
    def __eq__(self, other): return True

def greet(name=None):
    print("Hello", name or input("Name? "))

def draw(values):
    plt.plot(values, label="mm"); plt.xlabel("day"); plt.legend(); plt.show()
    plt.bar(["a", "b"], values); plt.show()
"""
WRONG = (
    RIGHT.replace("function(value)", "function(value + 1)")
    .replace("itertools.count()", "itertools.count(1)")
    .replace("ring[0].append(0)", "pass")
    .replace("return self.k", "return 4")
    .replace('"Hello"', '"Hi"')
    .replace(", parse_dates=True)", ').rename_axis("date")')
    .replace('plt.xlabel("day")', "pass")
)
SELF_CHECK = """
import json, IPython.display
IPython.display.display = lambda bundle, raw: print(json.dumps(bundle["text/plain"]))
from checkkit import check
check("mean")
"""


@pytest.fixture(scope="module")
def assignment(small_course_template, tmp_path_factory):
    root = shutil.copytree(small_course_template, tmp_path_factory.mktemp("both") / "course")
    write_files(
        root / "assignments/stats", {"public_checks.py": CHECKS, "utils.py": "RAIN = 'data/rain.csv'"}
    )
    write_files(root / "assignments/stats/data", {"rain.csv": "day,mm\n2030-03-01,7"})
    found = grader.Course(root).assignment("stats")
    release(found, found.handout)
    return grader.Course(root).assignment("stats")


@pytest.fixture(scope="module")
def judges(assignment):
    with grader.Judges(assignment, jobs=1) as judges:
        yield judges


@pytest.mark.parametrize(
    ("source", "outcome", "sign"), [(RIGHT, "passed", "✓"), (WRONG, "failed", "✗")], ids=["right", "wrong"]
)
def test_every_kind_of_check_agrees(assignment, judges, tmp_path, source, outcome, sign):
    result = judges.grade(write_files(tmp_path, {"answer.py": source}))
    assert result.status == "graded", result.details
    public = {check.id: check for check in result.levels[0].checks if check.public}
    assert len(public) == 9
    assert {id: check.message for id, check in public.items() if check.outcome != outcome} == {}
    command = [sys.executable, "-B", "-c", source + SELF_CHECK]
    shown = json.loads(subprocess.check_output(command, cwd=assignment.handout).splitlines()[-1])
    assert shown.count(sign) == len(public), shown


@pytest.mark.parametrize(
    "sending",
    [
        pytest.param("    while True:\n        yield bytes(8_000_000)", marks=pytest.mark.slow),
        "    return None",
    ],
)
def test_a_generator_that_floods_or_is_none_fails_only_its_check(judges, tmp_path, sending):
    result = judges.grade(write_files(tmp_path, {"answer.py": f"{RIGHT}\ndef count(n):\n{sending}"}))
    assert [check.id for check in result.levels[0].checks if check.public and not check.score] == [
        "test_generator"
    ]
