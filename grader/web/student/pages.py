"""A handout's notebook, cut into an introduction and one page for each level and question."""

import dis
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from types import CodeType

from grader.course.model import Assignment, HandoutCell, Level, Question
from grader.texts import pick

_NOTEBOOK_ONLY = re.compile(r"<!-- notebook only -->.*?<!-- end of notebook only -->", re.DOTALL)
_HEADING = re.compile(r"##? (.*)")


@dataclass(frozen=True)
class Page:
    part: Level | Question | None
    """None for the introduction."""
    number: int
    """Among the levels, or among the questions."""
    cells: list[HandoutCell]
    """Its text and its demos. The introduction also has the setup."""
    editors: list[str]
    """The ids of the cells that the student fills in here. Several levels may share one."""

    @property
    def id(self) -> str:
        return self.part.id if self.part else ""

    @property
    def is_level(self) -> bool:
        return isinstance(self.part, Level)

    @property
    def only_editor(self) -> str:
        return self.editors[0] if len(self.editors) == 1 else ""

    @property
    def demos(self) -> list[HandoutCell]:
        return [cell for cell in self.cells if is_demo(cell)]


def lesson_language(assignment: Assignment, wanted: str) -> str:
    return wanted if wanted in assignment.languages else assignment.languages[0]


def handout_cells(assignment: Assignment, language: str) -> list[HandoutCell]:
    return assignment.handout_cells[lesson_language(assignment, language)]


def is_demo(cell: HandoutCell) -> bool:
    return cell.id.startswith("demo-")


def is_code(cell_id: str) -> bool:
    return cell_id.startswith("answer-")


def is_written(cell_id: str) -> bool:
    return cell_id.startswith("question-")


def pages_of(assignment: Assignment, language: str) -> list[Page]:
    """The introduction comes first, and the rest in the lesson's order."""
    language = lesson_language(assignment, language)
    cells = handout_cells(assignment, language)
    endings: dict[str, Level | Question] = {f"check-{level.id}": level for level in assignment.levels}
    endings |= {f"question-{question.id}": question for question in assignment.questions}
    parts, starts, after = [], [], 0
    for end, cell in enumerate(cells):
        if part := endings.get(cell.id):
            parts.append(part)
            starts.append(after + _start(cells[after:end], pick(part.title, language)))
            after = end + 1
    pages = [Page(None, 0, _shown(cells[: starts[0]] if starts else cells), [])]
    for part, start, end in zip(parts, starts, [*starts[1:], len(cells)], strict=False):
        number = (
            assignment.questions.index(part) + 1
            if isinstance(part, Question)
            else assignment.numbers[part.id]
        )
        pages.append(Page(part, number, _shown(cells[start:end]), _editors(part, cells[start:end], cells)))
    return pages


def _start(before: list[HandoutCell], title: str) -> int:
    """Where a part's page begins: at the heading with its title, else at the last heading or text."""
    texts = [place for place, cell in enumerate(before) if cell.kind == "markdown"]
    headings = {place: found[1] for place in texts if (found := _HEADING.match(before[place].source))}
    named = [place for place, heading in headings.items() if title.casefold() in heading.casefold()]
    return (named or list(headings) or texts or [len(before)])[-1]


def _editors(part: Level | Question, own: list[HandoutCell], everything: list[HandoutCell]) -> list[str]:
    if isinstance(part, Question):
        return [f"question-{part.id}"]
    wanted = {cell.id for cell in own} | {f"answer-{name}" for name in part.names}
    return [cell.id for cell in everything if is_code(cell.id) and cell.id in wanted]


def _shown(cells: list[HandoutCell]) -> list[HandoutCell]:
    """Neighbouring texts become one. The page has a title of its own, so the first heading goes."""
    shown: list[HandoutCell] = []
    for cell in cells:
        if cell.id.startswith("text-") and shown and shown[-1].kind == "markdown":
            shown[-1] = replace(shown[-1], source=f"{shown[-1].source}\n\n{cell.source}")
        elif cell.id.startswith(("text-", "demo-", "setup")):
            shown.append(cell)
    if shown and shown[0].kind == "markdown" and _HEADING.match(shown[0].source):
        shown[0] = replace(shown[0], source=shown[0].source.partition("\n")[2])
    return [replace(cell, source=_NOTEBOOK_ONLY.sub("", cell.source)) for cell in shown]


def with_prerequisites(demos: Iterable[HandoutCell], cells: list[HandoutCell]) -> list[HandoutCell]:
    """These demos, after the earlier ones whose variables they use."""
    chosen, needed, missing = {demo.id for demo in demos}, [], set[str]()
    for cell in filter(is_demo, reversed(cells)):
        made, expected = _names(cell.source)
        if cell.id in chosen or made & missing:
            needed.append(cell)
            missing = (missing - made) | expected
    return needed[::-1]


def needs_answers(demo: HandoutCell, assignment: Assignment, cells: list[HandoutCell]) -> bool:
    """False for a demo that comes out the same for everyone."""
    names = (_names(cell.source) for cell in with_prerequisites([demo], cells))
    return any(not expected.isdisjoint(assignment.names) for _, expected in names)


@lru_cache(maxsize=1024)
def _names(source: str) -> tuple[set[str], set[str]]:
    """The global names that a cell of the handout makes, and those that it expects to find."""
    module = compile(source, "demo", "exec")
    made, expected = set[str](), set[str]()
    for step in dis.get_instructions(module):
        if step.opname in ("STORE_NAME", "STORE_GLOBAL"):
            made.add(step.argval)
        elif step.opname == "LOAD_NAME" and step.argval not in made:
            expected.add(step.argval)
    scopes = [module]
    for scope in scopes:
        scopes += [inner for inner in scope.co_consts if isinstance(inner, CodeType)]
        expected |= {
            step.argval for step in dis.get_instructions(scope) if step.opname == "LOAD_GLOBAL"
        } - made
    return made, expected
