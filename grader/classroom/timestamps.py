"""nbgrader's timestamp.txt."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from grader.reading.decoding import decode

TIMESTAMP = "timestamp.txt"

# What `%Z` writes, as hours east of UTC.
_ABBREVIATIONS: dict[str, list[float]] = {
    "HST": [-10], "AKST": [-9], "AKDT": [-8], "PST": [-8], "PDT": [-7], "MST": [-7], "MDT": [-6],
    "CST": [-6, 8], "CDT": [-5], "EST": [-5], "EDT": [-4], "AST": [-4], "ADT": [-3], "GMT": [0], "WET": [0],
    "WEST": [1], "BST": [1], "CET": [1], "CEST": [2], "EET": [2], "EEST": [3], "SAST": [2], "MSK": [3],
    "IST": [1, 2, 5.5], "HKT": [8], "AWST": [8], "JST": [9], "KST": [9], "AEST": [10], "AEDT": [11],
    "NZST": [12], "NZDT": [13],
}  # fmt: skip
_NEARBY = timedelta(hours=3)


def format_timestamp(time: datetime) -> bytes:
    """A time without a zone is written without one."""
    return (
        (time.astimezone(UTC) if time.tzinfo else time).strftime("%Y-%m-%d %H:%M:%S.%f %Z").strip().encode()
    )


def parse_timestamp(content: bytes, course_zone: tzinfo | None = None) -> datetime:
    """No zone means UTC, as in nbgrader. Raises ValueError."""
    match = re.fullmatch(r"(\S+[ T][\d:.]+) ?(\S*)", (decode(content) or "").strip())
    if not match:
        raise ValueError("not a time")
    time, zone = match.groups()
    if zone.startswith(("+", "-")) or zone == "Z":
        return datetime.fromisoformat(time + zone)
    return in_named_zone(datetime.fromisoformat(time), zone or "UTC", course_zone)


def in_named_zone(time: datetime, name: str, course_zone: tzinfo | None) -> datetime:
    """CST is Chicago or China: the course's zone decides, and until it has one the time stays without."""
    offsets = [timedelta(hours=hours) for hours in _ABBREVIATIONS.get(name, [])]
    if course_zone and (there := time.replace(tzinfo=course_zone)).tzname() == name:
        return there
    if len(offsets) > 1:
        if not course_zone:
            return time
        ours = there.utcoffset() or timedelta()
        offsets = [each for each in offsets if abs(each - ours) <= _NEARBY]
    if len(offsets) == 1:
        return time.replace(tzinfo=timezone(offsets[0]))
    try:
        return time.replace(tzinfo=UTC if name == "UTC" else ZoneInfo(name))
    except (KeyError, OSError) as error:
        raise ValueError(f"unknown zone {name}") from error
