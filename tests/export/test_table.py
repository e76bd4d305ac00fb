import io
import zipfile
from dataclasses import replace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from openpyxl import load_workbook

from grader.classroom.models import AssignmentState, Unassigned
from grader.errors import UsageError
from grader.lms.export import feedback_archive, points_table
from grader.lms.own_exports import require_replaceable
from grader.results import Result
from tests.classroom.small_class import hand_in, make_result, person
from tests.export.exporting import chosen_of, remarked, rows_of

SETTINGS = """
[sums]
due = "2020-03-01 12:00 UTC"
late_percent_per_day = 2.5
extensions.excused = "2999-01-01"
"""


@pytest.fixture
def folder(open_folder, assignment):
    open_folder.settings.write_text(SETTINGS)
    person("007", name='=1+1,"<b>"\x1b', section="A", listed=True)
    late = make_result(assignment, ["add"], written={"why": "Because."})
    hand_in(open_folder, assignment, "007", late, time="2020-03-01T13:00:00")
    hand_in(open_folder, assignment, "broken", Result("sums", "unreadable", 90))
    hand_in(open_folder, assignment, "waiting", None)
    for student in ("absent", "excused", "nameless"):
        person(student, section="B", listed=True)
    Unassigned.objects.create(assignment="sums", path="hw.ipynb", facts={}, reason={}).likely.add(
        person("nameless")
    )
    return open_folder


@pytest.fixture
def second(folder, assignment):
    AssignmentState.objects.create(name="sums")
    second = replace(assignment, name="second", order=2)
    hand_in(folder, second, ["007", "absent"], make_result(second))
    return second


def totals(export):
    return {student: row["total"] for student, row in rows_of(export.content).items() if row["total"]}


def test_csv_keeps_names_as_text_and_shows_what_is_pending(folder, assignment):
    row = rows_of(points_table(chosen_of(folder, assignment)).content)["007"]
    assert (row["name"], row["add"], row["halve"]) == ('\'=1+1,"<b>" ', "0", "50")
    assert (row["total"], row["penalty"], row["why"], row["pending"]) == ("47.5", "2.5", "", "why")


def test_xlsx_keeps_names_as_text(folder, assignment):
    content = points_table(chosen_of(folder, assignment), ".xlsx").content
    student, name, _, total, *_ = load_workbook(io.BytesIO(content)).active[2]
    assert (student.value, name.value, name.data_type, total.value) == ("007", '=1+1,"<b>" ', "s", 47.5)


def test_an_export_says_whose_grade_is_not_plain(folder, assignment):
    export = points_table(chosen_of(folder, assignment))
    assert totals(export) == {"007": "47.5"}
    assert remarked(export, "nobody's yet") == ["hw.ipynb (nameless?)"]
    assert remarked(export, "not yet graded") == ["waiting"]
    assert remarked(export, "Unreadable") == ["broken"]
    assert remarked(export, "Missing") == ["absent", "excused", "nameless"]
    assert remarked(export, "penalty") == [f"{person('007')} (-2.5)"]
    assert remarked(export, folder.command("mark sums")) == [str(person("007"))]


def test_zeros_go_only_to_those_who_surely_handed_in_nothing(folder, assignment):
    export = points_table(chosen_of(folder, assignment, zeros=True))
    assert totals(export) == {"007": "47.5", "absent": "0"}
    assert remarked(export, "and given 0") == ["absent"]
    assert remarked(export, "not given 0") == ["excused", "nameless"]


def test_a_section_has_only_its_own_people_and_files(folder, assignment):
    export = points_table(chosen_of(folder, assignment, section="a"))
    assert list(rows_of(export.content)) == ["007"] and remarked(export, "nobody's yet") is None
    with pytest.raises(UsageError, match=r"no section C\. It has: A, B"):
        chosen_of(folder, assignment, section="C")


def test_the_terms_table(folder, assignment, second):
    export = points_table(chosen_of(folder, second, assignment, term=True))
    rows = rows_of(export.content)
    assert list(rows["007"].items())[2:] == [
        ("section", "A"), ("sums", "47.5"), ("second", "90"), ("total", "137.5"), ("max_total", "200"),
        ("pending", "sums"),
    ]  # fmt: skip
    assert (rows["absent"]["sums"], rows["absent"]["total"], rows["excused"]["total"]) == ("", "90", "")
    assert remarked(export, "second: Missing") == ["excused", "nameless"]
    assert remarked(points_table(chosen_of(folder, assignment, term=True)), "no longer has") == ["second"]


def test_the_terms_table_asks_the_record_no_more_often_for_more_students(folder, assignment, second):
    def queries():
        with CaptureQueriesContext(connection) as asked:
            points_table(chosen_of(folder, assignment, second, term=True, zeros=True))
        return len(asked)

    few = queries()
    for number in range(10):
        hand_in(folder, second, f"s{number}", make_result(second))
    assert queries() == few


@pytest.mark.parametrize("ending", [".csv", ".xlsx", ".zip"])
@pytest.mark.parametrize("term", [False, True])
def test_our_own_export_may_be_replaced(folder, assignment, second, tmp_path, ending, term):
    chosen, path = chosen_of(folder, assignment, second, term=term, zeros=True), tmp_path / f"out{ending}"
    path.write_bytes((feedback_archive(chosen) if ending == ".zip" else points_table(chosen, ending)).content)
    require_replaceable(path)
    path.write_bytes(b"\xd0\xcf\x11\xe0 something else")
    with pytest.raises(UsageError, match="exists"):
        require_replaceable(path)


OLD_TABLE = "\ufeffstudent,name,status,total,max_total,a,b,penalty,pending\r\n1,,graded,5,9,4,2,1,\r\n"
OLD_PAGE = (
    """<!doctype html><meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src"""
)


def test_a_table_of_version_0_1_is_ours_until_the_instructor_adds_to_it(tmp_path):
    path = tmp_path / "grades.csv"
    path.write_text(OLD_TABLE)
    require_replaceable(path)
    for theirs in (
        "Student,ID,Forest (7)\nStudent 01,101,\n",
        OLD_TABLE.replace("pending", "pending,remark"),
        OLD_TABLE.replace("a,b", "a,remark,b").replace("4,2", "4,ill,2"),
        OLD_TABLE.replace("graded,5", "graded,8"),
    ):
        path.write_text(theirs)
        with pytest.raises(UsageError, match="--fill"):
            require_replaceable(path)


def test_feedback_of_version_0_1_is_ours_and_a_download_is_not(tmp_path):
    path = tmp_path / "feedback.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("101_sums.html", OLD_PAGE)
    require_replaceable(path)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("student_102_5002_sums.html", "<html>My work")
    with pytest.raises(UsageError, match="no feedback of grader's"):
        require_replaceable(path)
