"""Translating the words in code, and finding what has no translation."""

import ast
import io
import string
import textwrap
import tokenize
from collections.abc import Iterator
from pathlib import Path

from grader.course.checks import arguments_of, is_sentence, messages_in
from grader.course.model import PUBLIC_CHECKS, Assignment
from grader.course.sources import line_of, parse_source, squeeze
from grader.errors import AuthoringError
from grader.texts import Text, catalogue, pick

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


def missing_messages(assignment: Assignment) -> Iterator[AuthoringError]:
    settings, messages = assignment.folder / "assignment.toml", assignment.folder / "messages.toml"
    texts: list[tuple[Path, str, Text]] = [(settings, "title", assignment.title)]
    texts += [(settings, f'"{part.id}"', part.title) for part in assignment.parts]
    texts += [(check.path, check.id, check.title) for check in assignment.checks]
    texts += [
        (messages, f"mistakes.{k}", text) for k, text in assignment.mistakes.items() if not is_sentence(k)
    ]
    for path, name, text in texts:
        if lacking := [language for language in assignment.languages if not text.get(language)]:
            yield AuthoringError.at(path, line_of(path, name), f"{name} has no {lacking[0]} translation.")
        elif path == messages and len(set(map(_placeholders, text.values()))) > 1:
            problem = f"the translations of {name} differ in placeholders."
            yield AuthoringError.at(path, line_of(path, name), problem)
    yield from _unfilled_constants(assignment)
    for path in [*assignment.handout.glob(PUBLIC_CHECKS), *sorted(assignment.folder.glob("*.py"))]:
        for call, key in messages_in(path):
            if problem := _fault_of_message(assignment, call, key):
                yield AuthoringError.at(path, call.lineno, problem)
        for call, argument in arguments_of(path, {"constant": 0}):
            if isinstance(argument, ast.Constant) and argument.value not in assignment.constants:
                problem = f"[constants] in assignment.toml has no {argument.value!r}."
                yield AuthoringError.at(path, call.lineno, problem)
        for _, argument in arguments_of(path, {"label": 0, "text": 0}):
            for language in assignment.languages[1:]:
                try:
                    if isinstance(argument, ast.Constant) and isinstance(argument.value, str):
                        _translation(argument.value, language, assignment, path)
                except AuthoringError as error:
                    yield error


def _unfilled_constants(assignment: Assignment) -> Iterator[AuthoringError]:
    """Checks call `constant`. The code that students get, and inputs, have `{{name}}`."""
    folder = assignment.folder
    files = [*folder.glob("reference.py"), *folder.glob("demos.py"), *sorted(folder.glob("known/*.py"))]
    trees = [(path, parse_source(path)) for path in files]
    snippets = [code for level in assignment.levels for code in (*level.inputs, level.demo)]
    trees += [(folder / "assignment.toml", ast.parse(code)) for code in snippets]
    for path, tree in trees:
        for node in ast.walk(tree):
            match node:
                case ast.Set([ast.Set([ast.Name(name)])]) if name not in assignment.constants:
                    problem = f"[constants] in assignment.toml has no '{name}'."
                    yield AuthoringError.at(path, line_of(path, "{{" + name), problem)
                case ast.Call(ast.Name("constant"), [ast.Constant(str(name))]) if (
                    name in assignment.constants
                ):
                    problem = "`constant` is for checks. Here, write {{" + name + "}}."
                    yield AuthoringError.at(path, line_of(path, "constant("), problem)


def _fault_of_message(assignment: Assignment, call: ast.Call, key: str) -> str:
    if key not in assignment.mistakes:
        if is_sentence(key):
            return "with several languages, a message stands in messages.toml, and its key here."
        return "" if key in catalogue("checks") else f"messages.toml has no [mistakes.{key}]."
    given = {"what", "place", *(keyword.arg for keyword in call.keywords)} - {"expected", "actual"}
    unfilled = sorted(_placeholders(pick(assignment.mistakes[key], "en")) - given)
    if unfilled and None not in given:
        return (
            f"nothing fills {{{unfilled[0]}}} in this message. Pass it by that name, or double a plain brace."
        )
    return ""


def _placeholders(message: str) -> frozenset[str]:
    try:
        return frozenset(part[1] for part in string.Formatter().parse(message) if part[1] is not None)
    except ValueError:  # a lone brace
        return frozenset({""})
