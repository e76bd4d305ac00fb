"""A person at the site, making the requests that the pages' own script makes."""

import json
import re
import secrets
import time
from dataclasses import dataclass
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from urllib.parse import urlencode, urlsplit


class Refused(Exception):
    pass


@dataclass(frozen=True)
class Outcome:
    status: str
    """The level's, as the page shows it."""
    seconds: float
    """From pressing Evaluate to the reply that holds the verdict."""
    pressed_at: float
    follow_up: str


class Visitor:
    def __init__(self, address, key):
        self._connection = HTTPConnection(urlsplit(address).netloc, timeout=120)
        self._cookies, self._token, self._revisions = SimpleCookie(), "", {}
        self._read_token()
        self.request("/sign-in", {"key": key})
        self._read_token()

    def request(self, path, fields=None):
        headers = {
            "Cookie": "; ".join(f"{name}={cookie.value}" for name, cookie in self._cookies.items()),
            "X-CSRFToken": self._token,
            "Content-Type": "application/x-www-form-urlencoded",
        }
        try:
            method, body = ("GET", None) if fields is None else ("POST", urlencode(fields).encode())
            self._connection.request(method, path, body, headers)
            response = self._connection.getresponse()
            content = response.read().decode()
        finally:
            self._connection.close()
        for cookie in response.headers.get_all("Set-Cookie", []):
            self._cookies.load(cookie)
        if response.status not in (200, 303):
            raise Refused(f"{path} gave status {response.status}")
        return content

    def type(self, assignment, cell, text):
        path = f"/assignments/{assignment}/drafts/{cell}"
        seen = self._revisions.get(path) or json.loads(self.request(path, {}))["revision"]
        fields = {"text": text, "revision": secrets.token_hex(8), "seen": seen}
        self._revisions[path] = json.loads(self.request(path, fields))["revision"]

    def evaluate(self, assignment, level):
        start = time.perf_counter()
        reply = json.loads(self.request(f"/assignments/{assignment}/levels/{level}/evaluate", {}))
        for reply in self._following(reply):  # noqa: B020
            if "/verdicts/" not in reply["next"]:
                break
        seconds = time.perf_counter() - start
        status = re.search(r'class="verdict (\w+)', reply["pieces"]["verdict"])
        return Outcome(status[1] if status else "no verdict", seconds, start, reply["next"])

    def await_total(self, outcome):
        """The seconds from pressing Evaluate until the page shows the new total."""
        for _ in self._following({"next": outcome.follow_up}):
            pass
        return time.perf_counter() - outcome.pressed_at

    def _following(self, reply):
        rounds = 0
        yield reply
        while reply["next"]:
            time.sleep(min(rounds, 15))
            reply, rounds = json.loads(self.request(reply["next"])), rounds + 1
            yield reply

    def _read_token(self):
        self._token = re.search(r'name="csrf-token" content="(\w+)"', self.request("/sign-in"))[1]
