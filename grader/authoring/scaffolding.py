"""Starting a course or an assignment of one's own."""

import keyword
from pathlib import Path

from grader.authoring.release import record_format, release
from grader.course.loading import Course
from grader.course.model import Assignment, files_under
from grader.course.schema import ID
from grader.errors import UsageError
from grader.files import write_atomically

_SCAFFOLD = Path(__file__).with_name("scaffold")


def copy_course(course: Course, folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(path.name[0] != "." for path in folder.iterdir())):
        raise UsageError(f"{folder} is not an empty folder. Name a new one.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for part in ("solutions", "assignments"):
        for name, path in files_under(course.root / part).items():
            write_atomically(folder / part / name, path.read_bytes())
    record_format(Course(folder))
    if not (folder / ".gitignore").exists():
        write_atomically(
            folder / ".gitignore", "/classroom/\n/demo-class/\n__pycache__/\n.ipynb_checkpoints/\n"
        )


def add_assignment(course: Course, name: str) -> Assignment:
    if not ID.fullmatch(name) or keyword.iskeyword(name):
        raise UsageError(f"'{name}' cannot be a package's name. Use up to 48 ASCII letters, digits and _.")
    parts = {part: course.root / part / name for part in ("solutions", "assignments")}
    if taken := [folder for folder in parts.values() if folder.exists()]:
        raise UsageError(f"{taken[0]} exists already. Choose another name.")
    for part, folder in parts.items():
        for file, path in files_under(_SCAFFOLD / part).items():
            write_atomically(folder / file, path.read_text("utf-8").replace("ASSIGNMENT_NAME", name))
    assignment = course.assignment(name)
    release(assignment, assignment.handout)
    return assignment
