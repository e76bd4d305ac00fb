"""Attempts as they arrive: none is lost, none waits for another's endless loop, and each is graded right."""

import json
import os
import threading
from urllib.request import Request, urlopen

import pytest
from distributed import LocalCluster

from grader.api import Judges
from grader.classroom.grades import grade_for
from grader.classroom.keys import issue_key
from grader.classroom.models import Attempt, StoredResult
from grader.classroom.opening import class_seed
from grader.classroom.stored_results import load_result
from grader.course.loading import Course
from grader.errors import NoSandbox, Refusal
from grader.evaluation import admission, grading, service, warm
from grader.evaluation.scheduling import Lane, Scheduler
from grader.evaluation.service import Evaluator
from grader.judge.job import RunJob
from grader.runtime.inputs import Code
from tests.classroom.small_class import person
from tests.support import FOREST, edit, solved_with, wait_until
from tests.web.visitors import serving

RIGHT = "def mean(values):\n    return sum(values) / len(values)"
THREE = "def mean(values):\n    return 3"
ENDLESS = "def mean(values):\n    while True:\n        pass"


def evaluate(evaluator, assignment, student, source, level="mean"):
    """Gives a function that waits for what the student is shown."""
    student = person(student)
    attempt = evaluator.evaluate(student, assignment, {"work.py": source.encode()}, level)

    def shown(wait=600, **options):
        return evaluator.verdict(student, assignment, attempt, level, wait=wait, **options)

    return shown


def test_the_level_comes_first_but_the_points_are_those_of_a_whole_run(open_folder, monkeypatch):
    """This vote is wrong only once level 1 has run, so its level alone passes."""
    stateful = """
_sample, _vote, _calls = bootstrap_sample, majority_vote, []
def bootstrap_sample(X, y):
    _calls.append(1)
    return _sample(X, y)
def majority_vote(predictions):
    return None if _calls else _vote(predictions)
"""
    notebook = solved_with()
    next(cell for cell in notebook["cells"] if cell["id"] == "answer-majority_vote")["source"] += stateful
    student, may_go_on, complete = person("s1"), threading.Event(), grading.Grading._complete
    monkeypatch.setattr(grading.Grading, "_complete", lambda *given: may_go_on.wait(600) and complete(*given))
    with Evaluator(open_folder, lambda _: FOREST, jobs=1) as evaluator:
        attempt = evaluator.evaluate(student, FOREST, {"a.ipynb": json.dumps(notebook).encode()}, "vote")
        first = evaluator.verdict(student, FOREST, attempt, "vote", wait=600)
        may_go_on.set()
        whole = evaluator.verdict(student, FOREST, attempt, "vote", wait=600, complete=True)
    assert not first.complete and [(each.id, each.status) for each in first.result.levels] == [
        ("vote", "passed")
    ]
    with Judges(FOREST, jobs=1) as judges:
        batch = judges.grade(open_folder.files(FOREST.name, attempt.digest), seed=class_seed())
    assert whole.complete and whole.result.score == batch.score < 90
    assert load_result(attempt) == batch


def test_in_a_rush_the_total_after_a_pass_is_first(open_folder, warm_judges, monkeypatch):
    stats = warm_judges.assignment
    started, complete, may_go_on = [], grading.Grading._complete, threading.Event()

    def note(self, key, owner, lane):
        started.append(key)
        complete(self, key, owner, lane)

    monkeypatch.setattr(grading.Grading, "_complete", note)
    monkeypatch.setattr(grading, "PATIENCE", dict.fromkeys(Lane, 60))
    monkeypatch.setattr(service, "Judges", lambda *_, **__: warm_judges)
    with Evaluator(open_folder, lambda _: stats, jobs=1, catching_up=False) as evaluator:
        evaluator._scheduler.submit(Lane.QUICK, 0, lambda: may_go_on.wait(600))
        for number, source in enumerate([THREE, THREE, RIGHT]):
            evaluate(evaluator, stats, f"s{number}", source)
        may_go_on.set()
        wait_until(lambda: StoredResult.objects.count() == 3)
    saved = [load_result(Attempt(pk=key)).score for key in started]
    assert saved == [90, 30, 30]


def test_endless_loops_give_way_and_still_get_their_verdict(site, stats):
    loops = [evaluate(site.evaluator, stats, f"loop{n}", ENDLESS) for n in range(2)]
    right = evaluate(site.evaluator, stats, "s1", RIGHT)
    wait_until(lambda: any(loop(wait=0).slow for loop in loops))
    assert right().result.score == 90
    assert any(loop(wait=0).result is None for loop in loops)
    check = loops[0]().result.levels[0].checks[0]
    assert (check.outcome, check.place.line in (2, 3)) == ("timeout", True)


def test_right_code_that_is_slow_keeps_its_points_at_a_low_priority(site, stats):
    slow = (
        f"import os, time\ntime.sleep(0.7)\nassert os.getpriority(0, 0) >= max(10, {os.getpriority(0, 0)})\n"
    )
    shown = evaluate(site.evaluator, stats, "s1", f"{slow}low = True\n{RIGHT} * low")
    assert shown().result.score == shown(complete=True).result.score == 90


def test_an_attempt_outlives_a_killed_server_with_its_time(open_folder, small_course):
    key, stats = issue_key(person("s1")), Course(small_course).assignment("stats")
    arguments = ["serve", "stats", "--out", open_folder.root, "--course", small_course, "--jobs", 1]
    with serving(*arguments) as server:
        body = f"import time\ntime.sleep(1)\n{RIGHT}".encode()
        request = Request(
            f"{server.address}/api/assignments/stats/attempts", body, {"Authorization": f"Bearer {key}"}
        )
        threading.Thread(target=pytest.raises, args=[OSError, urlopen, request]).start()
        wait_until(Attempt.objects.exists)
        server.kill()
    assert not StoredResult.objects.exists()
    time = Attempt.objects.get().time
    with serving(*arguments):
        wait_until(StoredResult.objects.exists)
    grade = grade_for(open_folder, stats, person("s1"))
    assert (grade.total, grade.attempt.time) == (90, time)


def test_changed_graders_regrade_the_counting_attempts_first(site, stats, monkeypatch, caplog):
    attempts = [
        evaluate(site.evaluator, stats, "s1", source)(complete=True).attempt
        for source in (RIGHT, THREE, THREE)
    ]
    saved, save = [], grading.save_result
    monkeypatch.setattr(grading, "save_result", lambda *given: (save(*given), saved.append(given[0])))
    edit(stats.folder / "test_mean.py", "values.mean()", "values.men()")
    wait_until(lambda: caplog.text.count("AttributeError: 'numpy") >= 3 and "attempt 2 " in caplog.text)
    assert not saved and load_result(attempts[0]).score == 90
    edit(stats.folder / "test_mean.py", "values.men()", "values.max()")
    wait_until(lambda: len(saved) == 3)
    assert saved == [attempts[0], attempts[2], attempts[1]]
    assert load_result(attempts[0]).score == 30


def test_when_nothing_can_be_graded_the_attempt_waits(site, stats, monkeypatch, caplog):
    def no_sandbox(*_, **__):
        raise NoSandbox("this kernel has no Landlock")

    with monkeypatch.context() as patch:
        patch.setattr(service, "Judges", no_sandbox)
        shown = evaluate(site.evaluator, stats, "s1", RIGHT)
        assert shown().result is shown(complete=True).result is None
    assert caplog.text.count("cannot be graded for now: this kernel") == 1
    monkeypatch.setattr(warm, "SECONDS_AFTER_A_FAILURE", 0)
    wait_until(lambda: shown().result)
    assert shown().result.score == 90


def test_a_run_shows_prints_and_costs_no_attempt(site, stats, monkeypatch):
    job = RunJob(Code([(1, RIGHT)], {}), [(2, "print(mean([1, 2]))")])
    assert site.evaluator.run(person("s1"), stats, job).cells[0].outputs[0]["text"] == "1.5\n"
    assert not Attempt.objects.exists()
    monkeypatch.setattr(admission, "WAITS_A_PERSON", 0)
    with pytest.raises(Refusal, match="earlier runs"):
        site.evaluator.run(person("s1"), stats, job)


def test_the_same_site_grades_on_a_cluster(open_folder, small_course, tmp_path):
    stats = Course(small_course).assignment("stats")
    options = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, local_directory=tmp_path, **options) as cluster,
        Evaluator(open_folder, lambda _: stats, scheduler=cluster.scheduler_address) as evaluator,
    ):
        shown = evaluate(evaluator, stats, "s1", THREE)
        assert shown().examples == {"test_mean_of_random_values"}
        assert shown(complete=True).result.score == 30
        assert (
            evaluator.run(None, stats, RunJob(Code([], {}), [(1, "print(7)")])).cells[0].outputs[0]["text"]
            == "7\n"
        )
        assert cluster.scheduler.n_tasks == 4


def test_the_order_of_tasks():
    scheduler, started, release = Scheduler(cores=1), [], threading.Event()

    def submit(lane, owner, name):
        scheduler.submit(lane, owner, lambda: (started.append(name), release.wait(60)))

    submit(Lane.QUICK, 1, "first")
    submit(Lane.REGRADE, 0, "regrade")
    submit(Lane.WHOLE, 1, "whole")
    submit(Lane.QUICK, 1, "second")
    submit(Lane.QUICK, 2, "another's")
    for number in range(3):
        submit(Lane.SLOW_WHOLE, number, "loop")
    wait_until(lambda: len(started) == 2)
    assert sorted(started) == ["first", "loop"]
    release.set()
    wait_until(lambda: len(started) == 8)
    assert [name for name in started if name != "loop"] == [
        "first",
        "another's",
        "second",
        "whole",
        "regrade",
    ]


def test_a_days_allowance_comes_back(open_folder, monkeypatch):
    now, student, gate = [0.0], person("s1"), admission.Admission()
    monkeypatch.setattr(admission.time, "monotonic", lambda: now[0])
    for _ in range(admission.BYTES_A_DAY // admission.ATTEMPT_BYTES):
        gate.admit_attempt(student, admission.ATTEMPT_BYTES)
        now[0] += 60
    with pytest.raises(Refusal, match="500 MB within a day") as refusal:
        gate.admit_attempt(student, 1)
    now[0] += refusal.value.retry_after
    gate.admit_attempt(student, 1)
