import csv
import shutil
from dataclasses import replace
from urllib.parse import unquote

import pytest

from grader.classroom import grading
from grader.classroom.database import Mark
from grader.classroom.folder import ClassFolder
from grader.reading.model import Intake, Unmatched
from grader.reports import publish as publishing
from grader.reports.publish import publish
from grader.results import Result
from tests.reports.sample_class import Page, assignment_in, both, failure, graded

NASTY = "<script>alert(1)</script>`<img src=x>`{{ 7 * 7 }}\x1b[2J\u202e\x00"
SPELT_OUT = r"{{ 7 * 7 }}\x1b[2J\u202e\x00"
ON_TIME = {"submitted_at": "2030-03-01T08:00:00+00:00"}


def results(assignment):
    shared = failure(
        "off_by_one", "The last value is left out.", call="mean([1, 3])", expected="2", actual="1"
    )
    untouched = failure("not_attempted", "Write spread.", "not_attempted")
    stub = {check.id: untouched for check in assignment.levels[1].checks}
    raised = {"spread_first": failure("exception", "spread raised KeyError")}
    yield graded(assignment, "s-right", name="Student 01", written={"why": "It averages."}, **ON_TIME)
    wrong = graded(assignment, "s-wrong", {"mean_first": shared, "mean_second": shared} | raised, **ON_TIME)
    wrong.levels[1].advice, wrong.notes = [both("Repair mean first.")], [both("Cell 4 was skipped.")]
    yield wrong
    yield graded(assignment, "学生 #甲", {"mean_first": shared} | stub, language="zh", sandboxed=False)
    yield graded(assignment, "s-late", written={"why": "Noise."}, submitted_at="2030-03-02T08:00:00+00:00")
    yield graded(assignment, "s-marked", stub, written={"why": "Less variance."}, **ON_TIME)
    nasty = {"spread_first": failure("exception", NASTY, call=NASTY, expected=NASTY, actual=NASTY)}
    yield graded(assignment, "s-nasty", nasty, name=NASTY, file=NASTY, written={"why": NASTY}, **ON_TIME)
    yield Result("averages", "s-pdf", "unreadable", 90, problem=both("This is a PDF."))
    yield Result("averages", "s-absent", "missing", 90)
    yield replace(
        graded(assignment, "s-error"), status="grader_error", problem=both("A bug."), details="assert SECRET"
    )


MARKS = {
    "s-right": {"why": Mark(10)},
    "s-marked": {
        "why": Mark(7.5, comment="Say why.", outdated=True),
        "spread": Mark(20, comment="By email."),
    },
    "s-nasty": {"why": Mark(0, comment=NASTY)},
}


@pytest.fixture
def assignment(tmp_path):
    return assignment_in(tmp_path)


@pytest.fixture
def folder(tmp_path, assignment, monkeypatch):
    folder = ClassFolder(tmp_path / "class")
    for result in results(assignment):
        folder.save(result)
    folder.settings.write_text(
        '[averages]\ndue = "2030-03-01 12:00"\ntime_zone = "UTC"\nlate_percent_per_day = 10'
    )
    monkeypatch.setattr(grading, "read_marks", lambda *_: MARKS)
    intake = Intake([], [Unmatched(NASTY, both("No student number."))])
    monkeypatch.setattr(publishing, "read_intake", lambda *_: intake)
    publish(folder, assignment)
    return folder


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
    assert not any(character.isdigit() for character in page.text())
    assert not folder.feedback("averages", "s-absent").exists()


def test_feedback_names_nobody_else(folder, assignment):
    students = {result.student for result in results(assignment)}
    for student in students - {"s-absent"}:
        source = feedback(folder, student).source
        assert {other for other in students if other in source} == {student}


def test_what_people_wrote_stays_text_and_no_page_loads_anything(folder):
    assert feedback(folder, "s-nasty").text().count(SPELT_OUT) == 8
    assert SPELT_OUT in report(folder).text("attention-unmatched")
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


def test_a_mistake_that_carries_over_is_counted_once_and_keeps_its_examples(folder, assignment):
    checks = ["mean_first", "mean_second", "spread_first"]
    failures = {check: failure("library", "NumPy did it.", call=f"{check}()", actual="1") for check in checks}
    folder.save(graded(assignment, "s-library", failures))
    publish(folder, assignment)
    assert report(folder).text().count("NumPy did it.") == 1
    examples = "Call mean_first() Actual 1 More examples (1) Call mean_second() Actual 1"
    assert feedback(folder, "s-library").text("mean").endswith(examples)


@pytest.mark.parametrize(
    ("concern", "ending"),
    [
        ("unmatched", "No student number."),
        ("grader_error", "A bug. s-error Details (these may quote hidden checks) assert SECRET"),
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


def test_only_what_changed_is_written_again(folder, assignment):
    def files():
        return {path: path.stat().st_ino for path in folder.root.rglob("*") if path.is_file()}

    folder.save(graded(assignment, "s-pdf", **ON_TIME))
    before = files()
    publish(folder, assignment)
    after = files()
    changed = {path for path in after if after[path] != before.get(path)}
    assert changed == {folder.feedback("averages", "s-pdf"), *folder.reports.iterdir()}
    publish(folder, assignment)
    assert files() == after


def test_a_class_with_no_graded_work_still_gets_a_report(tmp_path, assignment):
    folder = ClassFolder(tmp_path / "empty")
    folder.save(Result("averages", "s-absent", "missing", 90))
    publish(folder, assignment)
    assert "Graded 0 / 1 Mean – / 100" in report(folder).text()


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
