"""An assignment's dates and late policy, and what they mean for one person."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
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
        usual, extended = [], []
        for section, ids in members:
            dates = self.sections.get(folded(section), self.dates)
            usual.append(dates)
            extended.append(self._extended(dates, ids))
        before, after = self._latest_of(usual), self._latest_of(extended)
        return after if after == before else replace(after, usual=before)

    def _latest_of(self, dates: list[Dates]) -> "Deadline":
        opens = [each.opens for each in dates]
        first = None if None in opens else min(filter(None, opens))
        return Deadline(self, first, _latest([d.due for d in dates]), _latest([d.closes for d in dates]))

    def _extended(self, dates: Dates, ids: set[str]) -> Dates:
        """An extension never leaves a student with less time than the class."""
        given = [self.extensions[id] for id in map(comparable, ids) if id in self.extensions]
        if not (dates.due and given):
            return dates
        due = max(dates.due, *(dates.due + more if isinstance(more, timedelta) else more for more in given))
        return Dates(dates.opens, due, dates.closes and max(dates.closes, due))


@dataclass(frozen=True)
class Deadline:
    policy: Policy
    opens: datetime | None
    due: datetime | None
    closes: datetime | None
    usual: "Deadline | None" = None
    """Where there is an extension, the deadline without it."""

    @property
    def is_extended(self) -> bool:
        return self.usual is not None

    def moment(self, time: str) -> datetime:
        """On the course's clock, which is also that of a time without a zone."""
        return self._aware(time).astimezone(self.policy.zone)

    def _aware(self, time: str) -> datetime:
        given = datetime.fromisoformat(time)
        return given if given.tzinfo else given.replace(tzinfo=self.policy.zone)

    def lateness(self, time: str | None, called_late: bool = False) -> timedelta:
        """Work that the LMS calls late, with no time, is as little late as it can be."""
        if self.due and time:
            return max(self._aware(time).astimezone(UTC) - self.due, timedelta(0))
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
            return self._aware(time).astimezone(UTC) > self.closes
        return bool(self.closes and self.due and self.due >= self.closes and self.lateness(None, called_late))


def comparable(id: str) -> str:
    """Letter case and leading zeros are often lost when an id is typed."""
    return id.strip().lstrip("0") if id.strip().isdigit() else folded(id.strip())


def _latest(moments: list[datetime | None]) -> datetime | None:
    return None if None in moments else max(filter(None, moments))
