"""Generated notebooks of habits get the same verdict from the grader as from a real kernel's self-check."""

import random

import pytest

import grader
from grader.authoring.kernel import execute
from tests.support import code_cell, handout_notebook, save

# Cells that provide the number N, and how the answer reads it. The answer is right if it is 1.
SOURCES = [
    (["SCALE = N"], "SCALE"),
    (["SETTINGS = {}", "SETTINGS['scale'] = N"], "SETTINGS['scale']"),
    (["def scale():\n    return N"], "scale()"),
    (["import asyncio\nSCALE = await asyncio.sleep(0, N)"], "SCALE"),
    (["%%time\nSCALE = N"], "SCALE"),
    (["%%capture\nprint('quiet')\nSCALE = N"], "SCALE"),
    (["SCALE = %time N"], "SCALE"),
    (["%pylab inline"], "sqrt(N * N)"),
    (["%env SCALE=N", "import os"], "int(os.environ['SCALE'])"),
    (["%%writefile mine.py\nSCALE = N", "%run mine"], "SCALE"),
    (["%%writefile mine.py\nSCALE = 0", "%%writefile -a mine.py\nSCALE += N", "run 'mine.py'"], "SCALE"),
    (["!mkdir -p src", "%%writefile src/mine.py\nSCALE = N", "from src import mine"], "mine.SCALE"),
    (["mkdir data", "cd data", "%%writefile scale.txt\nN"], "int(open('scale.txt').read())"),
    (["!echo SCALE = N > mine.py", "from mine import *"], "SCALE"),
    (["class Settings:\n    scale = N"], "Settings.scale"),
    (["SCALE = 0\ndef tune():\n    global SCALE\n    SCALE = N\ntune()"], "SCALE"),
]
WRAPPERS = ["", "", "%%time\n", "%matplotlib inline\n", "%load_ext autoreload\n%autoreload 2\n"]
HARMLESS = ["pwd", "1 / 0", "print(1 +", "import not_installed", "len?", "%who", "%timeit -n1 -r1 pass"]
LATER = [
    "SCALE = 7",
    "del SCALE",
    "for SCALE in range(5, 8): pass",
    "SETTINGS.clear()",
    "scale = 0.5",
    "def scale(): return 7",
    "Settings.scale = 7",
    "mine.SCALE = 7",
    "%env SCALE=7",
    "%%writefile scale.txt\n7",
    "import os\nos.makedirs('plots', exist_ok=True)\nos.chdir('plots')",
    "from numpy import *",
    "from math import *",
    "sum = len = sqrt = 0",
    "import numpy\nnumpy.sum = numpy.max",
    "%reset -f",
    "np = None",
]


def generated(assignment, seed):
    """The handout with an answer, scratch cells around it, and perhaps a second, checked answer."""
    choose, cells = random.Random(seed), []
    notebook = handout_notebook(assignment)
    check = next(cell["source"] for cell in notebook["cells"] if cell["id"].startswith("check-"))
    setup = next(cell["source"] for cell in notebook["cells"] if cell["id"] == "setup")
    providers, number = choose.choice(SOURCES)
    scale = choose.choice("112")
    cells += [setup, *(cell.replace("N", scale) for cell in providers), *choose.sample(HARMLESS, 2)]
    for factor in ["1", *choose.choices("13", k=choose.random() < 0.3)]:
        body = f"np.sum(values) / len(values) * {factor} * {number.replace('N', scale)}"
        cells += [f"{choose.choice(WRAPPERS)}def mean(values):\n    return {body}", check]
    cells += choose.sample(LATER + HARMLESS, 8)
    return notebook | {"cells": [code_cell("".join(cell), f"cell-{n}") for n, cell in enumerate(cells)]}


@pytest.fixture(scope="module")
def judges(small_course_template):
    with grader.Judges(grader.Course(small_course_template).assignment("stats"), jobs=1) as judges:
        yield judges


@pytest.mark.parametrize(
    "seed", [*range(4), *(pytest.param(n, marks=pytest.mark.slow) for n in range(4, 120))]
)
def test_the_public_checks_agree(judges, tmp_path, seed):
    notebook = generated(judges.assignment, seed)
    checks = [cell for cell in execute(judges.assignment, notebook).cells if 'check("' in cell.source]
    [shown] = [output["data"]["text/plain"] for output in checks[-1].outputs if "data" in output]
    assert ("✓" in shown) != ("✗" in shown)
    [level] = judges.grade(save(notebook, tmp_path / "stats.ipynb")).levels
    graded = all(check.outcome == "passed" for check in level.checks if check.public)
    assert graded == ("✓" in shown), "\n---\n".join(cell["source"] for cell in notebook["cells"])
