"""The class report."""

import shlex
import shutil
from urllib.parse import unquote

import pytest

from grader.classroom.models import Person, Unassigned
from grader.results import Result
from tests.classroom.small_class import person
from tests.reports.published import PDF, TOO_LATE, feedback, publish, report
from tests.reports.sample_class import both, failure, graded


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


def test_a_class_with_no_graded_work_still_gets_a_report(open_folder, assignment):
    person("s-absent", listed=True)
    publish(open_folder, assignment)
    assert "Graded 0 / 1 Mean – / 100" in report(open_folder).text()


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
