"""A student at a real browser."""

from contextlib import contextmanager

from playwright.sync_api import expect

from grader.classroom.keys import issue_key, sign_in_link
from grader.classroom.opening import open_class
from tests.classroom.small_class import person
from tests.web.visitors import axe_faults, chromium, serving, signed_in_page

expect.set_options(timeout=120_000)


class Classroom:
    def __init__(self, browser, address, keys):
        self.browser, self.address, self.keys, self.faults = browser, address, keys, []

    def new_student(self, **options):
        """Signed in, in a browser of their own. Script errors and requests to other hosts become faults."""
        page = signed_in_page(
            self.browser, sign_in_link(self.address, self.keys.pop()), base_url=self.address, **options
        )
        context = page.context
        context.set_default_timeout(120_000)
        context.on("weberror", lambda error: self.faults.append(error.error))
        context.on("console", lambda said: "Content Security" in said.text and self.faults.append(said.text))
        context.on("request", lambda sent: sent.url.startswith(self.address) or self.faults.append(sent.url))
        return page


@contextmanager
def classroom(root, *arguments, students=4):
    with open_class(root, create=True):
        keys = [issue_key(person(f"s{number}", name=f"Student 0{number}")) for number in range(students)]
    with serving("serve", *arguments, "--out", root, "--jobs", 1) as server, chromium() as browser:
        room = Classroom(browser, server.address, keys)
        yield room
        assert room.faults == []


def code_in(page, place=0):
    return page.locator(".ace_editor").nth(place).evaluate("element => ace.edit(element).getValue()")


def write(page, code, place=0):
    """As by pasting over all that is there."""
    page.locator(".ace_editor").nth(place).click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(code)


def press(page, button):
    """Run or Evaluate, and wait for all that it brings. Gives the results."""
    with page.expect_response(f"**/{button}"):
        page.click(f"#{button}")
    results = page.locator("#results")
    expect(results.locator("#outcome a" if button == "evaluate" else ".label, .urgent")).to_be_visible()
    return results


def serious_faults(page):
    return [fault for fault in axe_faults(page) if fault[1] in ("serious", "critical")]
