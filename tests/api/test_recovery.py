"""Processes of the grader die, and no submission pays for it."""

import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from distributed import LocalCluster

import grader
from grader.files import write_atomically
from grader.judge import cluster, pool
from grader.judge.job import Job
from grader.judge.pool import JudgePool
from grader.runtime.inputs import Code
from tests.support import edit, wait_until, write_files

SLOW = "import time\ntime.sleep(0.5)\ndef mean(values):\n    return sum(values) / len(values)\n"


@pytest.fixture
def processes():
    """Finds, by role, the processes that this test has started."""
    earlier = set(psutil.Process().children())

    def find():
        found = {"judge": [], "template": [], "supervisor": [], "sandbox": []}
        for child in set(psutil.Process().children()) - earlier:
            with suppress(psutil.Error):
                if "grader.judge.server" in child.cmdline():
                    found["judge"].append(child)
                elif "grader.sandbox.template" in child.cmdline():
                    found["template"].append(child)
                    found["supervisor"] += child.children()
                    found["sandbox"] += [box for each in child.children() for box in each.children()]
        return found

    return find


def test_whatever_dies_is_replaced_and_its_job_graded_again(small_course, tmp_path, processes):
    work = write_files(tmp_path / "work", {"a.py": SLOW})
    with grader.Judges(grader.Course(small_course).assignment("stats"), jobs=1) as judges:
        assert judges.grade(work).score == 90
        for roles in (["supervisor"], ["judge"], ["template", "supervisor"]):
            with ThreadPoolExecutor(1) as thread:
                running = thread.submit(judges.grade, work)
                wait_until(lambda: processes()["sandbox"])
                found = processes()
                for process in (process for role in roles for process in found[role]):
                    process.kill()
                assert running.result().score == 90
    assert not any(processes().values())
    with pytest.raises(grader.GraderError, match="closed"):
        judges.grade(work)


def test_spare_background_judges_end_and_come_back(small_course, processes, monkeypatch):
    job = Job(Code([(1, SLOW)], {}), "a.py", 0)
    with (
        JudgePool(grader.Course(small_course).assignment("stats"), 1) as judges,
        ThreadPoolExecutor(2) as threads,
    ):
        for _ in range(2):
            verdicts = threads.map(lambda _: judges.grade(job, background=True), range(2))
            assert [verdict.levels[0].score for verdict in verdicts] == [90, 90]
            assert len(processes()["judge"]) == 3
            monkeypatch.setattr(pool, "SPARE_SECONDS", 0)
            judges.end_spare_judges()
            assert len(processes()["judge"]) == 2


def test_a_job_that_kills_two_judges_is_a_grader_error(small_course, tmp_path):
    fatal = "    if student.mean([0]) == 3:\n        __import__('os')._exit(7)\n    values = rng"
    edit(small_course / "solutions/stats/test_mean.py", "    values = rng", fatal)
    write_files(tmp_path, {"fatal.py": "def mean(values): return 3", "right.py": SLOW})
    with grader.Judges(grader.Course(small_course).assignment("stats"), jobs=1) as judges:
        result = judges.grade(tmp_path / "fatal.py")
        assert (result.status, result.score) == ("grader_error", None) and "status 7" in result.details
        assert judges.grade(tmp_path / "right.py").score == 90


def test_a_cluster_without_workers_says_so_waits_and_can_go_on(small_course, tmp_path, monkeypatch, caplog):
    work = write_files(tmp_path / "work", {"a.py": SLOW})
    options = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, local_directory=tmp_path, **options) as local,
        grader.Judges(
            grader.Course(small_course).assignment("stats"), scheduler=local.scheduler_address
        ) as judges,
    ):
        monkeypatch.setattr(cluster, "WORKER_SECONDS", 1)
        local.scale(0)
        wait_until(lambda: not local.scheduler.workers)
        with (
            caplog.at_level(logging.WARNING),
            pytest.raises(grader.GraderError, match="run the same command"),
        ):
            list(judges.grade_all([("key", work)]))
        assert "no workers. Waiting 1 seconds" in caplog.text
        local.scale(1)
        wait_until(lambda: local.scheduler.workers)
        assert judges.grade(work).score == 90


def test_threads_may_write_one_file(tmp_path):
    texts = [str(n % 10) * 10_000 for n in range(400)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda text: write_atomically(tmp_path / "file", text), texts))
    [path] = tmp_path.iterdir()
    assert path.read_text() in texts
