"""Which definition of each graded name counts."""

import sys
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Any


class Rank(IntEnum):
    STUB = 0
    LIBRARY = 1
    OWN = 2


@dataclass
class Answer:
    rank: Rank = Rank.STUB
    value: Any = None
    methods: dict[str, Any] = field(default_factory=dict)
    position: int = -1
    """Of the statement that last defined it, or replaced one of its methods."""

    def consider(self, value: Any, position: int, stub: bool, scratch: Path) -> None:
        """The last definition of the highest rank counts. A result is no definition at all."""
        if not callable(value):
            return
        methods = _methods_of(value)
        if value is self.value:
            replaced = (name for name, old in self.methods.items() if methods.get(name, old) is not old)
            if any(not _is_setting(name, self.methods[name]) for name in replaced):
                self.position = position
            self.methods |= methods
            return
        rank = Rank.STUB if stub else Rank.LIBRARY if _is_borrowed(value, scratch) else Rank.OWN
        if rank >= self.rank:
            self.rank, self.value, self.methods, self.position = rank, value, methods, position

    def consider_value(self, value: Any, position: int) -> None:
        """A variable is graded as it stands. From its first answer on, a check may be tried again."""
        if self.rank != Rank.OWN and value is not None and value is not ...:
            self.rank, self.position = Rank.OWN, position


def is_own_module(module: Any, scratch: Path) -> bool:
    return str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(scratch))


def _methods_of(value: Any) -> dict[str, Any]:
    classes = reversed(value.__mro__[:-1]) if isinstance(value, type) else ()
    members = {name: member for each in classes for name, member in vars(each).items()}
    return {
        name: member for name, member in members.items() if callable(member) or hasattr(member, "__get__")
    }


def _is_setting(name: str, member: Any) -> bool:
    """As in `criterion = staticmethod(gain)`: it only names a function that was written elsewhere."""
    return "<" not in getattr(member, "__qualname__", "") and getattr(member, "__name__", name) != name


def _is_borrowed(value: Any, scratch: Path) -> bool:
    name = getattr(value, "__module__", None) or "__main__"
    library = sys.modules.get(name)
    if name == "__main__" or is_own_module(library, scratch):
        return False
    return getattr(library, getattr(value, "__name__", ""), None) is value
