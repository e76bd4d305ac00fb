"""Every assignment solved on the site, in each language, with a mistake in each level first."""

import re

import pytest
from playwright.sync_api import expect

from grader.authoring.known import known_answers
from grader.texts import number
from tests.support import COURSE, grade_json, solved_notebook
from tests.web.student.browsing import classroom, code_in, press, serious_faults, write

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("assignment", COURSE.assignments(), ids=lambda assignment: assignment.name)
def test_a_student_earns_every_point_and_so_does_their_download(assignment, language, tmp_path):
    solved = {cell["id"]: "".join(cell["source"]) for cell in solved_notebook(assignment, language)["cells"]}
    wrong = [answer for answer in known_answers(assignment) if answer.says in assignment.mistakes]
    with classroom(tmp_path / "class", assignment.name, students=1) as room:
        page = room.new_student(locale=language, color_scheme="dark" if language == "zh" else "light")
        page.click(".go a")
        expect(page.locator(".spinner")).to_have_count(0)
        assert not page.locator(".demo .callout").count() and serious_faults(page) == []
        page.click(".begin a")

        for level in assignment.levels:
            expect(page.locator("h1")).to_have_text(level.title[language])
            right = [solved[f"answer-{name}"] for name in level.names]
            checks = {check.id for check in level.checks}
            mistake = next(each for each in wrong if each.check in checks and each.defines & set(level.names))
            for place, code in enumerate(right):
                write(page, code, place)
            write(page, f"{right[-1]}\n\n\n{mistake.source}", len(right) - 1)
            results = press(page, "evaluate")
            expect(results.locator(".verdict")).not_to_contain_class("passed")
            words = max(re.split(r"\{.*?\}|`", assignment.mistakes[mistake.says][language]), key=len)
            expect(results).to_contain_text(words.strip())

            write(page, right[-1], len(right) - 1)
            assert code_in(page) == right[0]
            assert not press(page, "run").locator(".callout, .failed").count(), results.inner_text()
            expect(page.locator(".demo .placeholder")).to_have_count(0)
            assert not page.locator(".demo .callout").count() and serious_faults(page) == []
            press(page, "evaluate").locator("#onward").click()

        page.fill("textarea", "An answer, with $x^2$. 这是回答。")
        page.click("#hand-in")
        expect(page.locator("[data-state=handed_in]")).to_be_visible()
        expect(page.locator(".tally b")).to_have_text(number(assignment.max_score))
        page.goto(f"/assignments/{assignment.name}/")
        with page.expect_download() as download:
            page.click("a[href$='/notebook']")
        download.value.save_as(tmp_path / "download" / "s1.ipynb")

    options = ("--out", tmp_path / "again", "--jobs", 1)
    (graded,) = grade_json(tmp_path / "download", *options, assignment=assignment.name).values()
    assert graded["score"] == assignment.max_score
