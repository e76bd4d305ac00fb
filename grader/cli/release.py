"""grader release"""

from pathlib import Path
from typing import Annotated

import typer

from grader.cli.common import CourseOption, OptionalAssignment, tell
from grader.course.loading import Course
from grader.course.model import Assignment
from grader.errors import UsageError


def release(
    assignment: OptionalAssignment = None,
    lang: Annotated[str | None, typer.Option(metavar="en|zh", help="Default: every language.")] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", file_okay=False, help="Write DIR/ASSIGNMENT/. Default: assignments/."),
    ] = None,
    solved: Annotated[bool, typer.Option("--solved", help="Fill in the reference. Needs --out.")] = False,
    course: CourseOption = None,
) -> None:
    """Make the handouts: stub notebooks, data and public checks."""
    from grader.authoring import notebooks
    from grader.authoring.reference import read_reference
    from grader.authoring.release import release as write_handout

    whole = Course.find(course)
    chosen = whole.assignments(assignment)
    folders = {found.name: out / found.name if out else found.handout for found in chosen}
    for found in chosen:
        if lang not in (None, *found.languages):
            raise UsageError(f"{found.name} has no language '{lang}'. It has: {', '.join(found.languages)}.")
        if solved and folders[found.name].resolve().is_relative_to(found.handout.parent):
            raise UsageError("Solved notebooks must not go where students get theirs. Give --out DIR.")
    if out and not solved:
        _refuse_solutions_left(whole, chosen, lang, out)
    for found in chosen:
        for path in write_handout(found, folders[found.name], lang):
            if solved:
                notebooks.save(notebooks.solve(notebooks.load(path), read_reference(found)), path)
            tell(f"Wrote {path}")


def _refuse_solutions_left(course: Course, chosen: list[Assignment], lang: str | None, out: Path) -> None:
    from grader.authoring.release import solved_notebooks_in

    replaced = {
        out / found.name / found.notebook_name(language)
        for found in chosen
        for language in ([lang] if lang else found.languages)
    }
    solved = [path for name in course.names() for path in solved_notebooks_in(out / name)]
    if left := [str(path) for path in solved if path not in replaced]:
        raise UsageError(
            f"Nothing was written, as students would get these solved notebooks too: {', '.join(left)}."
            " Remove them, or give another --out."
        )
