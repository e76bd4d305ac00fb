"""nbgrader's timestamp.txt."""

import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from grader.reading.decoding import decode

TIMESTAMP = "timestamp.txt"


def format_timestamp(time: datetime) -> bytes:
    """A time without a zone is written without one."""
    return (
        (time.astimezone(UTC) if time.tzinfo else time).strftime("%Y-%m-%d %H:%M:%S.%f %Z").strip().encode()
    )


def parse_timestamp(content: bytes) -> datetime:
    """No zone means UTC, as in nbgrader. Raises ValueError, also for a name like CST that means several."""
    match = re.fullmatch(r"(\S+[ T][\d:.]+) ?(\S*)", (decode(content) or "").strip())
    if not match:
        raise ValueError("not a time")
    time, zone = match.groups()
    if zone.startswith(("+", "-")) or zone == "Z":
        return datetime.fromisoformat(time + zone)
    try:
        return datetime.fromisoformat(time).replace(tzinfo=UTC if zone in ("", "UTC") else ZoneInfo(zone))
    except (KeyError, OSError) as error:
        raise ValueError(f"unknown zone {zone}") from error
