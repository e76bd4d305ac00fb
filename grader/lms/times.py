"""When work was handed in, from a Moodle worksheet or from a sheet of ids and times."""

import re
import unicodedata
from contextlib import suppress
from datetime import datetime, tzinfo
from functools import cache
from pathlib import Path
from typing import Any

from grader.classroom.dates import parse_moment, parse_zone
from grader.classroom.timestamps import in_named_zone
from grader.errors import UsageError
from grader.lms.roster import Table, plain

_CLOCK = re.compile(r"(?<!\d)\d\d?:\d\d")
_ZONE = re.compile(r"(.*\d(?: ?[AP]M)?) *(Z|(?![AP]M)[A-Z]{3,4}|(?:UTC|GMT)? ?[+-]\d\d?:?(?:\d\d)?|\w+/\w+)")
_YEAR_LAST = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-](\d{4}|\d\d)\b")
_HEADING = re.compile(r".*(submi|hand|turnedin|upload|提交|上传|繳交).*")
_NO_TIME = ("", "na", "none", "null", "nan", "missing", "notsubmitted", "未交", "未提交", "无")


def read_written_time(text: str, zone: tzinfo | None = None, day_first: bool | None = None) -> datetime:
    """A day and a time of day, in any language. Raises ValueError, also where it could mean two days."""
    text = " ".join(unicodedata.normalize("NFKC", text).split())[:100]
    text = re.sub(
        r"([上下])午 ?([\d:]+)", lambda half: f" {half[2]} {'AM' if half[1] == '上' else 'PM'}", text
    )
    if not (clock := _CLOCK.search(text)):
        raise ValueError("it needs a day and a time of day")
    if (zoned := _ZONE.fullmatch(text)) and zoned.start(2) >= clock.end():
        time = read_written_time(zoned[1], zone, day_first)
        with suppress(ValueError):
            return time.replace(tzinfo=parse_zone(zoned[2]))
        return in_named_zone(time, zoned[2], zone)
    if numbers := _YEAR_LAST.match(text):
        first, second, year = map(int, numbers.groups())
        if day_first is None and max(first, second) <= 12 and first != second:
            raise ValueError("the day and the month could be either way round")
        day, month = (first, second) if (first > 12 if day_first is None else day_first) else (second, first)
        text = f"{year % 2000 + 2000}-{month}-{day}{text[numbers.end() :]}"
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    with suppress(ValueError):
        return parse_moment(re.sub(r"^[A-Z][a-z]+day,", "", text), parse_zone("UTC")).replace(tzinfo=None)
    is_in_words = re.search(r"[^\W\d]{3}|[年월月]", text) and re.search(r"\d{4}", text)
    if is_in_words and (
        found := _translator().get_date_data(re.sub(r"\(.*?\)|[星周週]期?.(?= |$)", "", text)).date_obj
    ):
        return found
    raise ValueError("it is no date")


@cache
def _translator() -> Any:
    from dateparser.date import DateDataParser  # It takes a second to load.

    settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"], "RETURN_AS_TIMEZONE_AWARE": False}
    return DateDataParser(settings=settings, try_previous_locales=True)


def worksheet_times(path: Path, table: Table, zone: tzinfo | None) -> dict[int, datetime]:
    """By row. Nothing for any other roster, whose times may be of anything."""
    if "moodle" not in table.columns:
        return {}
    headings = [plain(cell) for cell in table.rows[table.header]]
    columns = [column for column, heading in enumerate(headings) if heading == "lastmodifiedsubmission"]
    # In any language, its heading and that of the time of grading start alike, and come after the maximum.
    after = range(table.details.get("maximum", len(headings)) + 2, len(headings))
    columns += [
        column
        for column in after
        if any(headings[column][:4] == headings[later][:4] for later in after if later > column)
        or any(_CLOCK.search(table.cell(row, column)) for row in table.people)
    ][:1] * (len(after) > 1)
    return _column_times(path, table, columns[0], zone) if columns else {}


def sheet_times(path: Path, table: Table, zone: tzinfo | None) -> dict[int, datetime]:
    """By row."""
    if "moodle" in table.columns and (times := worksheet_times(path, table, zone)):
        return times
    headings = table.rows[table.header]
    columns = [
        column
        for column in range(max(map(len, table.rows)))
        if any(_CLOCK.search(table.cell(row, column)) for row in table.people)
    ]
    if len(columns) > 1:
        columns = [at for at in columns if _HEADING.fullmatch(plain(table.cell(table.header, at)))]
    if len(columns) != 1:
        raise UsageError(
            f"{path} needs one column of times such as 2030-03-01 21:05, day and time in one cell."
            f" If there are several, head the right one `Submitted`. It has: {', '.join(headings)}."
        )
    return _column_times(path, table, columns[0], zone)


def _column_times(path: Path, table: Table, column: int, zone: tzinfo | None) -> dict[int, datetime]:
    cells = {row: cell for row in table.people if plain(cell := table.cell(row, column)) not in _NO_TIME}
    numeric = [match for cell in cells.values() if (match := _YEAR_LAST.match(cell))]
    orders = {int(match[1]) > 12 for match in numeric if max(int(match[1]), int(match[2])) > 12}
    day_first = orders.pop() if len(orders) == 1 else None
    times = {}
    for row, cell in cells.items():
        try:
            times[row] = read_written_time(cell, zone, day_first)
        except ValueError as error:
            raise UsageError(
                f"{path}, row {row + 1}: the time '{cell}' cannot be read: {error}. "
                "Write it like 2030-03-01 21:05."
            ) from None
    return times
