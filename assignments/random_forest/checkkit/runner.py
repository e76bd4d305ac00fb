"""The student's end of a check: it makes the calls, in the notebook's kernel or in the grader's sandbox."""

import dis
import numbers
import pickle
import sys
import traceback
from collections import deque
from collections.abc import Callable, Mapping, Set, ValuesView
from decimal import Decimal
from itertools import islice
from operator import attrgetter
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from .forbidden import forbidden_package
from .observing import plots_drawn_by, terminal
from .tables import Parts, take_apart

MAX_DEPTH = 100
_DEPTH_OF_PARTS = 10
_COPIED = {"ndarray", "list", "dict", "set", "DataFrame", "Series"}
_SCALARS = {type(None), bool, int, float, str, bytes}
_COMMON_NUMBERS: dict[type, type] = {np.float64: float, np.int64: int}
"""Plain loops make long lists of these, and the tests for abstract types are slow."""


class Reference(NamedTuple):
    """Stands for an object that is not data."""

    number: int
    kind: str


class Undefined(Exception):
    """The student has no such name."""


class TooLarge(Exception):
    """A result is too large or too deeply nested to be sent."""


class Runner:
    current: "Runner"

    call_back: Callable[[list[Any]], bytes]
    """Has one of the check's own functions called."""

    def __init__(
        self,
        namespace: dict[str, Any],
        refer: Callable[[Reference], Any] = lambda same: same,
        rebuild: Callable[[Parts], Any] = lambda same: same,
    ) -> None:
        self.namespace, self.refer, self.rebuild = namespace, refer, rebuild
        self.kept: dict[int, Any] = {}
        self.numbers: dict[int, int] = {}

    def answer(self, request: bytes) -> Any:
        Runner.current = self
        action, arguments = pickle.loads(request)
        return getattr(self, action)(*arguments)

    def call(
        self, function: Any, calls: list[tuple[Any, ...]], keywords: dict[str, Any], keep: str
    ) -> list[Any]:
        results: list[Any] = []
        for arguments in calls:
            copies = [value.copy() if type(value) is np.ndarray else _copy(value, {}) for value in arguments]
            try:
                result = function(*copies, **_copy(keywords, {}) if keywords else {})
            except BaseException as error:
                vars(error)["calls_before"] = len(results)
                raise
            results.append(
                self.keep(result)
                if keep == "object"
                else self.data(copies if keep == "arguments" else result)
            )
        return results

    def read(self, objects: list[Any], paths: tuple[str, ...]) -> list[list[Any]]:
        return [[self.data(attrgetter(path)(found)) for path in paths] for found in objects]

    def operate(self, operation: Callable[..., Any], *operands: Any) -> Any:
        return self.data(operation(*operands))

    def start(self, iterable: Any) -> Any:
        return self.keep(iter(iterable))

    def step(self, iterator: Any) -> list[Any]:
        """The next item in a list, which is empty at the end."""
        return [self.data(item) for item in islice(iterator, 1)]

    def draw(self, function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        return self.data(plots_drawn_by(lambda: function(*arguments, **keywords)))

    def at_terminal(self, typed: str, action: str, arguments: tuple[Any, ...]) -> list[Any]:
        """Another action's result, and what was printed on each stream."""
        with terminal(typed) as (out, err):
            return [getattr(self, action)(*arguments), out.getvalue(), err.getvalue()]

    def keep(self, value: Any) -> Any:
        number = self.numbers.setdefault(id(value), len(self.numbers))
        self.kept[number] = value
        return self.refer(Reference(number, (value if isinstance(value, type) else type(value)).__name__))

    def data(self, value: Any, depth: int = 0) -> Any:
        """A copy made of plain types, which have none of the student's methods."""
        if type(value) in _SCALARS:
            return value
        if type(value) in _COMMON_NUMBERS:
            return _COMMON_NUMBERS[type(value)](value)
        if depth > MAX_DEPTH:
            raise TooLarge
        if isinstance(value, np.ndarray):
            if value.dtype.kind in "biufUMm":
                return np.array(value, order="C", dtype=float if value.dtype == np.longdouble else None)
            items = (self.data(item, depth + 1) for item in np.asarray(value).ravel().tolist())
            return np.fromiter(items, dtype=object, count=value.size).reshape(value.shape)
        if isinstance(value, tuple):
            return tuple([self.data(item, depth + 1) for item in value])
        if isinstance(value, list | range | deque | Set | ValuesView):
            return [self.data(item, depth + 1) for item in value]
        if isinstance(value, Mapping) and not hasattr(value, "tocoo"):
            return {self.key(key, depth + 1): self.data(item, depth + 1) for key, item in value.items()}
        if isinstance(value, np.bool_):
            return bool(value)
        if isinstance(value, numbers.Real | Decimal) and not isinstance(value, np.timedelta64):
            return int(value) if isinstance(value, numbers.Integral) else float(value)
        if isinstance(value, str):
            return "".join(value)
        return self.table(value, depth)

    def key(self, key: Any, depth: int) -> Any:
        plain = self.data(key, depth)
        try:
            hash(plain)
        except TypeError:
            return self.keep(key)
        return plain

    def table(self, value: Any, depth: int) -> Any:
        libraries = {kind.__module__.split(".")[0] for kind in type(value).__mro__}
        if "scipy" in libraries and hasattr(value, "tocoo"):
            return value.tocoo(copy=True)
        if parts := take_apart(value, lambda part: self.data(part, depth + _DEPTH_OF_PARTS)):
            return self.rebuild(parts)
        if "pandas" in libraries and hasattr(value, "to_numpy"):
            return self.data(value.to_numpy(), depth)
        return self.keep(value)


def _copy(value: Any, made: dict[int, Any]) -> Any:
    """Of data, at every depth and with its cycles. The student's own objects stay themselves."""
    kind = type(value)
    if kind in _SCALARS or id(value) in made:
        return made.get(id(value), value)
    if kind is tuple:
        return tuple([_copy(item, made) for item in value])
    if kind.__name__ not in _COPIED:
        return value
    copy = made[id(value)] = value.copy()
    if kind is dict:
        copy.update({key: _copy(item, made) for key, item in value.items()})
    elif kind is list and not _SCALARS.issuperset(map(type, value)):
        copy[:] = [_copy(item, made) for item in value]
    return copy


def kept_object(owner: Any, name: str | None = None) -> Any:
    """What a Handle unpickles as: a kept object by number, a global by name, or an object's method."""
    runner = Runner.current
    if name is None:
        return runner.kept[owner]
    if owner is not None:
        return getattr(owner, name)
    if name not in runner.namespace:
        raise Undefined(name)
    return runner.namespace[name]


def callback(number: int, name: str) -> Callable[..., Any]:
    """What one of the check's own functions unpickles as."""
    runner = Runner.current

    def call(*arguments: Any, **keywords: Any) -> Any:
        result, error = pickle.loads(
            runner.call_back([number, runner.data(arguments), runner.data(keywords)])
        )
        if error:
            raise error
        return result

    call.__name__ = call.__qualname__ = name
    return call


def describe(error: BaseException, is_students: Callable[[FrameType], bool]) -> dict[str, Any]:
    """The fields of a StudentError."""
    frames = list(traceback.walk_tb(error.__traceback__))
    own = [(frame, line) for frame, line in frames if is_students(frame)]
    found: dict[str, Any] = {"kind": type(error).__name__, "detail": _detail(error)}
    if len(frames) > 0.85 * sys.getrecursionlimit():  # a library may have turned it into another error
        found["kind"] = "RecursionError"
    found["bases"] = " ".join(base.__name__ for base in reversed(type(error).__mro__))
    found["calls_before"] = vars(error).get("calls_before", 0)
    if own:
        frame, line = own[-1]
        found |= {"file": frame.f_code.co_filename, "line": line or 0}
        outer, inner = (place[0].f_code.co_qualname.split(".<")[0] for place in (own[0], own[-1]))
        found["helper"] = inner if inner != outer and not inner.startswith("<") else ""
        found["deliberate"] = frame is frames[-1][0] and _last_instruction(error) == "RAISE_VARARGS"
    if package := forbidden_package(error):
        return found | {"cause": "forbidden", "name": package}
    if isinstance(error, Undefined):
        return found | {"cause": "undefined", "name": error.args[0]}
    if isinstance(error, TooLarge):
        return found | {"cause": "too_large"}
    if isinstance(error, NotImplementedError) and found.get("deliberate"):
        cause = "not_attempted" if len(own) == 1 else "unfinished"
        return found | {"cause": cause, "name": own[-1][0].f_code.co_qualname}
    if isinstance(error, AttributeError) and not own:
        return found | {"cause": "missing_attribute", "name": error.name or ""}
    return found | {"name": getattr(error, "name", None) or ""} if isinstance(error, NameError) else found


def _detail(error: BaseException) -> str:
    try:
        return str(error)[:300]
    except Exception:
        return ""


def _last_instruction(error: BaseException) -> str:
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    return dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] if last else ""
