"""A reference solution, cut into the cells that students get."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from grader.authoring.sections import names_in_demos
from grader.course.model import Assignment, value_stub, with_constants
from grader.course.sources import line_of, parse_source
from grader.errors import AuthoringError

BEGIN, END = "# BEGIN SOLUTION", "# END SOLUTION"
_SOLUTION = re.compile(rf"^([ \t]*)[^\n]*{BEGIN}.*?{END}[^\n]*", re.MULTILINE | re.DOTALL)
_MARKER = re.compile(rf"^.*(?:{BEGIN}|{END}).*\n?", re.MULTILINE)


@dataclass(frozen=True)
class ReferenceSolution:
    setup: str
    private: str
    """The reference's own helpers."""
    answers: dict[str, str]
    stubs: dict[str, str]
    solutions: list[tuple[int, str]]
    """The first line and the text of each part that is cut."""


class _Part(NamedTuple):
    """A top-level statement, or all those of a variable's solution, with the comments above."""

    name: str
    line: int
    text: str
    is_value: bool

    @property
    def stub(self) -> str:
        middle = value_stub(self.name) if self.is_value else "raise NotImplementedError"
        lines = ["# ********** Begin **********", middle, "# *********** End ***********"]
        return _SOLUTION.sub(lambda found: "\n".join(found[1] + line for line in lines), self.text).strip(
            "\n"
        )


def read_reference(assignment: Assignment, source: str | None = None) -> ReferenceSolution:
    """`source` stands in for the file, as a mutant of it does."""
    path = assignment.folder / "reference.py"
    source = assignment.source_of(path) if source is None else with_constants(source, assignment.constants)
    module, lines = parse_source(path, source), source.split("\n")
    blocks = _solution_lines(path, lines)
    left_out = {name for level in assignment.skipped for name in level.names} - set(assignment.names)
    parts = list(_parts(path, module, lines, blocks, {*assignment.names, *left_out}))
    given = _given(assignment, parts, left_out)
    setup, private, answers = [], [], {}
    for part in parts:
        if part.name in assignment.names:
            if BEGIN not in part.text:
                problem = f"{part.name} has no `{BEGIN}`, so students would get it."
                raise AuthoringError.at(path, part.line, problem)
            answers[part.name] = part
        elif part.name in left_out or part in given:
            setup += [_MARKER.sub("", part.text).rstrip()] if part in given else []
        elif part.name.startswith("_"):
            private.append(part.text)
        elif BEGIN in part.text:
            raise _ungraded(assignment, module, part)
        else:
            setup.append(part.text)
    _check_levels(assignment, answers)
    solutions = [(first, "\n".join(lines[first : last - 1])) for first, last in blocks]
    return ReferenceSolution(
        "\n".join(setup).strip("\n"),
        "\n".join(private).strip("\n"),
        {name: part.text.strip("\n") for name, part in answers.items()},
        {name: part.stub for name, part in answers.items()},
        [(line, text) for line, text in solutions if not any(text in part.text for part in given)],
    )


def _ungraded(assignment: Assignment, module: ast.Module, part: _Part) -> AuthoringError:
    """Most often, a level's id or `names` is misspelt."""
    defined = {_name_of(node) for node in ast.walk(module) if isinstance(node, ast.stmt)}
    what = part.name or "this"
    problem = f"{what} has a solution, but no level has it as its id or in `names`."
    if lacking := [name for name in assignment.names if name not in defined]:
        problem += f" assignment.toml asks for {lacking[0]}, which is not defined."
    return AuthoringError.at(assignment.folder / "reference.py", part.line, problem)


def _parts(
    path: Path, module: ast.Module, lines: list[str], blocks: list[tuple[int, int]], graded: set[str]
) -> Iterator[_Part]:
    end = module.body[0].end_lineno or 0 if ast.get_docstring(module) is not None else 0
    for node in module.body[1 if end else 0 :]:
        if (node.end_lineno or 0) <= end:
            continue
        start, end, name = end, node.end_lineno or 0, _name_of(node)
        around = [(first, last) for first, last in blocks if first < node.lineno <= last]
        for first, end in around:
            inside = [each for each in module.body if first < each.lineno <= end]
            name = _variable_of(path, first, inside, graded)
        while end < len(lines) and lines[end][:1].isspace() and lines[end].strip():  # a closing comment
            end += 1
        yield _Part(name, node.lineno, "\n".join(lines[start:end]), bool(around))


def _uses(code: str, name: str) -> bool:
    return any(getattr(node, "id", "") == name for node in ast.walk(ast.parse(code)))


def _name_of(node: ast.stmt) -> str:
    named = [node, getattr(node, "target", None), *getattr(node, "targets", ())]
    return next(filter(None, (getattr(part, "name", "") or getattr(part, "id", "") for part in named)), "")


def _variable_of(path: Path, line: int, statements: list[ast.stmt], graded: set[str]) -> str:
    if defined := graded & {getattr(node, "name", "") for node in statements}:
        raise AuthoringError.at(path, line, f"put `{BEGIN}` and `{END}` inside {defined.pop()}.")
    nodes = (node for statement in statements for node in ast.walk(statement))
    names = graded & {node.id for node in nodes if isinstance(node, ast.Name) and type(node.ctx) is ast.Store}
    if len(names) > 1:
        raise AuthoringError.at(path, line, f"give {' and '.join(sorted(names))} a solution each.")
    return names.pop() if names else ""


def _given(assignment: Assignment, parts: list[_Part], left_out: set[str]) -> list[_Part]:
    """The answers of left-out levels that other answers or demos use, and the helpers that those need."""
    if not left_out:
        return []
    helpers = [part for part in parts if part.name.startswith("_") and part.name not in left_out]
    spare = [part for part in parts if part.name in left_out]
    secret = _reached([part for part in parts if part.name in assignment.names], helpers)
    shown = names_in_demos(assignment)
    used = [part for part in spare if part.name in shown or any(_uses(by.text, part.name) for by in secret)]
    given = _reached(used, spare + helpers)
    for part in given:
        if part in secret:
            problem = f"students would get {part.name} with a left-out level, but a graded answer uses it."
            raise AuthoringError.at(assignment.folder / "reference.py", part.line, problem)
    return given


def _reached(start: list[_Part], others: list[_Part]) -> list[_Part]:
    reached = list(start)
    for user in reached:
        reached += [part for part in others if part not in reached and _uses(user.text, part.name)]
    return reached


def _check_levels(assignment: Assignment, answers: dict[str, _Part]) -> None:
    settings = assignment.folder / "assignment.toml"
    for level in assignment.levels:
        for expression in level.inputs:
            if secret := [
                name for name, part in answers.items() if part.is_value and _uses(expression, name)
            ]:
                told = f"this input would show students the right {secret[0]}. Use other data."
                raise AuthoringError.at(settings, line_of(settings, expression), told)
        for name in level.names:
            problem = ""
            if name not in answers:
                problem = f"reference.py defines no {name}."
            elif level.choices and not answers[name].is_value:
                problem = f"a level with `choices` grades a variable, which {name} is not."
            elif level.checks[-1].compares and not (answers[name].is_value or level.inputs):
                problem = f"level '{level.id}' needs calls to compare, as in inputs = [\"{name}(1)\"]."
            if problem:
                raise AuthoringError.at(settings, line_of(settings, f'"{name}"'), problem)


def _solution_lines(path: Path, lines: list[str]) -> list[tuple[int, int]]:
    """Those of each pair of markers."""
    opened, found = 0, []
    for number, line in enumerate([*lines, BEGIN], 1):
        leaves_definition = line[:1] not in ("", " ", "\t", "#") and lines[opened - 1][:1].isspace()
        if opened and (BEGIN in line or leaves_definition):
            raise AuthoringError.at(path, opened, f"`{BEGIN}` is never closed. Add `{END}`.")
        if END in line:
            if not opened:
                raise AuthoringError.at(path, number, f"`{END}` has no `{BEGIN}` before it.")
            found.append((opened, number))
        opened = number if BEGIN in line else 0 if END in line else opened
    return found
