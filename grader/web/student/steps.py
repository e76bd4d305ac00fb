"""The levels and questions of an assignment, with how far one student has come in each."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from grader.web.pages import url
from grader.web.student.drafts import Drafts
from grader.web.student.pages import Page, pages_of


@dataclass
class Step:
    page: Page
    drafts: Drafts

    @property
    def address(self) -> str:
        route = "student_level" if self.page.is_level else "student_question"
        return url(route, self.drafts.assignment.name, self.page.id)

    @cached_property
    def state(self) -> str:
        """A level is `passed`, `failed` or `not_attempted`, in the attempt that counts.

        A question is `unanswered`, `due_in` (it will be handed in unasked), `held` (it will not), `handed_in`
        or `marked`.
        """
        return self._level_state() if self.page.is_level else self._written_state()

    @property
    def is_done(self) -> bool:
        return self.state in ("passed", "handed_in", "marked")

    @property
    def points(self) -> float | None:
        standing = self.drafts.standing
        part = standing.part(self.page.id)
        return part.points if part and (self.page.is_level or standing.is_released) else None

    def _level_state(self) -> str:
        standing = self.drafts.standing
        part, counting = standing.part(self.page.id), standing.counting
        if not part or not counting or not counting.summary:
            return "not_attempted"
        if part.manual:
            return "passed" if (part.points or 0) >= part.max_points else "failed"
        status = next(
            (each.status for each in counting.summary.levels if each.id == part.id), "not_attempted"
        )
        return status if status in ("passed", "not_attempted") else "failed"

    def _written_state(self) -> str:
        (cell,) = self.page.editors
        row, part = self.drafts.rows.get(cell), self.drafts.standing.part(self.page.id)
        if part and part.manual:
            return "marked"
        if row and row.is_pending and row.text.strip():
            return "due_in" if row.hand_in_at else "held"
        return "handed_in" if self.drafts.handed_in(cell) else "unanswered"


def steps_of(drafts: Drafts) -> list[Step]:
    return [Step(page, drafts) for page in pages_of(drafts.assignment, drafts.language)[1:]]


def step_after(steps: list[Step], page: Page) -> Step | None:
    return next((later for step, later in pairwise(steps) if step.page.id == page.id), None)
