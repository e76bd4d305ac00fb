"""A cell's source as top-level statements. What does not parse costs only its own block."""

import ast
import re
from dataclasses import dataclass
from functools import cache

from IPython.core.inputtransformer2 import TransformerManager

from grader.reading.definitions import names_defined_in

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_TRANSPARENT_MAGICS = ("time", "timeit", "capture", "prun")
_CELL_MAGIC = re.compile(r"\A(\s*)%%(\w+)(.*)")
_BLOCK_START = re.compile(r"(?!else\b|elif\b|except\b|finally\b)[^\s#)\]}]")
_STILL_OPEN = re.compile("never closed|unterminated triple|unexpected EOF")
_MOST_BLOCKS_JOINED = 200
_LONGEST_TRANSFORMED = 20_000  # IPython reads the whole source again for each magic
_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


@dataclass(frozen=True)
class Statement:
    line: int
    text: str
    """Its lines without white space, by which the handout's own statements are known."""
    node: ast.stmt | None
    binds: frozenset[str]
    reads: frozenset[str] = frozenset()
    changes: frozenset[str] = frozenset()
    """The names whose objects it may alter, as in `Forest.predict = ...` or `table.update(...)`."""
    error: SyntaxError | None = None


@cache
def statements_of(source: str) -> tuple[Statement, ...]:
    if magic := _CELL_MAGIC.match(source):
        above = magic[1].count("\n")
        return _cell_magic(magic[2], magic[3], source[magic.end() + 1 :], above + 1)
    return _parse(source, 0)


def _cell_magic(name: str, argument: str, body: str, line: int) -> tuple[Statement, ...]:
    if name in _TRANSPARENT_MAGICS:
        return _parse(body, line)
    if name in ("writefile", "file") and argument.split():
        mode = "a" if "-a" in argument.split() else "w"
        return _parse(
            f"with open({argument.split()[-1]!r}, {mode!r}) as _file: _file.write({body!r})", line - 1
        )
    return ()


def _parse(source: str, above: int) -> tuple[Statement, ...]:
    """`above` counts the cell's lines before `source`."""
    try:
        return _describe_all(ast.parse(source), source, above)
    except _UNPARSABLE:
        pass
    if len(source) < _LONGEST_TRANSFORMED and not isinstance(
        whole := _parse_block(source, above), SyntaxError
    ):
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
            names = names_defined_in(text)
            found.append(
                Statement(above + first + (errors[0].lineno or 1), text, None, names, error=errors[0])
            )
    return tuple(found)


def _parse_block(source: str, above: int) -> tuple[Statement, ...] | SyntaxError:
    try:
        return _describe_all(ast.parse(source), source, above)
    except _UNPARSABLE as error:
        plain = error if isinstance(error, SyntaxError) else SyntaxError(str(error) or "too deeply nested")
    try:
        python = TransformerManager().transform_cell(source)
        blank = source[: len(source) - len(source.lstrip())].count("\n")  # which IPython drops
        return _describe_all(ast.parse(python), python, above + blank)
    except Exception:
        return plain


def _describe_all(module: ast.Module, source: str, above: int) -> tuple[Statement, ...]:
    lines, found = source.split("\n"), list[Statement]()
    for node in module.body:
        text = "".join("".join(lines[node.lineno - 1 : node.end_lineno]).split())
        match node:
            # Magics, as IPython and notebooks exported to .py spell them.
            case ast.Expr(ast.Call(ast.Attribute(_, "run_cell_magic"), [ast.Constant(), _, _] as given)):
                name, argument, body = (str(getattr(part, "value", "")) for part in given)
                found += _cell_magic(name, argument, body, above + node.lineno - 1)
            case ast.Expr(
                ast.Call(ast.Attribute(_, "run_line_magic"), [ast.Constant("time"), ast.Constant(str(body))])
            ):
                found += _parse(body, above + node.lineno - 1)
            case _:
                found.append(_describe(ast.increment_lineno(node, above) if above else node, text))
    return tuple(found)


def _describe(node: ast.stmt, text: str) -> Statement:
    binds, reads, changes = set(), set(), set()
    for part in ast.walk(node):
        match part:
            case ast.Name(name, ast.Load()):
                reads.add(name)
            case ast.Name(name) | ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name):
                binds.add(name)
            case ast.alias(name, alias):
                binds.add(alias or name.split(".")[0])
            case (
                ast.Attribute(ast.Name(name), _, ast.Store())
                | ast.Subscript(ast.Name(name), _, ast.Store())
                | ast.Expr(ast.Call(ast.Attribute(ast.Name(name))))
            ):
                changes.add(name)
    if isinstance(node, _DEFINITIONS):
        binds, reads, changes = {node.name}, reads - binds, set()
    else:  # names that it binds itself are not taken from elsewhere, except as in `X = X[:10]`
        reads -= binds - {getattr(target, "id", "") for target in getattr(node, "targets", ())}
        reads |= binds if isinstance(node, ast.AugAssign) else set()
    return Statement(node.lineno, text, node, frozenset(binds), frozenset(reads), frozenset(changes))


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
