"""The global names that a statement binds, reads and may change."""

import ast
import re
from collections.abc import Set
from typing import Any, NamedTuple

ANY_NAME = "*"
"""What a star import binds, and a magic, whose effects cannot be seen from here."""
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)

_NOTHING = frozenset[str]()
_READERS_OF_TEXT = {"get_ipython", "eval", "exec", "globals", "timeit"}
"""These take names from strings, as `%timeit f(X)` does."""
_WORD = re.compile(r"[^\W\d]\w*")


class Names(NamedTuple):
    binds: Set[str]
    reads: Set[str] = _NOTHING
    changes: Set[str] = _NOTHING
    """It assigns to a part of these, as in `Forest.predict = ...`."""
    touches: Set[str] = _NOTHING
    """It may alter these, as in `search.fit(X, y)` or `fill(table)`. A definition does so when called."""


def names_in(statement: ast.stmt) -> Names:
    binds, reads, changes, touches, declared, receivers = (set[str]() for _ in range(6))
    pending: list[Any] = [statement]
    for node in pending:  # ast.walk and `match` take three times as long, for every submission
        kind = type(node)
        if kind is ast.Name:
            (reads if type(node.ctx) is ast.Load else binds).add(node.id)
            continue
        if kind is ast.Constant or kind is str or node is None:
            continue
        if kind is ast.Attribute or kind is ast.Subscript:
            if type(node.ctx) is not ast.Load:
                changes.add(_root(node))
        elif kind is ast.Expr and type(node.value) is ast.Call:
            touches.update(map(_root, [getattr(node.value.func, "value", None), *node.value.args]))
        elif kind is ast.Call:
            receivers.add(_root(getattr(node.func, "value", None)))
        elif kind is ast.arg:
            binds.add(node.arg)
        elif kind in DEFINITIONS:
            binds.add(node.name)
        elif kind is ast.alias:
            binds.add(node.asname or node.name.split(".")[0])
        elif kind is ast.Global:
            declared.update(node.names)
        for part in vars(node).values():
            if type(part) is list:
                pending += part
            elif isinstance(part, ast.AST) and part._fields:
                pending.append(part)
    if not _READERS_OF_TEXT.isdisjoint(reads):
        texts = (node.value for node in pending if type(node) is ast.Constant and type(node.value) is str)
        reads.update(word for text in texts for word in _WORD.findall(text))
    if isinstance(statement, DEFINITIONS):
        local = binds - declared | {""}
        return Names({statement.name}, reads - local, touches=(changes | touches | declared) - local)
    if "get_ipython" in reads and not _is_timing(statement):
        binds.add(ANY_NAME)
    # Names that it binds itself are not taken from elsewhere, except as in `X = X[:10]`.
    targets = (node for target in getattr(statement, "targets", ()) for node in ast.walk(target))
    reads -= binds - {getattr(node, "id", "") for node in targets}
    if isinstance(statement, ast.AugAssign | ast.Delete):
        reads |= binds
    return Names(binds, reads, changes - {""}, (touches | receivers) - {""})


def _root(node: ast.AST | None) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _is_timing(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(_, [ast.Constant("timeit" | "prun"), *_])):
            return True
    return False
