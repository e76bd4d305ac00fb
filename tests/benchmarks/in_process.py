"""The grader's checks, inputs and seeds, run beside the student's code: in a peer's kernel, or as the floor.

A kernel imports this for every submission, so it reads a ready-made plan and leaves the engine unimported.
"""

import importlib
import inspect
import json
import os
import sys
import time
import warnings
from contextlib import redirect_stderr, redirect_stdout, suppress
from io import StringIO
from pathlib import Path
from types import ModuleType

import numpy as np
import psutil

from checkkit.forbidden import forbid
from checkkit.language import handout
from checkkit.notebook import connect
from checkkit.student import Student, StudentError
from grader.judge import seeds
from grader.runtime import randomness

PLAN = json.loads(Path(os.environ["BENCHMARK_PLAN"]).read_bytes())
SEED = PLAN["seed"]
handout()["constants"] = PLAN["constants"]  # A handout has only those of the public checks.
randomness.replace_system_entropy()


def before_answers():
    forbid(())
    randomness.reseed(seeds.for_sandbox(SEED, "loading"))


def passes(level, name, namespace):
    test = getattr(importlib.import_module(PLAN["levels"][level]["checks"][name]["module"]), name)
    fixtures = {
        "student": Student(connect(namespace, PLAN["classes"], PLAN["methods"])),
        "rng": np.random.default_rng(seeds.for_inputs(SEED, name)),
        "seed": seeds.for_class(SEED),
    }
    randomness.reseed(seeds.for_sandbox(SEED, name))
    forbid(tuple(PLAN["levels"][level]["forbidden"]))
    # nbgrader gives a cell nothing if it writes to standard error.
    with warnings.catch_warnings(action="ignore"), redirect_stdout(StringIO()), redirect_stderr(StringIO()):
        try:
            test(**{wanted: fixtures[wanted] for wanted in inspect.signature(test).parameters})
        except (AssertionError, StudentError):
            return False
    return True


def score(level, namespace):
    checks = PLAN["levels"][level]["checks"]
    return round(sum(check["points"] for name, check in checks.items() if passes(level, name, namespace)), 6)


def _grade(cells):
    sys.modules["__main__"] = module = ModuleType("__main__")  # multiprocessing looks functions up here
    before_answers()
    for cell in cells:
        with suppress(Exception), redirect_stdout(StringIO()):
            exec(cell, vars(module))
    return {level: score(level, vars(module)) for level in PLAN["levels"]}


def _cpu_seconds():
    """With that of the worker processes that answers start."""
    workers = sum(sum(child.cpu_times()[:4]) for child in psutil.Process().children(recursive=True))
    return time.process_time() + sum(os.times()[2:4]) + workers


def floor(code_file, block, seconds):
    """After one run to warm up, grade whole blocks of students until the class or the time is over."""
    code, scores = json.loads(Path(code_file).read_bytes()), {}
    _grade(next(iter(code.values())))
    cpu, start = _cpu_seconds(), time.perf_counter()
    for student, cells in code.items():
        scores[student] = _grade(cells)
        if len(scores) % block == 0 and time.perf_counter() - start > seconds:
            break
    print(json.dumps({"wall": time.perf_counter() - start, "cpu": _cpu_seconds() - cpu, "scores": scores}))
