"""The ways of grading one class. Each gives its cost, and its scores by student and level."""

import json
import os
import shutil
import sqlite3
import sys
import tempfile
import zipfile
from contextlib import closing
from functools import cached_property
from pathlib import Path

from grader.authoring.notebooks import code_cell, handout_notebook, load, save
from grader.sandbox.launching import ONE_THREAD
from grader.texts import catalogue
from tests.benchmarks.classes import MIX
from tests.benchmarks.measuring import ROOT, SCRIPTS, Cost, measure

SEED = 1
_NBGRADER_CONFIG = "c = get_config()\nc.Execute.timeout = 600\n"
_NBGRADER_SCORES = """
    SELECT student_id, base_cell.name, auto_score FROM grade
    JOIN base_cell ON base_cell.id = cell_id
    JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
    JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
    WHERE base_cell.name LIKE 'level-%'
"""
_OTTER_HEADER = """
from otter.test_files import test_case
from tests.benchmarks.in_process import passes
OK_FORMAT = False
name = {level!r}
"""
_OTTER_CASE = """
@test_case(points={check.points})
def {check.id}(env):
    assert passes({check.level!r}, {check.id!r}, env)
"""


def grader(assignment, path, out, watch_memory=False):
    arguments = ["grade", assignment.name, path, "--out", out, "--seed", SEED, "--json"]
    cost = measure(SCRIPTS / "grader", *arguments, watch_memory=watch_memory)
    submissions = json.loads(cost.stdout)["submissions"]
    return cost, {
        each["student"]: {level["id"]: level["score"] for level in each["levels"] if _is_comparable(level)}
        for each in submissions
    }


def _is_comparable(level):
    """The peers and the floor have no time limit, and no stand-in for an earlier level's wrong answer."""
    stood_in = tuple(words.partition("{")[0] for words in catalogue("judge")["stood_in"].values())
    return level["status"] != "timeout" and not any(text.startswith(stood_in) for text in level["messages"])


class Peers:
    """Setting a peer up is not timed, and its notebooks lack the demo and self-check cells, which we skip."""

    def __init__(self, assignment, scratch):
        self.assignment, self.scratch = assignment, scratch
        plan = scratch / f"{assignment.name}.plan.json"
        plan.write_text(json.dumps(self._plan()))
        self.env = ONE_THREAD | {
            "PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": f"{ROOT}{os.pathsep}{assignment.handout}",
            "PYTHONHASHSEED": "0",
            "BENCHMARK_PLAN": str(plan),
        }

    def nbgrader(self, files):
        name, course = self.assignment.name, self._new_folder()
        shutil.copytree(self._nbgrader_course, course, dirs_exist_ok=True)
        for file in files:
            save(self._for_nbgrader(load(file)), course / "submitted" / file.stem / name / f"{name}.ipynb")
        cost, scores = measure(SCRIPTS / "nbgrader", "autograde", name, cwd=course, env=self.env), {}
        with closing(sqlite3.connect(course / "gradebook.db")) as gradebook:
            for student, cell, points in gradebook.execute(_NBGRADER_SCORES):
                scores.setdefault(student, {})[cell.removeprefix("level-")] = points
        return cost, scores

    def otter(self, files):
        """`otter run` takes one submission, so each pays for its start-up."""
        folder, costs, scores = self._new_folder(), [], {}
        with zipfile.ZipFile(folder / "autograder.zip", "w") as autograder:
            autograder.writestr("otter_config.json", "{}")
            for level in self.assignment.levels:
                cases = "".join(_OTTER_CASE.format(check=check) for check in level.checks)
                autograder.writestr(f"tests/{level.id}.py", _OTTER_HEADER.format(level=level.id) + cases)
            for name, path in self._data().items():
                autograder.write(path, f"files/{name}")
        for file in files:
            copy = save(_for_kernel(load(file)), folder / file.name)
            costs.append(measure(SCRIPTS / "otter", "run", copy, cwd=folder, env=self.env))
            tests = json.loads((folder / "results.json").read_bytes())["tests"]
            scores[file.stem] = {test["name"]: test["score"] for test in tests if "score" in test}
        return Cost(sum(cost.wall for cost in costs), sum(cost.cpu for cost in costs)), scores

    def floor(self, files, seconds):
        folder = self._new_folder()
        self._copy_data(folder)
        code = {f.stem: [c["source"] for c in _own_cells(load(f)) if c["cell_type"] == "code"] for f in files}
        (folder / "code.json").write_text(json.dumps(code))
        program = f"from tests.benchmarks.in_process import floor; floor('code.json', {len(MIX)}, {seconds})"
        run = measure(sys.executable, "-c", program, cwd=folder, env=self.env | {"MPLBACKEND": "agg"})
        found = json.loads(run.stdout.splitlines()[-1])
        return Cost(found["wall"], found["cpu"]), found["scores"]

    @cached_property
    def _nbgrader_course(self):
        name, course = self.assignment.name, self._new_folder()
        (course / "nbgrader_config.py").write_text(_NBGRADER_CONFIG)
        save(
            self._for_nbgrader(handout_notebook(self.assignment)), course / "source" / name / f"{name}.ipynb"
        )
        self._copy_data(course / "source" / name)
        measure(SCRIPTS / "nbgrader", "generate_assignment", name, cwd=course, env=self.env)
        return course

    def _for_nbgrader(self, notebook):
        """One test cell a level, whose value is its partial credit, is the least work for nbgrader."""
        notebook = _for_kernel(notebook)
        for level in self.assignment.levels:
            cell = code_cell(f"in_process.score({level.id!r}, globals())", f"level-{level.id}")
            role = {"grade": True, "solution": False, "locked": True, "schema_version": 3}
            cell["metadata"]["nbgrader"] = role | {"grade_id": cell["id"], "points": level.points}
            notebook["cells"].append(cell)
        return notebook

    def _plan(self):
        def module(check):
            return check.path.stem if check.public else f"solutions.{self.assignment.name}.{check.path.stem}"

        levels = {
            level.id: {
                "forbidden": level.forbidden,
                "checks": {
                    check.id: {"module": module(check), "points": check.points} for check in level.checks
                },
            }
            for level in self.assignment.levels
        }
        classes, methods = map(sorted, self.assignment.interface)
        return {
            "seed": SEED,
            "constants": self.assignment.constants,
            "levels": levels,
            "classes": classes,
            "methods": methods,
        }

    def _data(self):
        return {
            name: path for name, path in self.assignment.handout_files().items() if name.startswith("data/")
        }

    def _copy_data(self, folder):
        if self._data():
            shutil.copytree(self.assignment.handout / "data", folder / "data")

    def _new_folder(self):
        return Path(tempfile.mkdtemp(dir=self.scratch))


def _own_cells(notebook):
    return [cell for cell in notebook["cells"] if not cell["id"].startswith(("demo-", "check-"))]


def _for_kernel(notebook):
    cells = _own_cells(notebook)
    after_setup = 1 + [cell["id"] for cell in cells].index("setup")
    seeding = "from tests.benchmarks import in_process\nin_process.before_answers()"
    cells.insert(after_setup, code_cell(seeding, "seeding"))
    return notebook | {"cells": cells}
