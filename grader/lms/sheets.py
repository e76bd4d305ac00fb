"""CSV and xlsx files as rows of text, which can be written back with a few cells changed."""

import codecs
import io
import re
import unicodedata
import warnings
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from grader.errors import UsageError
from grader.reading.decoding import decode_with_encoding
from grader.texts import number, say

MAX_BYTES = 50 << 20
"""Of a sheet's file, unpacked."""
MAX_CELLS = 5_000_000

_QUOTED = re.compile(r' *"((?:[^"]|"")*+)" *')

Changes = dict[tuple[str, int, int], str | float]
"""New values by sheet title, row and column, counted from 0."""


def open_book(path: Path) -> "Delimited | Workbook":
    """By content, since Blackboard names a text file .xls."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(say("intake.cannot_open", path=path, cause=error.strerror)) from error
    if len(content) > MAX_BYTES:
        raise UsageError(say("intake.sheet_too_large", path=path, limit=MAX_BYTES >> 20))
    if content.startswith(b"PK\x03\x04"):
        return Workbook(path, content)
    decoded = None if content.startswith(b"\xd0\xcf\x11\xe0") else decode_with_encoding(content)
    if not decoded or "\0" in decoded[0].rstrip("\0"):
        raise UsageError(say("intake.no_sheet", path=path))
    return Delimited(path, content, *decoded)


def plain(heading: str) -> str:
    """Without case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold())


def _from_big5(rows: list[list[str]]) -> list[list[str]]:
    """Big5 passes for GB18030, where its commonest characters fall among those for private use."""
    text = "".join(cell for row in rows for cell in row if not cell.isascii())
    if 20 * len(re.findall("[\ue000-\uf8ff]|厩腹", text)) > len(re.sub("[ -~]", "", text)):
        with suppress(UnicodeError):
            return [[cell.encode("gb18030").decode("cp950") for cell in row] for row in rows]
    return rows


class Delimited:
    """The csv module forgets which fields were quoted, so they are kept as they were written."""

    def __init__(self, path: Path, content: bytes, text: str, encoding: str) -> None:
        if encoding == "utf_16":
            encoding = "utf_16_be" if content.startswith(codecs.BOM_UTF16_BE) else "utf_16_le"
        mark = "\ufeff".encode(encoding, "ignore")
        self._encoding, self._mark = encoding, mark if content.startswith(mark) else b""
        self._delimiter = _delimiter(text)
        self._lines: list[tuple[list[str], str]] = []
        """The fields of each row, and its ending."""
        delimiter, fields = re.escape(self._delimiter), []
        pattern = rf"({_QUOTED.pattern}|[^{delimiter}\r\n]*)(?P<end>{delimiter}|\r*\n|\r|\Z)"
        for count, match in enumerate(re.finditer(pattern, text)):
            if match[1].startswith('"') and match[1].count('"') % 2:
                raise UsageError(say("intake.open_quote", path=path, row=len(self._lines) + 1))
            if count > MAX_CELLS:
                raise UsageError(say("intake.too_many_cells", path=path, limit=MAX_CELLS))
            fields.append(match[1])
            if match["end"] != self._delimiter:
                self._lines.append((fields, match["end"]))
                fields = []
        self.sheets = {"": _from_big5([list(map(_unquoted, fields)) for fields, _ in self._lines])}

    def is_formula(self, sheet: str, row: int, column: int) -> bool:
        return "".join(self.sheets[sheet][row][column : column + 1]).startswith("=")

    def changed(self, changes: Changes) -> bytes:
        decimal_comma = any(re.fullmatch(r"\s*\d+,\d\d?\s*", cell) for row in self.sheets[""] for cell in row)
        lines = [(fields.copy(), end) for fields, end in self._lines]
        for (_, row, column), value in changes.items():
            fields, _ = lines[row]
            if not isinstance(value, str):
                value = number(value).replace(".", "," if decimal_comma else ".")
            fields += [""] * (column + 1 - len(fields))
            is_quoted = fields[column].startswith('"') or all(each[0] == '"' for each in fields if each)
            if is_quoted or set(value) & {self._delimiter, '"'}:
                value = '"' + value.replace('"', '""') + '"'
            fields[column] = value
        text = "".join(self._delimiter.join(fields) + end for fields, end in lines)
        return self._mark + text.encode(self._encoding, "replace")


def _unquoted(field: str) -> str:
    return quoted[1].replace('""', '"') if (quoted := _QUOTED.fullmatch(field)) else field


def _delimiter(text: str) -> str:
    """The one on most lines. Names hold commas, so of equals the rarer character wins."""
    if declared := re.match(r'"?sep=(.)', text):
        return declared[1]
    lines = re.sub(r'"[^"]*"', "", text[:100_000]).splitlines()
    lines_with = {delimiter: sum(delimiter in line for line in lines) for delimiter in "\t;,|，"}
    return max(lines_with, key=lines_with.__getitem__) if any(lines_with.values()) else ","


class Workbook:
    def __init__(self, path: Path, content: bytes) -> None:
        from openpyxl.reader.excel import ExcelReader

        self._path, self._content = path, content
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                    raise ValueError(f"it unpacks to more than {MAX_BYTES >> 20} MB")
            with warnings.catch_warnings(action="ignore"):
                reader = ExcelReader(io.BytesIO(content), data_only=True)
                reader.read()
                parts = {sheet.name: relation.target for sheet, relation in reader.parser.find_sheets()}
        except Exception as error:  # openpyxl lets the errors of zipfile and of its XML parser through.
            raise UsageError(say("intake.bad_workbook", path=path, cause=error)) from error
        self._book = reader.wb
        self._parts = {sheet.title: parts[sheet.title] for sheet in self._book.worksheets}
        self._formulas: dict[str, set[tuple[int, int]]] = {}
        visible = (sheet for sheet in self._book.worksheets if sheet.sheet_state == "visible")
        self.sheets: dict[str, list[list[str]]] = {sheet.title: self._rows(sheet) for sheet in visible}

    def is_formula(self, sheet: str, row: int, column: int) -> bool:
        from grader.lms.xlsx_cells import formula_cells

        if sheet not in self._formulas:
            self._formulas[sheet] = formula_cells(self._content, self._parts[sheet])
        return (row + 1, column + 1) in self._formulas[sheet]

    def changed(self, changes: Changes) -> bytes:
        from grader.lms.xlsx_cells import with_cells

        by_part: dict[str, dict[tuple[int, int], str | float]] = {part: {} for part in self._parts.values()}
        for (sheet, row, column), value in changes.items():
            cell = self._book[sheet].cell(row + 1, column + 1)
            if type(cell).__name__ == "MergedCell":
                raise UsageError(say("export.merged_cell", path=self._path, cell=cell.coordinate))
            by_part[self._parts[sheet]][row + 1, column + 1] = value
        return with_cells(self._content, by_part)

    def _rows(self, sheet: Any) -> list[list[str]]:
        # iter_rows would make every cell down to the last formatted one, which may be a million rows away.
        filled = {place: cell for place, cell in sheet._cells.items() if cell.value is not None}
        rows: list[list[str]] = [[] for _ in range(max((row for row, _ in filled), default=0))]
        for (row, column), cell in sorted(filled.items()):
            rows[row - 1] += [""] * (column - 1 - len(rows[row - 1])) + [_shown(cell)]
        return rows


def _shown(cell: Any) -> str:
    """A number as the sheet shows it, so with the leading zeros that its format adds."""
    value = cell.value
    if isinstance(value, float) and value.is_integer() and value < 1e15:
        value = int(value)
    if isinstance(value, int) and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))
    return str(value)
