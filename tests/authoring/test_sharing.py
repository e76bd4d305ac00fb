"""A `shared` helper runs once for a submission, and no check can tell whether it was the first to ask."""

import pytest

from grader.authoring.release import release
from grader.authoring.validation import as_submitted
from grader.course.loading import Course
from grader.judge.job import Job
from grader.judge.pool import JudgePool
from tests.support import solved_with

CHECKS = '''
from checkkit import fail, shared


@shared
def drawn(student):
    return student.mean([1])


@level("mean")
def test_first(student):
    """One."""
    fail("median", actual=drawn(student), expected=student.mean([2])[1])


@level("mean")
def test_second(student):
    """Two."""
    fail("median", expected=student.mean([2])[1], actual=drawn(student))


@level("mean")
def test_third(student):
    """Three."""
    fail("median", actual=drawn(student)[1], expected=student.mean([2])[1])
'''
COUNTING = """
import random
calls = []
def mean(values):
    calls.append(values)
    return len(calls), random.randrange(10**9)
"""


@pytest.fixture
def grade(small_course):
    checks = small_course / "solutions/stats/test_mean.py"
    checks.write_text(checks.read_text() + CHECKS)
    release(stats := Course(small_course).assignment("stats"), stats.handout)
    work = as_submitted(stats, solved_with(COUNTING, assignment=stats))
    with JudgePool(stats, 1) as pool:
        yield lambda *only: pool.grade(Job.of(work, 1, only=only)).levels[0].checks


def test_checks_share_one_call_and_fare_the_same_alone(grade):
    first, second, third = grade("test_first", "test_second", "test_third")
    assert first.actual == second.actual
    assert second.call == "mean([1])"
    assert first.expected != third.expected
    assert grade("test_third") == [third]
