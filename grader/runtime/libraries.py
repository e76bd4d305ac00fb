"""Keeping forbidden libraries out of reach of code that would undo the ban."""

import importlib
import os
import sys
from typing import Any

from grader.checkkit.forbidden import swaps_for


def prepare(forbidden: tuple[str, ...]) -> frozenset[str]:
    """Do the slow part of a ban, in the template. The result is the files of these packages."""
    for package in forbidden:
        swaps_for(importlib.import_module(package))
    prefixes = tuple(f"{package}." for package in forbidden)
    modules = [module for name, module in sys.modules.items() if f"{name}.".startswith(prefixes)]
    paths = {vars(module).get(key) for module in modules for key in ("__file__", "__cached__")}
    return frozenset(os.path.realpath(path) for path in paths if path)


def guard(files: frozenset[str], banished: tuple[str, ...]) -> None:
    """A banished package, which no level allows, loses its code for good. None of `files` can be opened."""
    for package in banished:
        swaps = swaps_for(sys.modules[package])
        while swaps:
            function, _, refusal = swaps.pop()
            function.__code__ = refusal

    def refuse_a_fresh_copy(event: str, arguments: tuple[Any, ...]) -> None:
        if (
            event == "open"
            and not isinstance(arguments[0], int)
            and os.path.realpath(os.fsdecode(arguments[0])) in files
        ):
            raise PermissionError("a forbidden library cannot be loaded again")

    if files:
        sys.addaudithook(refuse_a_fresh_copy)
