"""A lesson's Markdown as a list of cells."""

import ast
import re
import textwrap
from itertools import takewhile
from typing import NamedTuple

from grader.authoring.percent import PercentCell, read_cells
from grader.authoring.reference import ReferenceSolution
from grader.course.model import Assignment
from grader.course.sources import line_of, read_source
from grader.errors import AuthoringError
from grader.texts import say

_PLACE = re.compile(r"<!--\s*(\w+)(?::\s*(\S+))?\s*-->\s*")
_HEADING = re.compile(r"##? ")


class LessonCell(NamedTuple):
    id: str
    source: str

    @property
    def role(self) -> str:
        return self.id.partition("-")[0]

    @property
    def name(self) -> str:
        return self.id.partition("-")[2]


def read_lesson(assignment: Assignment, reference: ReferenceSolution, language: str) -> list[LessonCell]:
    path = assignment.folder / f"lesson.{language}.md"
    required = {"setup": _setup(assignment, reference, language)}
    required |= {f"answer-{name}": source for name, source in reference.answers.items()}
    # The import lets the cell explain itself after a restart of the kernel.
    required |= {
        f"check-{level.id}": f'from checkkit import check\n\ncheck("{level.id}")'
        for level in assignment.levels
    }
    required |= {f"question-{question.id}": "" for question in assignment.questions}
    unplaced = required | _demos(assignment)
    blocks: list[str | LessonCell] = [""]
    fenced = False
    for number, line in enumerate(read_source(path).split("\n"), 1):
        fenced ^= line.lstrip().startswith("```")
        if not fenced and (place := _PLACE.fullmatch(line)):
            cell_id = "-".join(filter(None, place.groups()))
            if cell_id not in unplaced:
                what = "level" if place[1] == "check" else place[1]
                raise AuthoringError.at(path, number, f"unknown {what} '{place[2]}', or it is placed twice.")
            blocks += [LessonCell(cell_id, unplaced.pop(cell_id)), ""]
        elif not fenced and _HEADING.match(line):
            blocks.append(line)
        else:
            blocks[-1] = f"{blocks[-1]}\n{line}"
    if missing := [cell_id for cell_id in required if cell_id in unplaced]:
        raise AuthoringError.at(path, number, f"the lesson lacks `<!-- {missing[0].replace('-', ': ')} -->`.")
    return [
        LessonCell(f"text-{position}", block.strip()) if isinstance(block, str) else block
        for position, block in enumerate(b for b in blocks if not isinstance(b, str) or b.strip())
    ]


def check_same_cells(assignment: Assignment, lessons: dict[str, list[LessonCell]]) -> None:
    first, *_ = placed = [[cell.id for cell in cells if cell.role != "text"] for cells in lessons.values()]
    for language, ids in zip(lessons, placed, strict=True):
        if ids != first:
            odd = next((a or b for a, b in zip([*ids, ""], [*first, ""], strict=False) if a != b), "")
            path = assignment.folder / f"lesson.{language}.md"
            problem = (
                f"from {odd} on, this lesson places other cells than lesson.{assignment.languages[0]}.md."
            )
            raise AuthoringError.at(path, line_of(path, odd.replace("-", ": ")), problem)


def _setup(assignment: Assignment, reference: ReferenceSolution, language: str) -> str:
    advice = say("handout.moved")[language]
    kit = (
        "try:\n    from checkkit import check, submit, use_language\n"
        f'except ModuleNotFoundError:\n    raise ImportError(\n        "{advice}"\n    ) from None'
    )
    return f'{reference.setup}\n\n{kit}\n\nuse_language("{language}")'.lstrip()


def _demos(assignment: Assignment) -> dict[str, str]:
    path, demos = assignment.folder / "demos.py", {}
    for cell in read_cells(path) if path.exists() else []:
        needs = [name for name in cell.options.get("needs", "").split(",") if name]
        if len(cell.words) != 1 or not set(needs) <= set(assignment.names):
            raise AuthoringError.at(
                path, cell.line, "write `# %% NAME`, or `# %% NAME needs=` and graded names."
            )
        demos[f"demo-{cell.words[0]}"] = _demo(cell, needs)
    return demos


def _demo(cell: PercentCell, needs: list[str]) -> str:
    """Its imports stay outside the guard, or a student's use of `plt` would make grading run it all."""
    leading = takewhile(
        lambda node: isinstance(node, ast.Import | ast.ImportFrom), ast.parse(cell.source).body
    )
    lines, end = cell.source.split("\n"), max((node.end_lineno or 0 for node in leading), default=0)
    imports, body = lines[:end], "\n".join(lines[end:]).strip("\n")
    # Imported at each use, since `label` and `text` are names that students give their own variables.
    used = [name for name in ("label", "text") if re.search(rf"(?<![\w.]){name}\(", body)]
    definition = ""
    if "keeps" in cell.options:
        definition, body = _as_function(cell, body, used)
        used = []
    if needs:
        names = ", ".join(f'"{name}"' for name in needs)
        body = f"if written({names}):\n{textwrap.indent(body, '    ')}"
    if re.search(r"(?<![\w.])written\(", body):
        used.append("written")
    if used:
        imports.append(f"from checkkit import {', '.join(used)}")
    return "\n".join([*imports, "", definition + body]).strip("\n")


def _as_function(cell: PercentCell, body: str, used: list[str]) -> tuple[str, str]:
    """A definition and its call. A name that a demo leaves behind can hide a student's mistake."""
    kept, call = cell.options["keeps"].replace(",", ", "), f"demo_{cell.words[0]}()"
    if used:
        body = f"from checkkit import {', '.join(used)}\n\n{body}"
    if kept:
        body += f"\nreturn {kept}"
    return f"def {call}:\n{textwrap.indent(body, '    ')}\n\n\n", f"{kept} = {call}" if kept else call
