"""Calling the student's code while a costly library method is replaced by a cheap one."""

import builtins
import marshal
import pkgutil
from collections.abc import Callable
from functools import cache, partial
from types import FunctionType
from typing import Any

import numpy as np

from .student import Handle

_named = cache(pkgutil.resolve_name)


def replacing(function: Handle, replacements: dict[str, Callable[..., Any]]) -> Handle:
    """`function`, except that during each call the dotted names stand for the given functions.

    Only their code and their defaults go over, so they may use `np` and what they import themselves.
    """
    codes = {name: marshal.dumps((new.__code__, new.__defaults__)) for name, new in replacements.items()}
    return _Replacing(function, codes)


class _Replacing(Handle):
    def __init__(self, function: Handle, codes: dict[str, bytes]) -> None:
        vars(self).update(vars(function))
        self._function, self._codes = function, codes

    def __reduce__(self) -> tuple[Any, ...]:
        return partial, (_call, self._function, self._codes)


def _call(function: Callable[..., Any], codes: dict[str, bytes], /, *arguments: Any, **keywords: Any) -> Any:
    originals = []
    try:
        for path, packed in codes.items():
            owner_path, _, name = path.rpartition(".")
            owner = _named(owner_path)
            code, defaults = marshal.loads(packed)
            originals.append((owner, name, getattr(owner, name)))
            setattr(owner, name, FunctionType(code, {"np": np, "__builtins__": builtins}, name, defaults))
        return function(*arguments, **keywords)
    finally:
        for owner, name, original in originals:
            setattr(owner, name, original)
