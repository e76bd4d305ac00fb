"""What checks have in common: a costly result, and the state that the student's code keeps."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar

from .student import Student

Result = TypeVar("Result")


def shared(helper: Callable[..., Result]) -> Callable[..., Result]:
    """Run `helper(student, *arguments)` once for all checks of a submission, unless it fails.

    It must return data, which no check may change. It has random draws and a clock of its own, so a check
    fares the same whether or not it is the first to ask. Handles from before the call no longer work.
    """

    @wraps(helper)
    def recall(student: Student, *arguments: Hashable) -> Any:
        connection, key = student._connection, (helper, arguments)
        if key not in connection.shared:
            connection.restart(f"{helper.__name__}{arguments}")
            connection.shared[key] = helper(student, *arguments), connection.last_name, connection.last_call
        connection.restart("")
        result, connection.last_name, connection.last_call = connection.shared[key]
        return result

    return recall


def reload(student: Student) -> None:
    """Load the submission anew, without what earlier calls left in it. A self-check cannot, and goes on."""
    student._connection.reload()
    student._connection.restart("")
