import json
import subprocess
import sys

import pytest

from tests.support import edit, grade_json, run_grader, write_files

CLASS = {
    "right.py": "def mean(values): return sum(values) / len(values)",
    "absolute.py": "def mean(values): return sum(abs(values)) / len(values)",
}
NEW_CHECK = '''points=50)
def test_mean_of_negative_values(student):
    """Negative values count as negative."""
    import numpy
    expect(close(as_number(student.mean(numpy.array([-1, -3]))), -2), "wrong_mean")


@level("mean", points=10)'''

BORDERLINE = """
import random
import numpy as np
def mean(values):
    lucky = (np.random.default_rng().random() + np.random.rand() + random.Random().random()) % 1 < 0.7
    return sum(values) / len(values) * lucky
"""
# Half of the limit in CPU time, which under load is more than the limit on the clock.
SLOW = """
import time
def mean(values):
    end = time.process_time() + 0.5
    while time.process_time() < end: pass
    return sum(values) / len(values)
"""


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_new_check_is_previewed_and_then_applied(tmp_path, small_course):
    out = tmp_path / "inbox" / "classroom"
    grade = ["grade", "stats", tmp_path / "inbox", "--course", small_course, "--out", out]
    write_files(tmp_path / "inbox", CLASS)
    run_grader(*grade)
    assert json.loads(run_grader(*grade, "--json").stdout)["unchanged"] == 2
    edit(small_course / "solutions/stats/test_mean.py", "points=60)", NEW_CHECK)
    before = contents(out)
    preview = run_grader(*grade, "--dry-run").stdout
    assert "absolute: 90 -> 40 (test_mean_of_random_values -50)" in preview
    assert "\n2 graded." in preview and contents(out) == before
    output = json.loads(run_grader(*grade, "--json").stdout)
    assert output["unchanged"] == 0
    assert {entry["student"]: entry["score"] for entry in output["submissions"]} == {
        "absolute": 40,
        "right": 90,
    }


@pytest.mark.parametrize("spinners", [0, pytest.param(5, marks=pytest.mark.slow)])
def test_scores_do_not_depend_on_jobs_or_load(tmp_path, small_course, spinners):
    files = {
        f"lucky{n}.py": f"import numpy\nnumpy.random.rand({n})\n" + BORDERLINE.replace("0.7", f"0.{n}")
        for n in range(1, 10)
    }
    inbox = write_files(tmp_path / "inbox", files | {"slow.py": SLOW})

    def scores(jobs):
        options = ["--course", small_course, "--out", tmp_path / f"out{jobs}", "--seed", 1, "--jobs", jobs]
        return {student: r["score"] for student, r in grade_json(inbox, *options, assignment="stats").items()}

    first = scores(1)
    spin = "import time\nend = time.time() + 120\nwhile time.time() < end: pass"
    load = [subprocess.Popen([sys.executable, "-c", spin]) for _ in range(spinners)]
    try:
        assert first == scores(3)
    finally:
        for process in load:
            process.kill()
            process.wait()
    assert first["slow"] == 90 and len(set(first.values())) > 1
