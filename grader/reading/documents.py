"""One file's bytes as cells, whatever its name says that it is."""

import codecs
import json
import re
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec

from grader.reading.decoding import decode
from grader.reading.model import Cell, Unreadable
from grader.texts import say

MAX_FILE_MB = 200
MAX_CODE_MB = 2
MAX_TEXT_MB = 20  # markdown may hold pasted pictures
MAX_CELLS = 5000

_SIGNATURES = {
    b"%PDF-": "reading.pdf",
    b"PK\x03\x04": "reading.zip",
    b"Rar!\x1a": "reading.zip",
    b"7z\xbc\xaf": "reading.zip",
    b"\x1f\x8b": "reading.zip",
    b"\xd0\xcf\x11\xe0": "reading.word",
    b"{\\rtf": "reading.word",
    b"\x89PNG": "reading.picture",
    b"\xff\xd8\xff": "reading.picture",
}
_NULL = msgspec.Raw(b"null")
_JSON = re.compile(r'\{\s*(?:"|\}?\Z)')
_HTML = re.compile(r"<(?:!doctype|!--|html|head|body|meta|div|script|\?xml)", re.IGNORECASE)
_PYTHON = re.compile(r"^[ \t]*(?:(?:def|class|import) +\w|from +[\w.]+ +import\b|\w+ *=)", re.MULTILINE)
# Colab's export to .py comments out the whole of a cell that starts with a magic.
_COLAB_CELL = re.compile(r"(?<=Python compatibility\.\n# %%)(?:time|capture).*(?:\n#.*)*+")


@dataclass(frozen=True)
class Document:
    file: str
    cells: list[Cell]
    labels: dict[int, tuple[str, str]]
    """The id and the nbgrader grade_id of each cell, by its number. Either may be empty."""
    assignment: str = ""
    language: str = ""

    @property
    def is_script(self) -> bool:
        return any(cell.number == 0 for cell in self.cells[:1])

    @property
    def code(self) -> str:
        return "\n".join(cell.source for cell in self.cells if cell.kind == "code")


class _StoredCell(msgspec.Struct, gc=False):
    cell_type: msgspec.Raw = _NULL
    id: msgspec.Raw = _NULL
    metadata: msgspec.Raw = _NULL
    source: msgspec.Raw = _NULL
    input: msgspec.Raw = _NULL


class _StoredMetadata(msgspec.Struct):
    grader: msgspec.Raw = _NULL


class _StoredNotebook(msgspec.Struct):
    cells: Annotated[list[_StoredCell], msgspec.Meta(min_length=1)]
    metadata: _StoredMetadata | None = None


def _without_outputs(file: str, content: bytes) -> bytes:
    """Outputs, attachments and widgets can be nearly all of a notebook, and as text take many times its size.

    What is not a well-formed notebook comes back whole, for the lenient reader.
    """
    start = len(codecs.BOM_UTF8) if content.startswith(codecs.BOM_UTF8) else 0
    try:
        return msgspec.json.encode(msgspec.json.decode(memoryview(content)[start:], type=_StoredNotebook))
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        if "truncated" in str(error) and len(content) > MAX_TEXT_MB * 1e6:
            raise Unreadable(say("reading.truncated", file=file)) from None
        return content


def read_document(file: str, content: bytes) -> Document:
    for signature, key in _SIGNATURES.items():
        if content.startswith(signature):
            is_word = key == "reading.zip" and b"word/document.xml" in content
            raise Unreadable(say("reading.word" if is_word else key, file=file))
    text = decode(_without_outputs(file, content))
    if text is None:
        # A cut may fall inside a character.
        key = "reading.truncated" if content.startswith(b"{") else "reading.not_code"
        raise Unreadable(say(key, file=file))
    start = text.strip("\ufeff\0 \t\r\n")
    if not start:
        raise Unreadable(say("reading.empty", file=file))
    if _HTML.match(start):
        raise Unreadable(say("reading.html", file=file))
    if _JSON.match(start):
        document = _notebook(file, _parse(file, start))
    elif len(text) > MAX_CODE_MB * 1e6:
        raise Unreadable(say("reading.too_much_code", file=file, limit=MAX_CODE_MB))
    else:
        source = _COLAB_CELL.sub(lambda cell: cell[0].replace("\n# ", "\n"), _clean(text))
        document = Document(file, [Cell("code", source, 0)], {})
        if not file.lower().endswith(".py") and not _PYTHON.search(document.code):
            raise Unreadable(say("reading.not_code", file=file))
    if len(document.code) > MAX_CODE_MB * 1e6:
        raise Unreadable(say("reading.too_much_code", file=file, limit=MAX_CODE_MB))
    if sum(len(cell.source) for cell in document.cells) > MAX_TEXT_MB * 1e6:
        raise Unreadable(say("reading.too_much_text", file=file, limit=MAX_TEXT_MB))
    return document


def _parse(file: str, text: str) -> Any:
    try:
        # int() refuses very long numbers, and no number matters here.
        return json.loads(text, strict=False, parse_int=float)
    except RecursionError:
        raise Unreadable(say("reading.too_deep", file=file)) from None
    except json.JSONDecodeError as error:
        if error.pos >= len(text) or error.msg.startswith("Unterminated") or not text.endswith("}"):
            raise Unreadable(say("reading.truncated", file=file)) from None
        raise Unreadable(say("reading.damaged", file=file, line=error.lineno)) from None


def _notebook(file: str, stored: Any) -> Document:
    entries = _get(stored, list, "cells")
    sheets = [] if entries else _get(stored, list, "worksheets")  # nbformat 3
    entries = entries or [entry for sheet in sheets for entry in _get(sheet, list, "cells")]
    if "cells" not in stored and "worksheets" not in stored:
        raise Unreadable(say("reading.not_code", file=file))
    if len(entries) > MAX_CELLS:
        raise Unreadable(say("reading.too_many_cells", file=file, limit=MAX_CELLS))
    cells, labels = [], {}
    for number, entry in enumerate(entries, 1):
        kind = _get(entry, str, "cell_type") or "code"
        source = _source(entry, "source", bool(sheets)) or _source(entry, "input", bool(sheets))
        labels[number] = (
            _get(entry, str, "id") or _get(entry, str, "metadata", "id"),  # Colab's place for it
            _get(entry, str, "metadata", "nbgrader", "grade_id"),
        )
        kind = kind if kind in ("code", "raw") else "markdown"
        cells.append(Cell(kind, _clean(source), number, labels[number][0]))
    stamp = _get(stored, dict, "metadata", "grader")
    return Document(
        file, cells, labels, _clean(_get(stamp, str, "assignment")[:80]), _get(stamp, str, "language")
    )


def _get(value: Any, kind: type, *keys: str) -> Any:
    """What lies at `keys` if it is a `kind`, else an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, kind) else kind()


def _source(entry: Any, key: str, old_format: bool) -> str:
    lines = [line for line in _get(entry, list, key) if isinstance(line, str)]
    # Early nbformat 3 stored lines without their ends.
    separator = "\n" if old_format and lines and not lines[0].endswith(("\n", "\r")) else ""
    return separator.join(lines) or _get(entry, str, key)


def _clean(source: str) -> str:
    """Text that can be compiled and saved: one kind of line end, no NUL, no lone surrogate."""
    source = source.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")
    return source.encode(errors="replace").decode()
