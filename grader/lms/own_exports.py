"""Telling our own exports from the instructor's files, which an export must never replace."""

import zipfile
from pathlib import Path

from grader.errors import UsageError
from grader.lms.feedback_zip import ZIP_COMMENT
from grader.lms.sheets import open_book
from grader.reports.table import FIRST, LAST, TERM_FIRST, TERM_LAST

_IN_EVERY_PAGE = b'<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; style-src'


def require_replaceable(path: Path) -> None:
    if not path.exists() or not path.stat().st_size:
        return
    if path.suffix.lower() == ".zip":
        if not _is_feedback(path):
            raise UsageError(f"{path} exists, and is no feedback of grader's. Give --to another name.")
    elif not _is_table(path):
        raise UsageError(
            f"{path} exists, and is not a table as grader wrote it. To put the points into a copy of it, "
            "give it as --fill. Give --to another name."
        )


def _is_feedback(path: Path) -> bool:
    """The zips of version 0.1 have no comment, and hold only pages."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == ZIP_COMMENT or all(
                name.endswith(".html") and _IN_EVERY_PAGE in archive.open(name).read(1000)
                for name in archive.namelist()
            )
    except (zipfile.BadZipFile, RuntimeError):  # The latter is for a password, or an unknown compression.
        return False


def _is_table(path: Path) -> bool:
    """One to which the instructor has added a column, or whose totals they changed, is now theirs."""
    try:
        (header, *rows), *more_sheets = open_book(path).sheets.values()
    except (UsageError, ValueError):
        return False
    for first, last in ((FIRST, LAST), (TERM_FIRST, TERM_LAST)):
        if not more_sheets and header[: len(first)] == first and header[-len(last) :] == last:
            parts = slice(len(first), len(header) - len(last))
            return all(len(row) <= len(header) and _adds_up(header, row, parts) for row in rows)
    return False


def _adds_up(header: list[str], row: list[str], parts: slice) -> bool:
    cells = dict(zip(header, row, strict=False))
    try:
        points = [float(cell or 0) for cell in row[parts]]
        total, penalty = (float(cells.get(heading) or 0) for heading in ("total", "penalty"))
    except ValueError:
        return False
    return abs(sum(points) - penalty - total) <= 0.005 * (len(points) + 2)  # Each is rounded.
