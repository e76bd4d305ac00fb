import json
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support import GRADER, processes_under, run_grader, wait_until, write_files

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="these use POSIX signals")

QUICK = "def mean(values): return sum(values) / len(values)\n"
SLOW = f"import os, time\nos.fork()\ntime.sleep(0.3)\n{QUICK}"
STUDENTS = 10


@pytest.fixture
def command(tmp_path, small_course):
    inbox = write_files(tmp_path / "inbox", {f"s{number}.py": SLOW for number in range(STUDENTS)})
    return ["grade", "stats", inbox, "--course", small_course, "--out", tmp_path / "out", "--json"]


def start(command, **options):
    # A shell's background job inherits a Ctrl-C that is ignored, which a terminal's command does not.
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(
        [*GRADER, *map(str, command)], start_new_session=True, text=True, **pipes, **options
    )


def stored(tmp_path):
    return [json.loads(path.read_bytes()) for path in tmp_path.glob("out/results/stats/*.json")]


def assert_whole(tmp_path, output):
    assert [entry["score"] for entry in output["submissions"]] == [90] * STUDENTS
    assert len(list(tmp_path.glob("out/feedback/*/stats/stats.html"))) == STUDENTS
    with closing(sqlite3.connect(tmp_path / "out/class.db")) as record:
        assert record.execute("SELECT count(*) FROM classroom_attempt").fetchall() == [(STUDENTS,)]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_nothing_and_goes_on(tmp_path, command, how):
    temporary = write_files(tmp_path / "tmp", {})
    with start([*command, "--jobs", 1], env=os.environ | {"TMPDIR": str(temporary)}) as run:
        wait_until(lambda: len(stored(tmp_path)) >= 2)
        assert len(processes_under(temporary)) >= 4
        os.killpg(run.pid, how)
        assert "Traceback" not in run.communicate()[1]
    assert run.returncode != 0
    wait_until(lambda: not processes_under(temporary))
    assert not list(temporary.glob("grader-*"))
    finished = stored(tmp_path)
    assert 2 <= len(finished) < STUDENTS and {result["score"] for result in finished} == {90}
    output = json.loads(run_grader(*command).stdout)
    assert output["unchanged"] in (len(finished), len(finished) + 1)  # The record is written first.
    assert_whole(tmp_path, output)


FULL_DISK = """
import errno, os
sync = os.replace
def replace(partial, path):
    if str(path).endswith("results/stats/s4.json"):
        raise OSError(errno.ENOSPC, "No space left on device")
    sync(partial, path)
os.replace = replace
"""


def test_a_full_disk_is_named_and_loses_nothing(tmp_path, command):
    system = os.environ | {
        "PYTHONPATH": str(write_files(tmp_path / "system", {"sitecustomize.py": FULL_DISK}))
    }
    assert "The disk is full" in run_grader(*command, "--jobs", 1, env=system, status=1).stderr
    assert sorted(path.name for path in tmp_path.glob("out/results/stats/*")) == [
        f"s{n}.json" for n in range(4)
    ]
    output = json.loads(run_grader(*command).stdout)
    assert output["unchanged"] == 5  # The record has the result whose file could not be written.
    assert_whole(tmp_path, output)


def test_two_runs_at_once_grade_each_submission_once(tmp_path, command):
    outputs = [json.loads(run.communicate()[0]) for run in [start(command), start(command)]]
    assert sorted(output["unchanged"] for output in outputs) == [0, STUDENTS]
    for output in outputs:
        assert_whole(tmp_path, output)
