"""The people in a roster, or in an LMS's gradebook export."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from grader.classroom.people import differ
from grader.errors import UsageError
from grader.lms.sheets import open_book

# What each kind of column is called, as `plain` spells it. Ids come in the order that they are trusted in.
_IDS = {
    "number": r"(student|stu|sis(user)?|orgdefined|matric(ulation)?)(id|number|no|num)|idnumber|sid"
    r"|(学生)?[学學][号號]|学号工号|学工号|学生(编号|证号|id)|学籍号",
    "username": r"user(name|id)|(sis)?login(id)?|netid|用户名|[账帐]号",
    "id": r"id|identifier|编号",
    "email": r"email(address)?|(电子)?(邮箱|邮件)(地址)?",
}
_NAMES = {
    "name": r"(student|full)?name|student|(学生)?姓名|全名|学生|名字",
    "first": r"(first|given)name|名",
    "last": r"(last|family|sur)name|姓氏?",
}
_DETAILS = {
    "section": r"(course)?section(name)?|class|(教学|行政)?班[级級别別号]?(名称)?",
    "group": r"(project)?(group|team)(name|no|number|id)?|小[组組](名称?|编号)?|[组組][号號别別名]|分[组組]",
}
_PARTICIPANT = re.compile(r"(?P<word>[^\W\d][^\d,;]{1,30}?)\s*\d+")
_PARTICIPANT_WORDS = re.compile(r"participante?|参与者|參與者|参加者|teilnehmer/in|deelnemer", re.IGNORECASE)
_MAXIMUM = re.compile(r"\d+[.,]\d+(?:[eE]\+?\d+)?|\d{1,2}[05]|5")  # A spreadsheet saves 100.00 as 100.
_NOT_A_STUDENT = re.compile(
    r"pointspossible|studenttest|teststudent|测试学生|(grand)?totals?|average|mean|[合总][计分]|平均分?|满分"
)


@dataclass
class Row:
    """One person in a roster or a gradebook."""

    name: str
    ids: dict[str, str]
    """By kind: `canvas`, `moodle`, `number`, `username`, `id` or `email`."""
    section: str = ""
    group: str = ""
    team: str = ""
    """In a Moodle worksheet, what stands where the team would."""


@dataclass
class Table:
    """One sheet that lists people."""

    title: str
    rows: list[list[str]]
    header: int
    columns: dict[str, int]
    """Where the ids and the names are, by kind."""
    people: dict[int, Row]
    """By row."""
    details: dict[str, int] = field(default_factory=dict)
    """Where the `section`, the `group` and a Moodle worksheet's `team` and `maximum` are."""

    def cell(self, row: int, column: int) -> str:
        return "".join(self.rows[row][column : column + 1]).strip()


def read_tables(path: Path) -> list[Table]:
    return find_tables(path, open_book(path).sheets)


def find_tables(path: Path, sheets: dict[str, list[list[str]]]) -> list[Table]:
    tables = [table for title, rows in sheets.items() if (table := _table(path, title, _from_big5(rows)))]
    if not tables:
        raise UsageError(
            f"{path} has no column of student ids in its first 30 rows. "
            "Head that column `Student ID`, `ID`, `Username` or `学号`."
        )
    if not any(table.people for table in tables):
        raise UsageError(f"{path} lists no students under its header. Check that it is the right file.")
    return [table for table in tables if table.people]


def plain(heading: str) -> str:
    """Without case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold())


def _from_big5(rows: list[list[str]]) -> list[list[str]]:
    """Big5 passes for GB18030, where its commonest characters fall among those for private use."""
    text = "".join(cell for row in rows for cell in row if not cell.isascii())
    if 20 * len(re.findall("[\ue000-\uf8ff]|厩腹", text)) > len(re.sub("[ -~]", "", text)):
        with suppress(UnicodeError):
            return [[cell.encode("gb18030").decode("cp950") for cell in row] for row in rows]
    return rows


def _table(path: Path, title: str, rows: list[list[str]]) -> Table | None:
    # Of a title such as "学号: ..." and the header, the header names more columns.
    headers = {row: _columns(rows, row) for row in range(min(len(rows), 30))}
    headers = {row: columns for row, columns in headers.items() if columns.keys() - _NAMES.keys()}
    if not headers:
        return None
    header = max(headers, key=lambda row: len(headers[row]))
    table = Table(title, rows, header, headers[header], {})
    table.details = _details(table)
    seen: dict[tuple[str, str], int] = {}
    for row in range(header + 1, len(rows)):
        if person := _person(path, table, row):
            table.people[row] = person
            for kind, id in list(person.ids.items())[:1]:
                first = seen.setdefault((kind, id), row)
                if differ(table.people[first].name, person.name):
                    raise UsageError(
                        f"{path}: rows {first + 1} and {row + 1} give two people the id {id}. Correct one."
                    )
    return table


def _headed(cells: list[str], patterns: dict[str, str]) -> dict[str, int]:
    headings = [_spellings(cell) for cell in cells]
    columns: dict[str, int] = {}
    for kind, pattern in patterns.items():
        for column, spellings in enumerate(headings):
            if column not in columns.values() and any(re.fullmatch(pattern, text) for text in spellings):
                columns.setdefault(kind, column)
    return columns


def _columns(rows: list[list[str]], row: int) -> dict[str, int]:
    columns = _headed(rows[row], _IDS | _NAMES)
    words = [plain(cell) for cell in rows[row]]
    if "id" in columns and "student" in words and {"sisuserid", "sisloginid", "section"} & set(words):
        columns = {"canvas": columns.pop("id"), **columns}
    if worksheet := _worksheet_columns(rows, row, columns):
        return worksheet
    # Alone, a column headed "Student" holds the ids. Our own export is headed so too.
    if "student" in words and not columns.keys() - _NAMES.keys():
        columns = {"id": words.index("student")} | ({"name": words.index("name")} if "name" in words else {})
    return columns


def _worksheet_columns(rows: list[list[str]], row: int, headed: dict[str, int]) -> dict[str, int]:
    """Moodle translates its headings, so its worksheet is known by its shape.

    That is a word and a number, the name, other fields such as the email, the status, the team if there
    are teams, the grade, and a maximum that is the same for all.
    """
    below = list(filter(_has_participant, rows[row + 1 : row + 30]))
    if not below or sum(map(bool, rows[row])) < 2 or any(re.search(r"\d$", cell) for cell in rows[row][:1]):
        return {}
    for column, cell in enumerate(below[0]):
        if not (match := _PARTICIPANT.fullmatch(cell.strip())):
            continue
        is_identifier = 0 not in headed.values() or plain(rows[row][0]) in ("identifier", "编号")
        has_shape = column == 0 and is_identifier
        if _PARTICIPANT_WORDS.fullmatch(match["word"]) or (
            has_shape and len(match["word"]) > 2 and _maximum_column(below)
        ):
            columns = {"moodle": column} | {kind: at for kind, at in headed.items() if at != column}
            emails = [at for at, text in enumerate(below[0]) if re.fullmatch(r"\S+@\S+", text.strip())]
            if emails and emails[0] not in columns.values():
                columns.setdefault("email", emails[0])
            # Under blind marking the status comes second.
            if not columns.keys() & _NAMES.keys() and (emails or len({tuple(c[1:2]) for c in below}) > 3):
                columns |= {} if column + 1 in columns.values() else {"name": column + 1}
            return columns
    return {}


def _has_participant(cells: list[str]) -> bool:
    """Any word and a number near the start of the row, or Moodle's own word anywhere."""
    found = [(at, match) for at, cell in enumerate(cells) if (match := _PARTICIPANT.fullmatch(cell.strip()))]
    return any(at < 3 or _PARTICIPANT_WORDS.fullmatch(match["word"]) for at, match in found)


def _maximum_column(rows: list[list[str]]) -> int | None:
    rows = [[unicodedata.normalize("NFKC", cell) for cell in row] for row in rows]
    same = [at for at, cell in enumerate(rows[0]) if _MAXIMUM.fullmatch(cell.strip())]
    same = [at for at in same if at > 2 and all(row[at : at + 1] in ([], [rows[0][at]]) for row in rows)]
    return same[-1] if same else None


def _details(table: Table) -> dict[str, int]:
    details = _headed(table.rows[table.header], _DETAILS)
    below = list(filter(_has_participant, table.rows[table.header + 1 :]))
    if "moodle" in table.columns and below and (maximum := _maximum_column(below)):
        details["maximum"] = maximum
        # The column before the grade may also be the status, so it counts only where a folder has its name.
        if max(table.columns.values()) < maximum - 3:
            details["team"] = maximum - 2
    return details


def _spellings(heading: str) -> set[str]:
    """A heading may carry a remark in brackets, or be in two languages."""
    halves = re.split(r"[/\n]|(?<=[\u4e00-\u9fff]) (?=\w\w)", heading[:60])
    return {plain(text) for text in [heading[:60], re.split("[(（]", heading)[0], *halves]}


def _person(path: Path, table: Table, row: int) -> Row | None:
    cells = {kind: " ".join(table.cell(row, column).split()) for kind, column in table.columns.items()}
    if any(_NOT_A_STUDENT.fullmatch(plain(cell)) for cell in [*cells.values(), table.cell(row, 0)]):
        return None
    if all(plain(cells[kind]) == plain(table.cell(table.header, at)) for kind, at in table.columns.items()):
        return None  # The header again, on a new page.
    first, last, name = (cells.pop(kind, "") for kind in ("first", "last", "name"))
    if last:
        first = first or name
        name = last + first if re.fullmatch("[\u3400-\u9fff]+", last + first) else f"{first} {last}".strip()
    ids = {kind: id for kind, cell in cells.items() if (id := _id(cell, kind))}
    for kind, id in ids.items():
        if re.fullmatch(r"\d[.,]\d+E\+?\d+", id, re.IGNORECASE):
            raise UsageError(
                f"{path}, row {row + 1}: a spreadsheet has rounded the id to {cells[kind]}. "
                "Export the file again, or format the column as text before typing the ids."
            )
    if table.columns.keys() & {"canvas", "moodle"} - ids.keys():
        return None
    if not plain(name) and not any(re.fullmatch(r"[\w.@+-]+", id, re.ASCII) for id in ids.values()):
        return None  # An empty row, or a remark under the list.
    details = {kind: _id(" ".join(table.cell(row, at).split()), kind) for kind, at in table.details.items()}
    return Row(name or first, ids, *(details.get(kind, "") for kind in ("section", "group", "team")))


def _id(cell: str, kind: str) -> str:
    """Without what Brightspace and spreadsheets add to it."""
    id = "".join(c for c in unicodedata.normalize("NFKC", cell) if c.isprintable()).strip()
    if kind == "moodle":
        return re.sub(r"\D", "", id)
    if re.fullmatch(r"#[A-Z/0]{3,}[!?]|#N/A", id):  # a spreadsheet's error
        return ""
    id = re.sub(r'^="(.*)"$', r"\1", id).lstrip("#'")
    if re.fullmatch(r"\d{1,3}([,. ]\d{3})+", id):
        return re.sub(r"\D", "", id)
    return "" if id.casefold() in ("-", "n/a", "null", "nan") else re.sub(r"^(\d+)[.,]00?$", r"\1", id)
