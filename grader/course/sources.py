"""Reading an author's files. Every error gives the file and the line."""

import ast
import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from grader.errors import AuthoringError

Table = TypeVar("Table", bound=msgspec.Struct)

_STEP = re.compile(r"\.(\w+)(?:\[(\d+)\])?")
_TOML_WORDS = {"`object`": "a table", "`array`": "a list", "`str`": "a string", " | null": ""}


def read_source(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except FileNotFoundError:
        raise AuthoringError.at(path, 1, "this file is missing.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise AuthoringError.at(path, line, "this is not UTF-8. Save the file as UTF-8.") from None


def parse_source(path: Path, source: str | None = None) -> ast.Module:
    try:
        return ast.parse(read_source(path) if source is None else source)
    except SyntaxError as error:
        raise AuthoringError.at(path, error.lineno, f"syntax error: {error.msg}.") from None


def parse_snippet(code: str, mode: str, path: Path, line: int) -> None:
    """Python that stands in a TOML string."""
    try:
        ast.parse(code.strip(), mode=mode)
    except SyntaxError as error:
        raise AuthoringError.at(path, line, f"syntax error in `{code.strip()}`: {error.msg}.") from None


def squeeze(text: str) -> str:
    """The form in which a phrase is looked up, whatever its line breaks."""
    return " ".join(text.split())


def line_of(path: Path, text: str) -> int:
    source = read_source(path)
    return source.count("\n", 0, max(source.find(text), 0)) + 1


def read_toml(path: Path, kind: type[Table]) -> Table:
    try:
        return msgspec.convert(tomllib.loads(read_source(path)), kind)
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"line (\d+)", str(error))
        raise AuthoringError.at(path, int(line[1]) if line else None, str(error)) from None
    except msgspec.ValidationError as error:
        raise _explained(path, kind, str(error)) from None


def _explained(path: Path, kind: type, error: str) -> AuthoringError:
    """msgspec says "Expected `str`, got `int` - at `$.level[2].id`"."""
    problem, _, where = error.partition(" - at ")
    steps = _STEP.findall(where)
    table: Any = msgspec.inspect.type_info(kind)
    hint = ""
    for key, _ in steps:
        table = next(field.type for field in table.fields if field.name == key)
        described = table.types[0] if isinstance(table, msgspec.inspect.UnionType) else table
        hint = (getattr(described, "extra_json_schema", None) or {}).get("description", "")
        table = getattr(table, "item_type", table)
    if unknown := re.search(r"unknown field `(.*)`", problem):
        steps.append((unknown[1], ""))
        problem = f"unknown key '{unknown[1]}'. Use: {', '.join(field.name for field in table.fields)}."
    elif missing := re.search(r"missing required field `(.*)`", problem):
        problem = f"this {steps[-1][0] if steps else 'file'} needs '{missing[1]}'."
    else:
        for theirs, ours in _TOML_WORDS.items():
            problem = problem.replace(theirs, ours)
        problem = f"'{steps[-1][0]}' must be {hint}." if hint else f"'{steps[-1][0]}' is wrong. {problem}."
    return AuthoringError.at(path, line_at(path, *steps), problem)


def line_at(path: Path, *steps: tuple[str, str | int]) -> int:
    """Follow keys, each with its position in a list of tables, as far as they can be found."""
    source, start = read_source(path), 0
    for key, position in steps:
        pattern = re.compile(rf"^[ \t]*\[*{re.escape(key)}\b", re.MULTILINE)
        if found := [match.start() for match in pattern.finditer(source, start)]:
            is_table = source[found[0] :].lstrip().startswith("[[")
            start = found[min(int(position or 0), len(found) - 1) if is_table else 0]
    return source.count("\n", 0, start) + 1
