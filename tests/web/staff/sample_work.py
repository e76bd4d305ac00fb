"""Notebooks of `stats` with ready-made results, and the marking form as a browser would send it."""

import json
from html.parser import HTMLParser

from grader.classroom.grades import grade_for
from tests.classroom.small_class import hand_in, make_result, person
from tests.support import solved_notebook
from tests.web.visitors import JSON

BASE = "/staff/assignments/stats/"


def submit(folder, assignment, student, answer="An answer.", *, files=None, cell=None, failing=(), **facts):
    """`files` lie beside the notebook, and `cell` is added to it."""
    notebook = solved_notebook(assignment)
    for each in notebook["cells"]:
        if each["id"].startswith("question-"):
            each["source"] = answer
    notebook["cells"] += [cell] if cell else []
    written = {"outliers": answer} if answer else {}
    result = make_result(assignment, failing, repr(files), written=written, file="stats.ipynb")
    for check in (check for level in result.levels for check in level.checks if level.id in failing):
        check.mistake, check.message = "median", {"en": "That is the median.", "zh": "这是中位数。"}
    files = {"stats.ipynb": json.dumps(notebook)} | (files or {})
    return hand_in(folder, assignment, student, result, files, **facts)


def points_of(folder, assignment, student, part="outliers"):
    grade = grade_for(folder, assignment, person(student))
    return next(each.points for each in grade.parts if each.id == part)


class MarkingPage(HTMLParser):
    def __init__(self, client, student=None, part="outliers"):
        """With no student, the one that this marker is handed."""
        super().__init__()
        last = person(student).pk if student else "next"
        response = client.get(f"{BASE}marking/{part}/{last}", follow=True)
        self.client, self.text, self.address = client, response.text, response.request["PATH_INFO"]
        self.fields, self._inside = {}, False
        self.feed(self.text)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        if tag == "form":
            self._inside = attributes.get("id") == "mark"
        if (
            self._inside
            and tag == "input"
            and (attributes.get("type") != "checkbox" or "checked" in attributes)
        ):
            self.fields.setdefault(attributes["name"], []).append(attributes.get("value", "on"))

    def save(self, **typed):
        fields = {name: value for name, value in (self.fields | typed).items() if value is not None}
        return self.client.post(self.address, fields, headers=JSON)
