"""Sending the notebook to the course's site, and showing the verdict.

The key is only ever typed into a hidden field, and kept in the kernel's memory.
"""

import getpass
import json
import re
import time
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from .language import handout, in_language, say
from .notebook import COLOURS, show_box
from .own_notebook import CannotSubmit, own_notebook

_REPLY_SECONDS = 150
_MOST_WAITS = 10
_KEY = re.compile(r"[0-9A-Za-z -]{16,100}")
_remembered = {"address": "", "key": ""}


class _NoRedirects(HTTPRedirectHandler):
    """urllib would send the key on to wherever it was pointed."""

    def redirect_request(self, *_: Any) -> None:
        return None


def submit(address: str = "") -> None:
    """Hand this notebook in on the course's site. It asks for your sign-in link or key, once."""
    asked_at = time.time()
    try:
        _sign_in(address)
        name, notebook = own_notebook(asked_at)
        if _remembered["key"].encode().upper() in notebook.upper():
            raise CannotSubmit(say("submit_key_in_notebook"))
        reply = _ask("", notebook)
        for waits in range(_MOST_WAITS):
            if "status" in reply:
                break
            if not waits:
                print(say("submit_waiting"), flush=True)
            time.sleep(1)
            reply = _ask(f"/{reply['id']}")
    except CannotSubmit as problem:
        show_box([(str(problem), "")], "failed")
    else:
        _show(reply, name)


def _sign_in(address: str) -> None:
    if "#" in address:
        raise CannotSubmit(say("submit_key_in_notebook"))
    if address and _site_of(address) != _remembered["address"]:
        _remembered.update(address=_site_of(address), key="")
    if not _remembered["key"]:
        link, _, key = _typed("submit_ask_link").rpartition("#")
        if not _KEY.fullmatch(key):
            raise CannotSubmit(say("submit_no_key"))
        _remembered["address"] = _site_of(link or _remembered["address"] or _typed("submit_ask_address"))
        _remembered["key"] = key


def _typed(prompt: str) -> str:
    """`input` would echo it into the saved outputs."""
    try:
        return getpass.getpass(say(prompt)).strip()
    except (NotImplementedError, EOFError):  # the notebook is being run by a program
        raise CannotSubmit(say("submit_no_keyboard")) from None


def _site_of(link: str) -> str:
    try:
        parts = urlsplit(link)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return f"{parts.scheme}://{parts.netloc}"
    except ValueError:
        pass
    raise CannotSubmit(say("submit_no_address"))


def _ask(path: str, notebook: bytes | None = None) -> dict[str, Any]:
    address = _remembered["address"]
    headers = {
        "Authorization": f"Bearer {_remembered['key']}",
        "Content-Type": "application/x-ipynb+json",
        "Accept-Language": in_language({"en": "en", "zh": "zh"}),
    }
    request = Request(
        f"{address}/api/assignments/{handout()['assignment']}/attempts{path}", notebook, headers
    )
    try:
        try:
            response = build_opener(_NoRedirects).open(request, timeout=_REPLY_SECONDS)
        except HTTPError as refusal:
            response = refusal
        with response:
            status, body = response.status, response.read()
    except (OSError, HTTPException) as error:
        if notebook:  # The address may be the fault.
            _remembered.update(address="", key="")
        cause = getattr(error, "reason", error)
        problem = "submit_unreachable" if notebook else "submit_still_waiting"
        raise CannotSubmit(say(problem, address=address, cause=cause)) from None
    return _understood(status, body, address)


def _understood(status: int, body: bytes, address: str) -> dict[str, Any]:
    try:
        reply = dict(json.loads(body))
    except (ValueError, TypeError):
        reply = {}
    if status in (200, 202) and "id" in reply:
        return reply
    if "error" not in reply:
        _remembered.update(address="", key="")
        raise CannotSubmit(say("submit_no_site", address=address, status=status))
    if status == 401:
        _remembered["key"] = ""
    raise CannotSubmit(reply["error"])


def _show(reply: dict[str, Any], name: str) -> None:
    if "status" not in reply:
        show_box([(say("submit_still_waiting"), "")], "not_attempted")
        return
    who = f"{reply['student']} {reply['name']}".strip()
    lines = [(say("submit_received", file=name, who=who), "opacity:.7")]
    if reply["score"] is None:
        show_box([*lines, (reply["message"], "font-weight:600")], "failed")
        return
    overall = "passed" if reply["score"] >= reply["max_score"] else "failed"
    points = say("submit_points", score=reply["score"], max_score=reply["max_score"])
    lines.insert(0, (points, f"font-weight:600;color:{COLOURS[overall]}"))
    for level in reply["levels"]:
        outcome = level["status"] if level["status"] in COLOURS else "failed"
        sign = {"passed": "✓", "failed": "✗", "not_attempted": "○"}[outcome]
        title = in_language(handout()["levels"].get(level["id"], {}).get("title", {"en": level["id"]}))
        lines.append(
            (f"{sign} {title}  {level['score']:g}/{level['max_score']:g}", f"color:{COLOURS[outcome]}")
        )
        lines += [(message, "margin-left:1.3em") for message in level["messages"]]
    show_box([*lines, *((note, "opacity:.7") for note in reply["notes"])], overall)
