"""Which column of an instructor's gradebook takes the points, and out of how many."""

import re
import unicodedata
from dataclasses import dataclass

from grader.course.model import Assignment
from grader.errors import UsageError
from grader.lms.roster import Table
from grader.lms.sheets import plain
from grader.texts import say

_AMOUNT = r"(\d[\d.,]*)"
# How each LMS heads a column of grades.
_LMS_HEADINGS = [
    re.compile(r"(.+?) ?\[[^\[]*\] ?\|\d+|(.+?) ?\|\d+"),  # Blackboard
    re.compile(r"(.+) Points Grade(?: <.*>)?"),  # Brightspace
    re.compile(r"(?:Assignment|作业) ?: ?(.+) \((?:Real|实际|分数)\)"),  # Moodle's gradebook
]
_WORKSHEET_NUMBER = re.compile(r"\d{1,6}([.,]\d{1,5})?")
_CANVAS_HEADING = re.compile(r"(.+) \(\d+\)")
_MAXIMUM_IN_HEADING = re.compile(
    rf"\[[^\[\d]*{_AMOUNT}[^\[]*\] ?\||(?:MaxPoints:|满分:?|out of|\bmax\.?:?|(?<!\d)/) ?{_AMOUNT}"
    rf"|\( ?{_AMOUNT} ?(?:分|pts|points|marks) ?\)|(百分制|\(%\))",
    re.IGNORECASE,
)
_GRADE = re.compile(r"(作业)?(成绩|分数|得分|评分)|grade|score|points|marks?|bewertung|note|calificación")
_MAXIMUM = re.compile(
    r"max(imum)?(grade|points|score)|pointspossible|outof|最高(成绩|分数?)|满分|bestwertung"
)
_NOT_FOR_POINTS = re.compile(
    r"|no|section|class|group|major|status|notes?|remarks?|comments?|endoflineindicator"
    r"|序号|班级|专业|学院|院系|年级|性别|备注|评语|签名"
)


@dataclass(frozen=True)
class Column:
    index: int
    heading: str
    maximum: float | None = None
    is_new: bool = False


def choose_column(
    table: Table, assignment: Assignment, wanted: str | None, *, by_title_only: bool = False
) -> Column:
    """The one column that fits. Raises UsageError, with the choices, where there is none or several."""
    headings = _headings(table)
    if "moodle" in table.columns and (column := _worksheet_column(table, headings)):
        if wanted and plain(wanted) != plain(column.heading):
            raise UsageError(say("export.moodles_column", column=column.heading))
        return column
    free = {index: heading for index, heading in headings.items() if index not in table.columns.values()}
    patterns = [_CANVAS_HEADING] if "canvas" in table.columns else _LMS_HEADINGS
    of_lms = {
        index: match[match.lastindex or 0]
        for index, heading in free.items()
        for pattern in patterns
        if (match := pattern.fullmatch(heading))
    }
    by_hand = {
        index: re.sub(r"\([^(]*\)$", "", _MAXIMUM_IN_HEADING.sub("", heading))
        for index, heading in free.items()
        if not _MAXIMUM.fullmatch(plain(heading))
        and ("moodle" in table.columns or not _NOT_FOR_POINTS.fullmatch(plain(heading)))
    }
    # An LMS would not import a column that it did not make.
    only_its_own = "canvas" in table.columns or "endoflineindicator" in map(plain, headings.values())
    titles = of_lms if of_lms or only_its_own else by_hand
    if wanted:
        fitting = [index for index in free if free[index] == _tidy(wanted)] or _titled(titles, [wanted])
    else:
        fitting = _titled(titles, [assignment.name, *assignment.title.values()])
        if not (fitting or by_title_only):
            fitting = _unmistakable(table, titles, bool(of_lms))
    if len(fitting) == 1:
        return Column(fitting[0], headings[fitting[0]], _maximum(table, fitting[0], headings[fitting[0]]))
    if not titles and not fitting:
        if only_its_own or "moodle" in table.columns:
            raise UsageError(say("export.no_grade_column"))
        width = max(len(table.rows[row]) for row in [table.header, *table.people])
        return Column(width, wanted or assignment.name, is_new=True)
    choices = "".join(f"\n  {headings[index]}" for index in fitting or titles)
    problem = say(
        "export.no_such_column" if wanted and not fitting else "export.unclear_column", column=wanted
    )
    raise UsageError(say("export.choose_column", problem=problem, choices=choices))


def _worksheet_column(table: Table, headings: dict[int, str]) -> Column | None:
    """Moodle translates its headings. The grade stands before its maximum, which is alike in every row."""
    for index in reversed(range(2, len(headings) - 1)):
        grades, following = ({table.cell(row, at) for row in table.people} for at in (index, index + 1))
        if len(following) > 1:
            continue
        (maximum,) = following
        if _WORKSHEET_NUMBER.fullmatch(maximum) and all(map(_WORKSHEET_NUMBER.fullmatch, grades - {""})):
            return Column(index, headings[index], float(maximum.replace(",", ".")) or None)
        if "\n" in maximum and grades <= {"", *maximum.splitlines()}:
            raise UsageError(say("export.on_a_scale"))
    return None


def _headings(table: Table) -> dict[int, str]:
    """A teacher's header often has two rows, with 平时成绩 merged over 作业1 and 作业2."""
    headings = {index: _tidy(cell) for index, cell in enumerate(table.rows[table.header])}
    below = table.header + 1
    is_header = not any(table.cell(below, column) for column in table.columns.values())
    if is_header and "canvas" not in table.columns:
        cells = enumerate(map(_tidy, table.rows[below]))
        headings |= {index: cell for index, cell in cells if re.search(r"[^\W\d]", cell)}
    return headings


def _tidy(heading: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", heading).split())[:300]


def _titled(titles: dict[int, str], names: list[str]) -> list[int]:
    """The columns with one of the names as their title, else within it: "HW 1" is not within "HW 10"."""
    names = [plain(name) for name in names if plain(name)]
    within = re.compile("|".join(rf"{re.escape(name)}(?!(?<=\d)\d)" for name in names) or "(?!)")
    exact = [index for index, title in titles.items() if plain(title) in names]
    return exact or [index for index, title in titles.items() if within.search(plain(title))]


def _unmistakable(table: Table, titles: dict[int, str], of_lms: bool) -> list[int]:
    """A column that is not named after the assignment may be another's, so it has to be empty."""
    called_grade = [index for index, title in titles.items() if _GRADE.fullmatch(plain(title))]
    if "moodle" in table.columns:  # A worksheet is of one assignment.
        return called_grade
    empty = {index for index in titles if all(table.cell(row, index) in ("", "-") for row in table.people)}
    only = list(titles) if of_lms or not called_grade else called_grade
    return only if len(only) == 1 and only[0] in empty else []


def _maximum(table: Table, index: int, heading: str) -> float | None:
    # Canvas translates the label of its "Points Possible" row, the only one of numbers above the students.
    above = range(table.header + 1, min(table.people, default=0)) if "canvas" in table.columns else ()
    stated = [
        table.cell(row, index)
        for row, cells in enumerate(table.rows)
        if row != table.header and row not in table.people and re.search(r"\d", table.cell(row, index))
        if row in above or any(_MAXIMUM.fullmatch(plain(cell)) for cell in cells)
    ]
    match = _MAXIMUM_IN_HEADING.search(heading)
    if match and "canvas" not in table.columns:
        stated.append("100" if match[4] else match[match.lastindex or 0])
    for column, other in enumerate(table.rows[table.header]):
        cells = [table.cell(row, column) for row in table.people]
        if _MAXIMUM.fullmatch(plain(other)):
            stated += cells
        elif "moodle" in table.columns and column == index + 1:  # in a worksheet that has been edited
            stated += filter(_WORKSHEET_NUMBER.fullmatch, cells)
    maxima = {_amount(text) for text in stated if text} - {0}
    if len(maxima) > 1:
        listed = ", ".join(f"{maximum:g}" for maximum in sorted(maxima)[:3])
        raise UsageError(say("export.several_maxima", column=heading, maxima=listed))
    return maxima.pop() if maxima else None


def _amount(text: str) -> float:
    match = re.fullmatch(
        r"\D{0,2}?(\d+|\d{1,3}(?:[., ]\d{3})+(?=[.,]))(?:[.,](\d\d?|\d{4,}))?[^\d]*", _tidy(text)
    )
    if not match:
        raise UsageError(say("export.bad_maximum", text=text))
    return float(re.sub(r"\D", "", match[1]) + "." + (match[2] or "0"))
