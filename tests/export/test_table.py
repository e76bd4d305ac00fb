import csv

from openpyxl import load_workbook

from grader.classroom.grade import Grade, Part
from grader.reports.table import write_table
from grader.results import Result
from tests.support import FOREST

QUESTION = FOREST.questions[0].id
GRADE = Grade(
    Result(FOREST.name, "007", "graded", 90, name='=1+1,"<b>"\x1b'),
    100,
    total=12.5,
    questions=[Part(QUESTION, {}, 10, None)],
    penalty=2.5,
)


def test_csv_keeps_names_as_text_and_shows_what_is_pending(tmp_path):
    write_table(tmp_path / "points.csv", FOREST, [GRADE])
    with (tmp_path / "points.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert (row["student"], row["name"]) == ("007", '\'=1+1,"<b>" ')
    assert (row["total"], row["penalty"], row[QUESTION], row["pending"]) == ("12.5", "2.5", "", QUESTION)


def test_xlsx_keeps_names_as_text(tmp_path):
    write_table(tmp_path / "points.xlsx", FOREST, [GRADE])
    student, name, _, total, *_ = load_workbook(tmp_path / "points.xlsx").active[2]
    assert (student.value, name.value, name.data_type, total.value) == ("007", '=1+1,"<b>" ', "s", 12.5)
