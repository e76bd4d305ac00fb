"""Calls between a student's sandbox and the one that holds the reference solution. The judge relays them.

Towards the reference go only data and numbers that stand for objects. Back come pickles, which hold no code.
The reference's own objects stay where they are, and only their public attributes can be reached.
"""

import builtins
import inspect
import io
import pickle
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np

from grader.checkkit.runner import Reference, Runner
from grader.runtime import randomness
from grader.runtime.answers import is_own_module

Request = tuple[str, Any, tuple[Any, ...], dict[str, Any]]
"""What to do (call, get or set), to what, and with which arguments."""


class Remote:
    """An object in the other sandbox. A graded function or class goes by its name, any other by a number."""

    def __init__(self, address: int | str) -> None:
        vars(self)["_address"] = address

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return End.current.ask(("call", self, arguments, keywords))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return End.current.ask(("get", self, (name,), {}))

    def __setattr__(self, name: str, value: Any) -> None:
        End.current.ask(("set", self, (name, value), {}))

    def __reduce__(self) -> tuple[Any, ...]:
        return Remote, (self._address,)


def object_at(number: int, kind: str) -> Any:
    """An object that the other side called "mine" or "yours", or by a graded name."""
    if kind == "mine":
        return Remote(number)
    return End.current.kept[number if kind == "yours" else kind]


class End:
    """One sandbox's end of the line. `exchange` sends a request, and gives the outcome and its content."""

    current: "End"

    def __init__(self, exchange: Callable[[Any], tuple[str, Any]]) -> None:
        End.current, self._exchange = self, exchange
        self.kept: dict[int | str, Any] = {}

    def ask(self, request: Request) -> Any:
        outcome, content = self._exchange(self.pack(request))
        if outcome == "ok":
            return self.unpack(content)
        kind = vars(builtins).get(content)
        raise kind() if isinstance(kind, type) and issubclass(kind, Exception) else RuntimeError(content)

    def keep(self, value: Any) -> int:
        number = len(self.kept)
        self.kept[number] = value
        return number

    def pack(self, value: Any) -> Any:
        raise NotImplementedError

    def unpack(self, content: Any) -> Any:
        raise NotImplementedError


class StudentEnd(End):
    def __init__(self, exchange: Callable[[Any], tuple[str, Any]]) -> None:
        super().__init__(exchange)
        self._copier = _Copier({})
        self.undo = ExitStack()

    def replace(self, names: list[str], namespace: dict[str, Any], own: list[Any], scratch: Path) -> None:
        """Until `undo` is closed. What is also one of the level's `own` answers is left alone."""
        modules = [module for module in list(sys.modules.values()) if is_own_module(module, scratch)]
        for name in names:
            old = namespace.get(name)
            if any(old is answer for answer in own):
                continue
            if isinstance(old, FunctionType):  # a change of its code reaches every reference to it
                self.undo.callback(setattr, old, "__code__", old.__code__)
                old.__code__ = _forwarding(name, old)
                continue
            self._rebind(namespace, name, Remote(name))
            for scope in [namespace, *map(vars, modules)] if old else []:
                for alias in [alias for alias, value in scope.items() if value is old]:
                    self._rebind(scope, alias, Remote(name))

    def serve(self, content: bytes) -> Any:
        """The reference uses an object that the student passed to it."""
        return self.pack(_perform(self.unpack(content)))

    def pack(self, value: Any) -> Any:
        """With a seed that follows NumPy's global one, so that seeding that still fixes the outcome."""
        return [self._copier.data(value), randomness.numpy_state()]

    def unpack(self, content: bytes) -> Any:
        unpickler: Any = _Unpickler(io.BytesIO(content))
        value, drew = unpickler.load()
        if drew:
            np.random.random()
        return value

    def _rebind(self, scope: dict[str, Any], name: str, value: Any) -> None:
        if name in scope:
            self.undo.callback(scope.update, {name: scope[name]})
        else:
            self.undo.callback(scope.pop, name, None)
        scope[name] = value


class ReferenceEnd(End):
    def __init__(self, exchange: Callable[[Any], tuple[str, Any]], offered: dict[str, Any]) -> None:
        super().__init__(exchange)
        self._offered, self._seed, self._state = offered, -1, -1
        self.kept.update(offered.items())

    def serve(self, content: Any) -> bytes:
        action, target, arguments, keywords = self.unpack(content)
        if not (_is_own(target) or any(target is offered for offered in self._offered.values())):
            raise TypeError
        if action == "call":
            arguments, keywords = _fitted(target, arguments, keywords)
        elif str(arguments[0]).startswith("_"):
            raise AttributeError
        return self.pack(_perform((action, target, arguments, keywords)))

    def pack(self, value: Any) -> bytes:
        drew = randomness.whole_state() != self._state
        if drew:
            self._seed = -1
        _Pickler(stream := io.BytesIO()).dump((value, drew))
        return stream.getvalue()

    def unpack(self, content: Any) -> Any:
        value, seed = pickle.loads(content)
        if seed != self._seed:
            randomness.reseed(seed)
            self._seed, self._state = seed, randomness.whole_state()
        return value


class _Copier(Runner):
    def keep(self, value: Any) -> Any:
        if type(value) is not Remote:
            return Reference(End.current.keep(value), "mine")
        address = value._address
        return Reference(0, address) if isinstance(address, str) else Reference(address, "yours")


class _Pickler(pickle.Pickler):
    def persistent_id(self, value: Any) -> Any:
        if type(value) is Remote:
            return value._address, "yours"
        return (End.current.keep(value), "mine") if _is_own(value) else None


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, address: tuple[int, str]) -> Any:
        return object_at(*address)


def _is_own(value: Any) -> bool:
    """Whether it is an instance of one of the reference's classes, or a method of one."""
    return type(value.__self__ if inspect.ismethod(value) else value).__module__ == "__main__"


def _perform(request: Request) -> Any:
    action, target, arguments, keywords = request
    if action == "call":
        return target(*arguments, **keywords)
    return getattr(target, *arguments) if action == "get" else setattr(target, *arguments)


def _fitted(function: Any, arguments: Any, keywords: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Without the parameters that the student added to their own version."""
    code = getattr(
        vars(function).get("__init__") if isinstance(function, type) else function, "__code__", None
    )
    if not code or code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS):
        return arguments, keywords
    known = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    count = code.co_argcount - (not isinstance(function, FunctionType))
    return arguments[:count], {name: value for name, value in keywords.items() if name in known}


def _forwarding(name: str, function: FunctionType) -> Any:
    """Code for `function` that calls the reference's version. Its parameters may have other names there."""
    leading = function.__code__.co_varnames[: function.__code__.co_argcount]

    def forward(arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        with suppress(KeyError):
            for parameter in leading[len(arguments) :]:
                arguments += (keywords.pop(parameter),)
        return Remote(name)(*arguments, **keywords)

    made: dict[str, Any] = {}
    exec("def call(*arguments, **keywords): return 'forward'.__call__(arguments, keywords)", made)
    code = made["call"].__code__
    constants = tuple(forward if constant == "forward" else constant for constant in code.co_consts)
    return code.replace(co_consts=constants, co_freevars=function.__code__.co_freevars)
