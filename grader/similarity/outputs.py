"""The outputs saved in a notebook that chance could have shaped: plots, and text with many digits."""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import msgspec

from grader.limits import MB
from grader.texts import Text, say

MAX_NOTEBOOK_BYTES = 20 * MB
_MAX_CELL_BYTES = MB
_MOST_OUTPUTS = 200
_FEWEST_DIGITS = 6
_SHOWN_CHARACTERS = 400

Lines = str | list[str]


class _Data(msgspec.Struct):
    text: Lines = msgspec.field(name="text/plain", default="")
    picture: Lines = msgspec.field(name="image/png", default="")


class _Output(msgspec.Struct):
    name: str = ""
    text: Lines = ""
    data: _Data | None = None


class _Cell(msgspec.Struct):
    source: Lines = ""
    outputs: msgspec.Raw = msgspec.Raw(b"[]")


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def saved_outputs(path: Path, skipped_cells: set[str]) -> Iterator[tuple[str, list[str] | list[Text]]]:
    """Each one's content, and the lines that show it. A script or an irregular notebook has none."""
    for output in islice(_outputs(path, skipped_cells), _MOST_OUTPUTS):
        text = "".join(output.data.text if output.data else output.text).strip()
        if output.data and output.data.picture:
            yield "".join(output.data.picture), [say("similarity.plot")]
        elif output.name != "stderr" and sum(map(text.count, "0123456789")) >= _FEWEST_DIGITS:
            yield text, text[:_SHOWN_CHARACTERS].split("\n")


def _outputs(path: Path, skipped_cells: set[str]) -> Iterator[_Output]:
    with suppress(OSError, msgspec.DecodeError, RecursionError, UnicodeError):
        if path.stat().st_size <= MAX_NOTEBOOK_BYTES:
            notebook = msgspec.json.decode(path.read_bytes().removeprefix(codecs.BOM_UTF8), type=_Notebook)
            for cell in notebook.cells:
                if len(cell.outputs) <= _MAX_CELL_BYTES and "".join(cell.source) not in skipped_cells:
                    yield from msgspec.json.decode(cell.outputs, type=list[_Output])
