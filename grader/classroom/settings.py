"""The class folder's settings.toml: dates, late policies and extensions."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache, partial
from logging import getLogger
from pathlib import Path
from typing import Any

from grader.classroom.dates import parse_moment, parse_zone, zone_in
from grader.classroom.deadlines import Dates, Policy, comparable
from grader.classroom.folder import ClassFolder
from grader.classroom.models import AssignmentState
from grader.classroom.people import folded
from grader.course.loading import Course
from grader.course.model import Assignment
from grader.errors import UsageError
from grader.reading.decoding import decode
from grader.texts import say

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
_last_sound: dict[tuple[Path, str], Policy] = {}

log = getLogger(__name__)


def read_settings(folder: ClassFolder) -> dict[str, Policy]:
    """The policy of each assignment that has one."""
    path = folder.settings
    if not path.exists():
        return {}
    text = decode(path.read_bytes())
    if text is None:
        raise _mistake("not_text", path=path)
    try:
        return parse_settings(text)
    except UsageError as error:
        raise _mistake("in_file", path=path, problem=error.text) from None


@lru_cache(maxsize=4)  # Every request needs them.
def parse_settings(text: str) -> dict[str, Policy]:
    try:
        tables = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _mistake("not_toml", cause=error) from None
    return {name: _policy(name, table) for name, table in tables.items() if table != {}}


def course_zone(folder: ClassFolder, assignment: str) -> tzinfo | None:
    policy = read_settings(folder).get(assignment)
    return policy.zone if policy and policy.zone is not UTC else None


def policy_of(folder: ClassFolder, assignment: Assignment) -> Policy:
    """Refuses a misspelt section, which would otherwise silently mean no deadline."""
    policies = read_settings(folder)
    if others := policies.keys() - {assignment.name}:
        names = Course(assignment.root).names()
        for name in sorted(others - {*names, *AssignmentState.objects.values_list("name", flat=True)}):
            problem = say("errors.no_assignment", name=name, names=", ".join(names))
            raise _mistake("in_file", path=folder.settings, problem=problem)
    return policies.get(assignment.name, Policy())


def last_sound_policy(folder: ClassFolder, assignment: Assignment) -> Policy:
    """For students, whom a slip in the file must not shut out. Staff's pages and the commands name it."""
    key = folder.root, assignment.name
    try:
        _last_sound[key] = policy_of(folder, assignment)
    except UsageError as error:
        if key not in _last_sound:
            raise
        _warn_once(f"{error} Until that is mended, students have the earlier settings.")
    return _last_sound[key]


@lru_cache(maxsize=1)
def _warn_once(message: str) -> None:
    log.warning("%s", message)


def _mistake(message: str, /, **values: object) -> UsageError:
    return UsageError(say(f"errors.{message}", **values))


def _policy(name: str, table: object) -> Policy:
    if not isinstance(table, dict):
        raise _mistake("outside_table", name=name)
    _require_keys(name, table, _KEYS, "unknown_key_or_id")
    named_zone = _read(name, table, "time_zone", lambda value: parse_zone(str(value)))
    zone = named_zone or _written_zone(table)
    dates = _dates(name, table, Dates(), zone)
    sections = {}
    for section, own in _table(name, table, "sections").items():
        where = f"{name}.sections.{section}"
        if not isinstance(own, dict):
            raise _mistake("section_table", where=where)
        _require_keys(where, own, _DATES, "unknown_key")
        own_zone = named_zone or _written_zone(own) or zone
        sections[folded(section.strip())] = _dates(where, own, dates, own_zone)
    dues = [each.due for each in (dates, *sections.values()) if each.due]
    if not dues and table.keys() & {*_NUMBERS, "extensions"}:
        raise _mistake("no_due", name=name)
    zone = zone or next((due.tzinfo for due in dues), None) or UTC
    given, group_size = _table(name, table, "extensions"), _read(name, table, "group_size", _group_size)
    return Policy(
        dates,
        zone,
        sections,
        {comparable(id): _read(name, given, id, partial(_extension, zone)) for id in given},
        counts=_read(name, table, "counts", _counts) or "best",
        group_size=group_size or 1,
        is_individual=group_size == 1,
        **{key: _read(name, table, key, partial(_number, _NUMBERS[key])) for key in _NUMBERS if key in table},
    )


def _read(where: str, table: dict[str, Any], key: str, parse: Callable[[Any], Any]) -> Any:
    try:
        return parse(table[key]) if key in table else None
    except UsageError as error:
        raise _mistake("at_key", where=where, key=key, problem=error.text) from None


def _require_keys(where: str, table: dict[str, Any], known: list[str], message: str) -> None:
    if unknown := [key for key in table if key not in known]:
        raise _mistake(message, where=where, key=unknown[0], known=", ".join(known))


def _table(name: str, table: dict[str, Any], key: str) -> dict[str, Any]:
    inner = table.get(key, {})
    if not isinstance(inner, dict):
        raise _mistake("own_table", name=name, key=key)
    return inner


def _written_zone(table: dict[str, Any]) -> tzinfo | None:
    """Without `time_zone`, the zone in one date holds for those beside it."""
    return next(filter(None, (zone_in(table.get(key, "")) for key in ("due", "closes", "opens"))), None)


def _dates(where: str, table: dict[str, Any], usual: Dates, zone: tzinfo | None) -> Dates:
    def moment(key: str) -> datetime:
        found = _read(where, table, key, partial(parse_moment, zone=zone, is_start=key == "opens"))
        return found.astimezone(zone)

    dates = replace(usual, **{key: moment(key) for key in _DATES if key in table})
    if dates.closes and dates.due and dates.closes < dates.due:
        raise _mistake("closes_early", where=where)
    return dates


def _counts(value: object) -> str:
    if (word := str(value).strip().lower()) not in ("best", "latest"):
        raise _mistake("bad_counts")
    return word


def _group_size(value: object) -> int:
    if not re.fullmatch(r"[1-9]\d?", str(value).strip()):
        raise _mistake("bad_group_size")
    return int(str(value))


def _number(most: int, value: object) -> float:
    text = str(value).removesuffix("%")
    if not re.fullmatch(r"\d+(\.\d+)?", text) or float(text) > most:
        raise _mistake("bad_number", most=most)
    return float(text)


def _extension(zone: tzinfo, value: object) -> datetime | timedelta:
    if isinstance(value, dict):
        raise _mistake("dotted_id")
    if length := re.fullmatch(r"\+?(\d{1,4}(?:\.\d+)?)\s*(days?|d|天|hours?|h|小时)", str(value).strip()):
        return timedelta(hours=float(length[1]) * (24 if length[2][0] in "d天" else 1))
    try:
        return parse_moment(value, zone)
    except UsageError as error:
        raise _mistake("bad_extension", problem=error.text) from None
