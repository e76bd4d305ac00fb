"""The class folder's settings.toml: due dates, late policies and extensions."""

import math
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

from grader.classroom.dates import parse_moment, parse_zone
from grader.classroom.folder import ClassFolder
from grader.course.loading import Course
from grader.course.model import Assignment
from grader.errors import UsageError
from grader.reading.decoding import decode

TEMPLATE = """\
# Deadlines. To set one, remove the # from the lines you need. Each assignment has its own [section].
# A change needs no regrade: the next `grader export` applies it.

# [{assignment}]
# due = "2030-03-01 23:59"
# time_zone = "Asia/Shanghai"   # or "America/New_York", "UTC", "+08:00"
# late_percent_per_day = 10     # of the assignment's full points, for each day begun
# late_percent_max = 100        # the most that lateness can cost
# grace_minutes = 0             # work this late counts as on time

# [{assignment}.extensions]     # by student id, as `grader export` shows it
# "20300001" = "2030-03-04 23:59"
# "20300002" = "2 days"
"""

_NUMBERS = {"late_percent_per_day": 100, "late_percent_max": 100, "grace_minutes": 100_000}
_KEYS = ["due", "time_zone", *_NUMBERS, "extensions"]


@dataclass(frozen=True)
class Deadline:
    due: datetime
    late_percent_per_day: float = 0
    late_percent_max: float = 100
    grace_minutes: float = 0
    extensions: dict[str, datetime] = field(default_factory=dict)

    def due_for(self, student: str) -> datetime:
        """An extension never leaves a student with less time than the class."""
        return max(self.due, self.extensions.get(student, self.due))

    def in_utc(self, submitted_at: str) -> datetime:
        """A time without a zone is read in the due date's zone."""
        moment = datetime.fromisoformat(submitted_at)
        return moment.replace(tzinfo=moment.tzinfo or self.due.tzinfo).astimezone(UTC)

    def percent_lost(self, late: timedelta) -> float:
        if late <= timedelta(minutes=self.grace_minutes):
            return 0
        return min(math.ceil(late / timedelta(days=1)) * self.late_percent_per_day, self.late_percent_max)


def read_settings(folder: ClassFolder) -> dict[str, Deadline]:
    """The deadline of each assignment that has one."""
    path = folder.settings
    if not path.exists():
        return {}
    text = decode(path.read_bytes())
    if text is None:
        raise UsageError(f"{path} is not a text file. Save it as UTF-8.")
    try:
        sections = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        advice = 'Put dates and student ids in straight quotes, as in due = "2030-03-01 23:59".'
        raise UsageError(f"{path}: {error}. {advice}") from None
    try:
        return {name: _deadline(name, section) for name, section in sections.items() if section != {}}
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None


def deadline_of(folder: ClassFolder, assignment: Assignment) -> Deadline | None:
    """Refuses a misspelt section, which would otherwise silently mean no deadline."""
    deadlines = read_settings(folder)
    names = Course(assignment.root).names()
    for name in sorted(deadlines.keys() - {assignment.name, *names}):
        if not (folder.root / "results" / name).exists():
            raise UsageError(f"{folder.settings}: [{name}] is no assignment. Use: {', '.join(names)}.")
    return deadlines.get(assignment.name)


def unused_extensions(folder: ClassFolder, assignment: Assignment) -> list[str]:
    """Ids with an extension but no result: either mistyped, or yet to hand in."""
    deadline = deadline_of(folder, assignment)
    students = deadline.extensions if deadline else {}
    return [student for student in students if not folder.result_file(assignment.name, student).exists()]


def _deadline(name: str, section: object) -> Deadline:
    if not isinstance(section, dict):
        raise ValueError(f"'{name}' must come under a line with the assignment's name in [brackets].")

    def read(table: dict[str, Any], key: str, parse: Callable[[Any], Any]) -> Any:
        try:
            return parse(table[key])
        except ValueError as error:
            raise ValueError(f"[{name}] {key}: {error}") from None

    if unknown := [key for key in section if key not in _KEYS]:
        advice = f"Use: {', '.join(_KEYS[:-1])}. Student ids go under [{name}.extensions]."
        raise ValueError(f"[{name}] has the unknown key '{unknown[0]}'. {advice}")
    if "due" not in section:
        raise ValueError(f'[{name}] needs a line such as due = "2030-03-01 23:59".')
    zone = (
        read(section, "time_zone", lambda value: parse_zone(str(value))) if "time_zone" in section else None
    )
    due = read(section, "due", lambda value: parse_moment(value, zone))
    extensions = section.get("extensions", {})
    if not isinstance(extensions, dict):
        raise ValueError(f'extensions go under a line [{name}.extensions], as "student id" = "2 days".')
    return Deadline(
        due=due.astimezone(zone) if zone else due,
        extensions={
            student.strip(): read(extensions, student, lambda value: _extension(value, due))
            for student in extensions
        },
        **{key: _number(name, key, section[key]) for key in _NUMBERS if key in section},
    )


def _number(name: str, key: str, value: object) -> float:
    text = str(value).removesuffix("%")
    if not re.fullmatch(r"\d+(\.\d+)?", text) or float(text) > _NUMBERS[key]:
        raise ValueError(f"[{name}] {key}: write a number from 0 to {_NUMBERS[key]}, such as 10.")
    return float(text)


def _extension(value: object, due: datetime) -> datetime:
    if isinstance(value, dict):
        raise ValueError("put a student id that has a dot in quotes.")
    if length := re.fullmatch(r"\+?(\d{1,4}(?:\.\d+)?)\s*(days?|d|天|hours?|h|小时)", str(value).strip()):
        return due + timedelta(hours=float(length[1]) * (24 if length[2][0] in "d天" else 1))
    try:
        return parse_moment(value, due.tzinfo)
    except ValueError as error:
        raise ValueError(f'{error} A length such as "2 days" or "12 hours" works too.') from None
