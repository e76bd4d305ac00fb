import csv
import shlex
import shutil
from dataclasses import replace
from urllib.parse import unquote

import pytest

from grader.classroom.attempts import decide
from grader.classroom.grades import class_grades
from grader.classroom.models import Notice, Person, Unassigned
from grader.reports.publish import publish as publish_grades
from grader.results import Place, Result
from tests.classroom.small_class import enter_mark, hand_in, person
from tests.reports.sample_class import Page, assignment_in, both, failure, graded, notebook

NASTY = "<script>alert(1)</script>`<img src=x>`{{ 7 * 7 }}\x1b[2J\u202e\x00"
SPELT_OUT = r"{{ 7 * 7 }}\x1b[2J\u202e\x00"
ON_TIME, LATE, TOO_LATE = (f"2030-03-0{day}T08:00:00+00:00" for day in (1, 2, 9))
SETTINGS = """
[averages]
due = "2030-03-01 12:00"
closes = "2030-03-08"
time_zone = "UTC"
late_percent_per_day = 10
"""
NO_CODE = {"work.py": "pass"}
PDF = Result("averages", "unreadable", 90, problem=both("This is a PDF."))


@pytest.fixture
def assignment(tmp_path):
    return assignment_in(tmp_path)


@pytest.fixture
def add(open_folder, assignment):
    def add(student, result, time=ON_TIME, files=NO_CODE, **facts):
        return hand_in(open_folder, assignment, student, result, files, time=time, **facts)

    return add


@pytest.fixture
def folder(open_folder, assignment, add):
    open_folder.settings.write_text(SETTINGS)
    shared = failure(
        "off_by_one", "The last value is left out.", call="mean([1, 3])", expected="2", actual="1"
    )
    untouched = failure("not_attempted", "Write spread.", "not_attempted")
    stub = {check.id: untouched for check in assignment.levels[1].checks}
    raised = {"spread_first": failure("exception", "spread raised KeyError")}
    add("s-right", graded(assignment, written={"why": "It averages."}))
    wrong = graded(assignment, {"mean_first": shared, "mean_second": shared} | raised)
    wrong.levels[1].advice, wrong.notes = [both("Repair mean first.")], [both("Cell 4 was skipped.")]
    add("s-wrong", wrong)
    add("学生 #甲", graded(assignment, {"mean_first": shared} | stub, language="zh", sandboxed=False), None)
    add("s-late", graded(assignment, written={"why": "Noise."}), LATE)
    add("s-marked", graded(assignment, stub, written={"why": "Less."}))
    nasty = {"spread_first": failure("exception", NASTY, call=NASTY, expected=NASTY, actual=NASTY)}
    add("s-nasty", graded(assignment, nasty, file=NASTY, written={"why": NASTY}))
    add("s-pdf", PDF)
    add(
        "s-error",
        replace(graded(assignment), status="grader_error", problem=both("A bug."), details="SECRET"),
    )
    person("s-absent", listed=True)
    person("s-nasty", name=NASTY)
    enter_mark(open_folder, assignment, "s-right", "why", 10)
    enter_mark(open_folder, assignment, "s-marked", "why", 7.5, comment="Say why.")
    enter_mark(open_folder, assignment, "s-marked", "spread", 20, comment="By email.")
    enter_mark(open_folder, assignment, "s-nasty", "why", 0, comment=NASTY)
    add("s-marked", graded(assignment, stub, written={"why": "Less variance."}))
    Notice.objects.create(assignment="averages", path=NASTY, reason=both("No student number."))
    publish(open_folder, assignment)
    return open_folder


def publish(folder, assignment):
    publish_grades(folder, assignment, class_grades(folder, assignment))


def feedback(folder, student):
    return Page(folder.feedback("averages", student))


def report(folder, name="averages.html"):
    return Page(folder.reports / name)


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


def test_what_people_wrote_stays_text_and_no_page_loads_anything(folder):
    assert feedback(folder, "s-nasty").text().count(SPELT_OUT) == 8
    assert SPELT_OUT in report(folder).text("attention-notices")
    for path in folder.root.rglob("*.html"):
        page = Page(path)
        assert not {tag for tag, _ in page.tags} & {"script", "img", "link", "iframe"}
        assert not set(page.source) & set("\x1b\x00\u202e")
        assert "url(" not in page.source


def test_the_report_sums_up_the_class(folder):
    page = report(folder)  # The totals are 30, 45, 72.5, 75, 80 and 100.
    assert "Graded 6 / 9 Mean 67.1 / 100 Median 73.8 / 100 Without a score 3" in page.text()
    assert "0 10 20 30 1 40 1 50 60 70 2 80 1 90 1 100" in page.text()
    assert "Mean 67% Spread 33%" in page.text()


def test_the_report_counts_a_mistake_once_for_each_student(folder):
    text = report(folder).text()
    assert "2 33% Mean The last value is left out. s-wrong 学生 #甲 2 33% Spread For example:" in text
    assert "Write spread." not in text


def test_a_mistake_that_carries_over_is_counted_once_and_keeps_its_examples(folder, assignment, add):
    checks = ["mean_first", "mean_second", "spread_first"]
    failures = {check: failure("library", "NumPy did it.", call=f"{check}()", actual="1") for check in checks}
    add("s-library", graded(assignment, failures))
    publish(folder, assignment)
    assert report(folder).text().count("NumPy did it.") == 1
    examples = "Call mean_first() Actual 1 More examples (1) Call mean_second() Actual 1"
    assert feedback(folder, "s-library").text("mean").endswith(examples)


@pytest.mark.parametrize(
    ("concern", "ending"),
    [
        ("notices", "No student number."),
        ("grader_error", "A bug. s-error Details (these may quote hidden checks) SECRET"),
        ("unsandboxed", "score. 学生 #甲"),
        ("unreadable", "This is a PDF. s-pdf"),
        ("missing", "export. s-absent"),
        ("pending", "Why s-late"),
        ("outdated", "Why s-marked"),
        ("late", "10 points. s-late"),
        ("untimed", "applied. 学生 #甲"),
    ],
)
def test_the_report_lists_what_needs_attention(folder, concern, ending):
    text = report(folder).text(f"attention-{concern}")
    assert text.startswith("1 ")
    assert text.endswith(ending)


@pytest.mark.parametrize("name", ["averages.html", "averages.zh.html"])
def test_the_report_links_to_its_translation_and_to_every_feedback_page(folder, name):
    links = [link for link in report(folder, name).links() if not link.startswith("#")]
    targets = {(folder.reports / unquote(link.split("#")[0])).resolve() for link in links}
    assert targets == {
        path.resolve()
        for path in folder.root.rglob("*.html")
        if path.name != name or "feedback" in path.parts
    }


def test_the_table_has_a_row_for_each_student(folder):
    with (folder.reports / "averages.csv").open(encoding="utf-8-sig", newline="") as file:
        assert len(list(csv.DictReader(file))) == 9


def test_only_what_changed_is_written_again(folder, assignment, add):
    def files():
        return {path: path.stat().st_ino for path in folder.root.rglob("*") if path.is_file()}

    add("s-pdf", graded(assignment))
    before = files()
    publish(folder, assignment)
    after = files()
    changed = {path for path in after if after[path] != before.get(path)}
    assert changed == {
        folder.feedback("averages", "s-pdf"),
        folder.result_file("averages", "s-pdf"),
        *folder.reports.iterdir(),
    }
    publish(folder, assignment)
    assert files() == after


def test_a_class_with_no_graded_work_still_gets_a_report(open_folder, assignment):
    person("s-absent", listed=True)
    publish(open_folder, assignment)
    assert "Graded 0 / 1 Mean – / 100" in report(open_folder).text()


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


def test_the_report_lists_what_happened_to_attempts_that_do_not_count(folder, assignment, add):
    add("s-right", PDF, origin="notes.pdf")
    add("s-wrong", Result("averages", "grader_error", 90, problem=both("A bug."), details="SECRET"))
    add("s-closed", graded(assignment), TOO_LATE, origin="closed.ipynb")
    add("s-late", None)
    rivals = graded(assignment, file="final.ipynb", rivals=["hw.ipynb"])
    add(["s1", "s2"], rivals, origin="s1_s2.zip", lms={"named_group": True})
    publish(folder, assignment)
    page = report(folder)
    assert page.text("attention-ignored").endswith("This is a PDF. (notes.pdf) s-right")
    assert "A bug. s-error s-wrong" in page.text("attention-grader_error")
    assert page.text("attention-too_late").endswith("closed.ipynb s-closed")
    assert page.text("attention-waiting").endswith("s-late")
    assert page.text("attention-rivals").endswith("final.ipynb counts. Other answers are in hw.ipynb. s1 s2")
    assert page.text("attention-named_group").endswith("s1_s2.zip s1 s2")
    assert "s-closed" not in page.text("attention-missing")
    assert "came too late" in feedback(folder, "s-closed").text()


def test_unassigned_files_come_first_with_commands_that_survive_a_shell(folder, assignment):
    name = "it's $HOME `x`.ipynb"
    Unassigned.objects.create(assignment="averages", path=name, facts={}, reason={}).likely.add(
        person("学生 #甲")
    )
    publish(folder, assignment)
    page = report(folder)
    assert page.text().index(name) < page.text().index("Graded")
    command = page.text("unassigned").partition("If it belongs to 学生 #甲: ")[2]
    assert shlex.split(command) == [
        "grader",
        "assign",
        "averages",
        "1",
        "学生 #甲",
        "--out",
        str(folder.root),
    ]
    assert folder.command("mark averages") in page.text("attention-pending")


def test_each_section_has_a_report_of_its_own(folder, assignment):
    for student, section in (("s-right", "一班/A"), ("s-late", "一班/a"), ("s-wrong", "B")):
        person(student, section=section)
    publish(folder, assignment)
    page = report(folder)
    assert page.text("sections").endswith("B 1 / 1 45 一班/a 2 / 2 90")
    _, link = (link for link in page.links() if "section-" in link)
    own = report(folder, unquote(link))
    assert "Graded 2 / 2 Mean 90" in own.text() and "s-wrong" not in own.source
    Person.objects.update(section="")
    publish(folder, assignment)
    assert not list(folder.reports.glob("*section*"))


def test_in_a_phone_sized_browser_the_report_leads_to_feedback(folder):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium or Chrome")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": 360, "height": 700}
        )
        page.goto((folder.reports / "averages.html").as_uri())
        page.get_by_role("link", name="中文").click()
        playwright.expect(page.locator("#mistakes")).to_have_text("常见错误")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.locator("table").get_by_role("link", name="学生 #甲").click()
        playwright.expect(page.locator(".total b")).to_have_text("30")
        page.goto(folder.feedback("averages", "s-nasty").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        passed_check = page.get_by_text("mean public")
        assert not passed_check.is_visible()
        page.emulate_media(media="print")
        assert page.locator("#mean").bounding_box()["height"] > 100
