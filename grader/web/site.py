"""What one running site knows: its class, its course and how it grades."""

import time
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

from django.conf import settings
from django.utils import timezone

from grader.classroom.folder import ClassFolder
from grader.classroom.keys import hash_of, new_key
from grader.classroom.models import AssignmentState, Person
from grader.classroom.settings import last_sound_policy
from grader.classroom.standings import Standings
from grader.course.loading import Course
from grader.course.model import Assignment, files_under
from grader.evaluation.service import Evaluator
from grader.lms.export import Export
from grader.web.staff.batches import Batches

_SECONDS_BETWEEN_LOOKS = 2


@dataclass
class _Loaded:
    assignment: Assignment
    file_times: dict[str, int]
    checked_at: float = 0


@dataclass(eq=False)
class Site:
    folder: ClassFolder
    course: Course
    jobs: int | None = None
    scheduler: str | None = None
    confined: bool = True
    for_students: bool = True
    """False under `grader mark`, which lets in staff alone."""
    one_time_keys: dict[str, Person] = field(default_factory=dict)
    """By their hashes. They end with the process."""
    evaluator: Evaluator = field(init=False)
    """Set while the site runs."""
    batches: Batches = field(init=False)
    exports: dict[str, Export] = field(default_factory=dict)
    """The last that each browser of staff asked for."""
    _loaded: dict[str, _Loaded] = field(default_factory=dict)
    _standings: dict[str, Standings] = field(default_factory=dict)

    def standings(self, assignment: Assignment) -> AbstractContextManager[Standings]:
        return self._standings.setdefault(assignment.name, Standings(self.folder)).current(assignment)

    def one_time_key(self, person: Person) -> str:
        key = new_key()
        self.one_time_keys[hash_of(key)] = person
        return key

    def assignment(self, name: str) -> Assignment:
        """The same object, until one of its files changes."""
        loaded = self._loaded.get(name)
        if loaded and time.monotonic() - loaded.checked_at < _SECONDS_BETWEEN_LOOKS:
            return loaded.assignment
        if not loaded or loaded.file_times != _file_times(loaded.assignment):
            assignment = self.course.assignment(name)
            loaded = self._loaded[name] = _Loaded(assignment, _file_times(assignment))
        loaded.checked_at = time.monotonic()
        return loaded.assignment

    def assignments_for(self, person: Person) -> list[Assignment]:
        found = (self.assignment_for(person, name) for name in self.course.names())
        return sorted(filter(None, found), key=lambda assignment: assignment.order)

    def assignment_for(self, person: Person, name: str) -> Assignment | None:
        """Staff see every assignment. A student sees one that was opened, from its `opens` date on."""
        if person.is_staff:
            return self.assignment(name) if name in self.course.names() else None
        is_opened = AssignmentState.objects.filter(name=name, opened_at__isnull=False).exists()
        if not is_opened or name not in self.course.names():
            return None
        assignment = self.assignment(name)
        opens = last_sound_policy(self.folder, assignment).deadline_for([(person.section, set())]).opens
        return None if opens and timezone.now() < opens else assignment


def current_site() -> Site:
    return settings.SITE


def _file_times(assignment: Assignment) -> dict[str, int]:
    files = [*files_under(assignment.folder).values(), *assignment.handout_files().values()]
    return {str(path): path.stat().st_mtime_ns for path in files}
