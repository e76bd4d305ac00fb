"""A lesson's sections, and what stays of those whose level is left out."""

import ast
import re
from pathlib import Path
from typing import NamedTuple

from grader.authoring.percent import PercentCell, read_cells
from grader.course.model import Assignment

_PLACE = re.compile(r"<!--\s*(\w+)(?::\s*(\S+))?\s*-->\s*")
_HEADING = re.compile(r"##? ")


class Line(NamedTuple):
    number: int
    text: str
    cell: str
    """The id of what it places."""
    is_heading: bool


def sections_of(assignment: Assignment, path: Path) -> list[list[Line]]:
    """Of a left-out level's section, only the cells stay that the rest needs."""
    sections = _split(assignment.source_of(path))
    kept = {f"answer-{name}" for name in assignment.names} | {"setup"}
    gone = {f"{role}-{level.id}" for level in assignment.skipped for role in ("level", "check")}
    gone |= {f"answer-{name}" for level in assignment.skipped for name in level.names} - kept
    staying = [section for section in sections if not _is_left_out(section, gone)]
    kept |= _with_prerequisites(assignment, {line.cell for section in staying for line in section})
    return [
        [line for line in section if line.cell not in gone and (section in staying or line.cell in kept)]
        for section in sections
    ]


def names_in_demos(assignment: Assignment) -> set[str]:
    """Those that the demos which stay expect to find."""
    sections = sections_of(assignment, assignment.folder / f"lesson.{assignment.languages[0]}.md")
    placed = {line.cell for section in sections for line in section}
    return {name for id, demo in _demos(assignment).items() if id in placed for name in _names(demo)[1]}


def _split(source: str) -> list[list[Line]]:
    sections: list[list[Line]] = [[]]
    fenced = False
    for row, text in enumerate(source.split("\n"), 1):
        fenced ^= text.lstrip().startswith("```")
        place = None if fenced else _PLACE.fullmatch(text)
        cell = "-".join(filter(None, place.groups())) if place else ""
        is_heading = cell.startswith("level-") or (not fenced and bool(_HEADING.match(text)))
        sections += [[]] if is_heading else []
        sections[-1].append(Line(row, text, cell, is_heading))
    return sections


def _is_left_out(section: list[Line], gone: set[str]) -> bool:
    cells = {line.cell for line in section}
    has_other_part = any(cell.startswith(("level-", "check-", "question-")) for cell in cells - gone)
    return bool(cells & gone) and not has_other_part


def _with_prerequisites(assignment: Assignment, placed: set[str]) -> set[str]:
    """The placed demos, and the earlier ones whose variables they use."""
    needed, missing = set(), set[str]()
    for id, demo in reversed(_demos(assignment).items()):
        made, expected = _names(demo)
        if id in placed or made & missing:
            needed.add(id)
            missing = (missing - made) | expected
    return needed


def _demos(assignment: Assignment) -> dict[str, PercentCell]:
    path = assignment.folder / "demos.py"
    cells = read_cells(path, assignment.constants) if assignment.skipped and path.exists() else []
    return {f"demo-{cell.words[0]}": cell for cell in cells if cell.words}


def _names(demo: PercentCell) -> tuple[set[str], set[str]]:
    """Those that it leaves behind, and those that it expects to find."""
    names = [node for node in ast.walk(ast.parse(demo.source)) if isinstance(node, ast.Name)]
    stored = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    made = set(demo.options["keeps"].split(",")) if "keeps" in demo.options else stored
    return made, {node.id for node in names} - stored | set(demo.options.get("needs", "").split(",")) - {""}
