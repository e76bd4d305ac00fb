"""What one person may ask of the server. docs/limits.md lists the same figures."""

import math
import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from grader.classroom.folder import ClassFolder
from grader.classroom.groups import group_members
from grader.classroom.history import history_of
from grader.classroom.models import AssignmentState, Person
from grader.classroom.settings import last_sound_policy
from grader.course.model import Assignment
from grader.errors import Refusal
from grader.limits import MB
from grader.texts import say

ATTEMPT_BYTES = 20 * MB
ATTEMPTS_A_MINUTE = 30
ATTEMPTS_A_DAY = 600
BYTES_A_DAY = 500 * MB
RUNS_A_MINUTE = 60
WAITS_A_PERSON = 3
WAITS_IN_ALL = 48
"""Fewer than the server has threads, so that an attempt is always taken in at once."""

_MINUTE, _DAY = 60, 24 * 3600


class _Allowance:
    """So much for each person within any stretch of `seconds`."""

    def __init__(self, most: int, seconds: int, message: str, unit: int = 1) -> None:
        self._most, self._seconds, self._message, self._unit = most, seconds, message, unit
        self._spent: dict[int, deque[tuple[float, int]]] = defaultdict(deque)

    def require(self, person: Person, amount: int) -> None:
        spent, now = self._spent[person.pk], time.monotonic()
        while spent and spent[0][0] <= now:
            spent.popleft()
        over = amount + sum(earlier for _, earlier in spent) - self._most
        if over > 0:
            for expiry, earlier in spent:
                seconds, over = math.ceil(expiry - now), over - earlier
                if over <= 0:
                    break
            waits = {"seconds": seconds, "minutes": math.ceil(seconds / 60)}
            raise Refusal(429, say(self._message, limit=self._most // self._unit, **waits), seconds)

    def spend(self, person: Person, amount: int) -> None:
        self._spent[person.pk].append((time.monotonic() + self._seconds, amount))


class Admission:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._minute = _Allowance(ATTEMPTS_A_MINUTE, _MINUTE, "evaluation.attempts_a_minute")
        self._day = _Allowance(ATTEMPTS_A_DAY, _DAY, "evaluation.attempts_a_day")
        self._bytes = _Allowance(BYTES_A_DAY, _DAY, "evaluation.bytes_a_day", MB)
        self._runs = _Allowance(RUNS_A_MINUTE, _MINUTE, "evaluation.runs_a_minute")
        self._waiting = Counter[int]()

    def admit_attempt(self, person: Person, size: int) -> None:
        if size > ATTEMPT_BYTES:
            raise Refusal(413, say("evaluation.too_large", limit=ATTEMPT_BYTES // MB))
        self._spend(person, {self._minute: 1, self._day: 1, self._bytes: size})

    def admit_run(self, person: Person) -> None:
        self._spend(person, {self._runs: 1})

    @contextmanager
    def waiting(self, owner: int, *, is_urgent: bool = True) -> Iterator[bool]:
        """Gives whether this request may hold its thread. Half of the places are kept for urgent ones."""
        places = WAITS_IN_ALL if is_urgent else WAITS_IN_ALL // 2
        with self._lock:
            is_allowed = self._waiting[owner] < WAITS_A_PERSON and self._waiting.total() < places
            self._waiting[owner] += is_allowed
        try:
            yield is_allowed
        finally:
            with self._lock:
                self._waiting -= Counter({owner: is_allowed})

    def _spend(self, person: Person, amounts: dict[_Allowance, int]) -> None:
        with self._lock:
            for allowance, amount in amounts.items():
                allowance.require(person, amount)
            for allowance, amount in amounts.items():
                allowance.spend(person, amount)


def is_released(assignment: Assignment) -> bool:
    return AssignmentState.objects.filter(name=assignment.name, released_at__isnull=False).exists()


def members_for(folder: ClassFolder, assignment: Assignment, person: Person) -> list[Person]:
    """Whom an attempt by this person is credited to."""
    size = last_sound_policy(folder, assignment).group_size
    return group_members(person, assignment.name, size) if size > 1 else [person]


def require_open(folder: ClassFolder, assignment: Assignment, person: Person, moment: datetime) -> None:
    """Staff may always try an assignment: they get no grade."""
    if person.is_staff:
        return
    if is_released(assignment):
        raise Refusal(403, say("evaluation.released"))
    policy = last_sound_policy(folder, assignment)
    if any(dates.closes and dates.closes < moment for dates in (policy.dates, *policy.sections.values())):
        deadline = policy.deadline_for(history_of(assignment.name, person).sections_and_ids)
        if deadline.closes and deadline.is_closed_at(moment.isoformat()):
            closes = deadline.closes.astimezone(policy.zone)
            raise Refusal(403, say("evaluation.closed", time=f"{closes:%Y-%m-%d %H:%M %Z}"))
