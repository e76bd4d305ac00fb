"""A lesson's Markdown as a list of cells."""

import ast
import re
import textwrap
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from grader.authoring.percent import PercentCell, read_cells
from grader.authoring.reference import BEGIN, ReferenceSolution
from grader.authoring.sections import Line, sections_of
from grader.course.model import CONSTANT, Assignment, Level
from grader.course.sources import line_of, read_source
from grader.errors import AuthoringError
from grader.texts import number, pick, say

_ROLES = ("level", "points", "setup", "answer", "check", "demo", "question")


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
    """The cells as students get them, but for the translation of their code."""
    path = assignment.folder / f"lesson.{language}.md"
    required = {"setup": _setup(assignment, reference, language)}
    required |= {f"answer-{name}": source for name, source in reference.stubs.items()}
    # The import lets the cell explain itself after a restart of the kernel.
    required |= {
        f"check-{level.id}": f'from checkkit import check\n\ncheck("{level.id}")'
        for level in assignment.levels
    }
    placeholder = say("handout.written_placeholder")[language]
    required |= {f"question-{question.id}": placeholder for question in assignment.questions}
    unplaced = required | _demos(assignment)
    blocks: list[str | LessonCell] = [""]
    for line in _lines(assignment, language, path):
        if line.cell:
            if line.cell not in unplaced:
                role, _, name = line.cell.partition("-")
                if role not in _ROLES:
                    raise AuthoringError.at(
                        path, line.number, f"unknown mark '{role}'. Use: {', '.join(_ROLES)}."
                    )
                what = "level" if role == "check" else role
                raise AuthoringError.at(path, line.number, f"unknown {what} '{name}', or it is placed twice.")
            blocks += [LessonCell(line.cell, unplaced.pop(line.cell)), ""]
        elif line.is_heading:
            blocks.append(line.text)
        else:
            blocks[-1] = f"{blocks[-1]}\n{line.text}"
    if missing := [cell_id for cell_id in required if cell_id in unplaced]:
        problem = f"the lesson lacks `<!-- {missing[0].replace('-', ': ')} -->`."
        raise AuthoringError.at(path, read_source(path).count("\n") + 1, problem)
    return [
        LessonCell(f"text-{position}", block.strip()) if isinstance(block, str) else block
        for position, block in enumerate(b for b in blocks if not isinstance(b, str) or b.strip())
    ]


def _lines(assignment: Assignment, language: str, path: Path) -> Iterator[Line]:
    """With what is generated put in, and the sections of left-out levels taken out."""
    source = assignment.source_of(path)
    if assignment.constants and (unknown := CONSTANT.search(source)):
        problem = f"[constants] in assignment.toml has no '{unknown[1]}'."
        raise AuthoringError.at(path, line_of(path, unknown[0]), problem)
    if BEGIN in source:
        problem = f"`{BEGIN}` belongs in reference.py. Students would get this."
        raise AuthoringError.at(path, line_of(path, BEGIN), problem)
    sections = sections_of(assignment, path)
    placed = {line.cell for section in sections for line in section}
    levels = {f"level-{level.id}": level for level in assignment.levels}
    for section in sections:
        implied = []
        for line in section:
            if level := levels.get(line.cell):
                heading = say("handout.level_heading", number=assignment.numbers[level.id], title=level.title)
                yield Line(line.number, f"## {heading[language]}", "", True)
                own = [*(f"answer-{name}" for name in level.names), *[f"demo-{level.id}"] * bool(level.demo)]
                implied = [line._replace(cell=id) for id in [*own, f"check-{level.id}"] if id not in placed]
                placed |= {each.cell for each in implied}
            elif line.cell == "points":
                yield Line(line.number, _points_table(assignment, language), "", False)
            else:
                yield line
        yield from implied


def _points_table(assignment: Assignment, language: str) -> str:
    rows = []
    for part in assignment.parts:
        title, points = pick(part.title, language).replace("|", r"\|"), number(part.points)
        if isinstance(part, Level):
            title = f"{assignment.numbers[part.id]}. {title}"
            points = say("handout.bonus", points=points)[language] if part.bonus else points
        rows.append(f"| {title} | {points} |")
    total = f"| **{say('handout.total')[language]}** | **{number(assignment.total_points)}** |"
    return "\n".join(["", say("handout.points_header")[language], "|---|---|", *rows, total, ""])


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
    for level in assignment.levels:
        if level.demo:
            demos[f"demo-{level.id}"] = _demo(
                PercentCell([level.id], {}, level.demo, path, 1), list(level.names)
            )
    graded = {name for level in (*assignment.levels, *assignment.skipped) for name in level.names}
    for cell in read_cells(path, assignment.constants) if path.exists() else []:
        if BEGIN in cell.source:
            raise AuthoringError.at(
                path, cell.line, f"`{BEGIN}` belongs in reference.py. Students would get this."
            )
        needs = [name for name in cell.options.get("needs", "").split(",") if name]
        if len(cell.words) != 1 or not set(needs) <= graded:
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
