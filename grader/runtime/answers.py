"""Which definition of each graded name counts."""

import sys
from dataclasses import dataclass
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
    methods: tuple[Any, ...] = ()
    position: int = -1
    """Of the statement that last defined it, or one of its methods."""

    def consider(self, value: Any, position: int, stub: bool, scratch: Path) -> None:
        """The last definition of the highest rank counts. A result is no definition at all."""
        if not callable(value):
            return
        members = vars(value).values() if isinstance(value, type) else ()
        methods = tuple(member for member in members if callable(member) or hasattr(member, "__get__"))
        if value is self.value:
            if [*map(id, methods)] != [*map(id, self.methods)]:
                self.methods, self.position = methods, position
            return
        rank = Rank.STUB if stub else Rank.LIBRARY if _is_borrowed(value, scratch) else Rank.OWN
        if rank >= self.rank:
            self.rank, self.value, self.methods, self.position = rank, value, methods, position


def is_own_module(module: Any, scratch: Path) -> bool:
    return str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(scratch))


def _is_borrowed(value: Any, scratch: Path) -> bool:
    name = getattr(value, "__module__", None) or "__main__"
    library = sys.modules.get(name)
    if name == "__main__" or is_own_module(library, scratch):
        return False
    return getattr(library, getattr(value, "__name__", ""), None) is value
