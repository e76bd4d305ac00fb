"""Making nbgrader quick without changing what it decides. This file uses its and nbconvert's private parts.

Left alone, it opens a new database engine nine times a submission, commits after each cell, checks its own
schema for each cell, and copies and validates the notebook around each preprocessor.
"""

import json
import sys
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from typing import IO, Any, Self
from unittest.mock import patch

import msgspec
import nbformat
from nbconvert.exporters import NotebookExporter
from nbformat.v4.rwbase import split_lines, strip_transient
from nbgrader.api import Comment, Grade, Gradebook
from nbgrader.nbgraderformat import MetadataValidator
from nbgrader.nbgraderformat.common import BaseMetadataValidator
from sqlalchemy import event

_GRADEBOOK_USERS = (
    "converters.autograde",
    "preprocessors.overwritekernelspec",
    "preprocessors.overwritecells",
    "preprocessors.saveautogrades",
    "preprocessors.latesubmissions",
)
_LOCK_WAIT_MS = 120_000


class SharedGradebook(Gradebook):
    """Stays open, and makes each `with` block one transaction. Cells are fetched a notebook at a time."""

    def __init__(self, url: str, course_id: str) -> None:
        super().__init__(url, course_id)
        self._commit, self.db.commit = self.db.commit, lambda: None
        self._fetched: dict[tuple[Any, ...], dict[str, Any]] = {}
        self.close()
        if self.engine.name == "sqlite":  # workers take turns to write
            event.listen(
                self.engine, "connect", lambda link, _: link.execute(f"pragma busy_timeout={_LOCK_WAIT_MS}")
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        try:
            if kind is None:
                self._commit()
        finally:
            self._fetched.clear()
            self.db.close()

    def add_submission(self, *where: str, **fields: Any) -> Any:
        with self.db.no_autoflush:  # which would warn of the half-made submission
            return super().add_submission(*where, **fields)

    def find_source_cell(self, name: str, *where: str) -> Any:
        return self._cells("source_cells", *where).get(name) or super().find_source_cell(name, *where)

    def find_graded_cell(self, name: str, *where: str) -> Any:
        return self._cells("grade_cells", *where).get(name) or super().find_graded_cell(name, *where)

    def find_grade(self, name: str, *where: str) -> Any:
        return self._rows(Grade, "grade_cells", *where).get(name) or super().find_grade(name, *where)

    def find_comment(self, name: str, *where: str) -> Any:
        return self._rows(Comment, "solution_cells", *where).get(name) or super().find_comment(name, *where)

    def _cells(self, kind: str, notebook: str, assignment: str) -> dict[str, Any]:
        if (key := (kind, notebook, assignment)) not in self._fetched:
            cells = getattr(self.find_notebook(notebook, assignment), kind)
            self._fetched[key] = {cell.name: cell for cell in cells}
        return self._fetched[key]

    def _rows(self, table: Any, kind: str, notebook: str, assignment: str, student: str) -> dict[str, Any]:
        if (key := (table, notebook, assignment, student)) not in self._fetched:
            with self.db.no_autoflush:  # which would take the write lock early
                names = {cell.id: name for name, cell in self._cells(kind, notebook, assignment).items()}
                submitted = self.find_submission_notebook(notebook, assignment, student)
                rows = self.db.query(table).filter(
                    table.cell_id.in_(names), table.notebook_id == submitted.id
                )
                self._fetched[key] = {names[row.cell_id]: row for row in rows}
        return self._fetched[key]


class LeanExporter(NotebookExporter):
    """Validates a notebook once, after the last preprocessor, and copies nothing."""

    def from_file(self, file_stream: IO[str], resources: Any = None, **_: Any) -> tuple[Any, Any]:
        notebook = read_notebook(file_stream.read())
        resources = self._init_resources(resources)
        for preprocessor in self._preprocessors:
            notebook, resources = preprocessor(notebook, resources)
        _give_ids(notebook)
        nbformat.validate(notebook, relax_add_props=True)
        stored = msgspec.json.encode(strip_transient(split_lines(notebook)), order="sorted")
        return msgspec.json.format(stored, indent=1).decode() + "\n", resources


def _give_ids(notebook: Any) -> None:
    """From format 4.5 on, each cell needs an id of its own. Before, it may have none."""
    seen = {None}
    for cell in notebook.cells:
        if notebook.nbformat_minor < 5:
            cell.pop("id", None)
        elif cell.get("id") in seen:
            cell.id = uuid.uuid4().hex[:8]
        seen.add(cell.get("id"))


def read_notebook(text: str) -> Any:
    return nbformat.convert(nbformat.reader.reads(text.removeprefix("\ufeff")), 4)


@contextmanager
def shortcuts(gradebook: SharedGradebook) -> Iterator[None]:
    check_schema, validator = BaseMetadataValidator.validate_cell, MetadataValidator()

    @lru_cache(maxsize=4096)  # a class shares its cells' metadata
    def check_once(metadata: str) -> None:
        check_schema(validator, nbformat.from_dict({"metadata": {"nbgrader": json.loads(metadata)}}))

    def validate_cell(self: Any, cell: Any) -> None:
        if self.schema_version != validator.schema_version:
            check_schema(self, cell)
        elif "nbgrader" in cell.metadata:
            check_once(json.dumps(cell.metadata.nbgrader))

    with ExitStack() as stack:
        stack.enter_context(patch.object(BaseMetadataValidator, "validate_cell", validate_cell))
        for name in _GRADEBOOK_USERS:
            stack.enter_context(
                patch.object(sys.modules[f"nbgrader.{name}"], "Gradebook", lambda *_: gradebook)
            )
        yield
