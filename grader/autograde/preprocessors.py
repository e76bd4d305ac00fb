"""What we change in three of nbgrader's preprocessors. Each is mixed into the class that the course uses."""

import math
import platform
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.preprocessors import ExecutePreprocessor
from nbgrader import utils
from nbgrader.preprocessors import LimitOutput, SaveAutoGrades
from traitlets.utils.importstring import import_item

from grader.autograde.execution import Cell, Execution, language_of
from grader.autograde.folders import WorkingFolder
from grader.autograde.notes import Kind
from grader.autograde.restoring import grade_id, is_test

REFUSALS = ("PermissionError", "MemoryError", "URLError", "ConnectionError", "gaierror")
_LANGUAGE_INFO = {
    "name": "python",
    "version": platform.python_version(),
    "mimetype": "text/x-python",
    "codemirror_mode": {"name": "ipython", "version": 3},
    "pygments_lexer": "ipython3",
    "nbconvert_exporter": "python",
    "file_extension": ".py",
}


def name_of(cell: Any, notebook: Any) -> str:
    number = next(number for number, other in enumerate(notebook.cells, 1) if other is cell)
    return grade_id(cell) or f"cell {number}"


def errors_of(cell: Any) -> list[Any]:
    return [output for output in cell.get("outputs", []) if output.output_type == "error"]


def _stderr_of(cell: Any) -> list[Any]:
    return [output for output in cell.get("outputs", []) if output.get("name") == "stderr"]


def _put_before_result(cell: Any, output: Any) -> None:
    """nbgrader reads no further than the last expression's value."""
    kinds = [other.output_type for other in cell.outputs]
    cell.outputs.insert(kinds.index("execute_result") if "execute_result" in kinds else len(kinds), output)


class _Mixin:
    converter: Any
    """Ours."""


class InSandbox(_Mixin):
    skip_cells_with_tag: str
    error_on_timeout: dict[str, Any] | None
    timeout: int | None
    timeout_func: Callable[[Any], int | None] | None

    def preprocess(self, notebook: Any, resources: Any) -> tuple[Any, Any]:
        folder = Path(resources["metadata"]["path"])
        self.run(notebook, WorkingFolder(folder, folder.absolute()), keep_files=True)
        return notebook, resources

    def run(self, notebook: Any, folder: WorkingFolder, *, keep_files: bool) -> None:
        cells = [
            cell
            for cell in notebook.cells
            if cell.cell_type == "code"
            and cell.source.strip()
            and self.skip_cells_with_tag not in cell.metadata.get("tags", [])
        ]
        runs = [Cell(cell.source, self._seconds_for(cell)) for cell in cells]
        if runs:
            execution = Execution(
                self.converter.forks, self.converter.allowance, folder, language_of(notebook)
            )
            execution.run(runs, keep_files=keep_files)
        notebook.metadata.language_info = nbformat.from_dict(_LANGUAGE_INFO)
        for count, (cell, run) in enumerate(zip(cells, runs, strict=True), 1):
            cell.execution_count, cell.outputs = count, run.outputs
            if run.timed_out and self.error_on_timeout:
                _put_before_result(
                    cell, nbformat.from_dict({"output_type": "error", **self.error_on_timeout})
                )
            refused = any(error.ename in REFUSALS for error in errors_of(cell))
            for kind, holds in (
                (Kind.STOPPED, run.stopped),
                (Kind.TIMEOUT, run.timed_out),
                (Kind.REFUSED, refused),
            ):
                if holds:
                    self.converter.note(kind, name_of(cell, notebook))

    def _seconds_for(self, cell: Any) -> float:
        seconds = self.timeout_func(cell) if self.timeout_func else self.timeout
        return seconds if seconds and seconds > 0 else math.inf


class KeepingStderr(_Mixin):
    def preprocess_cell(self, cell: Any, resources: Any, index: int) -> tuple[Any, Any]:
        if not is_test(cell):
            return super().preprocess_cell(cell, resources, index)  # type: ignore[misc]
        deciding = _deciding_output(cell)
        text = deciding.get("text", "")
        cell, resources = super().preprocess_cell(cell, resources, index)  # type: ignore[misc]
        if deciding.get("name") == "stderr" and not _stderr_of(cell):
            _put_before_result(cell, nbformat.v4.new_output("stream", name="stderr", text=text[:1000]))
            if not errors_of(cell):
                self.converter.note(Kind.DROWNED, grade_id(cell))
        return cell, resources


def _deciding_output(cell: Any) -> Any:
    for output in cell.outputs:
        if output.output_type in ("error", "execute_result") or output.get("name") == "stderr":
            return output
    return {}


class NotingScores(_Mixin):
    gradebook: Any
    notebook_id: str
    assignment_id: str
    student_id: str

    def _add_score(self, cell: Any, resources: Any) -> None:
        try:
            score, most = utils.determine_grade(cell)
        except (ValueError, KeyError):  # for which nbgrader drops the whole submission
            grade = self.gradebook.find_grade(
                grade_id(cell), self.notebook_id, self.assignment_id, self.student_id
            )
            grade.auto_score, grade.needs_manual_grade = None, True
            self.converter.note(Kind.UNSCORED, grade_id(cell))
            return
        super()._add_score(cell, resources)  # type: ignore[misc]
        if is_test(cell) and score == 0 < most and not errors_of(cell) and (stderr := _stderr_of(cell)):
            warning = re.search(r"\w*Warning: .*|\Z", stderr[0].text)
            gist = (warning and warning[0]) or stderr[0].text.strip().partition("\n")[0]
            self.converter.note(Kind.WARNING, f"{grade_id(cell)} ({gist[:80]})")


def adapted(preprocessor: Any, converter: Any) -> Any:
    """One of the course's list: a class, its name, or an instance."""
    named = import_item(preprocessor) if isinstance(preprocessor, str) else preprocessor
    kind = named if isinstance(named, type) else type(named)
    for base, mixin in (
        (ExecutePreprocessor, InSandbox),
        (LimitOutput, KeepingStderr),
        (SaveAutoGrades, NotingScores),
    ):
        if issubclass(kind, base):
            return type(kind.__name__, (mixin, kind), {"converter": converter})(parent=converter)
    ours = kind.__module__.startswith(("nbgrader.", "nbconvert.")) and named is kind
    return kind(parent=converter) if ours else named  # others may count on being new for each notebook
