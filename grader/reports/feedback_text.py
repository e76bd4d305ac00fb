"""Feedback as a notebook, a .py file or Markdown, for an LMS that shows it under the student's file name."""

import json
import re
from collections.abc import Iterator

from grader.classroom.grade_model import Part
from grader.reports.feedback import Feedback, LevelFeedback
from grader.reports.findings import Listing, findings_of
from grader.texts import Text, number, pick, say

_SIGNS = {"passed": "✓", "not_attempted": "–"}
_CODE_OR_MARKUP = re.compile(r"(`[^`\n]+`)|([\\`*_<\[$&~#|])")

Block = tuple[str, str]
"""`markdown` or `code`, and its source."""


def as_notebook(feedback: Feedback) -> str:
    cells: list[dict[str, object]] = [
        {"id": f"feedback-{place}", "cell_type": kind, "metadata": {}, "source": source}
        | ({"execution_count": None, "outputs": []} if kind == "code" else {})
        for place, (kind, source) in enumerate(_Writer(feedback).blocks())
    ]
    metadata = {
        "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
        "language_info": {"name": "python"},
    }
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}, indent=1)


def as_script(feedback: Feedback) -> str:
    """Comments, between the student's own lines."""
    return "\n\n".join(
        source if kind == "code" else "\n".join(f"# {line}".rstrip() for line in source.splitlines())
        for kind, source in _Writer(feedback, is_rendered=False).blocks()
    )


def as_plain_text(feedback: Feedback) -> str:
    return "\n\n".join(source for _, source in _Writer(feedback, is_rendered=False).blocks())


class _Writer:
    def __init__(self, feedback: Feedback, is_rendered: bool = True) -> None:
        self.feedback, self.grade, self.result = feedback, feedback.grade, feedback.result
        self.is_rendered = is_rendered

    def blocks(self) -> Iterator[Block]:
        yield "markdown", "\n\n".join(filter(None, self._opening()))
        for place, level in enumerate(self.feedback.levels, 1):
            yield "markdown", "\n\n".join(filter(None, self._level(place, level)))
            for listing in level.code:
                yield "code", self._code(listing)
        for question in self.grade.questions + [part for part in self.grade.unread if part.comment]:
            yield "markdown", "\n\n".join(filter(None, self._question(question)))

    def _opening(self) -> Iterator[str]:
        grade, result = self.grade, self.result
        yield f"# {self._word('feedback')}: {self._text(self.feedback.assignment.title)}"
        yield self._text(self.feedback.group or {"en": str(grade.person)})
        if grade.total is None:
            yield f"## {self._word(f'{result.status}_heading')}"
            yield self._text(result.problem)
            yield self._word(f"{result.status}_next")
        else:
            yield f"**{self._word('total')}: {number(grade.total)} / {number(grade.max_total)}**"
        for callout in self.feedback.callouts():
            yield " ".join(map(self._text, callout.sentences))
        yield self._word("not_your_file")
        yield "\n".join(f"- {self._text(note)}" for note in result.notes)

    def _level(self, place: int, level: LevelFeedback) -> Iterator[str]:
        part, found = level.part, level.found
        place = self.feedback.assignment.numbers.get(part.id, place)
        heading = self._word("level_heading", number=place, title=part.title)
        yield f"## {heading} · {self._word(found.status)} · {self._points(part)}"
        if part.points is not None and part.points != found.score:
            yield self._word("overridden", points=number(part.points), score=number(found.score))
        yield from self._remarks(part)
        yield from map(self._text, found.advice)
        for checks, examples in findings_of(found) if found.status != "passed" else ():
            yield "\n".join(
                f"- {_SIGNS.get(check.outcome, '✗')} {self._text(check.title)} "
                f"({number(check.score)} / {number(check.points)})"
                for check in checks
            )
            yield self._text(checks[0].message)
            for example in examples[:1]:
                for label, value in example._asdict().items():
                    indented = "\n".join(f"    {line}" for line in value.splitlines())
                    yield value and f"{self._word(label)}:\n\n{indented}"

    def _question(self, part: Part) -> Iterator[str]:
        yield f"## {self._text(part.title)} · {self._points(part)}"
        yield self._text(self.feedback.source_of(part))
        if self.result.status == "graded":
            yield _quoted(self.result.written.get(part.id, "")) or self._word("no_answer")
        yield from self._remarks(part)

    def _remarks(self, part: Part) -> Iterator[str]:
        if part.outdated:
            yield self._word("outdated")
        if part.comment:
            yield f"**{self._word('comment')}**\n\n{_quoted(part.comment)}"

    def _code(self, listing: Listing) -> str:
        stopped = f"  # ← {pick(say('reports.stopped_here'), self.result.language)}"
        lines = enumerate(listing.lines, listing.first)
        code = "\n".join(line + stopped * (place in listing.marked) for place, line in lines)
        return code + "\n# …" * listing.is_cut

    def _points(self, part: Part) -> str:
        points = self._word("pending") if part.points is None else number(part.points)
        return f"{points} / {number(part.max_points)}"

    def _word(self, key: str, **values: object) -> str:
        return self._text(say(f"reports.{key}", **values))

    def _text(self, text: Text) -> str:
        """A message, in which only what stands in `backticks` is markup."""
        said = pick(text, self.result.language)
        if not self.is_rendered:
            return said
        # Jupyter looks for formulas before it reads Markdown's escapes, so these are character references.
        said = _CODE_OR_MARKUP.sub(lambda found: found[1] or f"&#{ord(found[2])};", said)
        return said.replace("\n", "  \n")


def _quoted(markdown: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in markdown.splitlines())
