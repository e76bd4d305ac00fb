import pytest

from grader.authoring.kernel import kernel_problems
from grader.authoring.known import known_answers
from tests.support import COURSE, run_grader, solved_notebook


@pytest.mark.parametrize("name", COURSE.names())
def test_validates(name):
    assert f"✓ {name}" in run_grader("validate", name, "--jobs", 1, "--no-kernel").stdout


@pytest.mark.slow
@pytest.mark.parametrize("name", COURSE.names())
def test_validates_in_jupyter_too(name):
    assert f"✓ {name}" in run_grader("validate", name).stdout


def test_a_solved_notebook_passes_its_self_checks_in_jupyter():
    assignment = COURSE.assignment("decision_tree")
    assert not list(kernel_problems(assignment, solved_notebook(assignment, "zh"), "passed"))


@pytest.mark.slow
@pytest.mark.parametrize("name", COURSE.names())
def test_validates_on_200_seeds(name):
    assert "on 200 seeds" in run_grader("validate", name, "--seeds", 200, "--no-kernel").stdout


@pytest.mark.parametrize("name", COURSE.names())
def test_each_level_has_enough_known_answers(name):
    assignment = COURSE.assignment(name)
    answers = known_answers(assignment)
    for level in assignment.levels:
        checks = {check.id for check in level.checks}
        assert sum(answer.right and bool(answer.defines & set(level.names)) for answer in answers) >= 2, (
            level.id
        )
        assert sum(answer.check in checks and bool(answer.says) for answer in answers) >= 3, level.id
        assert any(check.public for check in level.checks), level.id
        # A public check is enough only where it draws its inputs from the class's secret seed.
        assert not all(check.public for check in level.checks) or level.id == "accuracy", level.id
