"""Validation holds a wrong answer to its points, and a demo to its own names."""

from typer.testing import CliRunner

from grader.authoring.lesson import read_lesson
from grader.authoring.reference import read_reference
from grader.cli.app import app
from grader.course.loading import Course
from tests.support import edit

LUCKY_CHECK = '''

@level("mean", points=1)
def test_on_some_seeds(student, rng):
    """Only a lopsided sample shows the median."""
    values = np.array([1.0, 2.0, rng.choice([3.0, 9.0])])
    expect(close(as_number(student.mean(values)), values.mean()), "wrong_mean")
'''


def validate(course):
    runner = CliRunner()
    runner.invoke(app, ["release", "--course", str(course)])
    options = ["--course", str(course), "--jobs", "1", "--no-kernel", "--seeds", "5"]
    return runner.invoke(app, ["validate", *options])


def test_points_that_follow_the_seed_fail_unless_threads_race(small_course):
    checks = small_course / "solutions/stats/test_mean.py"
    checks.write_text(f"import numpy as np\n{checks.read_text()}{LUCKY_CHECK}")
    assert "Make test_on_some_seeds catch it always or never" in " ".join(
        validate(small_course).output.split()
    )
    edit(small_course / "solutions/stats/known/mean.py", "says=median", "says=median races")
    assert validate(small_course).exit_code == 0


def test_a_wrong_answer_must_lose_what_it_says(small_course):
    edit(small_course / "solutions/stats/known/mean.py", "says=median", "says=median loses=1")
    assert "it should lose 1 points, but loses" in " ".join(validate(small_course).output.split())


def test_what_it_loses_holds_when_its_level_is_reweighted(small_course):
    edit(small_course / "solutions/stats/known/mean.py", "says=median", "says=median loses=90")
    edit(small_course / "solutions/stats/assignment.toml", "names =", "points = 7\nnames =")
    assert validate(small_course).exit_code == 0


def test_a_demo_leaves_only_the_names_that_it_keeps(small_course):
    folder = small_course / "solutions/stats"
    (folder / "demos.py").write_text(
        "# %% sizes keeps=total\nimport math\n\nn = 3\ntotal = math.factorial(n)\n"
    )
    edit(folder / "lesson.en.md", "<!-- setup -->", "<!-- setup -->\n<!-- demo: sizes -->")
    assignment = Course(small_course).assignment("stats")
    [demo] = [
        cell for cell in read_lesson(assignment, read_reference(assignment), "en") if cell.role == "demo"
    ]
    names = {"n": "the student's"}
    exec(demo.source, names)
    assert (names["n"], names["total"]) == ("the student's", 6)
