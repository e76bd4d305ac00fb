"""A level's checks, arranged for reading, and the student's code that they are about."""

from collections.abc import Iterator
from typing import NamedTuple

from grader.course.model import Level
from grader.reading.definitions import definitions_in
from grader.reading.model import Cell, Work
from grader.results import CheckResult, LevelResult, Place

MAX_LINES = 200
"""Of the code that is shown for one level."""
MAX_LINE_LENGTH = 300


class Example(NamedTuple):
    call: str
    expected: str
    actual: str


class Finding(NamedTuple):
    """Checks of one level that have the same thing to say."""

    checks: list[CheckResult]
    examples: list[Example]


class Listing(NamedTuple):
    """Lines of a notebook's cell, or of a .py file, whose cell is 0."""

    file: str
    cell: int
    first: int
    lines: list[str]
    marked: set[int]
    """The numbers of the lines at which a check stopped."""
    is_cut: bool = False


def findings_of(level: LevelResult) -> list[Finding]:
    groups: dict[tuple[str, ...], list[CheckResult]] = {}
    for check in level.checks:
        groups.setdefault(tuple(check.message.values()) or (check.id,), []).append(check)
    return [Finding(checks, _examples(checks)) for checks in groups.values()]


def listings_of(level: Level, found: LevelResult, work: Work, cells: list[Cell]) -> list[Listing]:
    """`cells` are the level's own. To those come the places where its checks stopped."""
    places = {check.place for check in found.checks if check.place}
    stopped_in = {place.cell for place in places}
    cells = cells + [cell for cell in work.cells if cell.number in stopped_in and cell not in cells]
    whole = [
        listing
        for file, cell in [
            *((work.file, cell) for cell in cells),
            *((file, Cell("code", source, 0)) for file, source in work.helpers.items()),
        ]
        for listing in _listings(file, cell, level, places)
    ]
    listings, room = [], MAX_LINES
    for listing in sorted(whole, key=lambda listing: not listing.marked):
        if room > 0:
            listings.append(_shortened(listing, room))
            room -= len(listing.lines)
    return listings


def _examples(checks: list[CheckResult]) -> list[Example]:
    """Each different comparison, or else one call that shows the fault."""
    examples = [
        Example(*(text if text.strip() else "" for text in (check.call, check.expected, check.actual)))
        for check in checks
        if check.outcome not in ("passed", "not_attempted")
    ]
    compared = dict.fromkeys(example for example in examples if example.expected or example.actual)
    return list(compared) or [example for example in examples if example.call][:1]


def _listings(file: str, cell: Cell, level: Level, places: set[Place]) -> Iterator[Listing]:
    """A cell is shown whole. Of a .py file, only the definitions that matter are."""
    marked = {
        place.line
        for place in places
        if place.cell == cell.number and (cell.number or f"/{place.file}".endswith(f"/{file}"))
    }
    if cell.number:
        yield Listing(file, cell.number, 1, cell.source.rstrip().split("\n"), marked)
        return
    offset, first = 0, 1
    for name, source in definitions_in(cell.source):
        start = cell.source.index(source, offset)
        first, offset = first + cell.source.count("\n", offset, start), start
        lines = source.rstrip().split("\n")
        within = marked.intersection(range(first, first + len(lines)))
        if within or name in level.names:
            yield Listing(file, 0, first, lines, within)


def _shortened(listing: Listing, room: int) -> Listing:
    skipped = 0
    if listing.marked and min(listing.marked) - listing.first >= room:
        skipped = min(listing.marked) - listing.first - room // 2
    lines = [
        line if len(line) <= MAX_LINE_LENGTH else f"{line[:MAX_LINE_LENGTH]}…"
        for line in listing.lines[skipped : skipped + room]
    ]
    return listing._replace(first=listing.first + skipped, lines=lines, is_cut=len(listing.lines) > room)
