"""The code behind a level: what a marker sees, and so what their mark belongs to."""

import re

from grader.course.model import Assignment, Level
from grader.reading.definitions import names_defined_in
from grader.reading.model import Work

_NAME = re.compile(r"\w+")


def code_by_level(assignment: Assignment, work: Work) -> dict[str, str]:
    """The cells that define each level's names, the student's cells that those use, and their modules."""
    given = {cell.source for cells in assignment.handout_cells.values() for cell in cells}
    sources = [cell.source for cell in work.cells if cell.kind == "code"]
    defining: dict[str, list[int]] = {}
    for place, source in enumerate(sources):
        for name in names_defined_in(source):
            if name in assignment.names or source not in given:
                defining.setdefault(name, []).append(place)
    modules = [f"# {path}\n{source.strip()}" for path, source in sorted(work.helpers.items())]

    def code_of(level: Level) -> str:
        places: set[int] = set()
        seen, waiting = set(assignment.names), list(level.names)
        while waiting:
            for place in set(defining.get(waiting.pop(), ())) - places:
                places.add(place)
                used = set(_NAME.findall(sources[place])) - seen
                seen |= used
                waiting += used
        return "\n\n\n".join([*(sources[place].strip() for place in sorted(places)), *modules])

    return {level.id: code_of(level) for level in assignment.levels}
