"""One cell's outputs, as nbformat stores them.

Standard output, standard error and displays each have their own room, and keep their start and their end.
So a flood of one hides none of the others, nor the last value or an error.
"""

import base64
import itertools
import json
import threading
from collections import deque
from dataclasses import dataclass
from typing import Any

from grader import limits
from grader.texts import pick, say

Output = dict[str, Any]

_LEAST_DISPLAY_SIZE = limits.DISPLAY_BYTES // limits.DISPLAYS


@dataclass
class _Piece:
    position: int
    size: int
    content: Any
    """A stream's text, or a whole output."""
    display_id: str | None = None


class _Ends:
    """The first and the last pieces of a series, with half of the room for each."""

    def __init__(self, room: int) -> None:
        self.half = self.free_at_start = self.free_at_end = room // 2
        self.start, self.end = list[_Piece](), deque[_Piece]()
        self.lost_pieces = self.lost_size = 0

    def add(self, piece: _Piece) -> None:
        if not self.end and piece.size <= self.free_at_start:
            self.start.append(piece)
            self.free_at_start -= piece.size
            return
        self.end.append(piece)
        self.free_at_end -= piece.size
        while self.free_at_end < 0 and len(self.end) > 1:
            lost = self.end.popleft()
            self.free_at_end += lost.size
            self.lost_pieces += 1
            self.lost_size += lost.size

    def pieces(self, notice: Any) -> list[_Piece]:
        gap = [_Piece(self.end[0].position, 0, notice)] if self.lost_pieces else []
        return [*self.start, *gap, *self.end]


class Outputs:
    def __init__(self, language: str) -> None:
        self._language, self._positions = language, itertools.count()
        self._lock = threading.RLock()
        self.clear()

    def clear(self, wait: bool = False) -> None:
        """With `wait`, not before there is something new to show."""
        self._outdated = wait
        if not wait:
            self._streams = {name: _Ends(limits.STREAM_CHARACTERS) for name in ("stdout", "stderr")}
            self._displays, self._results = _Ends(limits.DISPLAY_BYTES), _Ends(limits.DISPLAY_BYTES)
            self._errors = _Ends(limits.STREAM_CHARACTERS)

    def write(self, stream: str, text: str) -> None:
        with self._lock:
            for start in range(0, len(text), 1000):  # so that one long text keeps its start and end too
                part, position = text[start : start + 1000], self._next_position()
                self._streams[stream].add(_Piece(position, len(part), part))

    def display(self, data: Output, metadata: Output, display_id: str | None = None) -> None:
        output, size = self._bundle(data, metadata)
        with self._lock:
            position = self._next_position()
            self._displays.add(_Piece(position, size, {"output_type": "display_data", **output}, display_id))

    def update(self, data: Output, metadata: Output, display_id: str) -> None:
        output, size = self._bundle(data, metadata)
        with self._lock:
            for piece in (*self._displays.start, *self._displays.end):
                # It must fit into the room that was counted for it.
                if piece.display_id == display_id and size <= 2 * piece.size:
                    piece.content |= output

    def result(self, data: Output, metadata: Output, count: int) -> None:
        output, size = self._bundle(data, metadata)
        output |= {"output_type": "execute_result", "execution_count": count}
        with self._lock:
            position = self._next_position()
            self._results.add(_Piece(position, size, output))

    def error(self, name: str, value: str, traceback: list[str]) -> None:
        whole = "\n".join(traceback)
        lines = traceback if len(whole) <= limits.STREAM_CHARACTERS else [self._clipped(whole)]
        output = {"ename": name[:200], "evalue": self._clipped(value), "traceback": lines}
        with self._lock:
            position = self._next_position()
            self._errors.add(_Piece(position, len(whole) + 1000, {"output_type": "error", **output}))

    def in_order(self) -> list[Output]:
        """Neighbouring pieces of one stream become one output."""
        named: list[tuple[str, _Piece]] = []
        with self._lock:
            for name, ends in self._streams.items():
                notice = self.say("characters_left_out", count=ends.lost_size)
                named += [(name, piece) for piece in ends.pieces(f"\n{notice}\n")]
            for ends in (self._displays, self._results, self._errors):
                data = {"text/plain": self.say("outputs_left_out", count=ends.lost_pieces)}
                gap = {"output_type": "display_data", "data": data, "metadata": {}}
                named += [("", piece) for piece in ends.pieces(gap)]
        named.sort(key=lambda pair: pair[1].position)
        outputs = []
        for name, run in itertools.groupby(named, key=lambda pair: pair[0]):
            contents = [piece.content for _, piece in run]
            if name:
                outputs.append({"output_type": "stream", "name": name, "text": "".join(contents)})
            else:
                outputs += contents
        return outputs

    def say(self, key: str, **values: object) -> str:
        return pick(say(f"runtime.{key}", **values), self._language)

    def _next_position(self) -> int:
        if self._outdated:
            self.clear()
        return next(self._positions)

    def _bundle(self, data: Output, metadata: Output) -> tuple[Output, int]:
        """Plain JSON, and the room that it takes. Of one that is too large, only the text is kept."""
        if isinstance(data.get("text/plain"), str):
            data = data | {"text/plain": self._clipped(data["text/plain"])}
        text = json.dumps({"data": data, "metadata": metadata}, default=_as_text, skipkeys=True)
        if len(text) > limits.DISPLAY_BYTES // 2:
            plain = f"{self._clipped(str(data.get('text/plain', '')))}\n{self.say('too_large')}"
            text = json.dumps({"data": {"text/plain": plain}, "metadata": {}})
        return json.loads(text, parse_constant=str), max(len(text), _LEAST_DISPLAY_SIZE)

    def _clipped(self, text: str) -> str:
        half, excess = limits.STREAM_CHARACTERS // 2, len(text) - limits.STREAM_CHARACTERS
        if excess <= 0:
            return text
        return f"{text[:half]}\n{self.say('characters_left_out', count=excess)}\n{text[-half:]}"


def _as_text(value: object) -> Any:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return value.tolist() if hasattr(value, "tolist") else str(value)
