"""From one student's folder to the work that is graded."""

import os
import posixpath
import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from grader.reading.documents import MAX_CODE_MB, MAX_FILE_MB, Document, read_document
from grader.reading.model import Unreadable, Work
from grader.reading.written import Landmarks, essence, find_written
from grader.texts import Text, say

MAX_FILES = 2000

_NOT_THE_STUDENTS = {"__pycache__", "__MACOSX", "site-packages", "node_modules", "timestamp.txt"}
_SOURCES = (".ipynb", ".py")
_RENAMED_OR_EXPORTED = re.compile(
    r".*\.(?:ipynb|py)\b.*|.*\.(?:txt|json|pdf|html?|docx?|rtf|zip|rar|7z)|[^.]*", re.IGNORECASE
)
# Patterns, not a parser: a file with a syntax error counts too, and only the sandbox parses student code.
_DEFINITION = re.compile(
    r"^(?:[ \t]*(?:def|class)[ \t]+(\w+)|(\w+)[ \t]*=).*(?:\n(?![^\s#)]).*)*+", re.MULTILINE
)
_FROM_IMPORT = re.compile(r"^[ \t]*from +([\w.]+) +import *(\([^()]*\)|.*)", re.MULTILINE)
_CODE_LINE = re.compile(r"^[ \t]*[^\s#]", re.MULTILINE)
_CHINESE = re.compile("[\u4e00-\u9fff]")


@dataclass(frozen=True)
class Expected:
    """What the reader has to know of an assignment."""

    assignment: str
    names: tuple[str, ...]
    handouts: dict[str, list[tuple[str, str, str]]]
    """The released notebook's (cell id, kind, source) by language, the first language first."""
    support_files: frozenset[str]
    """The handout's other files, which are never the student's work."""
    others: dict[str, tuple[str, ...]]
    """The graded names of the course's other assignments."""

    @cached_property
    def landmarks(self) -> Landmarks:
        return Landmarks(self.handouts)


@dataclass(frozen=True)
class _Candidate:
    document: Document
    effort: dict[str, int]
    """How many lines of the student's own stand in each name that the file defines."""
    finished: set[str]
    written: dict[str, str]
    notes: list[Text]


def read_work(folder: Path, expected: Expected) -> Work:
    """The file with the most work on the graded names, with the modules beside it."""
    files = _own_files(folder, expected)
    candidates, problems = _read_folder(folder, files, expected)
    objections = {c.document.file: text for c in candidates if (text := _objection(c, expected))}
    usable = [each for each in candidates if each.document.file not in objections]
    # A module that is not fit to be the main file may still be a helper.
    problems |= {file: text for file, text in objections.items() if not usable or not file.endswith(".py")}
    by_file = {each.document.file: each for each in candidates}
    imports = {file: _imported(each, by_file, expected) for file, each in by_file.items()}
    ranks = {file: _rank(each, imports[file], expected) for file, each in by_file.items()}
    usable.sort(key=lambda each: ranks[each.document.file], reverse=True)
    # Beside an untouched stub, the file that cannot be read is the one that held the work.
    if not usable or (problems and not ranks[usable[0].document.file][0]):
        if problems:
            raise Unreadable(
                min(problems.items(), key=lambda item: not item[0].lower().endswith(".ipynb"))[1]
            )
        raise Unreadable(say("reading.no_source", files=_listed(files)) if files else say("reading.no_files"))

    main, *others = usable
    notes = main.notes + [say("reading.left_out", reason=reason) for reason in list(problems.values())[:5]]
    helpers = _helpers(main.document, candidates, notes)
    others = [other for other in others if other.document.file not in imports[main.document.file].values()]
    if rivals := [other.document.file for other in others if other.effort.keys() & expected.names]:
        notes.append(say("reading.chosen", file=main.document.file, others=_listed(rivals)))
    written = dict(main.written)
    for other in others:
        if missing := {question: text for question, text in other.written.items() if question not in written}:
            written |= missing
            notes.append(say("reading.written_elsewhere", file=other.document.file))
    return Work(
        main.document.file, main.document.cells, _language(main.document, expected), helpers, written, notes
    )


def _own_files(folder: Path, expected: Expected) -> list[str]:
    """Regular files only, the shallowest first. The handout may lie in any subfolder."""
    given = tuple(f"/{path}" for path in expected.support_files)
    files: list[str] = []
    folders = [""]
    for parent in folders:
        try:
            with os.scandir(folder / parent) as scan:
                entries = sorted(scan, key=lambda entry: entry.name)
        except OSError as error:
            raise Unreadable(
                say("reading.cannot_open", file=_shown(parent or "."), cause=error.strerror)
            ) from None
        if parent and any(entry.name == "pyvenv.cfg" for entry in entries):
            continue
        for entry in entries:
            if entry.name.startswith(".") or entry.name in _NOT_THE_STUDENTS:
                continue
            if entry.is_dir(follow_symlinks=False):
                folders.append(f"{parent}{entry.name}/")
            elif entry.is_file(follow_symlinks=False) and not f"/{parent}{entry.name}".endswith(given):
                files.append(parent + entry.name)
        if len(files) + len(folders) - 1 > MAX_FILES:
            raise Unreadable(say("reading.too_many_files", limit=MAX_FILES))
    return files


def _read_folder(
    folder: Path, files: list[str], expected: Expected
) -> tuple[list[_Candidate], dict[str, Text]]:
    """Files with other endings are opened only where no notebook or module holds any work."""
    sources = [file for file in files if file.lower().endswith(_SOURCES)]
    candidates, problems = _read_all(folder, sources, expected)
    if not any(_begun(candidate, expected) for candidate in candidates):
        rest = [f for f in files if not f.lower().endswith(_SOURCES) and _RENAMED_OR_EXPORTED.fullmatch(f)]
        renamed, failures = _read_all(folder, rest, expected)
        candidates += [each for each in renamed if each.effort.keys() & expected.names]
        if not candidates:
            problems |= failures
    return candidates, problems


def _read_all(folder: Path, files: list[str], expected: Expected) -> tuple[list[_Candidate], dict[str, Text]]:
    candidates, problems = [], {}
    for file in files:
        try:
            document = read_document(_shown(file), _content(folder, file))
        except Unreadable as problem:
            if posixpath.basename(file) != "__init__.py":  # empty, as a rule
                problems[_shown(file)] = problem.reason
            continue
        candidates.append(_candidate(document, expected))
    return candidates, problems


def _candidate(document: Document, expected: Expected) -> _Candidate:
    definitions = _definitions(document.code, expected)
    cells, notes = list(document.cells), []
    # One key press turns a cell into markdown, so a name's only answer counts whatever its cell's kind.
    wanted = set(expected.names) - {name for name, effort, _ in definitions if effort}
    for index, cell in enumerate(cells):
        if cell.kind != "code" and cell.source.lstrip().startswith(("def ", "class ", "import ", "from ")):
            found = _definitions(cell.source, expected)
            if names := [name for name, effort, _ in found if effort and name in wanted]:
                cells[index] = replace(cell, kind="code")
                definitions += found
                notes.append(say("reading.not_a_code_cell", cell=cell.number, name=names[0]))
    document = replace(document, cells=cells)
    efforts = {name: effort for name, effort, _ in sorted(definitions)}
    finished = {name for name, effort, is_stub in definitions if effort and not is_stub}
    return _Candidate(document, efforts, finished, find_written(document, expected.landmarks), notes)


def _content(folder: Path, file: str) -> bytes:
    try:
        if (folder / file).stat().st_size > MAX_FILE_MB * 1e6:
            raise Unreadable(say("reading.too_large", file=_shown(file), limit=MAX_FILE_MB))
        return (folder / file).read_bytes()
    except OSError as error:
        raise Unreadable(say("reading.cannot_open", file=_shown(file), cause=error.strerror)) from None


def _definitions(code: str, expected: Expected) -> list[tuple[str, int, bool]]:
    """Each definition's name, its lines that are not the handout's, and whether a stub's `raise` is left."""
    found = []
    for match in _DEFINITION.finditer(code):
        lines = [essence(line) for line in match[0].split("\n") if not line.lstrip().startswith("#")]
        effort = sum(line not in expected.landmarks.known for line in lines)
        found.append((match[1] or match[2], effort, "raise NotImplementedError" in lines))
    return found


def _begun(candidate: _Candidate, expected: Expected) -> set[str]:
    return {name for name in expected.names if candidate.effort.get(name)}


def _objection(candidate: _Candidate, expected: Expected) -> Text | None:
    """Why a file that could be read cannot be the graded one."""
    file = candidate.document.file
    if other := _other_assignment(candidate, expected):
        return say("reading.other_assignment", file=file, other=other, assignment=expected.assignment)
    return None if _CODE_LINE.search(candidate.document.code) else say("reading.no_code", file=file)


def _other_assignment(candidate: _Candidate, expected: Expected) -> str:
    """Assignments may share names, and one may give as a helper what another asks for."""
    defined, stamp = candidate.effort.keys(), candidate.document.assignment
    others = {stamp: (), **expected.others}
    for other in sorted(others, key=lambda other: -len(defined & others[other])):
        ours, theirs = (
            set(expected.names).difference(others[other]),
            set(others[other]).difference(expected.names),
        )
        if _begun(candidate, expected) & ours:
            is_other = bool(theirs) and theirs <= defined and 2 * len(defined & ours) < len(ours)
        else:
            is_other = len(defined & theirs) > len(defined & ours) or (other == stamp and not defined & ours)
        if is_other and other not in ("", expected.assignment):
            return other
    return ""


def _imported(candidate: _Candidate, everyone: dict[str, _Candidate], expected: Expected) -> dict[str, str]:
    """The graded names that a file takes from the student's modules, each with its module's file."""
    imported: dict[str, str] = {}
    home = posixpath.dirname(candidate.document.file)
    for module, names in _FROM_IMPORT.findall(candidate.document.code):
        file = posixpath.join(home, module.lstrip(".").replace(".", "/") + ".py")
        if file in everyone:
            imported |= {
                name: file for name in _begun(everyone[file], expected) if "*" in names or name in names
            }
    return imported


def _rank(candidate: _Candidate, imported: dict[str, str], expected: Expected) -> tuple[int, ...]:
    """Greater is better: names begun, then names finished, then the amount written."""
    own = _begun(candidate, expected)
    finished = own & candidate.finished | imported.keys()
    lines = sum(candidate.effort[name] for name in own)
    defined = candidate.effort.keys() & expected.names
    is_notebook = not candidate.document.is_script
    return (
        len(own | imported.keys()),
        len(finished),
        len(imported),
        lines,
        len(candidate.written),
        len(defined),
        is_notebook,
    )


def _helpers(main: Document, candidates: list[_Candidate], notes: list[Text]) -> dict[str, str]:
    home = main.file[: main.file.rfind("/") + 1]
    helpers, room = {}, MAX_CODE_MB * 1e6
    for document in (candidate.document for candidate in candidates):
        if document is main or not document.file.endswith(".py") or not document.file.startswith(home):
            continue
        if len(document.code) > room:
            notes.append(say("reading.helper_too_large", file=document.file, limit=MAX_CODE_MB))
            continue
        room -= len(document.code)
        helpers[document.file.removeprefix(home)] = document.code
    return helpers


def _language(document: Document, expected: Expected) -> str:
    if document.language in expected.handouts:
        return document.language
    text = "\n".join(cell.source for cell in document.cells)
    lines = {essence(line) for line in text.split("\n")}
    guess = "zh" if _CHINESE.search(text) else ""  # decides for code that was written from nothing
    handouts = expected.landmarks.lines
    return max(handouts, key=lambda language: (len(lines & handouts[language]), language == guess))


def _shown(file: str) -> str:
    """A name on disk need not be valid text."""
    return file.encode(errors="replace").decode()


def _listed(files: list[str]) -> str:
    return _shown(", ".join(files[:5]) + (", …" if files[5:] else ""))
