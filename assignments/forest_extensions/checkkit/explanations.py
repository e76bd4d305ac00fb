"""Which message a failed check gets, in the notebook and in the grader's feedback alike."""

from typing import Any, NamedTuple

from .calls import Call
from .expectations import Mistake
from .student import Connection, StudentError


class Explanation(NamedTuple):
    key: str
    template: str
    """The message's name, which is more exact than the mistake's."""
    values: dict[str, Any]
    call: str = ""
    expected: str = ""
    actual: str = ""

    @property
    def not_attempted(self) -> bool:
        return self.key in ("not_attempted", "undefined", "unanswered")


def failing_call(failure: BaseException, connection: Connection) -> tuple[str, Call | None]:
    """The name that was called, and the call if it is known. A check may make others to find the cause."""
    caught = failure.__context__
    if isinstance(failure, Mistake) and isinstance(caught, StudentError) and not failure.actual:
        failure = caught
    origin: tuple[str, Call | None] = vars(failure).get(
        "origin", (connection.last_name, connection.last_call)
    )
    return origin


def explain(failure: AssertionError | StudentError, connection: Connection) -> Explanation:
    called, call = failing_call(failure, connection)
    source = call.source() if call else ""
    if isinstance(failure, Mistake):
        values = failure.values | {"what": failure.values.get("what") or f"{called}(…)"}
        return Explanation(failure.key, failure.key, values, source, failure.expected, failure.actual)
    if isinstance(failure, AssertionError):
        return Explanation("assertion", "assertion", {"detail": str(failure).strip()[:300]}, source)
    key = "recursion" if failure.kind == "RecursionError" else failure.cause
    values = {"called": called, "name": failure.name, "kind": failure.kind, "detail": failure.detail}
    if key in ("exception", "recursion") and failure.helper:
        return Explanation(key, f"{key}_in_helper", values | {"helper": failure.helper}, source)
    return Explanation(key, key, values, source)
