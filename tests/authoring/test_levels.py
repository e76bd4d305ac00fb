"""Each fact stands once, and a course says how old it and its handout are."""

import csv
import re
import subprocess
import sys

import pytest

import grader
from grader.authoring.contents import staleness
from grader.authoring.known import known_answers
from grader.authoring.release import release
from grader.authoring.requirements import unlisted_packages
from grader.authoring.validation import as_submitted, grade_known_answers
from grader.course.loading import Course
from grader.errors import AuthoringError
from grader.judge.job import Job
from grader.judge.pool import JudgePool
from grader.web.student.pages import pages_of
from tests.authoring.page import PAGE, append, write_rain
from tests.support import code_cell, copy_course, edit, grade_json, run_grader, save, solved_notebook

PUBLIC = """
from checkkit import constant


class TestSize:
    @level("mean", points=10)
    def test_small(self, student):
        "The mean of 1 and 2 is below {{limit}}."
        mean = as_number(student.mean(np.array([1, 2])))
        expect(mean < constant("limit"), "{mean:g} is not below {{limit}}.", mean=mean)
"""


def released(root, name):
    assignment = Course(root).assignment(name)
    release(assignment, assignment.handout)
    return assignment


def text_of(assignment):
    return "\n".join(cell.source for cell in assignment.handout_cells["en"])


def test_a_check_in_a_class_with_its_own_message_and_a_constant(small_course, tmp_path):
    append(small_course / "assignments/stats/public_checks.py", PUBLIC)
    append(small_course / "solutions/stats/assignment.toml", "[constants]\nlimit = 1.75\nsecret = 12345\n")
    edit(small_course / "solutions/stats/assignment.toml", "names =", "points = 30\nnames =")
    edit(small_course / "solutions/stats/lesson.en.md", "Return one number.", "Stay below {{limit}}.")
    stats = released(small_course, "stats")
    assert "Stay below 1.75." in text_of(stats) and [check.points for check in stats.checks] == [9, 3, 18]
    assert "12345" not in (stats.handout / "checkkit/handout.json").read_text("utf-8")

    wrong = "def mean(values): return values.mean() if len(values) > 2 else 2"
    notebook = solved_notebook(stats)
    notebook["cells"] = [cell for cell in notebook["cells"] if cell["id"] == "setup"] + [
        code_cell(wrong, "w")
    ]
    with grader.Judges(stats, jobs=1) as judges:
        [level] = judges.grade(save(notebook, tmp_path / "stats.ipynb")).levels
    assert (level.score, level.messages("en")) == (27, ["2 is not below 1.75."])
    script = f"from checkkit import check\n{wrong}\ncheck('mean')"
    shown = subprocess.check_output([sys.executable, "-Bc", script], cwd=stats.handout, encoding="utf-8")
    assert "✗ The mean of 1 and 2 is below 1.75." in shown and "2 is not below 1.75." in shown


def test_a_level_is_left_out_or_made_a_bonus_by_one_line(tmp_path):
    folder = write_rain(tmp_path) / "solutions/rain"
    edit(folder / "assignment.toml", 'id = "wet"', 'id = "wet"\nskip = true')
    edit(folder / "assignment.toml", 'id = "inches"', 'id = "inches"\nskip = true')
    edit(folder / "assignment.toml", 'id = "draw"', 'id = "draw"\nbonus = true')
    edit(folder / "reference.py", "bar(months, mm)", "bar(months, inches(mm))")
    rain = released(tmp_path, "rain")
    text = text_of(rain)
    assert "| 5. A bar chart | 20 (bonus) |" in text and "**40**" in text and "## Level 4: A report" in text
    assert "wet" not in text.lower() and "return mm / 25.4" in text and "SOLUTION" not in text

    work = save(solved_notebook(rain), tmp_path / "work" / "s1.ipynb")
    [entry] = grade_json(work, "--jobs", 1, assignment="rain", cwd=tmp_path).values()
    assert (entry["score"], entry["max_score"]) == (60, 40)
    run_grader("export", "rain", "--to", "grades.csv", cwd=tmp_path)
    assert ",graded,60,40," in (tmp_path / "grades.csv").read_text("utf-8")
    assert "4. A report" in (tmp_path / "classroom/feedback/s1/rain/rain.html").read_text("utf-8")
    assert [page.number for page in pages_of(rain, "en")] == [0, 1, 4, 5, 6]


def test_a_constant_reaches_the_reference_its_inputs_and_known_answers(tmp_path):
    folder = write_rain(tmp_path) / "solutions/rain"
    append(folder / "assignment.toml", "[constants]\nlimit = 70\n")
    edit(folder / "reference.py", "> 60", "> {{limit}}")
    edit(folder / "assignment.toml", "inches(0)", "inches({{limit}})")
    append(folder / "known/wet.py", "# %% right query\nwet = rain.query('mm > {{limit}}')\n")
    append(folder / "known/wet.py", "# %% wrong sixty check=compare_wet\nwet = rain.query('mm > 60')\n")
    append(tmp_path / "assignments/rain/requirements.txt", "# for the course\nMatplotlib>=3\n")
    rain = released(tmp_path, "rain")
    with JudgePool(rain, 1) as pool:
        found = grade_known_answers(rain, pool, 1, lambda *_: None)
    assert (found.right, found.wrong, found.problems) == (1, 1, [])
    assert unlisted_packages(rain) == ["pandas"]


def test_a_known_answer_may_try_a_check_through_an_earlier_level(tmp_path):
    folder = write_rain(tmp_path) / "solutions/rain"
    edit(folder / "reference.py", "bar(months, mm)", "bar(months, inches(mm))")
    append(
        folder / "known/a.py", "# %% wrong same check=compare_draw says=wrong_plot\ninches = lambda mm: mm\n"
    )
    append(folder / "known/a.py", "# %% wrong fine check=compare_draw\ninches = lambda mm: mm / 25.4\n")
    rain = released(tmp_path, "rain")
    with JudgePool(rain, 1) as pool:
        [problem] = grade_known_answers(rain, pool, 1, lambda *_: None).problems
    assert "fine, seed 0: it is wrong, but passes" in problem


def test_a_level_called_total_has_a_column_of_its_own(tmp_path):
    folder = write_rain(tmp_path) / "solutions/rain"
    for file in ("assignment.toml", "reference.py", "lesson.en.md"):
        (folder / file).write_text((folder / file).read_text().replace("total_mm", "total"))
    work = save(solved_notebook(released(tmp_path, "rain")), tmp_path / "work" / "s1.ipynb")
    grade_json(work, "--jobs", 1, assignment="rain", cwd=tmp_path)
    for _ in range(2):  # The second must know the first for its own.
        run_grader("export", "rain", "--to", "grades.csv", cwd=tmp_path)
    [row] = csv.DictReader((tmp_path / "grades.csv").read_text("utf-8-sig").splitlines())
    assert (row["total"], row["total (part)"]) == ("100", "10")


def test_a_failing_setup_cell_has_its_line_without_the_sandbox_too(tmp_path):
    folder = write_rain(tmp_path) / "solutions/rain"
    edit(folder / "reference.py", "rain = pd", 'print("Loading", flush=True)\nrain = pd')
    rain = released(tmp_path, "rain")
    job = Job.of(as_submitted(rain, solved_notebook(rain)), 0, levels=("report",))
    with JudgePool(rain, 1, confined=False) as pool:
        assert [level.score for level in pool.grade(job).levels] == [20]
    (rain.handout / "data/rain.csv").unlink()
    told = r"reference\.py:5: the setup cell failed: FileNotFoundError"
    with JudgePool(rain, 1, confined=False) as pool, pytest.raises(AuthoringError, match=told):
        pool.grade(job)


@pytest.mark.parametrize(
    ("file", "old", "new", "report"),
    [
        (
            "assignment.toml",
            "inches(0)",
            "inches(total_mm)",
            "toml:17: this input would show students the right",
        ),
        (
            "assignment.toml",
            'inputs = ["inches',
            '# ["inches',
            "toml:14: level 'inches' needs calls to compare",
        ),
        ("assignment.toml", "points = 10", "", "toml:4: level 'total_mm' has no check"),
        ("reference.py", "total_mm =", "total_mm = wet =", "py:6: give total_mm and wet a solution each"),
        ("reference.py", 'typical = "b"', "def typical(): ...", "py:35: put `# BEGIN SOLUTION` and"),
        ("reference.py", "> 60", "> {{limt}}", "py:11: [constants] in assignment.toml has no 'limt'"),
        ("assignment.toml", "inches(0)", "inches(constant('limit'))", "toml:17: `constant` is for checks"),
        ("assignment.toml", 'id = "inches"', 'id = "inchs"', "assignment.toml asks for inchs, which is not"),
        ("lesson.en.md", "level: wet", "levle: wet", "md:11: unknown mark 'levle'. Use: level,"),
        ("lesson.en.md", "level: wet", "level: dry", "md:11: unknown level 'dry'"),
        ("lesson.en.md", "60 mm", "{{limt}} mm", "md:12: [constants] in assignment.toml has no 'limt'"),
    ],
)
def test_a_mistake_in_the_short_form_has_its_line(tmp_path, file, old, new, report):
    folder = write_rain(tmp_path) / "solutions/rain"
    append(folder / "assignment.toml", "[constants]\nlimit = 60\n")
    edit(folder / file, old, new)
    with pytest.raises(AuthoringError, match=re.escape(report)):
        released(tmp_path, "rain")


def test_a_stock_level_is_left_out_with_its_known_answers(tmp_path):
    edit(
        copy_course(tmp_path) / "solutions/random_forest/assignment.toml",
        'id = "accuracy"',
        'id = "accuracy"\nskip = true',
    )
    forest = released(tmp_path, "random_forest")
    assert forest.max_score == 80 and 'check("accuracy")' not in text_of(forest)
    assert {answer.check for answer in known_answers(forest)} <= {"", *(check.id for check in forest.checks)}


def test_the_pages_check_catches_the_pages_wrong_answer():
    from grader import checkkit
    from grader.checkkit.notebook import connect
    from grader.checkkit.student import Student

    example = re.search(r"### Checks\n.*?```python\n(.*?)```", PAGE, re.DOTALL)[1]
    exec(example.replace("from checkkit", f"from {checkkit.__name__}"), names := {})
    rng = names["np"].random.default_rng(0)

    def run(rows):
        student = Student(connect({"bootstrap_sample": lambda X, y: (X[rows], y[rows])}, (), ()))
        names["test_some_row_is_drawn_twice"](student, rng)

    run(rng.integers(200, size=200))
    with pytest.raises(AssertionError, match="no_duplicates"):
        run(rng.permutation(200))


def test_a_course_records_its_format(small_course):
    course = Course(small_course)
    course.record.unlink()
    assert course.format == 1
    released(small_course, "stats")
    assert course.format == 2
    course.record.write_text("format = 3\n")
    with pytest.raises(AuthoringError, match=r"course\.toml:1: this course has format 3.*Upgrade"):
        course.assignment("stats")


@pytest.mark.parametrize(
    ("file", "old", "new", "stale"),
    [
        ("assignments/stats/checkkit/runner.py", "import", "import ", "runner.py is older"),
        ("solutions/stats/lesson.en.md", "Write", "Define", "stats.ipynb is older"),
        ("solutions/stats/messages.toml", "sum divided", "total divided", "handout.json is older"),
        ("solutions/stats/lesson.en.md", "check: mean", "check: sum", "cannot be made"),
        ("solutions/stats/test_mean.py", "101", "103", ""),
    ],
)
def test_a_stale_handout_is_known(small_course, file, old, new, stale):
    edit(small_course / file, old, new)
    told = staleness(Course(small_course).assignment("stats"))
    assert stale in told and bool(told) == bool(stale)


def test_grade_says_so_without_nbgrader(small_course, tmp_path):
    work = save(solved_notebook(Course(small_course).assignment("stats")), tmp_path / "s1.ipynb")
    edit(small_course / "solutions/stats/lesson.en.md", "Write", "Define")
    command = [sys.executable, "-X", "importtime", "-m", "grader"]
    told = run_grader("grade", "stats", work, "--jobs", 1, cwd=small_course, command=command).stderr
    assert "Run `grader release stats`" in told and not re.search(r"\| +nbgrader$", told, re.MULTILINE)
