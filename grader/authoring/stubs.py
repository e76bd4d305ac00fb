"""The notebook that students get, with the metadata that nbgrader's own preprocessors give it."""

import nbformat
from nbgrader.preprocessors import CheckCellMetadata, ComputeChecksums, LockCells

from grader.course.model import Assignment, HandoutCell


def stub_notebook(assignment: Assignment, language: str, cells: list[HandoutCell]) -> nbformat.NotebookNode:
    notebook = nbformat.v4.new_notebook(cells=[_cell(assignment, cell) for cell in cells])
    notebook.metadata.kernelspec = {"display_name": "Python 3", "language": "python", "name": "python3"}
    notebook.metadata.language_info = {"name": "python"}
    notebook.metadata.grader = {"assignment": assignment.name, "language": language}
    for step in (LockCells(), ComputeChecksums(), CheckCellMetadata()):
        step.preprocess(notebook, {})
    return notebook


def _cell(assignment: Assignment, cell: HandoutCell) -> nbformat.NotebookNode:
    new = nbformat.v4.new_markdown_cell if cell.kind == "markdown" else nbformat.v4.new_code_cell
    made = new(cell.source, id=cell.id)
    points = {part.id: part.points for part in assignment.parts}
    role, _, name = cell.id.partition("-")
    if role in ("answer", "check", "question"):
        graded = role != "answer"
        made.metadata.nbgrader = {
            "schema_version": 3,
            "grade_id": name if graded else cell.id,
            "grade": graded,
            "solution": role != "check",
            "locked": role == "check",
            "task": False,
        } | ({"points": points[name]} if graded else {})
    return made
