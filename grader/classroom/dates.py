"""Dates and time zones as people type them. A form that could mean two things is refused."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from grader.errors import UsageError
from grader.texts import say

_OFFSET = r"(?:UTC|GMT)?\s*([+-])(\d\d?):?(\d\d)?"
_MOMENT = re.compile(
    r"(?P<day>.+?)"
    r"(?:(?:T|[\s,]+(?:at\s+)?|(?<=日))(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?"
    r"\s*(?P<half>[ap]m\b)?\s*(?P<zone>[^\d\s:].*)?)?",
    re.IGNORECASE,
)
_DAYS = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日", "%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y")


class Unclear(UsageError, ValueError):
    """What was typed is no date, or no zone."""


def parse_zone(text: str) -> tzinfo:
    text = text.strip()
    if text.upper() in ("Z", "UTC", "GMT"):
        return UTC
    if offset := re.fullmatch(_OFFSET, text, re.IGNORECASE):
        sign, hours, minutes = offset.groups("0")
        if int(hours) <= 14 and int(minutes) < 60:
            return timezone(int(f"{sign}1") * timedelta(hours=int(hours), minutes=int(minutes)))
    # Only Area/City names: CST is in China and in America, and EST would ignore summer time.
    elif "/" in text:
        with suppress(KeyError, ValueError, OSError):
            return ZoneInfo(text)
        for name in available_timezones():
            if name.lower() == text.lower().replace(" ", "_"):
                return ZoneInfo(name)
    raise Unclear(say("errors.bad_zone", text=text))


def zone_in(value: object) -> tzinfo | None:
    """The zone that a date names, if it is a sound one."""
    found = _MOMENT.fullmatch(_plain(value))
    with suppress(Unclear):
        return parse_zone(found["zone"]) if found and found["zone"] else None
    return None


def parse_moment(value: object, zone: tzinfo | None, *, is_start: bool = False) -> datetime:
    """A zone in `value` wins over `zone`. A day alone, 23:59 and 24:00 all mean the end of that day.

    Where something starts, a day alone means its beginning.
    """
    text = _plain(value)
    try:
        if not (found := _MOMENT.fullmatch(text)):
            raise ValueError
        clock = time.min if is_start and not found["hour"] else _time_of_day(found)
        moment = datetime.combine(_day(found["day"]), clock)
    except ValueError:
        raise Unclear(say("errors.bad_date", text=text)) from None
    zone = parse_zone(found["zone"]) if found["zone"] else zone
    if zone is None:
        raise Unclear(say("errors.no_zone"))
    return moment.replace(tzinfo=zone)


def _plain(value: object) -> str:
    return unicodedata.normalize("NFKC", str(value)).strip()


def _day(text: str) -> date:
    for form in _DAYS:
        with suppress(ValueError):
            day = datetime.strptime(text.replace(",", " "), form).date()
            if 1970 < day.year < 3000:
                return day
    raise ValueError


def _time_of_day(found: re.Match[str]) -> time:
    if not found["hour"]:
        return time.max
    hour, minute, second = int(found["hour"]), int(found["minute"]), int(found["second"] or 0)
    if found["half"]:
        if not 1 <= hour <= 12:
            raise ValueError
        hour = hour % 12 + (12 if found["half"].lower() == "pm" else 0)
    if (hour, minute, second) in ((23, 59, 0), (23, 59, 59), (24, 0, 0)):
        return time.max
    return time(hour, minute, second)
