"""Translating the words in code, and finding what has no translation."""

import ast
import io
import string
import textwrap
import tokenize
from collections.abc import Iterator
from pathlib import Path

from grader.course.loading import squeeze
from grader.course.model import PUBLIC_CHECKS, Assignment
from grader.course.sources import line_of, parse_source
from grader.errors import AuthoringError
from grader.texts import Text, catalogue

_FOR_TOOLS = ("noqa", "type:", "fmt:", "pragma")


def translate_code(source: str, language: str, assignment: Assignment, path: Path) -> str:
    """The same code with its docstrings and comments in `language`. `path` is where the code came from."""
    lines = source.split("\n")
    for token, phrase in reversed(list(_phrases(source))):
        (first, start), (last, end) = token.start, token.end
        if phrase.startswith(_FOR_TOOLS):
            lines[first - 1] = lines[first - 1][:start].rstrip()
        elif language != assignment.languages[0]:
            words = _translation(phrase, language, assignment, path)
            if token.type == tokenize.COMMENT:
                new = f"# {words}"
            else:
                new = textwrap.indent(
                    f'"""{words}\n"""' if "\n" in words else f'"""{words}"""', " " * start
                ).lstrip()
            lines[first - 1 : last] = [lines[first - 1][:start] + new + lines[last - 1][end:]]
    return "\n".join(lines)


def _phrases(source: str) -> Iterator[tuple[tokenize.TokenInfo, str]]:
    documented = (
        node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef | ast.ClassDef)
    )
    docstrings = {node.body[0].lineno: ast.get_docstring(node) for node in documented}
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT and not token.string.startswith("# ***"):
            if phrase := token.string.lstrip("# "):
                yield token, phrase
        elif token.type == tokenize.STRING and (docstring := docstrings.pop(token.start[0], None)):
            yield token, docstring


def _translation(phrase: str, language: str, assignment: Assignment, path: Path) -> str:
    if words := assignment.phrases.get(squeeze(phrase), {}).get(language):
        return textwrap.dedent(words).strip()
    problem = f'no translation. Add to [phrases] in messages.toml: "{squeeze(phrase)}".{language} = "..."'
    raise AuthoringError.at(path, line_of(path, phrase.split("\n")[0]), problem)


def literals_passed_to(path: Path, positions: dict[str, int]) -> Iterator[tuple[int, str]]:
    """The line and value of each string written at the given position in a call of the given function."""
    for node in ast.walk(parse_source(path)):
        if (
            isinstance(node, ast.Call)
            and (position := positions.get(getattr(node.func, "id", ""))) is not None
        ):
            match node.args[position : position + 1]:
                case [ast.Constant(str(value))]:
                    yield node.lineno, value


def missing_messages(assignment: Assignment) -> Iterator[AuthoringError]:
    settings, messages = assignment.folder / "assignment.toml", assignment.folder / "messages.toml"
    texts: list[tuple[Path, str, Text]] = [(settings, "title", assignment.title)]
    texts += [(settings, f'"{part.id}"', part.title) for part in assignment.parts]
    texts += [(check.path, check.id, check.title) for check in assignment.checks]
    texts += [(messages, f"mistakes.{key}", text) for key, text in assignment.mistakes.items()]
    for path, name, text in texts:
        if lacking := [language for language in assignment.languages if not text.get(language)]:
            yield AuthoringError.at(path, line_of(path, name), f"{name} has no {lacking[0]} translation.")
        elif (
            len(
                {frozenset(part[1] for part in string.Formatter().parse(t) if part[1]) for t in text.values()}
            )
            > 1
        ):
            yield AuthoringError.at(
                path, line_of(path, name), f"the translations of {name} differ in placeholders."
            )
    for path in [assignment.handout / PUBLIC_CHECKS, *sorted(assignment.folder.glob("*.py"))]:
        for line, key in literals_passed_to(path, {"expect": 1, "fail": 0}):
            if key not in assignment.mistakes and key not in catalogue("checks"):
                yield AuthoringError.at(path, line, f"messages.toml has no [mistakes.{key}].")
        for _, phrase in literals_passed_to(path, {"label": 0, "text": 0}):
            for language in assignment.languages[1:]:
                try:
                    _translation(phrase, language, assignment, path)
                except AuthoringError as error:
                    yield error
