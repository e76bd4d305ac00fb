"""The class folder's settings.toml: dates, late policies and extensions."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any

from grader.classroom.dates import parse_moment, parse_zone
from grader.classroom.deadlines import Dates, Policy, comparable
from grader.classroom.folder import ClassFolder
from grader.classroom.models import AssignmentState
from grader.classroom.people import folded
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
# closes = "2030-03-08 23:59"   # later work does not count
# counts = "best"               # which attempt: "best" or "latest"

# [{assignment}.extensions]     # by any of a student's ids
# "20300001" = "2030-03-04 23:59"
# "20300002" = "2 days"
"""

_DATES = ["opens", "due", "closes"]
_NUMBERS = {"late_percent_per_day": 100, "late_percent_max": 100, "grace_minutes": 100_000}
_KEYS = [*_DATES, "time_zone", *_NUMBERS, "counts", "group_size", "sections", "extensions"]


def read_settings(folder: ClassFolder) -> dict[str, Policy]:
    """The policy of each assignment that has one."""
    path = folder.settings
    if not path.exists():
        return {}
    text = decode(path.read_bytes())
    if text is None:
        raise UsageError(f"{path} is not a text file. Save it as UTF-8.")
    try:
        return parse_settings(text)
    except tomllib.TOMLDecodeError as error:
        advice = 'Put dates and student ids in straight quotes, as in due = "2030-03-01 23:59".'
        raise UsageError(f"{path}: {error}. {advice}") from None
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None


def parse_settings(text: str) -> dict[str, Policy]:
    return {name: _policy(name, section) for name, section in tomllib.loads(text).items() if section != {}}


def course_zone(folder: ClassFolder, assignment: str) -> tzinfo | None:
    policy = read_settings(folder).get(assignment)
    return policy.zone if policy and policy.zone is not UTC else None


def policy_of(folder: ClassFolder, assignment: Assignment) -> Policy:
    """Refuses a misspelt section, which would otherwise silently mean no deadline."""
    policies = read_settings(folder)
    if others := policies.keys() - {assignment.name}:
        names = Course(assignment.root).names()
        for name in sorted(others - {*names, *AssignmentState.objects.values_list("name", flat=True)}):
            raise UsageError(f"{folder.settings}: [{name}] is no assignment. Use: {', '.join(names)}.")
    return policies.get(assignment.name, Policy())


def _policy(name: str, table: object) -> Policy:
    if not isinstance(table, dict):
        raise ValueError(f"'{name}' must come under a line with the assignment's name in [brackets].")
    _require_keys(name, table, _KEYS, f" Student ids go under [{name}.extensions].")
    zone = _read(name, table, "time_zone", lambda value: parse_zone(str(value)))
    dates = _dates(name, table, Dates(), zone)
    zone = zone or next((date.tzinfo for date in (dates.due, dates.closes, dates.opens) if date), None)
    sections = {}
    for section, own in _table(name, table, "sections").items():
        where = f"{name}.sections.{section}"
        if not isinstance(own, dict):
            raise ValueError(f"a section's dates go under a line [{where}].")
        _require_keys(where, own, _DATES)
        sections[folded(section.strip())] = _dates(where, own, dates, zone)
    dues = [each.due for each in (dates, *sections.values()) if each.due]
    if not dues and table.keys() & {*_NUMBERS, "extensions"}:
        raise ValueError(f'[{name}] needs a line such as due = "2030-03-01 23:59".')
    zone = zone or next((due.tzinfo for due in dues), None) or UTC
    given = _table(name, table, "extensions")
    return Policy(
        dates,
        zone,
        sections,
        {comparable(id): _read(name, given, id, lambda value: _extension(value, zone)) for id in given},
        counts=_read(name, table, "counts", _counts) or "best",
        group_size=_read(name, table, "group_size", _group_size) or 1,
        is_individual=_read(name, table, "group_size", _group_size) == 1,
        **{key: _number(name, key, table[key]) for key in _NUMBERS if key in table},
    )


def _read(where: str, table: dict[str, Any], key: str, parse: Callable[[Any], Any]) -> Any:
    try:
        return parse(table[key]) if key in table else None
    except ValueError as error:
        raise ValueError(f"[{where}] {key}: {error}") from None


def _require_keys(where: str, table: dict[str, Any], known: list[str], advice: str = "") -> None:
    if unknown := [key for key in table if key not in known]:
        raise ValueError(f"[{where}] has the unknown key '{unknown[0]}'. Use: {', '.join(known)}.{advice}")


def _table(name: str, table: dict[str, Any], key: str) -> dict[str, Any]:
    inner = table.get(key, {})
    if not isinstance(inner, dict):
        raise ValueError(f"{key} go under a line of their own, which starts [{name}.{key}.")
    return inner


def _dates(where: str, table: dict[str, Any], usual: Dates, zone: tzinfo | None) -> Dates:
    def moment(key: str) -> datetime:
        found = _read(where, table, key, lambda value: parse_moment(value, zone, is_start=key == "opens"))
        return found.astimezone(zone) if zone else found

    dates = replace(usual, **{key: moment(key) for key in _DATES if key in table})
    if dates.closes and dates.due and dates.closes < dates.due:
        raise ValueError(f"[{where}] closes before it is due. Give it a later `closes`.")
    return dates


def _counts(value: object) -> str:
    if (word := str(value).strip().lower()) not in ("best", "latest"):
        raise ValueError('write "best" or "latest".')
    return word


def _group_size(value: object) -> int:
    if not re.fullmatch(r"[1-9]\d?", str(value).strip()):
        raise ValueError("write a whole number from 1 to 99.")
    return int(str(value))


def _number(name: str, key: str, value: object) -> float:
    text = str(value).removesuffix("%")
    if not re.fullmatch(r"\d+(\.\d+)?", text) or float(text) > _NUMBERS[key]:
        raise ValueError(f"[{name}] {key}: write a number from 0 to {_NUMBERS[key]}, such as 10.")
    return float(text)


def _extension(value: object, zone: tzinfo) -> datetime | timedelta:
    if isinstance(value, dict):
        raise ValueError("put a student id that has a dot in quotes.")
    if length := re.fullmatch(r"\+?(\d{1,4}(?:\.\d+)?)\s*(days?|d|天|hours?|h|小时)", str(value).strip()):
        return timedelta(hours=float(length[1]) * (24 if length[2][0] in "d天" else 1))
    try:
        return parse_moment(value, zone)
    except ValueError as error:
        raise ValueError(f'{error} A length such as "2 days" or "12 hours" works too.') from None
