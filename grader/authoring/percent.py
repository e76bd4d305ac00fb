"""Python files made of `# %%` cells: demos and known answers."""

import re
from dataclasses import dataclass
from pathlib import Path

from grader.course.model import with_constants
from grader.course.sources import parse_source, read_source

_MARKER = re.compile(r"^# %%(.*)\n?", re.MULTILINE)


@dataclass(frozen=True)
class PercentCell:
    words: list[str]
    options: dict[str, str]
    source: str
    path: Path
    line: int


def read_cells(path: Path, constants: dict[str, int | float | str] | None = None) -> list[PercentCell]:
    """jupytext reads this format too, but keeps no line numbers for error messages."""
    parse_source(path)
    above, *parts = _MARKER.split(with_constants(read_source(path), constants or {}))
    cells, line = [], above.count("\n") + 1
    for header, source in zip(parts[::2], parts[1::2], strict=True):
        words = [word for word in header.split("#")[0].split() if "=" not in word]
        options = dict(word.split("=", 1) for word in header.split("#")[0].split() if "=" in word)
        cells.append(PercentCell(words, options, source.strip("\n"), path, line))
        line += source.count("\n") + 1
    return cells
