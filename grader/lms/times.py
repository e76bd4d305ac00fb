"""When work was handed in, from a Moodle worksheet or from a sheet of ids and times."""

import re
import unicodedata
from contextlib import suppress
from datetime import datetime, tzinfo
from functools import cache
from typing import Any

from grader.classroom.dates import parse_moment, parse_zone
from grader.classroom.timestamps import in_named_zone
from grader.errors import UsageError
from grader.lms.roster import Row, Table
from grader.lms.sheets import plain
from grader.lms.worksheet import CLOCK
from grader.texts import say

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
    if not (clock := CLOCK.search(text)):
        raise ValueError(say("intake.needs_clock"))
    if (zoned := _ZONE.fullmatch(text)) and zoned.start(2) >= clock.end():
        time = read_written_time(zoned[1], zone, day_first)
        with suppress(ValueError):
            return time.replace(tzinfo=parse_zone(zoned[2]))
        return in_named_zone(time, zoned[2], zone)
    if numbers := _YEAR_LAST.match(text):
        first, second, year = map(int, numbers.groups())
        if day_first is None and max(first, second) <= 12 and first != second:
            raise ValueError(say("intake.day_or_month"))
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
    raise ValueError(say("intake.no_date"))


@cache
def _translator() -> Any:
    from dateparser.date import DateDataParser  # It takes a second to load.

    settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"], "RETURN_AS_TIMEZONE_AWARE": False}
    return DateDataParser(settings=settings, try_previous_locales=True)


def timed_rows(tables: list[Table], zone: tzinfo | None, is_roster: bool) -> list[Row]:
    """Of rosters, only a Moodle worksheet has times: another's may be of anything."""
    for table in tables:
        if "time" in table.details:
            _read_column(table, table.details["time"], zone)
        elif not is_roster:
            _read_column(table, _time_column(table), zone)
    return [row for table in tables for row in table.people.values()]


def _time_column(table: Table) -> int:
    width = max(map(len, table.rows))
    columns = [at for at in range(width) if any(CLOCK.search(table.cell(row, at)) for row in table.people)]
    if len(columns) > 1:
        columns = [at for at in columns if _HEADING.fullmatch(plain(table.cell(table.header, at)))]
    if len(columns) != 1:
        raise UsageError(
            say("intake.no_time_column", path=table.path, headings=", ".join(table.rows[table.header]))
        )
    return columns[0]


def _read_column(table: Table, column: int, zone: tzinfo | None) -> None:
    cells = {row: cell for row in table.people if plain(cell := table.cell(row, column)) not in _NO_TIME}
    numeric = [match for cell in cells.values() if (match := _YEAR_LAST.match(cell))]
    orders = {int(match[1]) > 12 for match in numeric if max(int(match[1]), int(match[2])) > 12}
    day_first = orders.pop() if len(orders) == 1 else None
    for row, cell in cells.items():
        try:
            table.people[row].time = read_written_time(cell, zone, day_first)
        except ValueError as error:
            raise UsageError(
                say("intake.bad_time", path=table.path, row=row + 1, time=cell, cause=error.args[0])
            ) from None
