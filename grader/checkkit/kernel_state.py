"""Whether the kernel holds the code that the student sees in their cells."""

import ast
import dis
import inspect
import re
import sys
from collections.abc import Iterator
from types import CodeType
from typing import Any

from .language import handout, say


def written(*names: str) -> bool:
    """Whether these answers, and those that they use, are no longer stubs. If one is, say so."""
    namespace = sys._getframe(1).f_globals
    waiting = [name for name in _with_those_used(names, namespace) if is_stub(namespace.get(name))]
    if waiting:
        print(say("write_first", names=", ".join(waiting)))
    return not waiting


def why_out_of_step(names: list[str], namespace: dict[str, Any]) -> str:
    """What to do about an answer whose cell did not take effect, or was replaced. Empty if none."""
    for name in _with_those_used(tuple(names), namespace):
        if error := _syntax_error_in_cell_of(name, namespace):
            return say("cell_did_not_run", name=name, line=error.lineno, detail=error.msg)
        if library := _library_behind(namespace.get(name)):
            return say("name_replaced", name=name, library=library)
    return ""


def _with_those_used(names: tuple[str, ...], namespace: dict[str, Any]) -> list[str]:
    graded = {name for level in handout()["levels"].values() for name in level["names"]}
    reached = list(names)
    for name in reached:
        for function in _functions(namespace.get(name)):
            if function.__globals__ is namespace:
                reached += sorted(set(_names_in(function.__code__)).intersection(namespace) - set(reached))
    return [name for name in reached if name in graded or name in names]


def _functions(value: Any) -> list[Any]:
    return list(filter(inspect.isfunction, vars(value).values() if isinstance(value, type) else [value]))


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)


def is_stub(value: Any) -> bool:
    return (
        value is None
        or value is ...
        or any(
            "NotImplementedError" in function.__code__.co_names
            and not any(step.opname.startswith("RETURN") for step in dis.get_instructions(function))
            for function in _functions(value)
        )
    )


def _syntax_error_in_cell_of(name: str, namespace: dict[str, Any]) -> SyntaxError | None:
    """IPython keeps every cell that was run, also one that did not compile."""
    definition = re.compile(rf"^\s*(?:def|class)\s+{name}\b|^{name}\s*=", re.MULTILINE)
    source = next(filter(definition.search, reversed(namespace.get("_ih", []))), "")
    try:
        compile(source, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except SyntaxError as error:
        return error
    return None


def _library_behind(value: Any) -> str:
    module = sys.modules.get(getattr(value, "__module__", None) or "")
    if not module or not re.search(
        r"[/\\](site|dist)-packages[/\\]", getattr(module, "__file__", None) or ""
    ):
        return ""
    if getattr(module, getattr(value, "__name__", ""), None) is not value:
        return ""  # a library's wrapper round the student's own function
    package = module.__name__.partition(".")[0]
    return {"sklearn": "scikit-learn"}.get(package, package)
