"""What a marker is shown of an attempt."""

import difflib
import re
from dataclasses import dataclass, field

from grader.classroom.folder import ClassFolder
from grader.classroom.history import History
from grader.classroom.models import Attempt
from grader.classroom.stored_results import load_result
from grader.classroom.stored_work import WorkReader
from grader.classroom.tries import as_counted
from grader.course.model import Assignment, HandoutCell
from grader.judge.job import Job, RunJob
from grader.reading.level_code import code_by_level
from grader.reading.model import Work
from grader.results import Result
from grader.web.staff.pictures import Pictures, pictures_in
from grader.web.student.pages import (
    handout_cells,
    is_demo,
    lesson_language,
    needs_answers,
    with_prerequisites,
)

_WORDS = re.compile(r"[A-Za-z0-9_']+\s*|\S\s*|\s+")
_MOST_COMPARED = 3000


@dataclass
class ShownWork:
    result: Result | None = None
    code: dict[str, str] = field(default_factory=dict)
    """By level."""
    pictures: Pictures = field(default_factory=Pictures)
    work: Work | None = None

    def text_of(self, part: str) -> str:
        """What a mark for this level or question belongs to."""
        return self.code.get(part) or (self.result.written.get(part, "") if self.result else "")


def shown_work(folder: ClassFolder, assignment: Assignment, attempt: Attempt, history: History) -> ShownWork:
    """`history` is a grade's, by which an answer past a level's tries has the verdict that counts."""
    if not (found := load_result(attempt)):
        return ShownWork()
    result, reader = as_counted(found, attempt, history), WorkReader(folder, assignment)
    if not (work := reader.work(attempt, result)):
        return ShownWork(result)
    pictures = pictures_in(path) if (path := reader.path(attempt, work)).is_file() else Pictures()
    return ShownWork(result, code_by_level(assignment, work), pictures, work)


def demos_job(assignment: Assignment, work: Work, language: str) -> RunJob:
    """The lesson's cells that draw something from the student's code, with that code."""
    cells = with_prerequisites(own_demos(assignment, language), handout_cells(assignment, language))
    numbered = [(number, cell.source) for number, cell in enumerate(cells, 1)]
    return RunJob(Job.of(work, seed=0).code, numbered, lesson_language(assignment, language), file=work.file)


def own_demos(assignment: Assignment, language: str) -> list[HandoutCell]:
    """Those that come out differently for each student."""
    cells = handout_cells(assignment, language)
    return [cell for cell in cells if is_demo(cell) and needs_answers(cell, assignment, cells)]


def question_text(assignment: Assignment, question: str, language: str) -> str:
    """The lesson's Markdown that stands before the answer's cell."""
    text = ""
    for cell in handout_cells(assignment, language):
        if cell.id == f"question-{question}":
            break
        if cell.id.startswith("text-"):
            text = cell.source
    return re.sub(r"\A#+ .*|<!--.*?-->", "", text).strip()


def differences(before: str, after: str, *, by_line: bool) -> list[tuple[str, str]]:
    """Both texts as one run of pieces, each `same`, `removed` or `added`."""
    old, new = (f"{text}\n".splitlines(True) if by_line else _WORDS.findall(text) for text in (before, after))
    if max(len(old), len(new)) > _MOST_COMPARED:  # comparing takes quadratic time
        return [("removed", before), ("added", after)]
    pieces = []
    for kind, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        was, now = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        pieces += [("same", was)] if kind == "equal" else [("removed", was), ("added", now)]
    return [(kind, text) for kind, text in pieces if text]
