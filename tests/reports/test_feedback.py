"""A student's feedback page."""

from grader.classroom.attempts import decide
from grader.classroom.models import Person
from grader.results import Place
from tests.classroom.small_class import enter_mark
from tests.reports.published import LATE, PDF, TOO_LATE, feedback, publish
from tests.reports.sample_class import failure, graded, notebook


def test_feedback_shows_each_check_and_says_a_shared_message_once(folder):
    page = feedback(folder, "s-wrong")
    assert "45 / 100 0 of 2 levels passed" in page.text("header")
    assert page.text("mean") == (
        "1. Mean Not passed 15 / 45 ✓ mean public public 15 / 15 ✗ mean first hidden 0 / 15 "
        "✗ mean second hidden 0 / 15 The last value is left out. Call mean([1, 3]) Expected 2 Actual 1"
    )
    assert "Repair mean first." in page.text("spread")
    assert "Cell 4 was skipped." in page.text()
    assert page.text("why") == "Why 0 / 10 No answer was found."


def test_feedback_shows_marks_comments_and_overrides(folder):
    page = feedback(folder, "s-marked")
    assert "72.5 / 100" in page.text("header")
    assert "points to 20. The checks gave 0. Instructor's comment By email." in page.text("spread")
    assert page.text("why").startswith("Why 7.5 / 10 Less variance.")
    assert page.text("why").endswith("may mark it again. Instructor's comment Say why.")


def test_feedback_shows_the_penalty_and_what_is_still_to_be_marked(folder):
    page = feedback(folder, "s-late")
    assert "Your total is 90 − 10 = 80." in page.text()
    assert "worth up to 10 more" in page.text()
    assert page.text("why") == "Why To be marked – / 10 Noise."


def test_feedback_is_in_the_language_of_the_notebook(folder):
    page = feedback(folder, "学生 #甲")
    assert ("html", {"lang": "zh-Hans"}) in page.tags
    assert "中文：The last value is left out. 调用 mean([1, 3]) 预期输出 2 实际输出 1" in page.text("mean")


def test_work_without_a_score_gets_the_reason_and_no_number(folder):
    assert "This is a PDF." in feedback(folder, "s-pdf").text()
    page = feedback(folder, "s-error")
    assert "A bug." in page.text()
    assert "SECRET" not in page.source
    assert not any(character.isdigit() for character in page.text().partition("Submitted")[0])
    assert not folder.feedback("averages", "s-absent").exists()


def test_feedback_names_nobody_else(folder):
    students = {each.student for each in Person.objects.all()}
    for student in students - {"s-absent"}:
        source = feedback(folder, student).source
        assert {other for other in students if other in source} == {student}


def test_feedback_shows_the_levels_own_code_and_the_line_that_raised(open_folder, assignment, add):
    cells = [
        "def total(xs):\n    return xs['<b>']",
        "def mean(xs):\n    return total(xs)",
        "from aid import *",
    ]
    aid = "import math\n\ndef unused():\n    pass\n\ndef spread(xs):\n" + "    xs += 1\n" * 500 + "    1 / 0"
    failures = {
        "mean_first": failure("exception", place=Place("work.ipynb", 1, 2), expected=" ", actual="None"),
        "spread_first": failure("exception", place=Place("aid.py", 0, 507)),
    }
    files = {"work.ipynb": notebook(*cells), "aid.py": aid}
    add("s1", graded(assignment, failures, file="work.ipynb"), files=files)
    publish(open_folder, assignment)
    page = feedback(open_folder, "s1")
    assert page.text("code-mean") == (
        "Your code · work.ipynb · cell 1 def total(xs): return xs['<b>'] "
        "Your code · work.ipynb · cell 2 def mean(xs): return total(xs)"
    )
    assert page.text("code-spread").startswith("Your code · aid.py · in part xs += 1")
    assert page.text("mark") == "return xs['<b>'] 1 / 0"
    assert [attributes["data-line"] for tag, attributes in page.tags if tag == "mark"] == ["2", "507"]
    assert "Expected" not in page.text() and "unused" not in page.text()


def test_answers_and_comments_are_markdown_with_formulas(open_folder, assignment, add):
    add("s1", graded(assignment, written={"why": "It is **small**: $\\sigma^2/n$"}))
    enter_mark(open_folder, assignment, "s1", "why", 5, comment="- See [this](javascript:alert(1))")
    publish(open_folder, assignment)
    page = feedback(open_folder, "s1")
    assert (page.text("strong"), page.text("math")) == ("small", "σ 2 / n")
    assert page.text("li").startswith("See") and not any("script" in link for link in page.links())


def test_feedback_says_which_attempt_counts_and_why(folder, assignment, add):
    flawed = {"mean_first": failure("off_by_one")}
    first = add(["s1", "s2"], graded(assignment, flawed, written={"why": "Noise."}))
    for result, time in ((graded(assignment), LATE), (PDF, LATE), (graded(assignment), TOO_LATE)):
        add(["s1", "s2"], result, time)
    publish(folder, assignment)
    page = feedback(folder, "s2")
    assert "Group: s1, s2" in page.text("header")
    assert "Attempt 2 of 4 counts: it has the highest total" in page.text()
    assert page.text("why").endswith("Noise. This answer is from attempt 1.")
    assert page.text("your-attempts") == (
        "Attempt 1 2030-03-01 08:00 UTC 75 points from the checks. "
        "Attempt 2 2030-03-02 08:00 UTC 90 points from the checks. This one counts. "
        "Attempt 3 2030-03-02 08:00 UTC No work on this assignment could be read in it. "
        "Attempt 4 2030-03-09 08:00 UTC Handed in after the assignment had closed."
    )
    decide(first, "pin")
    publish(folder, assignment)
    assert "Attempt 1 of 4 counts: your instructor chose it." in feedback(folder, "s1").text()


def test_an_attempt_whose_time_was_corrected_is_one_attempt_to_the_student(folder, assignment, add):
    decide(add("s1", graded(assignment), None), "exclude")
    add("s1", graded(assignment))
    publish(folder, assignment)
    assert "Attempt" not in feedback(folder, "s1").text()
