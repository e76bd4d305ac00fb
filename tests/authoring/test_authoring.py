import pytest
from typer.testing import CliRunner

from grader.cli.app import app
from tests.support import edit, run_grader

SOLUTIONS = "solutions/stats"


def test_a_new_assignment_validates(small_course):
    assert "✓ stats: 1 right" in run_grader("validate", cwd=small_course).stdout


MISTAKES = {
    "unclosed marker": (
        "reference.py",
        "    # END SOLUTION\n",
        "",
        "reference.py:8: `# BEGIN SOLUTION` is never",
    ),
    "stray end": ("reference.py", "    # BEGIN SOLUTION\n", "", "reference.py:9: `# END SOLUTION` has no"),
    "unknown level": ("test_mean.py", '@level("mean"', '@level("man"', "test_mean.py:4: unknown level 'man'"),
    "no level": (
        "test_mean.py",
        '@level("mean", points=60)\n',
        "",
        "test_mean.py:4: test_mean_of_random_values needs",
    ),
    "syntax": ("test_mean.py", "size=101)", "size=101", "test_mean.py:7: syntax error"),
    "no import": ("test_mean.py", "\n\n", "\nimport nowhere\n", "test_mean.py:2: ModuleNotFoundError"),
    "bug": ("test_mean.py", "values.mean()", "values.men()", "test_mean.py:10: AttributeError"),
    "no message": (
        "test_mean.py",
        '"median"',
        '"middle"',
        "test_mean.py:9: messages.toml has no [mistakes.middle]",
    ),
    "lax check": ("test_mean.py", "    expect(not", "    return\n    expect(not", "it is wrong, but passes"),
    "strict check": ("test_mean.py", "values.mean()", "values.max()", "it is right, but fails"),
    "other message": (
        "known/mean.py",
        "says=median",
        "says=wrong_mean",
        "should say wrong_mean, but says median",
    ),
    "unknown check": ("known/mean.py", "check=test_mean_of", "check=test", "mean.py:9: unknown check"),
    "toml": ("assignment.toml", 'id = "mean"', "id = mean", "assignment.toml:6: Invalid value"),
    "unknown key": ("assignment.toml", "names =", "name =", "assignment.toml:8: unknown key 'name'"),
    "no translation": ("assignment.toml", '["en"]', '["en", "zh"]', "mistakes.median has no zh translation"),
    "unknown place": ("lesson.en.md", "check: mean", "check: sum", "lesson.en.md:29: unknown level 'sum'"),
    "no place": ("lesson.en.md", "<!-- answer: mean -->", "", "lacks `<!-- answer: mean -->`"),
    "unmarked in a class": (
        "test_mean.py",
        "\n\n",
        "\nclass TestMore:\n    def test_it(self): ...\n",
        "test_mean.py:3: test_it needs @level",
    ),
    "misnamed check": ("test_mean.py", "def test_", "def check_", "test_mean.py:5: the name of a check must"),
    "setup": (
        "reference.py",
        "as np\n",
        "as np\n\nopen('data/x.csv')\n",
        "reference.py:5: the setup cell failed: FileNot",
    ),
    "warm-up": (
        "assignment.toml",
        "languages",
        "warm_up = '1 / 0'\nlanguages",
        "assignment.toml:2: warm_up failed",
    ),
    "f-string": ("test_mean.py", '"median"', 'f"Not {actual}."', "test_mean.py:9: a message is no f-string"),
    "placeholder": ("test_mean.py", '"median"', '"Not {n}."', "test_mean.py:9: nothing fills {n}"),
    "constant": (
        "test_mean.py",
        "101",
        'constant("n")',
        "test_mean.py:7: [constants] in assignment.toml has no",
    ),
    "input": (
        "assignment.toml",
        "names =",
        "inputs = ['mean(']\nnames =",
        "assignment.toml:8: syntax error in",
    ),
    "bad input": (
        "assignment.toml",
        "names =",
        "inputs = ['men(1)']\nnames =",
        "assignment.toml:8: NameError",
    ),
    "choice": (
        "assignment.toml",
        "names =",
        "choices = ['a']\nnames =",
        "assignment.toml:6: a level with `choices`",
    ),
    "tries": (
        "assignment.toml",
        "names =",
        "tries = 0\nnames =",
        "assignment.toml:8: 'tries' must be a whole",
    ),
    "marker in the lesson": (
        "lesson.en.md",
        "### Task",
        "# BEGIN SOLUTION",
        "lesson.en.md:12: `# BEGIN SOLUTION` belongs",
    ),
    "stale": ("lesson.en.md", "Write `mean", "Implement `mean", "stats.ipynb is out of date"),
}


def validate(course, *options):
    """In this process, which has nbgrader imported already."""
    result = CliRunner().invoke(app, ["validate", "--course", str(course), "--jobs", "1", *options])
    assert "Validation failed for stats" in str(result.exception)
    return result.output


@pytest.mark.parametrize("mistake", MISTAKES)
def test_an_authors_mistake_is_reported(small_course, mistake):
    file, old, new, report = MISTAKES[mistake]
    edit(small_course / SOLUTIONS / file, old, new)
    if mistake in ("setup", "warm-up", "bad input"):
        release(small_course)
    told = validate(small_course, "--no-kernel")
    assert report in told and "Traceback" not in told


def release(course):
    assert CliRunner().invoke(app, ["release", "--course", str(course)]).exit_code == 0


def test_a_solution_in_the_handout_is_reported(small_course):
    edit(small_course / SOLUTIONS / "lesson.en.md", "### Task", "return float(np.sum(values) / len(values))")
    release(small_course)
    assert "reference.py:8: this solution stands in" in validate(small_course)


def test_a_demo_that_fails_in_the_kernel_is_reported(small_course):
    (small_course / SOLUTIONS / "demos.py").write_text("# %% broken needs=mean\nmean(None)\n")
    edit(small_course / SOLUTIONS / "lesson.en.md", "## Written", "<!-- demo: broken -->\n## Written")
    release(small_course)
    report = validate(small_course)
    assert "solved en notebook: cell demo-broken raised TypeError" in report and "untouched" not in report
