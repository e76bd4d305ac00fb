"""Undoing, before nbgrader's own sanitising, what would make it skip a test or give up on a notebook."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import nbformat
from nbgrader.nbgraderformat import SCHEMA_VERSION

from grader.autograde.notes import Kind

Note = Callable[[Kind, str], None]


def grade_id(cell: Any) -> str | None:
    metadata = cell.metadata.get("nbgrader")
    name = metadata.get("grade_id") if isinstance(metadata, dict) else None
    return name if isinstance(name, str) else None


def is_test(cell: Any) -> bool:
    metadata = cell.metadata.get("nbgrader", {})
    return cell.cell_type == "code" and bool(metadata.get("grade")) and not metadata.get("solution")


@dataclass
class Master:
    """One notebook as the instructor released it."""

    cells: dict[str, Any]
    """Those that the gradebook knows, by id."""
    source: Any
    """The source notebook, or None where it is gone."""

    @classmethod
    def of(cls, notebook: Any, source: Any) -> "Master":
        """`notebook` is the gradebook's."""
        points = {cell.name: cell.max_score for cell in (*notebook.grade_cells, *notebook.task_cells)}
        grades, solutions, tasks = (
            {cell.name for cell in cells}
            for cells in (notebook.grade_cells, notebook.solution_cells, notebook.task_cells)
        )
        cells = {}
        for known in notebook.source_cells:
            name, kind = known.name, known.cell_type
            cells[name] = cell = getattr(nbformat.v4, f"new_{kind}_cell")(known.source)
            cell.metadata.nbgrader = nbformat.from_dict(
                {
                    "grade_id": name,
                    "schema_version": SCHEMA_VERSION,
                    "cell_type": kind,
                    "locked": known.locked,
                }
                | {"grade": name in grades, "solution": name in solutions, "task": name in tasks}
                | ({"points": points[name]} if name in points else {})
            )
        return cls(cells, source)

    def restore(self, notebook: Any, skip_tag: str, note: Note) -> None:
        names = set(filter(None, map(grade_id, notebook.cells)))
        if names and not names & self.cells.keys():
            raise ValueError("None of its cells belongs to this notebook. It may be another assignment's.")
        self._repair_metadata(notebook, note)
        self._put_tests_back(notebook, note)
        skipped_in_source = {
            grade_id(cell) for cell in self._in_order() if skip_tag in cell.metadata.get("tags", [])
        }
        for cell in filter(is_test, notebook.cells):
            if skip_tag in cell.metadata.get("tags", []) and grade_id(cell) not in skipped_in_source:
                cell.metadata.tags = [tag for tag in cell.metadata.tags if tag != skip_tag]
                note(Kind.SKIP_TAG, cell.metadata.nbgrader.grade_id)

    def _repair_metadata(self, notebook: Any, note: Note) -> None:
        """The gradebook says what each cell is. Of two with one id the last counts, as in nbgrader."""
        seen = set()
        for number, cell in reversed(list(enumerate(notebook.cells, 1))):
            name, given = grade_id(cell), cell.metadata.pop("nbgrader", None)
            if name in self.cells and name not in seen:
                seen.add(name)
                cell.metadata.nbgrader = right = nbformat.from_dict(self.cells[name].metadata.nbgrader)
                if any(bool(given.get(flag)) != right[flag] for flag in ("grade", "solution", "task")):
                    note(Kind.REPAIRED, name)
            elif isinstance(given, dict) and any(map(given.get, ("grade", "solution", "locked"))):
                note(Kind.REPAIRED, f"cell {number}, {'a copy of' if name in seen else 'the unknown'} {name}")

    def _in_order(self) -> list[Any]:
        return self.source.cells if self.source else list(self.cells.values())

    def _put_tests_back(self, notebook: Any, note: Note) -> None:
        """Each goes behind all that precedes it in the source, and behind the student's own cells there."""
        present = set(map(grade_id, notebook.cells))
        missing = [name for name, cell in self.cells.items() if is_test(cell) and name not in present]
        if not missing:
            return
        keys = [grade_id(cell) or cell.source for cell in self._in_order()]
        counts = Counter(keys)
        ranks = {key: rank for rank, key in enumerate(keys) if key and counts[key] == 1}
        for name in sorted(missing, key=lambda name: ranks.get(name, len(keys))):
            found = [ranks.get(grade_id(cell) or cell.source) for cell in notebook.cells]
            own = ranks.get(name, len(keys))
            at = max((i + 1 for i, rank in enumerate(found) if rank is not None and rank < own), default=0)
            while at < len(found) and found[at] is None:
                at += 1
            notebook.cells.insert(at, nbformat.from_dict(self.cells[name]))
            note(Kind.DELETED, name)
