"""A cell's source as top-level statements. What does not parse costs only its own block."""

import ast
import re
from dataclasses import dataclass, replace
from functools import cache, cached_property

from grader.reading.definitions import names_defined_in
from grader.runtime.names import Names, names_in
from grader.runtime.shell import Shell

_BLOCK_START = re.compile(r"(?!else\b|elif\b|except\b|finally\b)[^\s#)\]}]")
_STILL_OPEN = re.compile("never closed|unterminated triple|unexpected EOF")
_DEFINES = re.compile(r"^(def|class) ", re.MULTILINE)
_MOST_BLOCKS_JOINED = 200
_LONGEST_TRANSFORMED = 20_000  # IPython reads the whole source again for each magic
_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


@dataclass(frozen=True)
class Statement:
    line: int
    text: str
    """Its lines without white space, by which the handout's own statements are known."""
    node: ast.stmt | None
    error: SyntaxError | None = None
    """Why there is no node. `text` is then the source as it was."""
    is_local: bool = False
    """It stands under %%timeit, where Jupyter keeps its names from the rest of the notebook."""

    @cached_property
    def names(self) -> Names:
        return names_in(self.node) if self.node else Names(names_defined_in(self.text))


@cache
def statements_of(source: str) -> tuple[Statement, ...]:
    return _parse(source, 0)


def _parse(source: str, above: int) -> tuple[Statement, ...]:
    """`above` counts the cell's lines before `source`."""
    transforms = len(source) < _LONGEST_TRANSFORMED or source.lstrip().startswith("%%")
    if not isinstance(whole := _parse_block(source, above, transforms), SyntaxError):
        return whole
    lines = source.split("\n")
    starts = [n for n in range(1, len(lines)) if _BLOCK_START.match(lines[n]) and lines[n - 1][:1] != "@"]
    edges, block, found = [0, *starts, len(lines)], 0, list[Statement]()
    while block < len(edges) - 1:
        first = edges[block]
        errors: list[SyntaxError] = []
        # A string or a bracket may hold lines that only look like the start of a block.
        for end in range(block + 1, min(len(edges), block + _MOST_BLOCKS_JOINED)):
            parsed = _parse_block("\n".join(lines[first : edges[end]]), above + first)
            if not isinstance(parsed, SyntaxError):
                found += parsed
                block, errors = end, []
                break
            errors.append(parsed)
            if not _STILL_OPEN.search(parsed.msg):
                break
        if errors:
            block += 1
            text = "\n".join(lines[first : edges[block]])
            found.append(Statement(above + first + (errors[0].lineno or 1), text, None, errors[0]))
    return tuple(found)


def _parse_block(source: str, above: int, transforms: bool = True) -> tuple[Statement, ...] | SyntaxError:
    """As Python, or else as IPython reads it."""
    try:
        return _split(ast.parse(source), source, above)
    except _UNPARSABLE as error:
        plain = error if isinstance(error, SyntaxError) else SyntaxError(str(error) or "too deeply nested")
    if not transforms:
        return plain
    try:
        python = Shell.instance().transform_cell(source)
        blank = source[: len(source) - len(source.lstrip())].count("\n")  # which IPython drops
        return _split(ast.parse(python), python, above + blank)
    except Exception:
        return plain


def _split(module: ast.Module, source: str, above: int) -> tuple[Statement, ...]:
    lines, found = source.split("\n"), list[Statement]()
    for node in module.body:
        if measured := _measured_code(node):
            magic, code, lines_down = measured
            inner = _parse(code, above + node.lineno - 1 + lines_down)
            found += [replace(each, is_local=True) for each in inner] if magic == "timeit" else inner
            continue
        text = "".join("".join(lines[node.lineno - 1 : node.end_lineno]).split())
        if above:
            ast.increment_lineno(node, above)
        found.append(Statement(node.lineno, text, node))
    return tuple(found)


def _measured_code(node: ast.stmt) -> tuple[str, str, int] | None:
    """A magic that only times code or hides its output, the code, and how many lines down that starts.

    It is taken apart like any other, so that an experiment in it cannot take an answer in it along.
    """
    match node:
        case ast.Expr(ast.Call(ast.Attribute(_, "run_cell_magic"), [ast.Constant(magic), options, body])):
            code = str(getattr(body, "value", ""))
            # These two do more than run it, which matters less than an answer that they hold.
            does_more = magic == "timeit" or (magic == "capture" and ast.unparse(options) != "''")
            if magic in ("time", "capture", "prun", "timeit") and (not does_more or _DEFINES.search(code)):
                return str(magic), code, 1
        case ast.Expr(ast.Call(ast.Attribute(_, "run_line_magic"), [ast.Constant("time"), line])):
            return "time", str(getattr(line, "value", "")), 0
    return None


def is_unwritten(node: ast.AST) -> bool:
    """Whether a function can do nothing but raise NotImplementedError."""
    if not isinstance(node, ast.FunctionDef):
        return False
    for position, part in enumerate(node.body):
        match part:
            case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
                before = (inner for earlier in node.body[:position] for inner in ast.walk(earlier))
                return not any(isinstance(inner, ast.Return) for inner in before)
    return False


def unwritten_parts(node: ast.AST | None) -> set[str]:
    """The function itself, or the methods of a class, that are still stubs wherever they are defined."""
    parts = [part for part in getattr(node, "body", ()) if isinstance(part, ast.FunctionDef)]
    functions = (
        parts if isinstance(node, ast.ClassDef) else [node] if isinstance(node, ast.FunctionDef) else []
    )
    return {f.name for f in functions} - {f.name for f in functions if not is_unwritten(f)}
