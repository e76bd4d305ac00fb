"""A student who tries to read the hidden inputs out, by every way that code has to speak."""

import json
import re

import numpy as np
import pytest

from grader.classroom.models import Attempt, ClassState
from grader.classroom.opening import class_seed
from grader.classroom.stored_results import load_result
from grader.judge import seeds
from tests.support import edit, solved_with
from tests.web.student.studying import CODE, LEVEL, STATS, evaluate, post, save, submit

FIXED_INPUT = 738_291
# It notes the first value of each hidden input, and tells all that it has seen at every later call.
SPY = """
seen = []
def mean(values):
    if len(values) != 3:
        seen.append(int(values[0] * 1e6) if len(values) > 3 else int(values[0]))
    if not seen:
        return 3
    told = "_".join(map(str, seen))
    print(told)
    {}
"""
WAYS = {
    "error text": "raise ValueError(told)",
    "exception class": "raise type('E' + told, (Exception,), {})()",
    "line number": "exec(compile('\\n' * (seen[0] % 10**6) + '1 / 0', '<cell 3>', 'exec'))",
    "missing name": "eval('x' + told)",
    "returned value": "return told",
    "exit status": "raise SystemExit(told)",
}


@pytest.fixture(autouse=True)
def steady_seed(open_folder):
    ClassState.objects.update(seed="1")


@pytest.fixture
def small_course(small_course):
    """After the seeded hidden check come one with a fixed input, and a seeded one that shows its result."""
    path = small_course / "solutions/stats/test_mean.py"
    edit(path, "points=60", "points=40")
    more = f"""

@level("mean", points=10)
def test_fixed(student):
    expect(close(as_number(student.mean([{FIXED_INPUT}])), {FIXED_INPUT}), "wrong_mean")


@level("mean", points=10)
def test_last(student, rng):
    expect(close(as_number(student.mean([1, 2, 6])), 3), "wrong_mean")
"""
    path.write_text(path.read_text() + more)
    return small_course


def first_value(seed):
    rng = np.random.default_rng(seeds.for_inputs(seed, "test_mean_of_random_values"))
    return int(rng.exponential(size=101)[0] * 1e6)


def test_nothing_of_the_hidden_inputs_reaches_a_page_or_the_api(stats, student):
    for way, line in WAYS.items():
        source, secret, practice = (
            SPY.format(line),
            *map(first_value, (class_seed(), seeds.for_practice(class_seed()))),
        )
        if way == "line number":
            secret, practice = secret % 10**6 + 1, practice % 10**6 + 1
        save(student, CODE, source)
        shown = [post(student, f"{LEVEL}run").text, str(evaluate(student))]
        shown.append(json.dumps(submit(student, solved_with(source, assignment=stats))))
        for attempt in Attempt.objects.order_by("-pk")[:2]:
            assert re.search(rf"(?<!\d){secret}(?!\d)", repr(load_result(attempt))), f"{way} does not work"
            shown += [
                student.get(f"{STATS}/attempts/{attempt.pk}/").text,
                student.get(f"{LEVEL}verdicts/{attempt.pk}").text,
                student.get(f"/api/assignments/stats/attempts/{attempt.pk}", headers=student.bearer).text,
            ]
        shown.append(student.get("/api/assignments/stats/attempts", headers=student.bearer).text)
        shown += [student.get(address).text for address in (LEVEL, f"{STATS}/", f"{STATS}/attempts/")]
        numbers = set(map(int, re.findall(r"\d{3,9}", " ".join(shown))))
        assert not numbers & {secret, FIXED_INPUT}, way
        assert practice in numbers, f"{way}: the student is still helped, with other inputs"
