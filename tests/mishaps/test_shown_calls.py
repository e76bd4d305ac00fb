"""A call in feedback is one that fails, and can be pasted and run."""

import numpy as np
import pytest

from grader.checkkit import StudentError, call_each, expect, repeat
from grader.checkkit.expectations import Mistake
from grader.checkkit.explanations import explain
from grader.checkkit.notebook import connect
from grader.checkkit.student import Student
from tests.mishaps.students import FIRST_EXTRA_CELL, followed_by, said

CODE = """
import numpy as np
def inverse(x): return 1 / x
def refuse(*given, **named): raise ValueError(given, named)
def outer(x): return [inverse(item) for item in x]
class Mean:
    def __init__(self, extra): self.extra = extra
    def fit(self, y): self.mean = y.mean()
    def predict(self): return self.mean + self.extra
"""


def explained(check):
    exec(CODE, namespace := {})
    connection = connect(namespace, {"Mean"}, {"fit", "predict"})
    with pytest.raises((Mistake, StudentError)) as caught:
        check(Student(connection))
    return explain(caught.value, connection)


def diagnosing(student):
    try:
        student.inverse(0)
    except StudentError:
        expect(student.inverse(2) != 0.5, "only_zero")


def looping(student):
    for result in call_each(student.inverse, [(1,), (-2,), (4,)]):
        expect(result > 0, "negative")


def on_the_whole(student):
    expect(sum(call_each(student.inverse, [(1,), (2,)])) == 1, "sum")


def with_an_object(student):
    model = student.Mean(1)
    model.fit(np.array([1, 3]))
    model.predict()
    expect(model.predict() == 2, "wrong")


def with_another_object_between(student):
    student.Mean(0)
    model, other = student.Mean(1), student.Mean(2)
    model.fit(np.array([1]))
    other.fit(np.array([3]))
    expect(model.predict() == 0, "wrong")


@pytest.mark.parametrize(
    ("check", "call"),
    [
        (diagnosing, "inverse(0)"),
        (looping, "inverse(-2)"),
        (on_the_whole, ""),
        (lambda student: call_each(student.inverse, [(1,), (0,), (2,)]), "inverse(0)"),
        (lambda student: repeat(student.inverse, 3, 0), "inverse(0)"),
        (lambda student: student.refuse(np.zeros(1000)), ""),
        (with_an_object, "model = Mean(1); model.fit(np.array([1, 3])); model.predict()"),
        (
            with_another_object_between,
            "model = Mean(1); model_2 = Mean(2); model.fit(np.array([1])); model_2.fit(np.array([3]));"
            " model.predict()",
        ),
    ],
)
def test_the_call_is_the_one_that_failed(check, call):
    assert explained(check).call == call


@pytest.mark.parametrize(
    "value",
    [
        np.array([[0.1 + 0.2, np.nan], [-np.inf, 1e-300]]),
        np.array(["松树", "it's"]),
        np.array([1, "a"], dtype=object),
        np.arange(3, dtype=np.uint8),
        np.zeros((0, 3)),
        {1: (np.array([True]),)},
    ],
)
def test_a_pasted_call_gives_the_same_inputs(value):
    source = explained(lambda student: student.refuse(value, named=value)).call
    given, named = eval(source, {"np": np, "refuse": lambda *given, **named: (given, named)})
    with np.printoptions(precision=17):
        assert repr((given, named)) == repr(((value,), {"named": value}))


def test_a_comprehension_is_no_helper():
    assert explained(lambda student: student.outer([0])).values["helper"] == "inverse"
    assert "helper" not in explained(lambda student: student.outer(None)).values


def test_counting_as_the_vote_is_shown_a_call_that_raises(grade):
    vote = "def majority_vote(p): return np.array([np.bincount(votes).argmax() for votes in p.T])"
    [level] = grade(followed_by(vote), levels=["vote"]).levels
    calls = [check.call for check in level.checks if check.call]
    exec(vote, namespace := {"np": np})
    assert calls
    for call in calls:
        with pytest.raises((ValueError, TypeError)):
            eval(call, namespace)


def test_an_error_in_a_helper_names_the_helper_and_its_line(grade):
    work = followed_by("def winner(votes):\n    return 1 / 0", "def majority_vote(p):\n    return winner(p)")
    message = said(grade(work, levels=["vote"]))[0]
    place = f"(cell {FIRST_EXTRA_CELL}, line 2)"
    assert message.startswith(f"winner, which majority_vote uses, raised ZeroDivisionError {place}")


def test_endless_recursion_is_named_even_if_a_library_hides_it(grade):
    vote = """
    def majority_vote(p):
        try:
            np.unique(p)
        except RecursionError:
            raise TypeError("cannot compare") from None
        return majority_vote(p)
    """
    assert "the recursion never ends" in said(grade(followed_by(vote), levels=["vote"]))[0]


def test_large_values_that_look_alike_show_where_they_differ():
    names = np.array(["oak"] * 60)
    found = explained(lambda _: expect(False, "wrong", expected=names, actual=[*names[:-1], "oa"]))
    assert (found.expected, found.actual) == ("[59]: 'oak'", "[59]: 'oa'")
