"""nbgrader's converter, given one submission at a time."""

import glob
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from unittest.mock import patch

import nbformat
from nbconvert.exporters import NotebookExporter
from nbconvert.writers import FilesWriter
from nbgrader import utils
from nbgrader.converters import Autograde, NbGraderException, base
from sqlalchemy.exc import OperationalError

from grader.autograde.notes import Kind, Outcome
from grader.autograde.preprocessors import InSandbox, adapted
from grader.autograde.profile import Allowance
from grader.autograde.restoring import Master
from grader.autograde.shortcuts import LeanExporter
from grader.errors import GraderError
from grader.limits import MB
from grader.sandbox.launching import Forks

NOTEBOOK_BYTES = 200 * MB


class Converter(Autograde):
    sanitize_preprocessors: Any
    autograde_preprocessors: Any
    forks: Forks
    masters: dict[str, Master]
    """By notebook, for the assignment at hand."""

    def __init__(self, app: Any, allowance: Allowance) -> None:
        super().__init__(coursedir=app.coursedir, parent=app)
        self.allowance, self.outcome, self.notebook = allowance, Outcome(""), ""
        self.writer = FilesWriter(parent=self, config=self.config)
        exporter = LeanExporter if self.exporter_class is NotebookExporter else self.exporter_class
        self.exporter = exporter(parent=self, config=self.config)
        self.sanitize_preprocessors = [
            self._restore,
            *(adapted(p, self) for p in self.sanitize_preprocessors),
        ]
        self.autograde_preprocessors = [adapted(p, self) for p in self.autograde_preprocessors]
        executors = [p for p in self.autograde_preprocessors if isinstance(p, InSandbox)]
        self.executor: Any = next((p for p in executors if getattr(p, "enabled", True)), None)
        """None under --no-execute."""

    def note(self, kind: Kind, what: str) -> None:
        self.outcome.notes.append((kind, f"{self.notebook}: {what}" if self.notebook else what))

    def ids_of(self, folder: str) -> tuple[str, str]:
        """A submission's assignment and student."""
        found = re.match(self._format_source("(?P<assignment>.*)", "(?P<student>.*)", escape=True), folder)
        assert found
        return found["assignment"], found["student"]

    def submissions(self) -> dict[str, list[str]]:
        """Each folder that the options select, and its notebooks."""
        with suppress(NbGraderException):
            self.init_notebooks()
        folders = glob.glob(self._format_source(self.coursedir.assignment_id, self.coursedir.student_id))
        excluded = self.coursedir.student_id_exclude.split(",")
        return {
            folder: sorted(self.assignments.get(folder, []))
            for folder in sorted(folders)
            if self.ids_of(folder)[1] not in excluded
        }

    def is_due(self, folder: str, notebooks: list[str], *, force: bool) -> bool:
        """Whether nbgrader would grade it. Asking removes nothing."""
        self.notebooks, self.force = notebooks, force
        with patch.multiple(base, rmtree=lambda _: None, remove=lambda _: None):
            try:
                return bool(self.init_destination(*self.ids_of(folder)))
            except Exception:  # a timestamp that cannot be read: grading will say so
                return True

    def grade(self, folder: str, notebooks: list[str]) -> Outcome:
        self.outcome, self.notebook = Outcome(self.ids_of(folder)[1]), ""
        self.assignments, self.force = {folder: notebooks}, True
        self._error: Exception | None = None
        try:
            self.convert_notebooks()
        except NbGraderException as error:
            cause = self._error or error
            if isinstance(cause, GraderError):
                raise cause from None
            if isinstance(cause, OperationalError):
                raise GraderError(f"The gradebook cannot be written: {cause.orig}.") from None
            self.note(Kind.FAILED, _in_words(cause))
        return self.outcome

    def sanitized(self, name: str, notebook: Any, assignment: str) -> Any:
        """As a submission is before it runs."""
        resources = {
            "nbgrader": {"assignment": assignment, "notebook": name, "db_url": self.coursedir.db_url}
        }
        self._init_preprocessors()
        for preprocessor in self.exporter._preprocessors:
            notebook, resources = preprocessor(notebook, resources)
        return notebook

    def init_assignment(self, assignment_id: str, student_id: str) -> None:
        folder = self._format_source(assignment_id, student_id)
        handed_in = {Path(notebook).stem for notebook in self.notebooks}
        for name in sorted(handed_in - self.masters.keys()):
            self.note(Kind.UNKNOWN, f"{name}.ipynb")
        for name in self.masters:
            if not os.path.exists(os.path.join(folder, f"{name}.ipynb")):
                self.note(Kind.MISSING, f"{name}.ipynb")
        # nbgrader would follow a link to the solutions, and copy them to where the notebook runs.
        ignore = self.coursedir.ignore
        strange = [path for path in utils.find_all_files(folder, ignore) if not self._is_own(path, folder)]
        for path in strange:
            self.note(Kind.LINK, os.path.relpath(path, folder))
        self.coursedir.ignore = [*ignore, *map(glob.escape, strange)]
        try:
            with self._remembering_errors():
                if set(strange) & set(self.notebooks):
                    raise ValueError("A notebook is a link. Put a copy of the file in its place.")
                if not handed_in & self.masters.keys():
                    raise ValueError(
                        f"No notebook has one of the names {', '.join(self.masters)}. Rename it."
                    )
                self._check_timestamp(folder, strange)
                super().init_assignment(assignment_id, student_id)
        finally:
            self.coursedir.ignore = ignore

    def convert_single_notebook(self, notebook_filename: str) -> None:
        self.notebook = os.path.basename(notebook_filename)
        with self._remembering_errors():
            if os.path.getsize(notebook_filename) > NOTEBOOK_BYTES:
                raise ValueError(f"It is larger than {NOTEBOOK_BYTES // MB} MB. Clear its outputs.")
            super().convert_single_notebook(notebook_filename)

    def _restore(self, notebook: Any, resources: Any) -> tuple[Any, Any]:
        if self.executor:  # or a test that was put back would pass unrun
            master = self.masters[resources["nbgrader"]["notebook"]]
            master.restore(notebook, self.executor.skip_cells_with_tag, self.note)
        return notebook, resources

    def _is_own(self, path: str, folder: str) -> bool:
        real = Path(path).resolve()
        return real.is_file() and any(
            map(real.is_relative_to, [Path(folder).resolve(), *self.allowance.paths])
        )

    def _check_timestamp(self, folder: str, strange: list[str]) -> None:
        try:
            if os.path.join(folder, "timestamp.txt") in strange:
                raise ValueError
            self.coursedir.get_existing_timestamp(folder)
        except Exception:
            raise ValueError("timestamp.txt should hold a time such as 2030-01-31 23:59:00 UTC.") from None

    @contextmanager
    def _remembering_errors(self) -> Iterator[None]:
        """nbgrader only logs them."""
        try:
            yield
        except Exception as error:
            self._error = error
            raise


def _in_words(error: Exception) -> str:
    first_line = str(error).partition("\n")[0][:200]
    if type(error) in (ValueError, NbGraderException):
        return first_line
    if isinstance(error, nbformat.reader.NotJSONError | UnicodeError):
        return "It is not a notebook, or was cut short. Ask for the file again."
    return f"nbgrader cannot read it ({type(error).__name__}: {first_line}). --debug shows more."
