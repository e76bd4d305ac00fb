"""Systems with less than this one has, made by changing what the sandbox's own process is told."""

import os
import subprocess
import sys

import pytest

import grader
from grader.sandbox.canary import ESCAPES, refuse_escapes
from tests.support import grade_json, run_grader, write_files

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these imitate other Linux kernels")

HONEST = "def mean(values): return sum(values) / len(values)\n"
WITH_POOL = """
import multiprocessing, os
def mean(values):
    try:
        os.kill(os.getppid(), 0)
    except PermissionError:
        with multiprocessing.Pool(2) as pool:
            return sum(pool.map(float, values)) / len(values)
"""


def system_where(folder, source):
    return os.environ | {"PYTHONPATH": str(write_files(folder / "system", {"sitecustomize.py": source}))}


def options(folder, course, source=HONEST):
    return [write_files(folder / "inbox", {"s1.py": source}), "--course", course, "--out", folder / "out"]


def test_without_landlock_grade_refuses_and_the_courses_own_code_runs(tmp_path, small_course):
    system = system_where(
        tmp_path, "import py_landlock\npy_landlock.get_abi_version = lambda: open('/no/landlock')"
    )
    refusal = run_grader("grade", "stats", *options(tmp_path, small_course), env=system, status=1)
    assert "switched off or blocked" in refusal.stderr and "--no-sandbox" in refusal.stderr
    assert "5.13" not in refusal.stderr
    assert not list(tmp_path.glob("out/results/*/*"))
    validated = run_grader("validate", "--no-kernel", cwd=small_course, env=system)
    assert "Notice: no sandbox" in validated.stderr and "✓ stats" in validated.stdout


def test_no_sandbox_needs_no_fork_and_still_stops_a_loop(tmp_path, small_course):
    system = system_where(tmp_path, "import os\ndel os.fork")
    write_files(tmp_path / "inbox", {"s2.py": "def mean(values):\n    while True: pass"})
    results = grade_json(*options(tmp_path, small_course), "--no-sandbox", assignment="stats", env=system)
    assert [(r["score"], r["levels"][0]["status"], r["sandboxed"]) for r in results.values()] == [
        (90, "passed", False),
        (0, "timeout", False),
    ]


def test_the_canary_notices_confinement_that_does_nothing(tmp_path, small_course):
    system = system_where(tmp_path, "import py_landlock\npy_landlock.restrict_self = lambda *_: None")
    refusal = run_grader("grade", "stats", *options(tmp_path, small_course), env=system, status=1)
    assert f"could read {small_course}" in refusal.stderr.replace(", and ", " could ")


def test_the_oldest_landlock_confines_and_serves_a_pool(tmp_path, small_course):
    system = system_where(tmp_path, "import py_landlock\npy_landlock.get_abi_version = lambda: 1")
    results = grade_json(*options(tmp_path, small_course, WITH_POOL), assignment="stats", env=system)
    assert (results["s1"]["score"], results["s1"]["sandboxed"]) == (90, True)


def test_libraries_on_pythonpath_can_be_used_but_not_the_course_beside_them(
    tmp_path, small_course, monkeypatch
):
    write_files(small_course / "averages", {"__init__.py": "", "plain.py": HONEST})
    write_files(small_course / "class", {"seed": "1"})
    monkeypatch.chdir(small_course)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([".", "solutions", "solutions/stats"]))
    answer = """
import importlib, importlib.util
importlib.invalidate_caches()
from averages.plain import mean as theirs
assert not any(map(importlib.util.find_spec, ["solutions", "stats", "reference"]))
def mean(values): return theirs(values)
"""
    stats, secrets = (
        grader.Course(small_course).assignment("stats"),
        [small_course, small_course / "class/seed"],
    )
    with grader.Judges(stats, jobs=1, secrets=secrets) as judges:
        result = judges.grade(write_files(tmp_path / "work", {"mine.py": answer}))
    assert (result.score, result.notes) == (90, [])


def test_the_canary_notices_libraries_that_cannot_be_read(tmp_path, small_course, monkeypatch):
    source = """
import pathlib, joblib, grader.sandbox.readable as readable
library = pathlib.Path(joblib.__file__).resolve()
paths = readable.readable_paths()
readable.readable_paths = lambda: [path for path in paths if not library.is_relative_to(path)]
"""
    monkeypatch.setenv("PYTHONPATH", system_where(tmp_path, source)["PYTHONPATH"])
    stats = grader.Course(small_course).assignment("stats")
    with (
        pytest.raises(grader.NoSandbox, match="could not read") as refusal,
        grader.Judges(stats, jobs=1) as judges,
    ):
        judges.grade(write_files(tmp_path / "work", {"mine.py": HONEST}))
    assert "virtual environment" in refusal.value.advice


def test_unconfined_the_canary_makes_every_escape(tmp_path):
    def unconfined(*targets):
        script = f"{ESCAPES}\nprint(*escapes(*{targets!r}), sep='\\n')"
        return subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()

    every = "could read .* write outside .* signal .* network, .* leave .* mode$"
    with pytest.raises(grader.NoSandbox, match=every):
        refuse_escapes(unconfined, [tmp_path])
