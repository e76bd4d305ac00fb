"""Finding written answers: by a cell's label where it has one, else by the handout's text around it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from grader.reading.documents import Document
from grader.reading.model import Cell

_QUESTION = "question-"
_LANDMARK_LENGTH = 4

# What nbconvert, jupytext and editors put between the cells of a script.
_CELL_MARKER = re.compile(r"#(?: In ?\[[ \d*]*\]:| ?%%.*| [+-]| \+ (?:\[markdown\]|\[raw\]|\w+=).*)")
_STATEMENT = re.compile(
    r"""^(?:(?:def|class)[ ]+\w+[ ]*[(:] | import[ ]+\w | from[ ]+[\w.]+[ ]+import\b | [%!@]\w
      | (?:if|for|while|with|try)\b.*:$ | \w[\w.,\[\]]*(?:,[ ]\w+)*[ ]*=
      | (?!print\(["'])[A-Za-z_][\w.]*\(.*\)$ | [A-Za-z_][\w.]*$)""",
    re.MULTILINE | re.VERBOSE | re.ASCII,
)
_CALLS_ITSELF_AN_ANSWER = re.compile(
    r"^[#*\"' ]*(?:(?:written |my )?(?:answer|question)|q ?\d|问题|简答|思考题|回答|答)",
    re.IGNORECASE | re.MULTILINE,
)


def essence(line: str) -> str:
    """What stays of a line through export to a script, where it becomes a comment or a string."""
    return line.strip("#*_\"' \t\u3000\xa0")


class Landmarks:
    """The handout's lines and cell ids, each with the question that it belongs to."""

    def __init__(self, handouts: dict[str, list[tuple[str, str, str]]]) -> None:
        self.lines: dict[str, set[str]] = {language: set() for language in handouts}
        self.cells: dict[str, str] = {}
        """The question that a cell asks or answers, and "" for every other cell."""
        self.placeholders: set[str] = set()
        owners = defaultdict(set)
        for language, cells in handouts.items():
            ids = [id for id, _, _ in cells]
            for (id, _, source), following in zip(cells, [*ids[1:], ""], strict=False):
                lines = {essence(line) for line in source.split("\n")} - {""}
                self.lines[language] |= lines
                if id.startswith(_QUESTION):
                    self.placeholders |= lines
                    self.cells[id] = id.removeprefix(_QUESTION)
                    continue
                question = following.removeprefix(_QUESTION) if following.startswith(_QUESTION) else ""
                self.cells.setdefault(id, question)
                for line in lines:
                    owners[line].add(question)
        self.known = {""}.union(*self.lines.values())
        self.questions = [question for id, question in self.cells.items() if id.startswith(_QUESTION)]
        self.owner = {
            line: found.pop()
            for line, found in owners.items()
            if len(found) == 1 and len(line) >= _LANDMARK_LENGTH
        }
        self.asking = tuple(
            line for line, question in self.owner.items() if question and len(line.encode()) > 20
        )


def find_written(document: Document, landmarks: Landmarks) -> dict[str, str]:
    """The student's own text for each question. Where its place is in doubt, the instructor is shown it."""
    labels = {
        number: question
        for number, (id, grade_id) in document.labels.items()
        for question in landmarks.questions
        if id == _QUESTION + question or grade_id == question
    }
    copies = Counter(labels.values())
    found: dict[str, list[str]] = {}
    current = ""
    for cell in _paragraphs(document.code) if document.is_script else document.cells:
        lines = cell.source.strip("\n").split("\n")
        if label := labels.get(cell.number):
            # A copied cell keeps its label, even under another question.
            current = label if copies[label] == 1 else current or label
            own = [line for line in lines if essence(line) not in landmarks.placeholders]
            found.setdefault(current, []).extend([*own, ""])
            continue
        known = [essence(line) in landmarks.known for line in lines]
        from_handout = known[0] and 2 * sum(known) > len(known)
        if from_handout and landmarks.owner.get(essence(lines[0])) == "":
            current = ""
        if cell.kind == "code" and (not current or _is_program(cell, landmarks)):
            continue
        for line, was_given in zip(lines, known, strict=True):
            core = essence(line)
            if (
                core in landmarks.placeholders
                or landmarks.owner.get(core)
                or (core and was_given and from_handout)
            ):
                current, line = landmarks.owner.get(core) or current, ""
            elif core.startswith(landmarks.asking):  # answered on the question's own line
                asked = max(filter(core.startswith, landmarks.asking), key=len)
                current, line = landmarks.owner[asked], core.removeprefix(asked)
            found.setdefault(current, []).append(line)
        found[current].append("")

    stray = _joined(found.get("", []))
    answers = {}
    for question in landmarks.questions:
        lost = question not in found and not document.is_script
        answer = _joined(found.get(question, []))
        answers[question] = answer or (stray if lost or _CALLS_ITSELF_AN_ANSWER.search(stray) else "")
    return {question: answer for question, answer in answers.items() if answer}


def _is_program(cell: Cell, landmarks: Landmarks) -> bool:
    """False for prose that was typed into a code cell."""
    if any(placeholder in cell.source for placeholder in landmarks.placeholders):
        return False
    return bool(_STATEMENT.search(cell.source))


def _joined(lines: list[str]) -> str:
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
    return text if any(map(essence, lines)) else ""


def _paragraphs(script: str) -> Iterator[Cell]:
    """A script cut back into cells: unindented comments and bare strings are the markdown."""
    lines: list[str] = []
    kind, quote = "code", ""
    for line in script.split("\n"):
        if not quote and line.startswith(('"""', "'''", 'r"""')):
            line = line.removeprefix("r")
            quote, line = line[:3], line[3:]
        if quote:
            now = "markdown"
            line, closed, _ = line.partition(quote)
            quote = "" if closed else quote
        elif _CELL_MARKER.fullmatch(line):
            now, line = "markdown", ""
        elif line.startswith("#"):
            now, line = "markdown", line[1:].removeprefix(" ")
        else:
            now = "code"
            line = line if line[:1].strip() else ""  # a body belongs to a statement, so it is no prose
        if lines and (now != kind or not line.strip()):
            yield Cell(kind, "\n".join(lines), 0)
            lines = []
        kind = now
        if line.strip():
            lines.append(line)
    if lines:
        yield Cell(kind, "\n".join(lines), 0)
