"""The student's pages in Chromium, against `grader serve` with a one-language course."""

import pytest
from playwright.sync_api import expect

from tests.web.student.browsing import classroom, code_in, press, serious_faults, write
from tests.web.student.studying import HOME, LEVEL, MEDIAN, QUESTION, RIGHT, STATS


@pytest.fixture(scope="module")
def room(small_course_template, tmp_path_factory):
    with classroom(tmp_path_factory.mktemp("class"), "stats", "--course", small_course_template) as room:
        yield room


def tab_to(page, selector):
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    raise AssertionError(f"Tab does not reach {selector}")


def saved(page):
    expect(page.locator(".saving")).to_have_text("Draft saved")


def test_the_whole_assignment_by_keyboard_alone(room):
    page = room.new_student()
    keys, results = page.keyboard, page.locator("#results")
    tab_to(page, ".path a")
    with page.expect_navigation():
        keys.press("Enter")
    tab_to(page, ".ace_scroller")
    keys.press("Enter")
    keys.press("Shift+Home")
    keys.type("print(len(values), 'values')\nreturn sum(values) / count")
    keys.press("Control+Enter")
    expect(results).to_contain_text("3 values")
    expect(page.locator("#progress")).to_contain_text("No attempt counts yet")

    keys.press("Control+Shift+Enter")
    expect(results).to_contain_text("NameError (line 5)")
    expect(page.locator(".ace_gutter-cell.ace_error")).to_have_text("5")
    expect(page.locator("#announcement")).to_contain_text("Not passed")
    assert serious_faults(page) == []

    keys.press("Control+Backspace")
    keys.type(" len(values)")
    expect(page.locator(".error-line")).to_have_count(0)
    keys.press("Control+Shift+Enter")
    expect(page.locator(".tally")).to_contain_text("Attempt 2 counts 90", use_inner_text=True)
    keys.press("Escape")
    tab_to(page, "#onward")
    with page.expect_navigation():
        keys.press("Enter")

    tab_to(page, "textarea")
    keys.type("It adds $x/n$.")
    expect(page.locator("#preview math")).to_be_visible()
    expect(page.locator("#receipt")).to_contain_text("About to be handed in")
    keys.press("Control+Enter")
    expect(page.locator("#receipt")).to_contain_text("Handed in")
    expect(page.locator(".tally")).to_contain_text("Attempt 3 counts")
    assert serious_faults(page) == []


def test_a_draft_survives_a_reload_and_a_lost_connection(room):
    page = room.new_student()
    page.goto(LEVEL)
    write(page, "# typed just before the reload")
    page.reload()
    assert code_in(page) == "# typed just before the reload"

    page.context.set_offline(True)
    write(page, "# typed offline")
    expect(page.locator(".saving")).to_have_text("Not saved yet")
    expect(page.locator(".trouble")).to_be_visible()
    page.context.set_offline(False)
    saved(page)

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route("**/drafts/*", lose_the_reply, times=1)
    write(page, "# stored, but never confirmed")
    expect(page.locator(".saving")).to_have_text("Not saved yet")
    page.keyboard.type(", and more")
    saved(page)

    page.context.set_offline(True)
    write(page, "# offline, and the tab closed")
    context = page.context
    page.close()
    context.set_offline(False)
    page = context.new_page()
    with page.expect_response("**/drafts/*"):
        page.goto(HOME)
    assert "offline, and the tab closed" in context.request.get(f"{STATS}/notebook").text()


def test_two_tabs_never_overwrite_each_other_unasked(room):
    first = room.new_student()
    second = first.context.new_page()
    for page in (first, second):
        page.goto(LEVEL)
    write(first, RIGHT)
    saved(first)
    second.evaluate("dispatchEvent(new Event('focus'))")
    expect(second.locator(".ace_content")).to_contain_text("sum(values)")

    write(first, "# first")
    first.keyboard.press("Control+s")
    saved(first)
    write(second, MEDIAN)
    second.click("#evaluate")
    expect(second.locator(".conflict pre")).to_have_text("# first")
    assert serious_faults(second) == []
    second.get_by_role("button", name="Keep what is in this editor").click()
    expect(press(second, "evaluate")).to_contain_text("Attempt 1 ")

    write(first, "# first, again")
    first.get_by_role("button", name="Take the other").click()
    assert code_in(first) == MEDIAN
    write(first, "# typed just before the reset")
    for button, text in [("Reset", "NotImplementedError"), ("Bring back earlier text", "before the reset")]:
        with first.expect_navigation():
            first.get_by_role("button", name=button).click()
        assert text in code_in(first)


def test_every_page_fits_a_phone_in_chinese_and_in_the_dark(room):
    page = room.new_student(locale="zh-CN", color_scheme="dark", viewport={"width": 360, "height": 700})
    page.goto(LEVEL)
    write(page, MEDIAN)
    expect(press(page, "evaluate")).to_contain_text("未通过")
    attempt = page.get_attribute("#outcome a", "href")
    for address in (HOME, f"{STATS}/", LEVEL, QUESTION, f"{STATS}/attempts/", attempt):
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, address
        assert serious_faults(page) == [], address
