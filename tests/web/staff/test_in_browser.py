"""`grader mark`, as markers use it."""

import base64
import shlex
from urllib.parse import urlsplit

import pytest

from grader.classroom.keys import issue_key, sign_in_link
from grader.classroom.models import Comment, Mark
from grader.classroom.opening import start_assignment
from grader.course.loading import Course
from tests.classroom.small_class import person
from tests.support import code_cell
from tests.web.staff.sample_work import BASE, points_of, submit
from tests.web.visitors import axe_faults, chromium, serving, signed_in_page

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)


@pytest.fixture
def stats(open_folder, small_course):
    assignment = Course(small_course).assignment("stats")
    start_assignment(open_folder, assignment)
    return assignment


def enter(page, text):
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def test_two_markers_mark_one_class_through_a_restart(open_folder, stats):
    for student in "abcde":
        submit(open_folder, stats, student, f"Answer **{student}**")
    keys = [issue_key(person(f"t{n}", name=f"Marker 0{n}", is_staff=True)) for n in (1, 2)]
    command = shlex.split(open_folder.command("mark stats"))[1:]
    last = f"{BASE}marking/outliers/{person('e').pk}"
    with chromium() as browser:
        with serving(*command) as server:
            links = [sign_in_link(server.address, key, f"{BASE}marking/outliers/next") for key in keys]
            one, two = (signed_in_page(browser, link) for link in links)
            expect(one.locator("#answer")).to_have_text("Answer a")
            expect(two.locator("#answer")).to_have_text("Answer b")
            enter(one, "1/2")
            expect(one.locator("#problem")).to_contain_text("“1/2” was not saved")
            one.fill("#points", "7,5")
            one.hover("#points")
            one.mouse.wheel(0, 120)
            one.keyboard.press("Enter")
            expect(one.locator("#answer")).to_have_text("Answer c")
            server.kill()
        enter(two, "6")
        expect(two.locator("#problem")).to_contain_text("did not answer")
        expect(two.locator("#points")).to_have_value("6")

        with serving(*command, "--port", urlsplit(server.address).port) as server:
            two.keyboard.press("Enter")
            expect(two.locator("#answer")).to_have_text("Answer d")

            # What is typed during a slow reply stays, and goes to the same student.
            held = []
            two.route("**/outliers/*", lambda route: held.append(route), times=1)
            enter(two, "4")
            two.fill("#comment", "Typed meanwhile")
            while not held:
                two.wait_for_timeout(20)
            held[0].continue_()
            expect(two.locator("#problem")).to_contain_text("not saved yet")
            expect(two.locator("#comment")).to_have_value("Typed meanwhile")
            two.keyboard.press("Control+Enter")
            expect(two.locator("#answer")).to_have_text("Answer e")

            one.get_by_role("button", name="New reusable comment").press("Enter")
            one.keyboard.type("Too vague")
            one.keyboard.press("Tab")
            enter(one, "-2")
            expect(one.locator("#sum")).to_have_text("→ 8")
            one.keyboard.press("Enter")
            expect(one.locator("main")).to_contain_text("Other markers have the remaining")

            # Both have the last student open. The second only adds extra credit.
            one.goto(server.address + last)
            one.keyboard.press("Alt+1")
            enter(one, "9")
            expect(one.locator("main")).to_contain_text("Nothing is left to mark")
            two.fill("#extra_credit", "1")
            two.keyboard.press("Enter")
            expect(two.locator("#problem")).to_contain_text("Marker 01 has just marked this")
            expect(two.locator("#sum")).to_have_text("→ 8")
            two.keyboard.press("Enter")
            expect(two.locator("h1")).not_to_have_text("e")
    assert [points_of(open_folder, stats, student) for student in "abcde"] == [7.5, 6, 8, 4, 8]
    assert [mark.author.student for mark in Mark.objects.all()] == ["t1", "t2", "t2", "t2", "t1", "t1", "t2"]
    assert server.returncode == 0 and "still to mark: 0" in server.farewell
    assert "Typed meanwhile" in open_folder.feedback("stats", "d").read_text("utf-8")


@pytest.mark.parametrize("everywhere", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_nothing_from_a_notebook_runs_and_axe_finds_no_fault(open_folder, stats, everywhere):
    script = "<script>console.log('ran')</script><img src=/ran onerror=\"console.log('ran')\">"
    drawing = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">{script.partition("<img")[0]}</svg>'
    )
    outputs = [
        {"image/svg+xml": drawing},
        {"text/html": script, "application/javascript": "console.log('ran')"},
        {"image/png": base64.b64encode(script.encode()).decode()},
    ]
    cell = code_cell(f"def mean(values):\n    '''</pre>{script}'''", "x")
    cell["outputs"] = [{"output_type": "display_data", "data": data} for data in outputs]
    answer = f"{script} [x](javascript:console.log('ran')) ![](/ran) $\\text{{{script}}}$"
    attempt = submit(open_folder, stats, "a", answer, cell=cell, failing=["mean"], origin=script)
    key = person("a", name=script, section=script).pk
    Comment.objects.create(assignment="stats", part="outliers", text=answer, points=-1)
    pages = ["", "marking/", "marking/outliers/", f"marking/outliers/{key}", f"marking/mean/{key}", "dates"]
    pages += ["downloads/", "export", "reports/", "feedback/a/stats.html"]
    pages += [f"students/{key}/", f"attempts/{attempt.pk}/"]
    with serving("mark", "stats", "--out", open_folder.root) as server, chromium() as browser:
        # Without the content security policy, which is only the second line of defence.
        page, seen = signed_in_page(browser, server.link, bypass_csp=True), []
        page.on("console", lambda message: message.type != "info" and seen.append(message.text))
        page.on("pageerror", lambda error: seen.append(error.message))
        page.on("request", lambda request: request.url.endswith("/ran") and seen.append(request.url))
        for number, address in enumerate(
            ["/sign-in", "/staff/", "/staff/people/", *(BASE + each for each in pages)]
        ):
            page.emulate_media(color_scheme=["light", "dark"][number % 2])
            assert page.goto(server.address + address).ok
            assert not page.locator("main script, main [onerror], main [href^=javascript]").count()
            if everywhere or address in (BASE, f"{BASE}marking/outliers/{key}"):
                assert axe_faults(page) == [], address
        page.goto(f"{server.address}{BASE}marking/outliers/{key}")
        assert page.locator(".plots img").count() == 2
    assert seen == []
