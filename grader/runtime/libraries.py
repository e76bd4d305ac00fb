"""Keeping forbidden libraries out of reach of code that would undo the ban."""

import importlib
import os
import sys
from typing import Any

from grader.checkkit.forbidden import swaps_for


def guard(forbidden: tuple[str, ...], banished: tuple[str, ...]) -> None:
    """Call this in the template. A banished package, which no level allows, loses its code for good."""
    for package in forbidden:
        swaps = swaps_for(importlib.import_module(package))
        while swaps and package in banished:
            function, _, refusal = swaps.pop()
            function.__code__ = refusal
    prefixes = tuple(f"{package}." for package in forbidden)
    modules = [module for name, module in sys.modules.items() if f"{name}.".startswith(prefixes)]
    paths = {vars(module).get(key) for module in modules for key in ("__file__", "__cached__")}
    files = frozenset(os.path.realpath(path) for path in paths if path)

    def refuse_a_fresh_copy(event: str, arguments: tuple[Any, ...]) -> None:
        if (
            event == "open"
            and not isinstance(arguments[0], int)
            and os.path.realpath(os.fsdecode(arguments[0])) in files
        ):
            raise PermissionError("a forbidden library cannot be loaded again")

    if files:
        sys.addaudithook(refuse_a_fresh_copy)
