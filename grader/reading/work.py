"""From one student's folder to the work that is graded."""

import posixpath
import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from grader.reading.data_files import with_data_files
from grader.reading.definitions import code_in_text, definitions_in
from grader.reading.documents import MAX_CODE_MB, MAX_FILE_MB, Document, read_document
from grader.reading.folders import as_text, by_relative_path, submitted_files
from grader.reading.model import CELL_BREAK, Unreadable, Work
from grader.reading.written import Landmarks, essence, find_written
from grader.texts import Text, say

MAX_VERSIONS = 3

_SOURCES = (".ipynb", ".py")
_RENAMED_OR_EXPORTED = re.compile(
    r".*\.(?:ipynb|py)\b.*|.*\.(?:txt|json|pdf|html?|docx?|rtf|zip|rar|7z)|[^.]*", re.IGNORECASE
)
_FROM_IMPORT = re.compile(r"^[ \t]*from +([\w.]+) +import *(\([^()]*\)|.*)", re.MULTILINE)
_RUN = re.compile(r"""^[ \t]*%?run +(?:-\w+ +)*(["']?)(.+?)\1[ \t]*$""", re.MULTILINE)
_LOADING_LINE = re.compile(r"^[ \t]*(?:import|from|%?run|get_ipython)\b.*", re.MULTILINE)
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


@dataclass(frozen=True, eq=False)
class _Candidate:
    document: Document
    effort: dict[str, int]
    """How many lines of the student's own stand in each name that the file defines."""
    finished: set[str]
    written: dict[str, str]
    notes: list[Text]


def read_work(folder: Path, expected: Expected, file: str = "") -> Work:
    """The version in `file`, as a Result names it. Otherwise the one with the most work."""
    versions = read_versions(folder, expected)
    return next((work for work in versions if work.file == file), versions[0])


def read_versions(source: Path | list[Path], expected: Expected) -> list[Work]:
    """The files worth grading, each with the modules beside it. The one with the most work comes first."""
    found = submitted_files(source) if isinstance(source, Path) else by_relative_path(source)
    given = tuple(f"/{path}" for path in expected.support_files)  # the handout may lie in any subfolder
    files = {as_text(name): path for name, path in found.items() if not f"/{name}".endswith(given)}
    candidates, problems = _read_folder(files, expected)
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
        raise Unreadable(
            say("reading.no_source", files=listed(list(files))) if files else say("reading.no_files")
        )

    modules = imports[usable[0].document.file].values()
    usable = [each for each in usable if each is usable[0] or each.document.file not in modules]
    versions = {usable[0].document.code: usable[0]}
    for each in usable[1:]:
        if ranks[each.document.file][0]:
            versions.setdefault(each.document.code, each)
    graded = list(versions.values())[:MAX_VERSIONS]
    notes = [say("reading.left_out", reason=reason) for reason in list(problems.values())[:5]]
    passed_over = [c.document.file for c in usable if c not in graded and c.effort.keys() & expected.names]
    if passed_over:
        chosen = listed([each.document.file for each in graded])
        notes.append(say("reading.chosen", file=chosen, others=listed(passed_over)))
    works = [_work(main, usable, candidates, notes, expected) for main in graded]
    names = [each.document.file for each in versions.values()]
    return [
        with_data_files(replace(work, rivals=[name for name in names if name != work.file]), files)
        for work in works
    ]


def _work(
    main: _Candidate,
    usable: list[_Candidate],
    everyone: list[_Candidate],
    notes: list[Text],
    expected: Expected,
) -> Work:
    notes = main.notes + notes
    helpers = _helpers(main.document, everyone, notes)
    written = dict(main.written)
    for other in usable:
        if missing := {question: text for question, text in other.written.items() if question not in written}:
            written |= missing
            notes.append(say("reading.written_elsewhere", file=other.document.file))
    return Work(
        main.document.file, main.document.cells, _language(main.document, expected), helpers, written, notes
    )


def _read_folder(files: dict[str, Path], expected: Expected) -> tuple[list[_Candidate], dict[str, Text]]:
    """Files with other endings are opened only where no notebook or module holds any work."""
    sources = {file: path for file, path in files.items() if file.lower().endswith(_SOURCES)}
    candidates, problems = _read_all(sources, expected)
    if not any(_begun(candidate, expected) for candidate in candidates):
        rest = {
            f: path for f, path in files.items() if f not in sources and _RENAMED_OR_EXPORTED.fullmatch(f)
        }
        renamed, failures = _read_all(rest, expected)
        candidates += [each for each in renamed if each.effort.keys() & expected.names]
        if not candidates:
            problems |= failures
    return candidates, problems


def _read_all(files: dict[str, Path], expected: Expected) -> tuple[list[_Candidate], dict[str, Text]]:
    candidates, problems = [], {}
    for file, path in files.items():
        try:
            document = read_document(file, _content(file, path))
        except Unreadable as problem:
            if posixpath.basename(file) != "__init__.py":  # empty, as a rule
                problems[file] = problem.reason
            continue
        candidates.append(_candidate(document, expected))
    return candidates, problems


def _candidate(document: Document, expected: Expected) -> _Candidate:
    definitions = _definitions(document.code, expected)
    cells, notes = list(document.cells), []
    # One key press turns a cell into markdown, so a name's only answer counts whatever its cell's kind.
    wanted = set(expected.names) - {name for name, effort, _ in definitions if effort}
    for index, cell in enumerate(cells):
        if cell.kind != "code" and wanted and (code := code_in_text(cell.source)):
            found = _definitions(code, expected)
            if names := [name for name, effort, _ in found if effort and name in wanted]:
                cells[index] = replace(cell, kind="code", source=code)
                definitions += found
                notes.append(say("reading.not_a_code_cell", cell=cell.number, name=names[0]))
    document = replace(document, cells=cells)
    efforts = {name: effort for name, effort, _ in sorted(definitions)}
    finished = {name for name, effort, is_stub in definitions if effort and not is_stub}
    return _Candidate(document, efforts, finished, find_written(document, expected.landmarks), notes)


def _content(file: str, path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_MB * 1e6:
            raise Unreadable(say("reading.too_large", file=file, limit=MAX_FILE_MB))
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(say("reading.cannot_open", file=file, cause=error.strerror)) from None


def _definitions(code: str, expected: Expected) -> list[tuple[str, int, bool]]:
    """Each definition's name, its lines that are not the handout's, and whether a stub's `raise` is left."""
    found = []
    for name, source in definitions_in(code):
        lines = [essence(line) for line in source.split("\n") if not line.lstrip().startswith("#")]
        effort = sum(line not in expected.landmarks.known for line in lines)
        found.append((name, effort, "raise NotImplementedError" in lines))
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
    code = candidate.document.code
    sources = [(_module_path(module), names) for module, names in _FROM_IMPORT.findall(code)]
    for path, names in sources + [(path, "*") for _, path in _RUN.findall(code)]:
        beside = [posixpath.normpath(posixpath.join(home, path + end)) for end in ("", *_SOURCES)]
        on_path = [file for file in everyone if file.endswith(f"/{path}.py")]  # after sys.path.append
        for file in beside if everyone.keys() & beside else on_path:
            if file in everyone and everyone[file] is not candidate:
                begun = _begun(everyone[file], expected)
                imported |= {name: file for name in begun if "*" in names or name in names}
    return imported


def _module_path(module: str) -> str:
    """The package `ipynb` imports notebooks under a prefix."""
    return re.sub(r"^ipynb\.fs\.\w+|^\.+", "", module).lstrip(".").replace(".", "/")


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
    documents = [candidate.document for candidate in candidates]
    notebooks = [each for each in documents if each is not main and each.file.endswith(".ipynb")]
    loading = (
        "\n".join(_LOADING_LINE.findall("\n".join(each.code for each in documents))) if notebooks else ""
    )
    for document in documents:
        is_used = document in notebooks and Path(document.file).stem in loading
        if document is main or not document.file.startswith(home):
            continue
        if not (is_used or document.file.endswith(".py")):
            continue
        if len(document.code) > room:
            notes.append(say("reading.helper_too_large", file=document.file, limit=MAX_CODE_MB))
            continue
        room -= len(document.code)
        cells = [cell.source for cell in document.cells if cell.kind == "code"]
        helpers[document.file.removeprefix(home)] = CELL_BREAK.join(cells)
    return helpers


def _language(document: Document, expected: Expected) -> str:
    if document.language in expected.handouts:
        return document.language
    text = "\n".join(cell.source for cell in document.cells)
    lines = {essence(line) for line in text.split("\n")}
    guess = "zh" if _CHINESE.search(text) else ""  # decides for code that was written from nothing
    handouts = expected.landmarks.lines
    return max(handouts, key=lambda language: (len(lines & handouts[language]), language == guess))


def listed(files: list[str]) -> str:
    return ", ".join(files[:5]) + (", …" if files[5:] else "")
