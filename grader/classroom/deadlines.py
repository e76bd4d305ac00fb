"""An assignment's dates and late policy, and what they mean for one person."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, tzinfo

from grader.classroom.people import folded

_DAY, _MOMENT = timedelta(days=1), timedelta(microseconds=1)


@dataclass(frozen=True)
class Dates:
    opens: datetime | None = None
    due: datetime | None = None
    closes: datetime | None = None


@dataclass(frozen=True)
class Policy:
    """One assignment's part of settings.toml."""

    dates: Dates = Dates()
    zone: tzinfo = UTC
    sections: dict[str, Dates] = field(default_factory=dict)
    extensions: dict[str, datetime | timedelta] = field(default_factory=dict)
    late_percent_per_day: float = 0
    late_percent_max: float = 100
    grace_minutes: float = 0
    counts: str = "best"
    group_size: int = 1
    is_individual: bool = False
    """The settings say `group_size = 1`, so a roster's groups do not hold."""

    def deadline_for(self, members: Iterable[tuple[str, set[str]]]) -> "Deadline":
        """The latest of a group's deadlines. Each member is given as their section and their ids."""
        opens, dues, closes, usual = [], [], [], []
        for section, ids in members:
            dates = self.sections.get(folded(section), self.dates)
            due = self._extended(dates.due, ids)
            is_extended = due != dates.due
            opens.append(dates.opens)
            dues.append(due)
            closes.append(max(dates.closes, due) if dates.closes and due and is_extended else dates.closes)
            usual.append(dates.due)
        first = None if None in opens else min(filter(None, opens))
        return Deadline(self, first, _latest(dues), _latest(closes), _latest(dues) != _latest(usual))

    def _extended(self, due: datetime | None, ids: set[str]) -> datetime | None:
        """An extension never leaves a student with less time than the class."""
        if not due:
            return None
        given = (self.extensions[id] for id in map(comparable, ids) if id in self.extensions)
        return max([due, *(due + more if isinstance(more, timedelta) else more for more in given)])


@dataclass(frozen=True)
class Deadline:
    policy: Policy
    opens: datetime | None
    due: datetime | None
    closes: datetime | None
    is_extended: bool

    def moment(self, time: str) -> datetime:
        """On the course's clock, which is also that of a time without a zone."""
        given = datetime.fromisoformat(time)
        return given.replace(tzinfo=given.tzinfo or self.policy.zone).astimezone(self.policy.zone)

    def lateness(self, time: str | None, called_late: bool = False) -> timedelta:
        """Work that the LMS calls late, with no time, is as little late as it can be."""
        if self.due and time:
            return max(self.moment(time).astimezone(UTC) - self.due, timedelta(0))
        return _MOMENT if self.due and called_late and not self.is_extended else timedelta(0)

    def percent_lost(self, time: str | None, called_late: bool = False) -> float:
        policy, late = self.policy, self.lateness(time, called_late)
        if not self.due or late <= timedelta(minutes=policy.grace_minutes):
            return 0
        # Within one zone Python subtracts what the clocks show, so a day may have 23 or 25 hours.
        on_the_clock = self.moment(time) - self.due.astimezone(policy.zone) if time else late
        days = max(1, math.ceil(on_the_clock / _DAY))
        return min(days * policy.late_percent_per_day, policy.late_percent_max)

    def is_closed_at(self, time: str | None, called_late: bool = False) -> bool:
        if self.closes and time:
            return self.moment(time).astimezone(UTC) > self.closes
        return bool(self.closes and self.due and self.due >= self.closes and self.lateness(None, called_late))


def comparable(id: str) -> str:
    """Letter case and leading zeros are often lost when an id is typed."""
    return id.strip().lstrip("0") if id.strip().isdigit() else folded(id.strip())


def _latest(moments: list[datetime | None]) -> datetime | None:
    return None if None in moments else max(filter(None, moments))
