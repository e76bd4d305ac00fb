"""What a sandbox sends back: data, bounded in size and depth, and never pickle."""

import math
import re
import sys
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import msgpack
import numpy as np

from grader import limits
from grader.checkkit.runner import MAX_DEPTH, Reference, TooLarge
from grader.checkkit.tables import Parts, rebuild
from grader.sandbox.framing import Malformed

# Anything that msgpack lacks travels as a list that starts with one of these tags.
_TAGS = {code: msgpack.ExtType(code, b"") for code in range(8)}
_TUPLE, _INTEGER, _OBJECTS, _SPARSE, _PARTS, _REFERENCE, _ROWS, _COLUMNS = _TAGS.values()
# Arrays are most of the traffic, so each is one extension value, such as b"<f8 2 3;" and its bytes.
_ARRAY = 9
_ARRAY_HEADER = re.compile(
    rb"[<>|](?:b1|[iuf][1248]|U[1-9]\d{0,6}|[Mm]8(?:\[(?:[YMWDhms]|[mun]s)\])?)(?: \d{1,9}){0,8};"
)
_READY = {type(None), bool, int, float, str, bytes, np.ndarray}
_ENVELOPE_DEPTH = 10
_INTEGER_BYTES = 1024
_ITEMS_PER_ARRAY = 4
_ITEMS_PER_PIECE = 25
_WORTH_STACKING = 8


def encode(value: Any) -> bytes:
    """Pack what `Runner.data` made."""
    try:
        payload: bytes = msgpack.packb(value, default=_tagged, strict_types=True, unicode_errors="replace")
    except (ValueError, TypeError):
        raise TooLarge from None
    if len(payload) > limits.REPLY_BYTES:
        raise TooLarge
    return payload


def stacked(value: Any) -> Any:
    """A batch of results in a form that is quicker to send, if they are alike. It is decoded as it was."""
    if type(value) is not list or len(value) < _WORTH_STACKING:
        return value
    first, kinds = value[0], set(map(type, value))
    if kinds == {np.ndarray} and first.ndim in (1, 2) and first.dtype.kind in "biuf":
        if all(array.shape == first.shape and array.dtype == first.dtype for array in value):
            return [_ROWS, np.array(value)]
    elif kinds == {tuple} and first and all(len(row) == len(first) for row in value):
        return [_COLUMNS, *(stacked(list(column)) for column in zip(*value, strict=True))]
    return value


def _tagged(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        if value.dtype.kind in "biufUMm":
            return msgpack.ExtType(_ARRAY, _header(value.dtype, value.shape) + value.tobytes())
        return [_OBJECTS, list(value.shape), value.ravel().tolist()]
    if isinstance(value, Reference):
        return [_REFERENCE, *value]
    if isinstance(value, Parts):
        return [_PARTS, value.kind, value.parts]
    if isinstance(value, tuple):
        return [_TUPLE, *value]
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, int):
        return [_INTEGER, value.to_bytes(value.bit_length() // 8 + 1, signed=True)]
    if hasattr(value, "tocoo"):
        return [_SPARSE, list(value.shape), value.row, value.col, value.data]
    return str(value)


@lru_cache(maxsize=64)
def _header(dtype: np.dtype, shape: tuple[int, ...]) -> bytes:
    return " ".join([dtype.str, *map(str, shape)]).encode() + b";"


def decode(payload: bytes, refer: Callable[[Reference], Any]) -> Any:
    """Unpack a hostile reply, or raise Malformed. `refer` makes what stands for an opaque object."""
    decoder = _Decoder(refer)
    try:
        # Skipping builds nothing, so headers that promise more than was sent allocate nothing.
        rehearsal = msgpack.Unpacker(max_buffer_size=len(payload) + 1)
        rehearsal.feed(payload)
        rehearsal.skip()
        packed = msgpack.unpackb(
            payload,
            list_hook=decoder.count,
            object_pairs_hook=lambda pairs: _Pairs(decoder.count(list(pairs))),
            ext_hook=decoder.extension,
            strict_map_key=False,
            max_array_len=limits.REPLY_ITEMS,
            max_map_len=limits.REPLY_ITEMS,
        )
        return decoder.value(packed, 0)
    except (ValueError, TypeError, OverflowError, msgpack.UnpackException) as error:
        raise Malformed(str(error)) from None


class _Pairs(list[tuple[Any, Any]]):
    """A map whose keys are not decoded yet."""


class _Decoder:
    def __init__(self, refer: Callable[[Reference], Any]) -> None:
        self.refer = refer
        self.items = self.array_items = self.tuple_keys = 0

    def count(self, items: list[Any]) -> list[Any]:
        self.spend(len(items) + 1)
        return items

    def spend(self, items: int) -> None:
        self.items += items
        _require(self.items <= limits.REPLY_ITEMS)

    def extension(self, code: int, content: bytes) -> Any:
        if code != _ARRAY:
            _require(code in _TAGS and not content)
            return _TAGS[code]
        start = content.find(b";", 0, 100) + 1
        dtype, shape, size = _parse_header(content[:start])
        self.items += _ITEMS_PER_ARRAY
        self.array_items += size
        _require(self.items <= limits.REPLY_ITEMS and self.array_items <= limits.ARRAY_ITEMS)
        if dtype.kind == "U":
            _require(
                np.frombuffer(content, f"{dtype.str[0]}u4", offset=start).max(initial=0) <= sys.maxunicode
            )
        array = np.frombuffer(content, np.uint8 if dtype.kind == "b" else dtype, offset=start)
        return array.reshape(shape).astype(dtype.newbyteorder("="))

    def value(self, packed: Any, depth: int) -> Any:
        if type(packed) in _READY:
            return packed
        _require(isinstance(packed, list) and depth <= MAX_DEPTH + _ENVELOPE_DEPTH)
        if type(packed) is _Pairs:
            return {self.key(key, depth + 1): self.value(item, depth + 1) for key, item in packed}
        tag = packed.pop(0) if packed and type(packed[0]) is msgpack.ExtType else None
        if not _READY.issuperset(map(type, packed)):
            packed = [self.value(item, depth + 1) for item in packed]
        return packed if tag is None else self.build(tag, packed)

    def key(self, packed: Any, depth: int) -> Any:
        self.tuple_keys += isinstance(packed, list) and not (packed and packed[0] is _PARTS)
        _require(self.tuple_keys <= limits.TUPLE_KEYS)
        return self.value(packed, depth)

    def build(self, tag: msgpack.ExtType, parts: list[Any]) -> Any:
        if tag is _TUPLE:
            return tuple(parts)
        match parts:
            case [int(number), str(kind)] if tag is _REFERENCE:
                return self.refer(Reference(number, kind[:100]))
            case [np.ndarray(ndim=2 | 3) as rows] if tag is _ROWS:
                self.spend(_ITEMS_PER_ARRAY * len(rows))
                return list(rows)
            case [list(), *_] if tag is _COLUMNS and all(type(column) is list for column in parts):
                self.spend(len(parts[0]))
                return list(zip(*parts, strict=True))
            case [bytes(content)] if tag is _INTEGER and len(content) <= _INTEGER_BYTES:
                return int.from_bytes(content, signed=True)
            case [list(shape), list(items)] if tag is _OBJECTS:
                return np.fromiter(items, dtype=object, count=len(items)).reshape(self.shape(shape))
            case [list(shape), rows, columns, values] if tag is _SPARSE:
                from scipy.sparse import coo_array

                indices = (_vector(rows, "iu"), _vector(columns, "iu"))
                return coo_array((_vector(values, "biuf"), indices), shape=self.shape(shape)).tocsr()
            case [str(kind), list(inner)] if tag is _PARTS:
                self.spend(_cost_of(kind, inner))
                try:
                    return rebuild(Parts(kind, inner))
                except Exception as error:  # pandas refuses forged parts in many ways
                    raise Malformed(str(error)) from None
        raise Malformed("unknown form")

    def shape(self, lengths: list[Any]) -> tuple[int, ...]:
        self.array_items += _size(lengths)
        _require(self.array_items <= limits.ARRAY_ITEMS)
        return tuple(lengths)


@lru_cache(maxsize=64)
def _parse_header(header: bytes) -> tuple[np.dtype, tuple[int, ...], int]:
    _require(_ARRAY_HEADER.fullmatch(header))
    kind, *lengths = header[:-1].decode().split()
    shape = tuple(map(int, lengths))
    return np.dtype(kind), shape, _size(shape)


def _size(lengths: Sequence[Any]) -> int:
    """An empty or a sparse array is tiny on the wire whatever its shape, so the shape is what counts."""
    _require(len(lengths) <= 8 and all(type(n) is int and n >= 0 for n in lengths))
    size: int = math.prod(max(n, 1) for n in lengths)
    _require(all(lengths) or size <= limits.REPLY_ITEMS)
    return size


def _vector(value: Any, kinds: str) -> np.ndarray:
    _require(isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind in kinds)
    return value


def _cost_of(kind: str, parts: list[Any]) -> int:
    """In items. Each piece that pandas builds takes far longer than a number does."""
    if kind not in ("frame", "series", "cell"):
        return 0
    pieces, waiting = 0, [parts]
    while waiting:
        pieces += 1
        waiting += [part for part in waiting.pop() if isinstance(part, list)]
    return _ITEMS_PER_PIECE * pieces


def _require(condition: object) -> None:
    if not condition:
        raise Malformed("past a limit, or of the wrong form")
