"""A person's grade for one assignment, as reports, exports and pages see it."""

from dataclasses import dataclass, field

from grader.classroom.deadlines import Deadline
from grader.classroom.history import History
from grader.classroom.models import Attempt, Mark, Person
from grader.texts import Text


@dataclass(frozen=True)
class Part:
    """A level or a written question."""

    id: str
    title: Text
    max_points: float
    points: float | None
    """What counts, extra credit included. None for a written answer that is still to be marked."""
    automatic: float | None
    """What it gets without a mark. None for a written answer that is not empty."""
    attempt: Attempt
    """Where its code or its answer comes from."""
    answer: str
    """The digest of that code or answer."""
    mark: Mark | None = None
    manual: bool = False
    """A marker set the points."""
    comment: str = ""
    """The reusable comments and the marker's own, as Markdown."""
    outdated: bool = False
    """The work or the maximum is not what the marker saw. The points still count."""

    @property
    def needs_mark(self) -> bool:
        return self.points is None or self.outdated


@dataclass(frozen=True)
class Grade:
    person: Person
    history: History
    deadline: Deadline
    status: str
    """`graded`, `unreadable`, `grader_error`, `missing`, or `waiting` to be graded."""
    max_total: float
    attempt: Attempt | None = None
    """The one that counts or, without a total, the one that the status is about."""
    total: float | None = None
    """The points so far, less the penalty. None unless the status is `graded`."""
    levels: list[Part] = field(default_factory=list)
    questions: list[Part] = field(default_factory=list)
    """Where unreadable work was marked by hand, its levels are among these."""
    penalty: float = 0
    lateness: Text = field(default_factory=dict)
    """How late it was and what that cost, or that the download gave no time. Empty otherwise."""
    undecided: list[Part] = field(default_factory=list)
    """Other attempts' answers whose mark could change the grade."""
    unread: list[Part] = field(default_factory=list)
    """The parts of unreadable work. It has a total once a marker gives one of them points."""
    ungraded: list[Attempt] = field(default_factory=list)
    """Attempts that could count, but have no score yet."""
    too_late: list[Attempt] = field(default_factory=list)
    """Attempts made after the assignment closed."""
    ignored: list[Attempt] = field(default_factory=list)
    """What is no attempt at this assignment, and so displaced nothing."""

    @property
    def student(self) -> str:
        return self.person.student

    @property
    def name(self) -> str:
        return self.person.name

    @property
    def parts(self) -> list[Part]:
        return self.levels + self.questions

    @property
    def markable(self) -> list[Part]:
        return self.parts + self.undecided + self.unread

    @property
    def pending(self) -> list[Part]:
        return [question for question in self.questions if question.points is None] + self.undecided

    @property
    def outdated(self) -> list[Part]:
        return [part for part in self.parts if part.outdated]

    @property
    def stranded(self) -> list[Mark]:
        """Marks of levels or questions that the assignment no longer has. They do not count."""
        latest = {mark.part: mark for mark in self.history.marks}
        gone = latest.keys() - {part.id for part in self.parts} if self.parts else ()
        return [latest[part] for part in sorted(gone) if not latest[part].is_empty]
