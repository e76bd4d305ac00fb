"""What checks are written with, and the notebook's self-check.

`grader release` copies this package into every handout, so it needs NumPy and nothing of the engine.
"""

from .expectations import (
    as_array,
    as_choice,
    as_dict,
    as_iterable,
    as_list,
    as_number,
    as_numbers,
    as_object,
    as_table,
    close,
    constant,
    expect,
    fail,
    level,
)
from .kernel_state import written
from .language import label, text, use_language
from .notebook import check
from .outputs import plots_of, printed_by, value_of
from .replacing import replacing
from .sharing import reload, shared
from .student import Handle, StudentError, arguments_after, call_each, error_from, kinds_of, read_each, repeat
from .submitting import submit

__all__ = [
    "Handle",
    "StudentError",
    "arguments_after",
    "as_array",
    "as_choice",
    "as_dict",
    "as_iterable",
    "as_list",
    "as_number",
    "as_numbers",
    "as_object",
    "as_table",
    "call_each",
    "check",
    "close",
    "constant",
    "error_from",
    "expect",
    "fail",
    "kinds_of",
    "label",
    "level",
    "plots_of",
    "printed_by",
    "read_each",
    "reload",
    "repeat",
    "replacing",
    "shared",
    "submit",
    "text",
    "use_language",
    "value_of",
    "written",
]
