"""From a notebook's cell and line to an editor's line."""

import re
from dataclasses import dataclass, replace
from functools import cache

from grader.results import LevelResult
from grader.texts import Text, catalogue, pick, say
from grader.web.student.notebook import Texts
from grader.web.student.pages import is_code


@dataclass(frozen=True)
class Places:
    sources: dict[int, str]
    """The cells that ran, by their numbers."""
    texts: Texts
    """What the editors hold now."""
    shown: str = ""
    """The one editor on the page, whose name goes without saying."""

    def find(self, cell: int, line: int) -> tuple[str, int] | None:
        """None if the cell has been changed since, or is not the student's."""
        source = self.sources.get(cell, "").rstrip()
        for editor, text in self.texts.items():
            if source and is_code(editor) and (start := text.find(source)) >= 0:
                return editor, text.count("\n", 0, start) + line
        return None

    def reworded(self, message: Text) -> Text:
        """The site shows no cells' numbers, so a place is given by its editor's name."""

        def place(found: re.Match[str], language: str) -> str:
            if not (at := self.find(int(found["cell"]), int(found["line"]))):
                return found[0]
            key = "student.at_line" if at[0] == self.shown else "judge.in_file"
            return pick(say(key, file=name_of(at[0]), line=at[1]), language)

        return {
            language: _place_pattern(language).sub(lambda found: place(found, language), words)  # noqa: B023
            for language, words in message.items()
        }

    def in_level(self, level: LevelResult) -> LevelResult:
        """What failed comes first."""
        checks = [replace(check, message=self.reworded(check.message)) for check in level.checks]
        return replace(level, checks=sorted(checks, key=lambda check: check.outcome == "passed"))


def name_of(editor: str) -> str:
    return editor.partition("-")[2]


@cache
def _place_pattern(language: str) -> re.Pattern[str]:
    template = re.escape(pick(catalogue("judge")["in_cell"], language))
    return re.compile(re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>\\d{1,9})", template))
