"""The `student` of a check: code that is called from here and runs somewhere else.

Arguments go over as copies. Results come back as data or, for anything else, as a Handle.
"""

import operator
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from .callbacks import Callbacks
from .calls import Call
from .runner import Reference, kept_object

_MOST_ITEMS = 1_000_000


@dataclass
class StudentError(Exception):
    """The student's code raised an exception."""

    kind: str
    detail: str = ""
    cause: str = "exception"
    """Or: not_attempted, undefined, unfinished, forbidden, missing_attribute, too_large."""
    deliberate: bool = False
    """It came from a `raise` or `assert` in the student's own code."""
    file: str = ""
    line: int = 0
    name: str = ""
    """The name that the cause is about."""
    helper: str = ""
    """The student's function that raised, if it is not the one that was called."""
    calls_before: int = 0
    """How many calls of a batch had returned."""
    bases: str = ""
    """The names of the classes that it is an instance of."""

    def is_a(self, kind: type[BaseException] | str) -> bool:
        """As `isinstance`, by the name of the class."""
        return getattr(kind, "__name__", kind) in [self.kind, *self.bases.split()]


class MissingAttribute(StudentError, AttributeError):  # type: ignore[misc]
    """So that `hasattr` and `getattr` with a default work on a Handle."""


class NoLength(StudentError, TypeError):
    """So that `list` works on a generator's Handle, of which it first asks the length."""


class Printed(NamedTuple):
    out: str
    err: str


class Connection:
    """The calls of one check. `send` takes the name being called and a pickled request to a Runner."""

    current: "Connection | None" = None

    def __init__(self, send: Callable[[str, bytes], Any], classes: Collection[str], methods: Collection[str]):
        self.send, self.classes, self.methods = send, classes, methods
        self.handles: dict[int, Handle] = {}
        self.last_call: Call | None = None
        """The call whose result the check is looking at."""
        self.history: list[tuple[Call, Any]] = []
        self.last_name, Connection.current = "", self
        self.callbacks = Callbacks()
        self.printed: Printed | None = None
        """Since it was last read, if the check listens."""
        self.typed = ""
        self.shared: dict[Any, Any] = {}
        """The results of `shared` helpers. The judge gives a level's checks one dict."""
        self.restart: Callable[[str], None] = lambda _: None
        """Go on as a new check would, with the random draws of the given name, or else with new ones."""
        self.reload: Callable[[], None] = lambda: None

    def ask(self, about: "Handle", action: str, *arguments: Any) -> Any:
        if self.printed is None:
            return self._send(about, action, arguments)
        result, out, err = self.items(self._send(about, "at_terminal", (self.typed, action, arguments)), 3)
        self.printed = Printed(self.printed.out + str(out), self.printed.err + str(err))
        return result

    def _send(self, about: "Handle", action: str, arguments: tuple[Any, ...]) -> Any:
        try:
            return self.send(about._name, self.callbacks.pickled((action, arguments)))
        finally:
            if failure := self.callbacks.failure:
                self.callbacks.failure = None
                raise failure

    def handle_for(self, reference: Reference) -> "Handle":
        """One Handle for one object, so that `is` means the same on both sides."""
        if reference.number not in self.handles:
            self.handles[reference.number] = Handle(self, reference, reference.kind)
        return self.handles[reference.number]

    def call(
        self, target: "Handle", calls: list[tuple[Any, ...]], keywords: dict[str, Any], keep: str
    ) -> list[Any]:
        def call_at(position: int) -> Call:
            return Call(target, calls[position], keywords, self.history, moment)

        moment = len(self.history)
        if target._graded:
            alike = bool(calls) and all(arguments is calls[0] for arguments in calls)
            self.last_name, self.last_call = target._name, call_at(0) if alike else None
        try:
            results = self.items(self.ask(target, "call", target, calls, keywords, keep), len(calls))
        except BaseException as error:
            if target._graded and 0 <= getattr(error, "calls_before", -1) < len(calls):
                self.last_call = call_at(vars(error).get("calls_before", 0))
            vars(error).setdefault("origin", (self.last_name, self.last_call))
            raise
        for position, result in enumerate(results):
            if result is None or type(result) is Handle:
                self.history.append((call_at(position), result))
        return results

    def items(self, reply: Any, count: int) -> list[Any]:
        if not isinstance(reply, list) or len(reply) != count:
            raise StudentError("ValueError", cause="too_large")
        return reply


class Student:
    """`student.name` is the student's function or class of that name."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __getattr__(self, name: str) -> "Handle":
        if name.startswith("_"):
            raise AttributeError(name)
        return Handle(self._connection, (None, name), name, graded=True)


class Handle:
    """An object of the student's. It can be called, iterated, indexed and measured, and its attributes read
    and set. It is never asked what it equals, or whether it is true: its answer could be anything.
    """

    _is_handle = True

    def __init__(self, connection: Connection, address: Any, name: str, graded: bool = False) -> None:
        self._connection, self._address, self._name, self._graded = connection, address, name, graded

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        builds = self._name in self._connection.classes
        [result] = self._connection.call(self, [arguments], keywords, "object" if builds else "result")
        if builds:
            if not isinstance(result, Handle):
                raise StudentError("ValueError", cause="too_large")
            result._name, result._graded = self._name, True
        return result

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in self._connection.methods:
            return Handle(self._connection, (self, name), f"{self._name}.{name}", self._graded)
        [[value]] = read_each([self], name)
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_"):
            vars(self)[name] = value
        else:
            self._connection.ask(self, "operate", setattr, self, name, value)

    def __getitem__(self, key: Any) -> Any:
        return self._connection.ask(self, "operate", operator.getitem, self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._connection.ask(self, "operate", operator.setitem, self, key, value)

    def __contains__(self, item: Any) -> bool:
        return self._connection.ask(self, "operate", operator.contains, self, item) is True

    def __len__(self) -> int:
        try:
            length = self._connection.ask(self, "operate", len, self)
        except StudentError as error:
            if error.kind != "TypeError":
                raise
            raise NoLength(error.kind, error.detail, file=error.file, line=error.line) from None
        if type(length) is not int or not 0 <= length <= _MOST_ITEMS:
            raise StudentError("ValueError", cause="too_large")
        return length

    def __iter__(self) -> Iterator[Any]:
        """An item at a time, so that an endless generator can be checked."""
        iterator = self._connection.ask(self, "start", self)
        for _ in range(_MOST_ITEMS):
            if isinstance(step := self._connection.ask(self, "step", iterator), list) and not step:
                return
            yield self._connection.items(step, 1)[0]
        raise StudentError("ValueError", cause="too_large")

    def __bool__(self) -> bool:
        return True

    def __reduce__(self) -> tuple[Any, ...]:
        if isinstance(self._address, Reference):
            return kept_object, (self._address.number,)
        return kept_object, self._address

    def __repr__(self) -> str:
        return f"<{self._name}>"


def repeat(function: Handle, times: int, /, *arguments: Any, **keywords: Any) -> list[Any]:
    """The results of many calls, each on its own copy of the arguments, in one round trip."""
    return function._connection.call(function, [arguments] * times, keywords, "result")


def call_each(function: Handle, calls: Iterable[tuple[Any, ...]]) -> list[Any]:
    """The results of one call for each tuple of arguments, in one round trip.

    A check that fails while it loops over them shows the call that it had come to.
    """
    connection, calls = function._connection, list(calls)
    made = [Call(function, each, {}, connection.history, len(connection.history)) for each in calls]
    results = _Results(connection.call(function, calls, {}, "result"))
    results.connection, results.calls = connection, made
    return results


class _Results(list[Any]):
    connection: Connection
    calls: list[Call]

    def __iter__(self) -> Iterator[Any]:
        try:
            for call, result in zip(self.calls, super().__iter__(), strict=False):
                self.connection.last_call = call
                yield result
        finally:
            self.connection.last_call = None

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self.copy(),)


def arguments_after(function: Handle, /, *arguments: Any) -> list[Any]:
    """The arguments as the call left them: a check's own arrays never change, as the student has copies."""
    [after] = function._connection.call(function, [arguments], {}, "arguments")
    return function._connection.items(after, len(arguments))


def read_each(objects: list[Handle], *paths: str) -> list[list[Any]]:
    """For each object, the attributes at `paths` (such as "tree_.value"), in one round trip."""
    if not objects:
        return []
    connection = objects[0]._connection
    rows = connection.items(connection.ask(objects[0], "read", objects, paths), len(objects))
    return [connection.items(row, len(paths)) for row in rows]


def kinds_of(value: Handle) -> list[str]:
    """The names of an object's class and its bases."""
    [[kinds]] = read_each([value], "__class__.__mro__")
    return [kind._name for kind in kinds if isinstance(kind, Handle)] if isinstance(kinds, tuple) else []


def error_from(function: Handle, /, *arguments: Any, **keywords: Any) -> StudentError | None:
    """The exception that a call raises, if any. An untouched stub raises too: see the code work first."""
    try:
        function(*arguments, **keywords)
    except StudentError as error:
        if error.cause in ("forbidden", "undefined"):
            raise
        return error
    return None
