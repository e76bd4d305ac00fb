"""Stating what must hold, and taking a student's result in whatever form it has.

A result may be anything at all. The `as_` functions return what a check can safely compute with,
or fail the check with a message. Their `what` is a name from the student's code, such as "y_sample".
"""

import re
import sys
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any, NoReturn, TypeVar

import numpy as np

from .language import handout
from .showing import show
from .student import Connection, Handle

Test = TypeVar("Test", bound=Callable[..., None])
_NOT_GIVEN: Any = object()
_NUMBERS = {int, float}


class Mistake(AssertionError):
    """A check failed. `key` is a message or names one, and `values` fill its {placeholders}."""

    def __init__(self, key: str, values: dict[str, Any], expected: str, actual: str) -> None:
        super().__init__(key)
        self.key, self.values, self.expected, self.actual = key, values, expected, actual
        if connection := Connection.current:
            self.origin = connection.last_name, connection.last_call


def level(level_id: str, *, points: float = 1) -> Callable[[Test], Test]:
    """Make a test function a check of a level. Its docstring is the title that students see."""

    def mark(test: Test) -> Test:
        vars(test).update(level=level_id, points=points)
        return test

    return mark


def constant(name: str) -> Any:
    """An entry of [constants] in assignment.toml."""
    return handout()["constants"][name]


def fail(key: str, /, *, expected: Any = _NOT_GIVEN, actual: Any = _NOT_GIVEN, **values: Any) -> NoReturn:
    filled = {name: _for_message(value) for name, value in values.items()}
    shown = ["" if value is _NOT_GIVEN else show(value) for value in (expected, actual)]
    if all(text.startswith("<") or text.endswith("…") for text in shown):
        shown = _first_difference(expected, actual) or shown
    raise Mistake(key, filled, *shown)


def expect(condition: object, key: str, /, **values: Any) -> None:
    """Fail with the message `key` unless `condition` holds. `expected=` and `actual=` are shown beside it."""
    if not condition:
        fail(key, **values)


def close(actual: Any, expected: Any, tolerance: float = 1e-6) -> bool:
    """Whether numbers, or arrays of one shape, agree. NaN agrees with nothing."""
    return np.shape(actual) == np.shape(expected) and bool(
        np.all(np.abs(actual - np.asarray(expected)) <= tolerance)
    )


def as_number(value: Any, what: str = "") -> float:
    """A finite number."""
    if isinstance(value, np.ndarray | np.generic) and value.size == 1:
        value = value.item()
    _expect_form(isinstance(value, int | float) and abs(value) < 1e300, "not_a_number", value, what)
    return float(value)


def as_array(value: Any, shape: tuple[int | None, ...], what: str = "") -> np.ndarray:
    """An array of numbers or of strings, from a list, tuple, array, frame or sparse matrix.

    None in `shape` stands for any length.
    """
    array = _to_array(value)
    if array is None:
        fail("is_none" if value is None else "not_an_array", what=what, actual=value)
    fits = array.ndim == len(shape) and all(n in (None, m) for n, m in zip(shape, array.shape, strict=True))
    if not fits:
        wanted = str(tuple(shape)).replace("None", "n")
        fail("wrong_shape", what=what, wanted=wanted, shape=str(array.shape), actual=array)
    return array


def as_numbers(value: Any, shape: tuple[int | None, ...], what: str = "") -> np.ndarray:
    """Like `as_array`, for finite numbers, as floats."""
    array = as_array(value, shape, what)
    _expect_form(array.dtype.kind in "biuf" and np.isfinite(array).all(), "not_numbers", array, what)
    return array.astype(float)


def as_list(value: Any, length: int | None = None, what: str = "") -> list[Any]:
    """The items of a list, tuple or array. Each may still be anything."""
    if hasattr(type(value), "to_numpy"):
        value = value.to_numpy()
    is_sequence = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)
    _expect_form(is_sequence, "not_a_list", value, what)
    expect(length in (None, len(value)), "wrong_length", what=what, wanted=length, length=len(value))
    return list(value)


def as_iterable(value: Any, what: str = "") -> Iterable[Any]:
    """A generator or another object to loop over, or else a list. Each item may still be anything."""
    return value if isinstance(value, Handle) else as_list(value, what=what)


def as_dict(value: Any, keys: Iterable[Any] = (), what: str = "") -> dict[Any, Any]:
    """A dict that has at least `keys`. Each value may still be anything."""
    if type(value).__name__ == "Series":
        value = value.to_dict()
    _expect_form(isinstance(value, dict), "not_a_dict", value, what)
    missing = [key for key in keys if key not in value]
    expect(not missing, "missing_keys", what=what, keys=missing)
    return dict(value)


def as_table(value: Any, columns: Iterable[Any] = (), what: str = "") -> Any:
    """A pandas DataFrame that has at least `columns`, each of them once."""
    _expect_form(type(value).__name__ == "DataFrame", "not_a_table", value, what)
    missing = [name for name in columns if list(value.columns).count(name) != 1]
    expect(not any(name in value.index.names for name in missing), "column_is_index")
    expect(not missing, "missing_columns", what=what, columns=missing, actual=list(value.columns))
    return value


def as_choice(value: Any, choices: Iterable[str], what: str = "") -> set[str]:
    """Those of `choices` that a string or a list names, in any case: "b", "AC", "a, c" or ["a", "c"]."""
    labels, chosen = {choice.casefold(): choice for choice in choices}, set[str]()
    for item in value if isinstance(value, list | tuple | set) else [value]:
        given = unicodedata.normalize("NFKC", str(item)[:200]).strip().casefold()
        for word in [given] if given in labels else re.findall(r"\w+", given):
            chosen.update([word] if word in labels else word)
    is_choice = isinstance(value, str | int | list | tuple | set) and chosen and chosen <= labels.keys()
    expect(is_choice, "not_a_choice", what=what, choices=", ".join(map(repr, labels.values())))
    return {labels[label] for label in chosen}


def as_object(value: Any, what: str = "") -> Handle:
    """An object such as a fitted model, whose attributes and methods can be used."""
    _expect_form(isinstance(value, Handle), "not_an_object", value, what)
    return value


def _expect_form(condition: object, key: str, value: Any, what: str) -> None:
    if not condition:
        fail("is_none" if value is None else key, what=what, actual=value)


def _first_difference(*values: Any) -> list[str]:
    """For two arrays that are too large to show."""
    first, second = map(_to_array, values)
    if first is None or second is None or first.shape != second.shape:
        return []
    differ = first.astype(object) != second.astype(object)
    if {first.dtype.kind, second.dtype.kind} <= set("biuf"):
        differ = ~np.isclose(first, second, rtol=1e-6, atol=1e-9, equal_nan=True)
    places = np.argwhere(differ)[:1].tolist()
    return [f"{place}: {show(array[tuple(place)])}" for place in places for array in (first, second)]


def _for_message(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str):
        return value[:200]
    return value if isinstance(value, int | float) else show(value)


def _to_array(value: Any) -> np.ndarray | None:
    if type(value) is np.ndarray and value.dtype.kind in "biuf":
        return value
    if hasattr(type(value), "toarray"):
        value = value.toarray()
    elif hasattr(type(value), "to_numpy"):
        value = value.to_numpy()
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = value.tolist()
    if not isinstance(value, np.ndarray | list | tuple) or _bytes_as_array(value) > 200_000_000:
        return None
    try:
        array = np.asarray(value)
    except (ValueError, TypeError):
        return None
    return array if array.dtype.kind in "biufU" else None


def _bytes_as_array(value: Any) -> int:
    """NumPy pads every item to the longest string, so a small reply could make a huge array."""
    count, widest, pending = 0, 8, [value]
    for item in pending:
        if isinstance(item, list | tuple):
            if _NUMBERS.issuperset(map(type, item)):
                count += len(item)
            else:
                pending += item
        elif isinstance(item, str | bytes):
            count, widest = count + 1, max(widest, 4 * len(item))
        elif isinstance(item, np.ndarray):
            count, widest = count + item.size, max(widest, item.itemsize)
        elif isinstance(item, Handle):
            return sys.maxsize  # NumPy would go through it, if it has a length.
        else:
            count += getattr(item, "size", 1)
    return count * widest
