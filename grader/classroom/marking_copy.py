"""The notebook that formgrader shows in place of the student's own.

Formgrader passes Markdown, outputs and metadata to the browser as they are. So this copy is built anew,
and a student's text goes only into code cells, which formgrader escapes, and into `_verbatim`.
"""

import html
import json
import re
from typing import Any

from grader.course.model import Assignment, HandoutCell
from grader.reading.model import Work
from grader.results import LevelResult, Result
from grader.texts import Text, pick, say

MAX_CELL_CHARACTERS = 100_000
MAX_OTHER_CELLS = 300

_DEFINITION = re.compile(r"^(?:def|class)[ \t]+(\w+)|^(\w+)[ \t]*=", re.MULTILINE)
_ESCAPES = str.maketrans({character: f"&#{ord(character)};" for character in "\n\r$\\`"})

NotebookCell = dict[str, Any]


def code_by_level(assignment: Assignment, work: Work) -> dict[str, list[str]]:
    """The cells that define each level's names."""
    defined = [
        (cell.source, {function or variable for function, variable in _DEFINITION.findall(cell.source)})
        for cell in work.cells
        if cell.kind == "code"
    ]
    return {
        level.id: [source for source, names in defined if names.intersection(level.names)]
        for level in assignment.levels
    }


class MarkingCopy:
    """Written answers first, since they are what is marked, then the levels, then all else."""

    def __init__(self, assignment: Assignment, result: Result, work: Work | None) -> None:
        self.assignment, self.result = assignment, result
        self.language = (
            result.language if result.language in assignment.languages else assignment.languages[0]
        )
        self.work = work or Work(result.file, [], self.language)
        self.code = code_by_level(assignment, self.work)

    def to_json(self) -> str:
        if self.result.status == "graded":
            cells = [self._summary(), *self._questions(), *self._levels(), *self._rest()]
        else:
            cells = [
                _markdown(self._say("not_graded")),
                _markdown(_verbatim(self._pick(self.result.problem))),
            ]
        notebook = {
            "cells": [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells)],
            "metadata": {"language_info": {"name": "python", "pygments_lexer": "python"}},
            "nbformat": 4,
            "nbformat_minor": 5,
        }
        return json.dumps(notebook, ensure_ascii=False)

    def _pick(self, text: Text) -> str:
        return pick(text, self.language)

    def _say(self, key: str, **values: object) -> str:
        return self._pick(say(f"classroom.{key}", **values))

    def _cut(self, text: str) -> str:
        return (
            text if len(text) <= MAX_CELL_CHARACTERS else f"{text[:MAX_CELL_CHARACTERS]}\n{self._say('cut')}"
        )

    def _code(self, source: str) -> NotebookCell:
        return _markdown(self._cut(source)) | {"cell_type": "code", "outputs": [], "execution_count": None}

    def _summary(self) -> NotebookCell:
        result = self.result
        score = self._say(
            "summary", file=result.file, score=f"{result.score:g}", max_score=f"{result.max_score:g}"
        )
        return _markdown(_verbatim("\n".join([score, *map(self._pick, result.notes)])))

    def _questions(self) -> list[NotebookCell]:
        handout = self.assignment.handout_cells[self.language]
        cells = [_markdown(_heading(2, self._say("questions")))] if self.assignment.questions else []
        for question in self.assignment.questions:
            answer = self.result.written.get(question.id)
            shown = f"*{self._say('not_answered')}*" if answer is None else _verbatim(self._cut(answer))
            cells.append(_markdown(_asked(handout, question.id, self._pick(question.title))))
            cells.append(_marked(_markdown(shown), question.id, question.points))
        return cells

    def _levels(self) -> list[NotebookCell]:
        cells = [_markdown(_heading(2, self._say("levels")))]
        names = {level.id: ", ".join(level.names) for level in self.assignment.levels}
        shown: set[str] = set()
        for level in self.result.levels:
            if level.id in names:
                sources = self.code[level.id]
                fresh = "\n\n\n".join(source.strip() for source in sources if source not in shown)
                code = fresh or (
                    self._say("code_above") if sources else self._say("no_code", names=names[level.id])
                )
                cells += [self._findings(level), _marked(self._code(code), level.id, level.max_score)]
                shown.update(sources)
        return cells

    def _findings(self, level: LevelResult) -> NotebookCell:
        failed = [check for check in level.checks if check.outcome != "passed"]
        titles: dict[str, list[str]] = {}
        for check in failed:
            found = self._pick(check.message)
            if check.expected or check.actual:
                found += "\n" + self._say(
                    "evidence", call=check.call, expected=check.expected, actual=check.actual
                )
            titles.setdefault(found, []).append(f"✗ {self._pick(check.title)} (−{check.points:g})")
        count = self._say("checks_passed", passed=len(level.checks) - len(failed), count=len(level.checks))
        findings = [_verbatim("\n".join([*lines, found]), "#a94442") for found, lines in titles.items()]
        return _markdown("\n\n".join([_heading(3, self._pick(level.title)), count, *findings]))

    def _rest(self) -> list[NotebookCell]:
        seen = {cell.source.strip() for cells in self.assignment.handout_cells.values() for cell in cells}
        seen |= {source.strip() for sources in self.code.values() for source in sources}
        seen |= {"", *(answer.strip() for answer in self.result.written.values())}
        cells = [
            self._code(cell.source) if cell.kind == "code" else _markdown(_verbatim(self._cut(cell.source)))
            for cell in self.work.cells
            if cell.source.strip() not in seen
        ]
        cells += [self._code(f"# {path}\n{source}") for path, source in self.work.helpers.items()]
        if len(cells) > MAX_OTHER_CELLS:
            cells[MAX_OTHER_CELLS:] = [_markdown(self._say("cut"))]
        return [_markdown(_heading(2, self._say("rest"))), *cells] if cells else []


def _asked(handout: list[HandoutCell], question: str, title: str) -> str:
    """The lesson's text from the last heading above the answer's cell."""
    ids = [cell.id for cell in handout]
    above = handout[ids.index(f"question-{question}") - 1] if f"question-{question}" in ids else None
    text = above.source if above and above.id.startswith("text-") else ""
    return _heading(3, title) + "\n\n" + re.split(r"(?m)^#+ .*\n", text)[-1].strip()


def _heading(rank: int, title: str) -> str:
    """A Markdown heading gets an id, and formgrader would take one that equals a level's for its box."""
    return f"<h{rank}>{html.escape(title)}</h{rank}>"


def _verbatim(text: str, colour: str = "inherit") -> str:
    """One line of HTML, which neither Markdown nor MathJax looks into."""
    style = (
        f"white-space: pre-wrap; word-break: normal; margin: 0 0 0.6em; font-family: inherit; color: {colour}"
    )
    return f'<pre style="{style}">{html.escape(text).translate(_ESCAPES)}</pre>'


def _markdown(source: str) -> NotebookCell:
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def _marked(cell: NotebookCell, part: str, points: float) -> NotebookCell:
    """Formgrader gives a grade cell a box for points, and a solution cell one for a comment."""
    flags = {"schema_version": 3, "grade": True, "solution": True, "locked": False}
    return cell | {"metadata": {"nbgrader": flags | {"grade_id": part, "points": points}}}
