"""Values as they appear in feedback."""

from datetime import date, time, timedelta
from typing import Any

import numpy as np

SHOWN_ITEMS = 48
SHOWN_CHARACTERS = 400


def show(value: Any, depth: int = 0) -> str:
    """A value as a student would type it. Large ones give only their size, so they cannot be memorised."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return repr(float(f"{value:.7g}"))
    if isinstance(value, np.ndarray):
        small = np.prod([max(length, 1) for length in value.shape]) <= SHOWN_ITEMS
        return show(value.tolist(), depth) if small else f"<array {value.shape}>"
    if isinstance(value, list | tuple | dict):
        if len(value) > SHOWN_ITEMS or depth > 8:
            return f"<{type(value).__name__}, len {len(value)}>"
        if isinstance(value, dict):
            shown = "{" + ", ".join(f"{show(k)}: {show(v, depth + 1)}" for k, v in value.items()) + "}"
        else:
            brackets = "[{}]" if isinstance(value, list) else "({},)" if len(value) == 1 else "({})"
            shown = brackets.format(", ".join(show(item, depth + 1) for item in value))
    elif value is None or isinstance(value, int | str | bytes) or type(value).__name__ == "Handle":
        shown = repr(value)
    elif type(value).__name__ in ("DataFrame", "Series"):
        small = max(value.size, len(value)) <= SHOWN_ITEMS
        shown = value.to_string(max_rows=12) if small else f"<{type(value).__name__} {value.shape}>"
    elif isinstance(value, date | time | timedelta):
        shown = str(value)
    else:
        shown = f"<{type(value).__name__}>"
    return shown if len(shown) <= SHOWN_CHARACTERS else shown[:SHOWN_CHARACTERS] + "…"
