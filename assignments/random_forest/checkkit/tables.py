"""Frames, series and dates as plain parts, and back again with their types, indexes and names.

The notebook and the grader both take a result apart and rebuild it, so a check sees the same in each.
"""

import datetime as dt
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

_MOST_ROWS = 20_000_000
_NULLABLE = re.compile(r"U?Int(8|16|32|64)|Float(32|64)|boolean|str|string")
_FREQUENCY = re.compile(r"-?\d{0,6}[A-Za-z]{1,4}(-[A-Z]{3})?")
Plain = Callable[[Any], Any]


@dataclass(eq=False)  # so that it can be a key, as a date can
class Parts:
    kind: str
    parts: list[Any]


def take_apart(value: Any, plain: Plain) -> Parts | None:
    """`plain` makes data of a label or a cell. None for anything but a frame, a series or a time."""
    if isinstance(value, np.datetime64 | np.timedelta64):
        return Parts("numpy time", [np.array(value)])
    if any(kind.__module__.partition(".")[0] == "pandas" for kind in type(value).__mro__):
        return _pandas_parts(value, plain)
    if isinstance(value, dt.timedelta):
        return Parts("timedelta", [value.days, value.seconds, value.microseconds])
    kinds = (kind for kind in (dt.datetime, dt.date, dt.time) if isinstance(value, kind))
    return next((Parts(kind.__name__, [kind.isoformat(value)]) for kind in kinds), None)


def rebuild(found: Parts) -> Any:
    """The parts may be forged, so any error means that they are malformed."""
    match found.kind, found.parts:
        case ("datetime" | "date" | "time") as kind, [str(text)]:
            return getattr(dt, kind).fromisoformat(text)
        case "timedelta", [int(days), int(seconds), int(microseconds)]:
            return dt.timedelta(days, seconds, microseconds)
        case "numpy time", [np.ndarray(ndim=0) as array]:
            return array[()]
    import pandas as pd

    match found.kind, found.parts:
        case "missing", []:
            return pd.NA
        case "cell", [column]:
            return _column(column)[0]
        case "series", [index, name, column]:
            return _series(column, _index(index), _label(name))
        case "frame", [index, names, list(columns)]:
            rows, cells = _index(index), dict(enumerate(map(_series, columns)))
            if any(len(column) != len(rows) for column in cells.values()):
                raise ValueError("columns of different lengths")
            frame = pd.DataFrame(cells, index=None if cells else range(len(rows)))
            frame.index, frame.columns = rows, _index(names)
            return frame
    raise ValueError("unknown parts")


def _pandas_parts(value: Any, plain: Plain) -> Parts | None:
    import pandas as pd

    if isinstance(value, pd.DataFrame):
        columns = [_column_parts(column, plain) for _, column in value.items()]
        return Parts("frame", [_index_parts(value.index, plain), _index_parts(value.columns, plain), columns])
    if isinstance(value, pd.Series):
        return Parts(
            "series", [_index_parts(value.index, plain), plain(value.name), _column_parts(value, plain)]
        )
    if value is pd.NA:
        return Parts("missing", [])
    if value is pd.NaT or isinstance(value, pd.Timestamp | pd.Timedelta | pd.Period | pd.Interval):
        return Parts("cell", [_column_parts(pd.Series([value]), plain)])
    return None


def _column_parts(column: Any, plain: Plain) -> list[Any]:
    """Of a series, or of an index with one level."""
    import pandas as pd

    kind, array = column.dtype, column.array
    if isinstance(kind, pd.CategoricalDtype):
        return ["category", np.array(array.codes), _index_parts(kind.categories, plain), bool(kind.ordered)]
    if isinstance(kind, pd.DatetimeTZDtype):
        zone = getattr(kind.tz, "key", None) or getattr(kind.tz, "zone", None)
        offset = kind.tz.utcoffset(None) or dt.timedelta(0)
        return ["zoned", array.tz_convert(None).to_numpy(), zone or offset.total_seconds()]
    if isinstance(kind, pd.PeriodDtype):
        return ["period", np.array(array.asi8), array.freqstr]
    if isinstance(kind, pd.IntervalDtype):
        return ["interval", _index_parts(array.left, plain), _index_parts(array.right, plain), array.closed]
    if not isinstance(kind, np.dtype) and _NULLABLE.fullmatch(kind.name):
        return ["nullable", plain(column.to_numpy(dtype=object, na_value=None)), kind.name]
    return ["numpy", plain(np.asarray(column))]


def _index_parts(index: Any, plain: Plain) -> list[Any]:
    import pandas as pd

    if isinstance(index, pd.RangeIndex):
        return ["range", plain(index.name), int(index.start), int(index.stop), int(index.step)]
    if isinstance(index, pd.MultiIndex):
        return ["levels", [_index_parts(index.get_level_values(n), plain) for n in range(index.nlevels)]]
    frequency = index.freqstr if isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex) else None
    return ["labels", plain(index.name), _column_parts(index, plain), frequency]


def _series(parts: Any, index: Any = None, name: Any = None) -> Any:
    import pandas as pd

    column = _column(parts)
    if index is not None and len(index) != len(column):  # pandas would repeat a single item
        raise ValueError("an index of another length")
    return pd.Series(column, index, column.dtype, name)


def _column(parts: Any) -> Any:
    import pandas as pd

    match parts:
        case ["numpy", np.ndarray(ndim=1) as array] if array.dtype.kind in "biufMmO":
            return pd.array(array) if array.dtype.kind in "Mm" else array
        case ["nullable", np.ndarray(ndim=1) as array, str(name)] if _NULLABLE.fullmatch(name):
            if all(item is None or isinstance(item, int | float | str) for item in array):
                return pd.array(array, dtype=name)
        case ["category", np.ndarray(ndim=1) as codes, categories, bool(ordered)]:
            return pd.Categorical.from_codes(codes, _index(categories), ordered)
        case ["zoned", np.ndarray(ndim=1) as times, str() | float() as zone] if times.dtype.kind == "M":
            found = ZoneInfo(zone[:60]) if isinstance(zone, str) else dt.timezone(dt.timedelta(seconds=zone))
            return pd.array(times).tz_localize("UTC").tz_convert(found)
        case ["period", np.ndarray(ndim=1) as ordinals, str(frequency)] if _FREQUENCY.fullmatch(frequency):
            return pd.PeriodIndex.from_ordinals(
                ordinals.astype(np.int64, casting="safe"), freq=frequency
            ).array
        case ["interval", left, right, str(closed)]:
            return pd.arrays.IntervalArray.from_arrays(_index(left), _index(right), closed)
    raise ValueError("unknown column")


def _index(parts: Any) -> Any:
    import pandas as pd

    match parts:
        case ["range", name, int(start), int(stop), int(step)] if len(range(start, stop, step)) <= _MOST_ROWS:
            return pd.RangeIndex(start, stop, step, name=_label(name))
        case ["levels", list(levels)] if all(level[0] == "labels" for level in levels):
            return pd.MultiIndex.from_arrays(list(map(_index, levels)))
        case ["labels", name, column, str() | None as frequency]:
            labels = _column(column)
            for label in labels if labels.dtype == object else ():
                _label(label)
            index = pd.Index(labels, dtype=labels.dtype, name=_label(name), tupleize_cols=False)
            if frequency and _FREQUENCY.fullmatch(frequency):
                with suppress(ValueError):  # A custom calendar has no name of its own.
                    index.freq = frequency
            return index
    raise ValueError("unknown index")


def _label(value: Any) -> Any:
    hash(value)
    return value
