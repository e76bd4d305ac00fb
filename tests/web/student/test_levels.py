"""Run, Evaluate, and the attempts that they leave."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from grader.authoring.release import release
from grader.classroom.attempts import decide
from grader.classroom.grades import grade_for
from grader.classroom.models import AssignmentState, Attempt, Person
from grader.classroom.visibility import release_marks
from grader.course.loading import Course
from tests.classroom.small_class import enter_mark, hand_in
from tests.support import edit, solved_with
from tests.web.student.studying import (
    ANSWER,
    CODE,
    HOME,
    LEVEL,
    MEDIAN,
    QUESTION,
    RAISES,
    RIGHT,
    STATS,
    draft,
    evaluate,
    post,
    read,
    save,
    set_dates,
    submit,
    words,
)


def days_ago(days):
    return f"{datetime.now(UTC) - timedelta(days=days):%Y-%m-%d %H:%M}"


def run(client, code):
    save(client, CODE, code)
    reply = post(client, f"{LEVEL}run").json()
    return reply["pieces"]["output"], reply["errors"]


def test_evaluate_names_the_mistake_marks_the_line_and_the_best_attempt_counts(
    site, stats, student, other_student, staff
):
    assert "Not attempted" in evaluate(student)["verdict"]
    shown = evaluate(student, f"x = 1\n# %%\n{RAISES}")
    assert "raised NameError (line 8)" in shown["verdict"]
    assert {(editor, line) for editor, line, _ in shown["errors"]} == {(CODE, 8)}
    shown = evaluate(student, RIGHT)
    assert "Level passed!" in shown["verdict"] and "On to the written question" in shown["verdict"]
    assert "This attempt counts, with 90 points" in shown["outcome"]
    shown = evaluate(student, MEDIAN)
    assert "median" in shown["verdict"] and "Level passed" not in shown["verdict"]
    assert "Attempt 3 is the one that counts, with 90 points" in shown["outcome"]
    assert grade_for(site.folder, stats, student.person).total == 90
    assert "1 of 1 levels passed" in read(student, HOME) and "0 of 1 levels" in read(other_student, HOME)
    assert "Attempt 3 Counts" in read(student, f"{STATS}/attempts/")

    best = Attempt.objects.order_by("pk")[2].pk
    assert "sum ( values ) / len" in read(student, f"{STATS}/attempts/{best}/")
    for other in (other_student, staff):
        for address in (f"{STATS}/attempts/{best}/", f"{LEVEL}verdicts/{best}", f"{LEVEL}totals/{best}"):
            assert other.get(address).status_code == 404
        assert post(other, f"{STATS}/restore", source=best).status_code == 404
        assert "No attempts yet" in read(other, f"{STATS}/attempts/")
    post(student, f"{STATS}/restore", source=best)
    assert draft(student, CODE)["text"] == RIGHT
    assert "Level passed!" in evaluate(staff, RIGHT)["verdict"]

    decide(Attempt.objects.order_by("pk")[3], "pin")
    assert "Attempt 4 Counts: your instructor's choice" in read(student, f"{STATS}/attempts/")


def test_no_page_shows_a_hidden_input_before_the_marks_are_released(site, stats, student):
    evaluate(student, "def mean(values):\n    raise ValueError(f'<{values[0]}>')")
    attempt = Attempt.objects.get().pk

    def quoted():
        verdict = student.get(f"{LEVEL}verdicts/{attempt}").json()
        shown = [words(verdict["pieces"]["verdict"]), str(verdict["errors"])]
        return set(
            re.findall(r"<\d\.\d+>", " ".join([*shown, read(student, f"{STATS}/attempts/{attempt}/")]))
        )

    examples = quoted()
    release_marks(site.folder, stats)
    assert len(examples) == len(quoted()) == 1 and examples != quoted()


@pytest.fixture
def with_demos(small_course):
    (small_course / "solutions/stats/demos.py").write_text(
        "# %% data\nimport random\nnumbers = [1, 5]\nprint('fixed', random.SystemRandom().random())\n\n"
        "# %% bar needs=mean\nimport matplotlib.pyplot as plt\nplt.bar([0], [mean(numbers)])\nplt.show()\n"
    )
    (small_course / "assignments/stats/dot.png").write_bytes(b"\x89PNG")
    lesson = small_course / "solutions/stats/lesson.en.md"
    edit(lesson, "<!-- setup -->", "<!-- setup -->\n<!-- demo: data -->\n![A dot](dot.png)")
    edit(lesson, "<!-- check: mean -->", "<!-- check: mean -->\n<!-- demo: bar -->")
    release(Course(small_course).assignment("stats"), small_course / "assignments/stats")


def test_run_shows_prints_errors_and_plots_and_is_no_attempt(with_demos, student, other_student):
    assert "Press Run" in read(student, LEVEL)
    made = student.get(f"{STATS}/demos/demo-data").json()["demo"]
    assert "fixed 0." in made and words(made) in read(other_student, f"{STATS}/")
    assert f'src="{STATS}/pictures/dot.png"' in student.get(f"{STATS}/").text
    assert student.get(f"{STATS}/pictures/dot.png").getvalue() == b"\x89PNG"
    for address in ("demos/demo-bar", "demos/setup", "pictures/public_checks.py", "pictures/../dot.png"):
        assert student.get(f"{STATS}/{address}").status_code == 404

    html, errors = run(student, f"{RIGHT}print('<b>', mean([2, 4]))")
    assert "&lt;b&gt; 3.0" in html and 'src="data:image/png;base64,' in html and not errors
    assert "✓ The lesson" in html and "fixed" not in html and "Next:" not in html
    html, errors = run(student, RAISES)
    assert "got 3" in html and errors == [[CODE, 6, "NameError: name 'count' is not defined"]]
    html, errors = run(student, "\ndef mean(values)\n    return 1")
    assert errors == [[CODE, 2, "SyntaxError: expected ':'"]] and "Public checks" not in html
    html, _ = run(student, "from IPython.display import *\ndisplay(HTML('<script>'), SVG('<svg></svg>'))")
    assert "<script" not in html and "<svg" not in html
    assert not Attempt.objects.exists()


def test_lateness_is_told_before_it_costs(site, stats, student, other_student):
    Person.objects.filter(student="s2").update(section="B")
    late = f'due = "{days_ago(1.5)}"\nlate_percent_per_day = 10\n'
    set_dates(site, f'{late}[stats.sections.B]\ndue = "{days_ago(-5.5)}"')
    assert "an attempt made now loses 20 points" in read(student, LEVEL)
    assert "5 days left" in read(other_student, HOME) and "loses" not in read(other_student, LEVEL)
    assert "70 points in all. That is after a late penalty of 20" in evaluate(student, RIGHT)["outcome"]

    set_dates(site, f'{late}closes = "{days_ago(1)}"\n[stats.extensions]\ns2 = "3 days"')
    assert "has closed" in read(student, LEVEL) and "After closing" in read(student, f"{STATS}/attempts/")
    assert post(student, f"{LEVEL}evaluate").status_code == 403
    assert post(student, f"{LEVEL}run").status_code == 200
    assert "With your extension" in read(other_student, HOME)
    assert "This attempt counts, with 90" in evaluate(other_student, RIGHT)["outcome"]


def test_an_assignment_is_listed_only_once_it_is_open(site, student, staff):
    assert "stats" in read(student, HOME)
    set_dates(site, f'opens = "{days_ago(-1)}"')
    assert "No assignment is open yet" in read(student, HOME) and student.get(LEVEL).status_code == 404
    set_dates(site, "")
    AssignmentState.objects.update(opened_at=None)
    assert "No assignment is open yet" in read(student, HOME) and "stats" in read(staff, HOME)
    site.for_students = False
    assert staff.get(LEVEL).status_code == 404


def test_work_from_elsewhere_fills_an_untouched_editor_and_is_offered_to_any_other(
    site, stats, student, other_student
):
    hand_in(site.folder, stats, ["s1", "s2"], None, {"ours.py": MEDIAN})
    assert draft(student, CODE)["text"] == draft(other_student, CODE)["text"] == MEDIAN
    save(student, CODE, "half done")
    assert "newer than this draft" not in read(student, LEVEL)
    newer = submit(other_student, solved_with(assignment=stats))["id"]
    assert "Attempt 2 is newer than this draft" in read(student, LEVEL)
    assert draft(student, CODE)["text"] == "half done"
    listed = read(student, f"{STATS}/attempts/")
    assert "Student 01 · Student 02" in listed and "submit()" in listed and "by your instructor" in listed
    post(student, f"{STATS}/restore", source=newer, cell=CODE)
    assert "np.sum(values)" in draft(student, CODE)["text"]


def test_marks_show_nowhere_until_they_are_released(site, stats, student):
    evaluate(student, RIGHT)
    save(student, ANSWER, "It drags the mean up.")
    evaluate(student, MEDIAN)
    last = Attempt.objects.latest("pk").pk
    addresses = [HOME, f"{STATS}/", LEVEL, QUESTION, f"{STATS}/attempts/", f"{STATS}/attempts/{last}/"]

    def everything():
        return [read(student, address) for address in [*addresses, f"{LEVEL}totals/{last}"]]

    before = everything()
    # With the level overridden, the latest attempt is the one that counts.
    enter_mark(site.folder, stats, "s1", "mean", 81, comment="Too **slow**")
    enter_mark(site.folder, stats, "s1", "outliers", 7.5, comment="Say $why$", shared=True)
    assert everything() == before

    release_marks(site.folder, stats)
    home, overview, level, question, attempts, *_ = everything()
    assert "88.5" in home and "Attempt 2 Counts" in attempts
    assert "Trying again" in before[1] and "Trying again" not in overview
    assert "Too slow" in overview and "Too slow" in level
    assert "7.5 / 10 It drags the mean up." in question and "Say w h y" in question
    assert post(student, f"{LEVEL}evaluate").status_code == 403
