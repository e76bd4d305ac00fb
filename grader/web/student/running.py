"""Run, and the lesson's own demos: which cells go to the sandbox, and what is shown of their outputs."""

import re
import threading
from collections import defaultdict
from dataclasses import dataclass

from grader.course.model import Assignment, HandoutCell
from grader.judge.job import CellResult, RunJob
from grader.runtime.inputs import Code
from grader.texts import Text, catalogue
from grader.web.site import Site
from grader.web.student.drafts import Drafts
from grader.web.student.notebook import build_notebook, editor_of
from grader.web.student.pages import (
    Page,
    handout_cells,
    is_code,
    lesson_language,
    needs_answers,
    with_prerequisites,
)
from grader.web.student.places import Places, name_of

_FRAME = re.compile(r"Cell In\[(\d{1,9})\], line (\d{1,9})")
_EMPTY_LINES = re.compile(r"\A(?:[ \t]*\n)+")
_BASE64 = re.compile(r"[A-Za-z0-9+/=\n]+")


@dataclass(frozen=True)
class Piece:
    kind: str
    """`stdout`, `stderr`, `error` or `picture`."""
    content: str
    """Text, or a picture's address."""
    details: str = ""
    """An error's traceback."""


@dataclass
class Shown:
    """What one cell gave."""

    id: str
    pieces: list[Piece]
    problem: Text

    @property
    def has_failed(self) -> bool:
        return bool(self.problem) or any(piece.kind == "error" for piece in self.pieces)


@dataclass
class Run:
    cells: list[Shown]
    notes: list[Text]
    errors: list[tuple[str, int, str]]
    """The editor, the line and the message of each."""


_demos: dict[tuple[str, str, str], tuple[Assignment, Shown]] = {}
_making: dict[tuple[str, str, str], threading.Lock] = defaultdict(threading.Lock)


def run_page(site: Site, drafts: Drafts, page: Page) -> Run:
    """The page's editors, its public checks and its demos, after all of the student's other code."""
    assignment, texts = drafts.assignment, drafts.texts()
    language = lesson_language(assignment, drafts.language)
    handout = handout_cells(assignment, language)
    demos = [demo for demo in page.demos if needs_answers(demo, assignment, handout)]
    wanted = {*page.editors, f"check-{page.id}", *(demo.id for demo in demos)}
    needed = {demo.id for demo in with_prerequisites(demos, handout)}
    cells = dict(enumerate(build_notebook(assignment, language, texts)["cells"], 1))
    ids = {number: editor_of(cell["id"]) for number, cell in cells.items()}
    # IPython would drop empty lines at the top, and count from the first other one.
    sources = {number: _EMPTY_LINES.sub("", "".join(cell["source"])) for number, cell in cells.items()}
    others = [(n, sources[n]) for n, id in ids.items() if is_code(id) and id not in wanted]
    # Demos go last, so that their variables cannot stand in for one that the student forgot.
    order = sorted((n for n, id in ids.items() if id in wanted | needed), key=lambda n: ids[n] in needed)
    job = RunJob(Code(others, {}), [(number, sources[number]) for number in order], language)
    verdict = site.evaluator.run(drafts.person, assignment, job)

    places = Places(sources, texts, page.only_editor)
    run = Run([], [places.reworded(note) for note in verdict.notes], [])
    for number, result in zip(order, verdict.cells, strict=False):
        shown = Shown(ids[number], _pieces(result, places, run.errors), places.reworded(result.problem))
        if shown.has_failed or (shown.pieces and shown.id in wanted):
            run.cells.append(shown)
        if shown.has_failed and is_code(shown.id):  # What follows would only say that its names are missing.
            break
    return run


def kept_demo(assignment: Assignment, language: str, demo: HandoutCell) -> Shown | None:
    made_for, shown = _demos.get((assignment.name, language, demo.id), (None, None))
    return shown if made_for is assignment else None


def make_demo(site: Site, assignment: Assignment, language: str, demo: HandoutCell) -> Shown | None:
    """One that needs no student's code is made once. None while another request is making it."""
    key = (assignment.name, language, demo.id)
    if not _making[key].acquire(blocking=False):
        return kept_demo(assignment, language, demo)
    try:
        if shown := kept_demo(assignment, language, demo):
            return shown
        needed = with_prerequisites([demo], handout_cells(assignment, language))
        job = RunJob(Code([], {}), [(n, cell.source) for n, cell in enumerate(needed, 1)], language)
        result = site.evaluator.run(None, assignment, job).cells[-1]
        shown = Shown(demo.id, _pieces(result, Places({}, {}), []), result.problem)
        if not shown.problem:  # A limit may have been met only because the machine was busy.
            _demos[key] = (assignment, shown)
        return shown
    finally:
        _making[key].release()


def _pieces(result: CellResult, places: Places, errors: list[tuple[str, int, str]]) -> list[Piece]:
    """Outputs are the student's own making, so only plain text and PNG pictures are shown."""
    pieces = []
    for output in result.outputs:
        data = output.get("data", {})
        if output["output_type"] == "stream":
            pieces.append(Piece(output["name"], output["text"]))
        elif output["output_type"] == "error":
            pieces.append(_error(output["ename"], output["evalue"], output["traceback"], places, errors))
        elif _BASE64.fullmatch(data.get("image/png", "")):
            pieces.append(Piece("picture", "data:image/png;base64," + data["image/png"].replace("\n", "")))
        elif text := data.get("text/plain"):
            pieces.append(Piece("stdout", _without_notebook_advice(text)))
    return pieces


def _error(
    kind: str, value: str, traceback: list[str], places: Places, errors: list[tuple[str, int, str]]
) -> Piece:
    def frame(found: re.Match[str]) -> str:
        at = places.find(int(found[1]), int(found[2]))
        return f"{name_of(at[0])}, line {at[1]}" if at else found[0]

    text = "\n".join(traceback).strip("-\n")
    message = ": ".join(filter(None, [kind, re.sub(r" \(<cell \d+>, line \d+\)$", "", value)]))
    own = [at for cell, line in _FRAME.findall(text) if (at := places.find(int(cell), int(line)))]
    errors += [(*at, message) for at in own[-1:]]
    return Piece("error", message, _FRAME.sub(frame, text))


def _without_notebook_advice(text: str) -> str:
    """A self-check ends by saying which cell to run next."""
    messages = catalogue("self_check").items()
    advice = {words for key, message in messages if key.startswith("next_") for words in message.values()}
    return "\n".join(line for line in text.split("\n") if line not in advice)
