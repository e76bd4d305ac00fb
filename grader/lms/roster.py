"""The people in a roster, or in an LMS's gradebook export."""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from grader.classroom.people import differ
from grader.errors import UsageError
from grader.lms.sheets import open_book, plain
from grader.lms.worksheet import worksheet_columns, worksheet_details
from grader.texts import say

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
    time: datetime | None = None
    """When they last handed in."""


@dataclass
class Table:
    """One sheet that lists people."""

    path: Path
    title: str
    rows: list[list[str]]
    header: int
    columns: dict[str, int]
    """Where the ids and the names are, by kind."""
    people: dict[int, Row]
    """By row."""
    details: dict[str, int] = field(default_factory=dict)
    """Where the `section`, the `group` and a Moodle worksheet's `team` and `time` are."""

    def cell(self, row: int, column: int) -> str:
        return "".join(self.rows[row][column : column + 1]).strip()


def read_tables(path: Path) -> list[Table]:
    return find_tables(path, open_book(path).sheets)


def find_tables(path: Path, sheets: dict[str, list[list[str]]]) -> list[Table]:
    tables = [table for title, rows in sheets.items() if (table := _table(path, title, rows))]
    if not tables:
        raise UsageError(say("intake.no_ids", path=path))
    if not any(table.people for table in tables):
        raise UsageError(say("intake.no_students", path=path))
    return [table for table in tables if table.people]


def _table(path: Path, title: str, rows: list[list[str]]) -> Table | None:
    # Of a title such as "学号: ..." and the header, the header names more columns.
    headers = {row: _columns(rows, row) for row in range(min(len(rows), 30))}
    headers = {row: columns for row, columns in headers.items() if columns.keys() - _NAMES.keys()}
    if not headers:
        return None
    header = max(headers, key=lambda row: len(headers[row]))
    table = Table(path, title, rows, header, headers[header], {})
    table.details = _headed(rows[header], _DETAILS)
    if "moodle" in table.columns:
        table.details |= worksheet_details(rows[header], rows[header + 1 :], table.columns)
    seen: dict[tuple[str, str], int] = {}
    for row in range(header + 1, len(rows)):
        if person := _person(table, row):
            table.people[row] = person
            for kind, id in list(person.ids.items())[:1]:
                first = seen.setdefault((kind, id), row)
                if differ(table.people[first].name, person.name):
                    raise UsageError(say("intake.id_twice", path=path, first=first + 1, row=row + 1, id=id))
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
    if worksheet := worksheet_columns(rows[row], rows[row + 1 : row + 30], columns):
        return worksheet
    # Alone, a column headed "Student" holds the ids. Our own export is headed so too.
    if "student" in words and not columns.keys() - _NAMES.keys():
        columns = {"id": words.index("student")} | ({"name": words.index("name")} if "name" in words else {})
    return columns


def _spellings(heading: str) -> set[str]:
    """A heading may carry a remark in brackets, or be in two languages."""
    halves = re.split(r"[/\n]|(?<=[\u4e00-\u9fff]) (?=\w\w)", heading[:60])
    return {plain(text) for text in [heading[:60], re.split("[(（]", heading)[0], *halves]}


def _person(table: Table, row: int) -> Row | None:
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
            raise UsageError(say("intake.rounded_id", path=table.path, row=row + 1, id=cells[kind]))
    if table.columns.keys() & {"canvas", "moodle"} - ids.keys():
        return None
    if not plain(name) and not any(re.fullmatch(r"[\w.@+-]+", id, re.ASCII) for id in ids.values()):
        return None  # An empty row, or a remark under the list.
    details = {kind: _id(" ".join(table.cell(row, at).split()), kind) for kind, at in table.details.items()}
    section, group, team = (details.get(kind, "") for kind in ("section", "group", "team"))
    return Row(name or first, ids, section, group, team)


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
