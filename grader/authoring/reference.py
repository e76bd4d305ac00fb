"""A reference solution, cut into the cells that students get."""

import ast
from dataclasses import dataclass

from grader.course.model import Assignment
from grader.course.sources import line_of, parse_source, read_source
from grader.errors import AuthoringError

BEGIN, END = "# BEGIN SOLUTION", "# END SOLUTION"


@dataclass(frozen=True)
class ReferenceSolution:
    setup: str
    private: str
    """The reference's own helpers."""
    answers: dict[str, str]
    solutions: list[tuple[int, str]]
    """The first line and the text of each part that is cut."""


def read_reference(assignment: Assignment, source: str | None = None) -> ReferenceSolution:
    """`source` stands in for the file, as a mutant of it does."""
    path = assignment.folder / "reference.py"
    module = parse_source(path) if source is None else ast.parse(source)
    lines = (read_source(path) if source is None else source).split("\n")
    solutions = _solutions(assignment, lines)
    setup, private, answers = [], [], {}
    end = module.body[0].end_lineno or 0 if ast.get_docstring(module) is not None else 0
    for node in module.body[1 if end else 0 :]:
        start, end = end, node.end_lineno or 0
        while end < len(lines) and lines[end][:1].isspace() and lines[end].strip():  # a closing comment
            end += 1
        text = "\n".join(lines[start:end])
        named = [node, getattr(node, "target", None), *getattr(node, "targets", ())]
        name = next(
            filter(None, (getattr(part, "name", "") or getattr(part, "id", "") for part in named)), ""
        )
        if name in assignment.names:
            if BEGIN not in text:
                raise AuthoringError.at(
                    path, node.lineno, f"{name} has no `{BEGIN}`, so students would get it."
                )
            answers[name] = text.strip("\n")
        elif name.startswith("_"):
            private.append(text)
        elif BEGIN in text:
            raise AuthoringError.at(
                path, node.lineno, "this has a solution, but no level lists it in `names`."
            )
        else:
            setup.append(text)
    if missing := [name for name in assignment.names if name not in answers]:
        settings = assignment.folder / "assignment.toml"
        problem = f"reference.py defines no {missing[0]}."
        raise AuthoringError.at(settings, line_of(settings, f'"{missing[0]}"'), problem)
    return ReferenceSolution("\n".join(setup).strip("\n"), "\n".join(private).strip("\n"), answers, solutions)


def _solutions(assignment: Assignment, lines: list[str]) -> list[tuple[int, str]]:
    path, opened, found = assignment.folder / "reference.py", 0, []
    for number, line in enumerate([*lines, BEGIN], 1):
        leaves_definition = line[:1] not in ("", " ", "\t", "#")
        if opened and (BEGIN in line or leaves_definition):
            raise AuthoringError.at(path, opened, f"`{BEGIN}` is never closed. Add `{END}`.")
        if END in line:
            if not opened:
                raise AuthoringError.at(path, number, f"`{END}` has no `{BEGIN}` before it.")
            found.append((opened, "\n".join(lines[opened : number - 1])))
        opened = number if BEGIN in line else 0 if END in line else opened
    return found
