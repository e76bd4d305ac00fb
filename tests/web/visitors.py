"""Clients of the site: in this process, or a real browser against a real server."""

import shutil
import signal
import subprocess
from contextlib import contextmanager

import pytest
from django.test import Client

from grader.classroom.keys import issue_key
from tests.classroom.small_class import person
from tests.support import GRADER

JSON = {"Accept": "application/json"}


def visitor(id=None, **fields):
    """Django's test client, signed in. It has `.person`, `.key`, and `.bearer` to give as `headers`."""
    client = Client()
    if id:
        client.person = person(id, **fields)
        client.key = issue_key(client.person)
        client.bearer = {"Authorization": f"Bearer {client.key}"}
        assert client.post("/sign-in", {"key": client.key}).status_code == 303
    return client


@contextmanager
def serving(*arguments, command=GRADER, cwd=None):
    """`grader mark` or `serve` on loopback. Gives the process, with `.address` and the one-time `.link`."""
    command = [*command, *map(str, arguments), "--no-browser"]
    if "--port" not in command:
        command += ["--port", "0"]
    with subprocess.Popen(command, cwd=cwd, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            line = next(line for line in process.stdout if "/sign-in" in line)
            process.link = next(word for word in line.split() if "/sign-in" in word)
            process.address = process.link.partition("/sign-in")[0]
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            process.farewell = process.communicate(timeout=120)[0]


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not path:
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as browser:
        yield browser


def signed_in_page(browser, link, **options):
    """A browser of its own, after following a sign-in link."""
    page = browser.new_context(**options).new_page()
    page.goto(link)
    page.wait_for_selector("#typing", state="hidden")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    return page


def axe_faults(page):
    """What axe finds on the page as it stands."""
    from axe_playwright_python.sync_playwright import Axe

    violations = Axe().run(page).response["violations"]
    return [(each["id"], each["impact"], node["html"][:150]) for each in violations for node in each["nodes"]]
