"""A sandbox's reply as a value, or as the error that it tells of."""

from dataclasses import fields
from typing import Any

from grader.checkkit.student import MissingAttribute, StudentError
from grader.sandbox.client import Sandbox, Stopped

_CAUSES = {
    "exception",
    "not_attempted",
    "undefined",
    "unfinished",
    "forbidden",
    "missing_attribute",
    "too_large",
    "syntax",
}


def value_of(sandbox: Sandbox, kind: str, value: Any) -> Any:
    if kind == "ok":
        return value
    error = error_of(sandbox, value)
    if error.kind == "MemoryError":  # what it took may still be held, so the next check gets a new sandbox
        sandbox.abandon("memory", error.file, error.line)
    if error.kind == "SystemExit":
        raise Stopped("exit", error.detail or "0", error.file, error.line)
    raise error


def error_of(sandbox: Sandbox, found: Any) -> StudentError:
    if not isinstance(found, dict) or type(found.get("kind")) is not str:
        sandbox.abandon("tampered")
    given = {f.name: found[f.name] for f in fields(StudentError) if type(found.get(f.name)) is f.type}
    given = {name: value[:300] if isinstance(value, str) else value for name, value in given.items()}
    error = (MissingAttribute if given.get("cause") == "missing_attribute" else StudentError)(**given)
    if error.cause not in _CAUSES:
        sandbox.abandon("tampered")
    error.file = error.file.removeprefix(f"{sandbox.scratch}/")
    error.detail = error.detail.replace(f"{sandbox.scratch}/", "")
    return error
