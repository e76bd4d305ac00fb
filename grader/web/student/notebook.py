"""From the editors' texts to the notebook, and from any student's work back to the editors' texts."""

import json
import re

from grader.authoring.notebooks import Notebook, code_cell, handout_notebook
from grader.course.model import Assignment
from grader.files import digest_of
from grader.reading.definitions import definitions_in
from grader.reading.model import Work
from grader.web.student.pages import is_code, lesson_language

Texts = dict[str, str]
"""What the student wrote, by the id of the handout's cell that it fills."""

# One editor may hold several of a notebook's cells, which a cell magic needs.
_NEXT_CELL = "# %%"
_CELL_BREAK = re.compile(rf"^{_NEXT_CELL}[ \t]*(?:\n|\Z)", re.MULTILINE)


def build_notebook(assignment: Assignment, language: str, texts: Texts) -> Notebook:
    handout, cells = handout_notebook(assignment, lesson_language(assignment, language)), []
    for cell in handout["cells"]:
        text = texts.get(cell["id"])
        if text is not None and is_code(cell["id"]):
            first, *more = _CELL_BREAK.split(text)
            cells.append(cell | {"source": first})
            cells += [code_cell(source, f"{cell['id']}-{place}") for place, source in enumerate(more, 2)]
        else:
            cells.append(cell | {"source": text} if text else cell)
    return handout | {"cells": cells}


def notebook_file(assignment: Assignment, language: str, texts: Texts) -> dict[str, bytes]:
    """Its name and its content."""
    content = json.dumps(build_notebook(assignment, language, texts), ensure_ascii=False, indent=1)
    return {assignment.notebook_name(lesson_language(assignment, language)): content.encode(errors="replace")}


def editor_of(cell_id: str) -> str:
    """The editor that a cell of a built notebook came from."""
    return "-".join(cell_id.split("-")[:2])


def texts_of(work: Work, assignment: Assignment) -> Texts:
    """Only what differs from the handout. The student's other cells join the answer that follows them."""
    handouts = [cell for cells in assignment.handout_cells.values() for cell in cells]
    given = {digest_of(cell.source) for cell in handouts if cell.kind == "code"}
    editors = list(dict.fromkeys(cell.id for cell in handouts if is_code(cell.id)))
    found: dict[str, list[str]] = {}
    loose = [f"%%writefile {path}\n{source}" for path, source in work.helpers.items()]
    editor = editors[0] if editors else ""
    for cell in work.cells:
        if cell.kind != "code" or not cell.source.strip() or digest_of(cell.source) in given:
            continue
        home = editor_of(cell.id)
        pieces = [(home, cell.source)] if home in editors else _cut_after_answers(cell.source, editors)
        for owner, source in pieces:
            loose.append(source)
            if owner:
                editor = owner
                found.setdefault(editor, []).extend(loose)
                loose = []
    if loose and editor:
        stub = next(cell.source for cell in assignment.handout_cells[work.language] if cell.id == editor)
        found[editor] = [*found.get(editor, [stub]), *loose]
    texts = {editor: _joined(sources) for editor, sources in found.items()}
    return texts | {f"question-{question}": text for question, text in work.written.items()}


def _cut_after_answers(source: str, editors: list[str]) -> list[tuple[str, str]]:
    """A cell's pieces, each with the editor of the graded name that it defines, or with none."""
    owners, ends, position = list[str](), list[int](), 0
    for definition in definitions_in(source):
        position = source.index(definition.source, position) + len(definition.source)
        editor = f"answer-{definition.name}"
        if editor in editors and owners[-1:] == [editor]:
            ends[-1] = position
        elif editor in editors:
            owners.append(editor)
            ends.append(position)
    if len(owners) < 2 or source.startswith("%%writefile"):
        return [(owners[0] if owners else "", source)]
    cuts = zip(owners, [0, *ends], [*ends[:-1], len(source)], strict=False)
    return [(editor, source[start:end].strip("\n")) for editor, start, end in cuts]


def _joined(sources: list[str]) -> str:
    *first, last = sources
    ended = (source if source.endswith("\n") else f"{source}\n\n" for source in first)
    return "".join(f"{source}{_NEXT_CELL}\n" for source in ended) + last
