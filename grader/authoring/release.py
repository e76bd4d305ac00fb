"""The generated part of a handout."""

from pathlib import Path

import nbformat

from grader.authoring.contents import cells_of, kit_files
from grader.authoring.reference import BEGIN
from grader.authoring.stubs import stub_notebook
from grader.authoring.translation import missing_messages
from grader.course.loading import Course
from grader.course.model import Assignment
from grader.course.schema import FORMAT
from grader.errors import AuthoringError
from grader.files import write_if_changed


def generated_files(assignment: Assignment) -> dict[str, bytes]:
    """By path within the handout. The same course gives the same bytes."""
    if problems := list(missing_messages(assignment)):
        raise AuthoringError("\n".join(map(str, problems)))
    cells = cells_of(assignment)
    files = {
        assignment.notebook_name(language): nbformat.writes(stub_notebook(assignment, language, own)) + "\n"
        for language, own in cells.items()
    }
    files |= kit_files(assignment, cells[assignment.languages[0]])
    return {name: text.encode() for name, text in files.items()}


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
    if folder == assignment.handout:
        record_format(Course(assignment.root))
    return [folder / name for name in notebooks]


def record_format(course: Course) -> None:
    if course.format < FORMAT:
        write_if_changed(course.record, f"format = {FORMAT}\n".encode())
