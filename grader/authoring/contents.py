"""What a release puts into a handout. It needs neither nbgrader nor nbformat, which are slow to import."""

import ast
import json
from pathlib import Path

from grader.authoring.lesson import LessonCell, check_same_cells, read_lesson
from grader.authoring.reference import read_reference
from grader.authoring.translation import translate_code
from grader.course.model import PUBLIC_CHECKS, Assignment, HandoutCell, Level, interface_of
from grader.course.sources import parse_source, squeeze
from grader.errors import AuthoringError
from grader.texts import catalogue

_KIT = Path(__file__).parents[1] / "checkkit"


def cells_of(assignment: Assignment) -> dict[str, list[HandoutCell]]:
    """By language."""
    reference = read_reference(assignment)
    lessons = {language: read_lesson(assignment, reference, language) for language in assignment.languages}
    check_same_cells(assignment, lessons)
    return {lang: [_translated(assignment, cell, lang) for cell in cells] for lang, cells in lessons.items()}


def kit_files(assignment: Assignment, cells: list[HandoutCell]) -> dict[str, str]:
    """The self-check, by path within the handout."""
    files = {f"checkkit/{path.name}": path.read_text("utf-8") for path in sorted(_KIT.glob("*.py"))}
    facts = json.dumps(_for_self_check(assignment, cells), ensure_ascii=False, indent=1)
    return files | {"checkkit/handout.json": facts + "\n"}


def staleness(assignment: Assignment) -> str:
    """How the handout differs from what a release would now write. Empty if it does not."""
    try:
        cells = cells_of(assignment)
        kit = kit_files(assignment, cells[assignment.languages[0]])
    except AuthoringError as error:
        return f"The handout of {assignment.name} cannot be made from the course as it is now. {error}"
    stale = [
        assignment.notebook_name(each) for each in cells if cells[each] != assignment.handout_cells[each]
    ]
    for name, text in kit.items():
        path = assignment.handout / name
        stale += [name] if not path.exists() or path.read_text("utf-8", "replace") != text else []
    if not stale:
        return ""
    return (
        f"{assignment.handout / stale[0]} is older than the course or the grader, so the lesson or"
        f" self-check that students have may differ from what is graded."
        f" Run `grader release {assignment.name}`, and hand it out."
    )


def _translated(assignment: Assignment, cell: LessonCell, language: str) -> HandoutCell:
    if cell.role in ("text", "question"):
        return HandoutCell(cell.id, "markdown", cell.source)
    origin = assignment.folder / ("demos.py" if cell.role == "demo" else "reference.py")
    if cell.role == "demo" and any(level.demo and level.id == cell.name for level in assignment.levels):
        origin = assignment.folder / "assignment.toml"
    return HandoutCell(cell.id, "code", translate_code(cell.source, language, assignment, origin))


def _returning(level: Level) -> list[str]:
    """The graded functions whose results are compared as they are."""
    calls = [ast.parse(expression, mode="eval").body for expression in level.inputs]
    called = {ast.unparse(call.func) for call in calls if isinstance(call, ast.Call)}
    return [name for name in level.names if name in called]


def _for_self_check(assignment: Assignment, cells: list[HandoutCell]) -> dict[str, object]:
    public = map(parse_source, assignment.handout.glob(PUBLIC_CHECKS))
    code = [*public, *(ast.parse(cell.source) for cell in cells if cell.kind == "code")]
    mentioned = {
        squeeze(str(node.value)) for tree in code for node in ast.walk(tree) if isinstance(node, ast.Constant)
    }
    classes, methods = interface_of(cells)
    return {
        "assignment": assignment.name,
        "levels": {
            level.id: {
                "title": level.title,
                "names": level.names,
                "seconds": level.cpu_seconds,
                "forbidden": level.forbidden,
                "choices": level.choices,
                "returning": _returning(level),
                "public": {check.id: check.title for check in level.checks if check.public},
                "hidden": sum(not check.public for check in level.checks),
            }
            for level in assignment.levels
        },
        "classes": sorted(classes),
        "methods": sorted(methods),
        "messages": catalogue("checks")
        | catalogue("self_check")
        | catalogue("submitting")
        | {key: text for key, text in assignment.mistakes.items() if squeeze(key) in mentioned},
        "constants": {name: value for name, value in assignment.constants.items() if name in mentioned},
        "phrases": {phrase: text for phrase, text in assignment.phrases.items() if phrase in mentioned},
    }
