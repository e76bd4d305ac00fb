"""Reading an attempt's files again, to show or to compare them."""

from functools import cached_property
from pathlib import Path

from grader.classroom.folder import ClassFolder
from grader.classroom.models import Attempt
from grader.course.model import Assignment
from grader.reading.expected import expected_of
from grader.reading.model import Unreadable, Work
from grader.reading.work import Expected, read_work
from grader.results import Result


class WorkReader:
    """Keep one for a whole class, since setting it up reads the course."""

    def __init__(self, folder: ClassFolder, assignment: Assignment) -> None:
        self._folder, self._assignment = folder, assignment

    def work(self, attempt: Attempt, result: Result | None) -> Work | None:
        """The version that `result` is of. Without one, that with the most work."""
        try:
            return read_work(self._files(attempt), self._expected, result.file if result else "")
        except Unreadable:
            return None

    def path(self, attempt: Attempt, work: Work) -> Path:
        return self._files(attempt) / work.file

    def _files(self, attempt: Attempt) -> Path:
        return self._folder.files(attempt.assignment, attempt.digest)

    @cached_property
    def _expected(self) -> Expected:
        return expected_of(self._assignment)
