"""The assignment of docs/authors.md, solved on the site."""

import pytest
from playwright.sync_api import expect

from grader.authoring.reference import read_reference
from grader.authoring.release import release
from grader.course.loading import Course
from tests.authoring.page import write_rain
from tests.web.student.browsing import classroom, press, write


@pytest.mark.slow
def test_each_kind_of_answer_is_solved_in_a_browser(tmp_path):
    rain = Course(write_rain(tmp_path / "course")).assignment("rain")
    release(rain, rain.handout)
    with classroom(tmp_path / "class", "rain", "--course", rain.root, students=1) as room:
        page = room.new_student()
        for name, answer in read_reference(rain).answers.items():
            page.goto(f"/assignments/rain/levels/{name}/")
            write(page, answer)
            expect(press(page, "run")).to_contain_text("answered")
            expect(page.locator("#results img")).to_have_count(int(name == "draw"))
            expect(press(page, "evaluate").locator(".verdict.passed")).to_be_visible()
        expect(page.locator(".tally b")).to_have_text("100")
