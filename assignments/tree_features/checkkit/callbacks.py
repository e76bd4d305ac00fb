"""A check's own functions, passed to the student's code. They run on the check's side, where they stay."""

import builtins
import io
import pickle
import re
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

from .runner import callback

_CHECKS = re.compile(r"(public_checks|solutions|conftest|test_\w+)\b")


class Callbacks:
    def __init__(self) -> None:
        self._functions: list[Callable[..., Any]] = []
        self.failure: BaseException | None = None
        """A check that failed within one, which the student's code must not be able to swallow."""

    def pickled(self, value: Any) -> bytes:
        _Pickler(stream := io.BytesIO(), self._functions).dump(value)
        return stream.getvalue()

    def answer(self, request: Any) -> bytes:
        """Make the call that the student's code asks for."""
        try:
            number, arguments, keywords = request
            return self.pickled((self._functions[number](*arguments, **keywords), None))
        except Exception as error:
            if isinstance(error, AssertionError | TimeoutError):
                self.failure = self.failure or error
            kind = next(kind for kind in type(error).__mro__ if vars(builtins).get(kind.__name__) is kind)
            return pickle.dumps(
                (None, RuntimeError(str(error)) if issubclass(kind, UnicodeError) else kind(str(error)))
            )


class _Pickler(pickle.Pickler):
    def __init__(self, stream: io.BytesIO, functions: list[Callable[..., Any]]) -> None:
        super().__init__(stream)
        self._functions = functions

    def reducer_override(self, value: Any) -> Any:
        maker = value if isinstance(value, FunctionType | type) else type(value)
        if _can_be_imported(maker.__qualname__, str(maker.__module__)):
            return NotImplemented
        if type(value).__reduce__ is not object.__reduce__:  # It says itself what it arrives as.
            return NotImplemented
        if isinstance(value, type) or not callable(value):
            raise TypeError(f"a check cannot pass its own class {maker.__name__}. Pass data or functions.")
        self._functions.append(value)
        return callback, (len(self._functions) - 1, getattr(value, "__name__", "function"))


@cache
def _can_be_imported(name: str, module: str) -> bool:
    return "<" not in name and not _CHECKS.match(module)
