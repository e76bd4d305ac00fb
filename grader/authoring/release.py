"""The generated part of a handout."""

import ast
import json
from pathlib import Path

import nbformat

from grader import checkkit
from grader.authoring.reference import BEGIN
from grader.authoring.stubs import stub_notebooks
from grader.authoring.translation import missing_messages
from grader.course.loading import squeeze
from grader.course.model import PUBLIC_CHECKS, Assignment, HandoutCell, interface_of
from grader.course.sources import parse_source
from grader.errors import AuthoringError
from grader.files import write_if_changed
from grader.texts import catalogue


def generated_files(assignment: Assignment) -> dict[str, bytes]:
    """By path within the handout. The same course gives the same bytes."""
    if problems := list(missing_messages(assignment)):
        raise AuthoringError("\n".join(map(str, problems)))
    notebooks = stub_notebooks(assignment)
    files = {
        assignment.notebook_name(lang): nbformat.writes(notebook) + "\n"
        for lang, notebook in notebooks.items()
    }
    kit = sorted(Path(checkkit.__file__).parent.glob("*.py"))
    files |= {f"checkkit/{path.name}": path.read_text("utf-8") for path in kit}
    cells = [
        HandoutCell(cell.id, cell.cell_type, cell.source) for cell in notebooks[assignment.languages[0]].cells
    ]
    files["checkkit/handout.json"] = (
        json.dumps(_for_self_check(assignment, cells), ensure_ascii=False, indent=1) + "\n"
    )
    return {name: text.encode() for name, text in files.items()}


def _for_self_check(assignment: Assignment, cells: list[HandoutCell]) -> dict[str, object]:
    public = parse_source(assignment.handout / PUBLIC_CHECKS)
    code = [public, *(ast.parse(cell.source) for cell in cells if cell.kind == "code")]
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
        | {key: text for key, text in assignment.mistakes.items() if key in mentioned},
        "phrases": {phrase: text for phrase, text in assignment.phrases.items() if phrase in mentioned},
    }


def stale_files(assignment: Assignment) -> list[str]:
    """The generated files that are not what a release would now write."""
    wanted, present = generated_files(assignment), assignment.handout_files()
    changed = [name for name in wanted if name not in present or present[name].read_bytes() != wanted[name]]
    return changed + [name for name in present if name.startswith("checkkit/") and name not in wanted]


def solved_notebooks_in(folder: Path) -> list[Path]:
    """Jupyter's checkpoints and renamed copies too."""
    return [path for path in sorted(folder.rglob("*.ipynb")) if BEGIN.encode() in path.read_bytes()]


def release(assignment: Assignment, folder: Path, language: str | None = None) -> list[Path]:
    """Write the whole handout into `folder`, and give the paths of its notebooks."""
    present = assignment.handout_files()
    files = {name: path.read_bytes() for name, path in present.items() if not name.startswith("checkkit/")}
    files |= generated_files(assignment)
    notebooks = [assignment.notebook_name(lang) for lang in assignment.languages if language in (None, lang)]
    unwanted = set(map(assignment.notebook_name, assignment.languages)) - set(notebooks)
    for name, content in files.items():
        if name not in unwanted:
            write_if_changed(folder / name, content)
    for path in folder.glob("checkkit/*.py"):
        if f"checkkit/{path.name}" not in files:
            path.unlink()
    return [folder / name for name in notebooks]
