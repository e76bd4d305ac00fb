"""Making the class folder an nbgrader course. This is on the grading path, so it never imports nbgrader."""

from grader.classroom.folder import ClassFolder
from grader.classroom.nbgrader_config import write_nbgrader_config
from grader.course.model import Assignment
from grader.files import write_if_changed


def lay_out(folder: ClassFolder, assignment: Assignment) -> None:
    """Write whatever is missing or stale."""
    write_nbgrader_config(folder)
    notebook = assignment.notebook_name(assignment.languages[0])
    write_if_changed(
        folder.root / "source" / assignment.name / notebook, (assignment.handout / notebook).read_bytes()
    )
    for name, path in assignment.handout_files().items():
        write_if_changed(folder.root / "release" / assignment.name / name, path.read_bytes())
    folder.submitted.mkdir(exist_ok=True)
