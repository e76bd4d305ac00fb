"""A student's requests, as the pages' script makes them."""

import json
import re
import secrets
from html import unescape

from grader.classroom.models import Attempt
from tests.support import wait_until
from tests.web.visitors import JSON

HOME = "/assignments/"
STATS = "/assignments/stats"
LEVEL, QUESTION = f"{STATS}/levels/mean/", f"{STATS}/questions/outliers/"
CODE, ANSWER = "answer-mean", "question-outliers"
RIGHT = "def mean(values):\n    return sum(values) / len(values)\n"
MEDIAN = "def mean(values):\n    return np.median(values)\n"
RAISES = "import math\n\n\ndef mean(values):\n    print('got', len(values))\n    return sum(values) / count\n"


def post(client, address, **fields):
    return client.post(address, fields, headers=JSON)


def draft(client, cell):
    return post(client, f"{STATS}/drafts/{cell}").json()


def save(client, cell, text, seen=None, **fields):
    fields |= {"revision": secrets.token_hex(4), "seen": seen or draft(client, cell)["revision"]}
    return post(client, f"{STATS}/drafts/{cell}", text=text, **fields)


def evaluate(client, code=None):
    """All that the page is filled with, once there is nothing more to ask for, and the lines to mark."""
    assert code is None or save(client, CODE, code).status_code == 200
    reply = post(client, f"{LEVEL}evaluate").json()
    pieces, errors = reply["pieces"], reply["errors"]
    while reply["next"]:
        reply = client.get(reply["next"], headers=JSON).json()
        pieces, errors = pieces | reply["pieces"], reply.get("errors", errors)
    return {name: words(html) for name, html in pieces.items()} | {"errors": errors}


def submit(client, notebook):
    address = "/api/assignments/stats/attempts"
    return client.post(
        address, json.dumps(notebook), "application/x-ipynb+json", headers=client.bearer
    ).json()


def all_graded():
    wait_until(lambda: not Attempt.objects.filter(result=None).exists())


def words(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def read(client, address):
    response = client.get(address)
    assert response.status_code == 200
    return words(response.text)


def set_dates(site, lines):
    site.folder.settings.write_text(f'[stats]\ntime_zone = "UTC"\n{lines}', "utf-8")
