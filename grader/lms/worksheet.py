"""Moodle translates the headings of its grading worksheet, so that is known by its shape.

It has a word and a number, the name, other fields such as the email, the status, the team if there are teams,
the grade, a maximum that is the same for all, whether the grade can change, and two times.
"""

import re
import unicodedata
from pathlib import Path

from grader.classroom.people import folded
from grader.errors import UsageError
from grader.lms.sheets import plain
from grader.texts import say

CLOCK = re.compile(r"(?<!\d)\d\d?:\d\d")

_PARTICIPANT = re.compile(r"(?P<word>[^\W\d][^\d,;]{1,30}?)\s*\d+")
_PARTICIPANT_WORDS = re.compile(r"participante?|参与者|參與者|参加者|teilnehmer/in|deelnemer", re.IGNORECASE)
_MAXIMUM = re.compile(r"\d+[.,]\d+(?:[eE]\+?\d+)?|\d{1,2}[05]|5")  # A spreadsheet saves 100.00 as 100.


def worksheet_columns(headings: list[str], rows: list[list[str]], headed: dict[str, int]) -> dict[str, int]:
    """Those of the ids and names, or nothing for another table. `headed` are known by their headings."""
    rows = list(filter(_has_participant, rows))
    if not rows or sum(map(bool, headings)) < 2 or re.search(r"\d$", headings[0]):
        return {}
    words = {at: found["word"] for at, cell in enumerate(rows[0]) if (found := _participant(cell))}
    is_identifier = 0 not in headed.values() or plain(headings[0]) in ("identifier", "编号")
    has_shape = is_identifier and len(words.get(0, "")) > 2 and _maximum_column(rows)
    first = 0 if has_shape else next((at for at in words if _PARTICIPANT_WORDS.fullmatch(words[at])), None)
    if first is None:
        return {}
    columns = {"moodle": first} | {kind: at for kind, at in headed.items() if at != first}
    emails = [at for at, cell in enumerate(rows[0]) if re.fullmatch(r"\S+@\S+", cell.strip())]
    if emails and emails[0] not in columns.values():
        columns.setdefault("email", emails[0])
    # Names seldom repeat. Under blind marking the status comes second.
    different = len({tuple(row[first + 1 : first + 2]) for row in rows})
    is_name = (
        (emails or different > 3) and 3 * different > 2 * len(rows) and first + 1 not in columns.values()
    )
    if is_name and not columns.keys() & {"name", "first", "last"}:
        columns["name"] = first + 1
    return columns


def worksheet_details(headings: list[str], rows: list[list[str]], columns: dict[str, int]) -> dict[str, int]:
    """Where the `team` and the `time` of submission are."""
    rows, headings = list(filter(_has_participant, rows)), list(map(plain, headings))
    details = {}
    if rows and (maximum := _maximum_column(rows)):
        # The column before the grade may also be the status, so it counts only where a folder has its name.
        if max(columns.values()) < maximum - 3:
            details["team"] = maximum - 2
        # In any language, the headings of the two times start alike.
        after = range(maximum + 2, len(headings))
        for at in after if len(after) > 1 else ():
            is_paired = any(headings[at][:4] == later[:4] for later in headings[at + 1 :])
            if is_paired or any(CLOCK.search(cell) for row in rows for cell in row[at : at + 1]):
                details.setdefault("time", at)
    if "lastmodifiedsubmission" in headings:
        details["time"] = headings.index("lastmodifiedsubmission")
    return details


def require_moodles_order(path: Path, rows: list[list[str]], used: dict[str, int], folders: set[str]) -> None:
    """With its columns moved, names, teams and times would be lost. `folders` are the download's names."""
    if "moodle" not in used:
        return
    headings, *below = rows
    names, below = set(map(folded, folders)) - {""}, list(filter(_has_participant, below))
    columns = [{folded("".join(row[at : at + 1]).strip()) for row in below} for at in range(len(headings))]
    holding = [at for at, cells in enumerate(columns) if 2 * len(names & cells) > len(names)]
    understood = {*used.values(), *(at for at in holding if at == 1 and len(columns[at]) == len(below))}
    if holding and understood.isdisjoint(holding):
        raise UsageError(say("intake.columns_moved", path=path, column=headings[holding[0]]))
    if used["moodle"] and used.keys().isdisjoint(["name", "last", "time"]):
        raise UsageError(say("intake.columns_moved", path=path, column=headings[used["moodle"]]))


def _participant(cell: str) -> re.Match[str] | None:
    return _PARTICIPANT.fullmatch(cell.strip())


def _has_participant(cells: list[str]) -> bool:
    """Any word and a number near the start of the row, or Moodle's own word anywhere."""
    found = enumerate(map(_participant, cells))
    return any(match and (at < 3 or _PARTICIPANT_WORDS.fullmatch(match["word"])) for at, match in found)


def _maximum_column(rows: list[list[str]]) -> int | None:
    rows = [[unicodedata.normalize("NFKC", cell) for cell in row] for row in rows]
    same = [at for at, cell in enumerate(rows[0]) if _MAXIMUM.fullmatch(cell.strip())]
    same = [at for at in same if at > 2 and all(row[at : at + 1] in ([], [rows[0][at]]) for row in rows)]
    return same[-1] if same else None
