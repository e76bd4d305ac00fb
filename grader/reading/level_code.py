"""The code behind a level: what a marker sees, and so what their mark belongs to."""

import re
from functools import cache

from grader.course.model import Assignment, Level
from grader.reading.definitions import names_defined_in
from grader.reading.model import Cell, Work

_NAME = re.compile(r"\w+")


def code_by_level(assignment: Assignment, work: Work) -> dict[str, str]:
    """Each level's cells, and the student's modules."""
    modules = [f"# {path}\n{source.strip()}" for path, source in sorted(work.helpers.items())]
    return {
        level: "\n\n\n".join([*(cell.source.strip() for cell in cells), *modules])
        for level, cells in cells_by_level(assignment, work).items()
    }


def cells_by_level(assignment: Assignment, work: Work) -> dict[str, list[Cell]]:
    """The cells that define each level's names, and the student's cells that those use."""
    given = {cell.source for cells in assignment.handout_cells.values() for cell in cells}
    cells = [cell for cell in work.cells if cell.kind == "code"]
    sources = [cell.source for cell in cells]
    defining: dict[str, list[int]] = {}
    for place, source in enumerate(sources):
        for name in names_defined_in(source):
            if name in assignment.names or source not in given:
                defining.setdefault(name, []).append(place)

    @cache
    def words_in(place: int) -> set[str]:
        return set(_NAME.findall(sources[place]))

    def cells_of(level: Level) -> list[Cell]:
        places: set[int] = set()
        seen, waiting = set(assignment.names), list(level.names)
        while waiting:
            for place in set(defining.get(waiting.pop(), ())) - places:
                places.add(place)
                used = words_in(place) - seen
                seen |= used
                waiting += used
        return [cells[place] for place in sorted(places)]

    return {level.id: cells_of(level) for level in assignment.levels}
