"""Results for a small made-up assignment, so that pages are tested without grading anything."""

import json
from html.parser import HTMLParser
from pathlib import Path

from grader.course.model import Assignment, Check, Level, Question
from grader.results import CheckResult, LevelResult, Result


def both(english):
    return {"en": english, "zh": f"中文：{english}"}


def notebook(*sources):
    cells = [{"id": f"c{n}", "cell_type": "code", "source": source} for n, source in enumerate(sources)]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})


def assignment_in(root):
    def level(name):
        files = {"public": "public_checks.py", "first": "test_hidden.py", "second": "test_hidden.py"}
        checks = [Check(f"{name}_{k}", name, 15, both(f"{name} {k}"), Path(f), 1) for k, f in files.items()]
        return Level(name, both(name.title()), (name,), (), 5, tuple(checks))

    handout = root / "assignments" / "averages"
    handout.mkdir(parents=True)
    for name in ("averages.ipynb", "averages.zh.ipynb"):
        (handout / name).write_text(notebook("import math"))
    levels, questions = (level("mean"), level("spread")), (Question("why", both("Why"), 10),)
    return Assignment("averages", root, 1, both("Averages"), ("en", "zh"), levels, questions, (), {}, {})


def failure(mistake, message=None, outcome="failed", **evidence):
    return {"outcome": outcome, "mistake": mistake, "message": both(message or mistake), **evidence}


def graded(assignment, failures=None, **fields):
    """`failures` holds what went wrong, by check."""

    def run(check):
        found = (failures or {}).get(check.id, {"outcome": "passed"})
        return CheckResult(check.id, check.title, check.public, check.points, **found)

    levels = [LevelResult(level.id, level.title, list(map(run, level.checks))) for level in assignment.levels]
    return Result(assignment.name, "graded", assignment.max_score, levels=levels, **fields)


class Page(HTMLParser):
    """A page's tags, and its text: all of it, and within each element that has an id."""

    def __init__(self, path):
        super().__init__()
        self.source, self.tags, self.open, self.pieces = path.read_text("utf-8"), [], [], {}
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag not in ("meta", "br", "img", "hr"):
            self.open.append((tag, dict(attributes).get("id", tag)))

    def handle_endtag(self, tag):
        assert self.open.pop()[0] == tag

    def handle_data(self, data):
        for name in {name for _, name in self.open}:
            self.pieces.setdefault(name, []).append(data)

    def text(self, within="body"):
        return " ".join(" ".join(self.pieces[within]).split())

    def links(self):
        return [attributes["href"] for tag, attributes in self.tags if tag == "a"]
