"""Finding an assignment's checks, and the messages that stand in them, without importing them."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from grader.course.model import Check
from grader.course.sources import parse_source, squeeze
from grader.errors import AuthoringError

_KEY = re.compile(r"[\w.-]*", re.ASCII)
_MESSAGE_POSITIONS = {"expect": 1, "fail": 0}


def read_checks(path: Path, language: str) -> Iterator[Check]:
    for node in _functions(parse_source(path).body):
        marks = [mark for mark in node.decorator_list if ast.unparse(mark).startswith("level(")]
        if not node.name.startswith("test"):
            if marks:
                raise AuthoringError.at(path, node.lineno, "the name of a check must start with test_.")
            continue
        title = {language: squeeze((ast.get_docstring(node) or node.name).split("\n\n")[0])}
        match marks:
            case [ast.Call(_, [ast.Constant(str(level))], [])]:
                yield Check(node.name, level, 1, title, path, marks[0].lineno)
            case [
                ast.Call(
                    _,
                    [ast.Constant(str(level))],
                    [ast.keyword("points", ast.Constant(int(points) | float(points)))],
                )
            ]:
                yield Check(node.name, level, points, title, path, marks[0].lineno)
            case _:
                problem = f'{node.name} needs @level("id", points=N), with the id and the number written out.'
                raise AuthoringError.at(path, node.lineno, problem)


def _functions(body: list[ast.stmt]) -> Iterator[ast.FunctionDef]:
    for node in body:
        if isinstance(node, ast.FunctionDef):
            yield node
        elif isinstance(node, ast.ClassDef):
            is_collected = node.name.startswith("Test")
            yield from (each for each in _functions(node.body) if is_collected or each.decorator_list)


def arguments_of(path: Path, positions: dict[str, int]) -> Iterator[tuple[ast.Call, ast.expr]]:
    """Each call of one of these functions, with its argument at the given position."""
    for node in ast.walk(parse_source(path)):
        if isinstance(node, ast.Call) and (name := getattr(node.func, "id", "")) in positions:
            yield from ((node, argument) for argument in node.args[positions[name] :][:1])


def messages_in(path: Path) -> Iterator[tuple[ast.Call, str]]:
    """Each `expect` and `fail` whose message, or the key of whose message, is written out."""
    for call, argument in arguments_of(path, _MESSAGE_POSITIONS):
        match argument:
            case ast.Constant(str(message)):
                yield call, message
            case ast.JoinedStr(parts) if is_sentence("".join(_constants(parts))):
                problem = 'a message is no f-string. Write "... {size}" and pass size=... beside it.'
                raise AuthoringError.at(path, call.lineno, problem)


def _constants(parts: list[ast.expr]) -> list[str]:
    return [str(part.value) for part in parts if isinstance(part, ast.Constant)]


def is_sentence(message: str) -> bool:
    """As opposed to a key of messages.toml."""
    return not _KEY.fullmatch(message)
