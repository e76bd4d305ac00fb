import codecs
from pathlib import Path

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.styles import Font

from grader.course.model import Assignment, Question
from grader.errors import UsageError
from grader.lms.gradebook import fill_gradebook
from grader.lms.people import Author, Person
from grader.lms.record import Attempt, Student

TITLE = {"en": "Random forests", "zh": "随机森林"}
FOREST = Assignment("forest", Path(), 1, TITLE, ("en",), (), (Question("why", {}, 100),), (), {}, {})
CANVAS = "Student,ID,SIS User ID,SIS Login ID,Section"


def student(kind="number", id="00300001", name="学生甲", person=None):
    return Student(Author(kind, id, name), person, [Attempt("", "")])


@pytest.fixture
def fill(tmp_path):
    def fill(content, *students, column=None):
        source, target = tmp_path / "gradebook.csv", tmp_path / "filled.csv"
        source.write_bytes(content.encode() if isinstance(content, str) else content)
        by_id = {each.author.id: each for each in students or [student()]}
        fill.report = fill_gradebook(source, target, FOREST, by_id, dict.fromkeys(by_id, 87.5), column)
        return target.read_bytes().decode() if isinstance(content, str) else target.read_bytes()

    return fill


@pytest.mark.parametrize(
    ("template", "before", "after"),
    [
        ("学号,姓名,成绩\n00300001,学生甲,{}\n00300002,学生乙,\n", "", "87.5"),
        ('名册\r\n\r\n学号;备注;"作业 1"\r\n300001;"a;""b""\nc";{}', "", "87.5"),
        ("学号,姓名,成绩\n00300001,学生甲{}\n", "", ",87.5"),
        ('"Username","HW [Total Pts: 20 Score] |77"\n"00300001",{}\n', '""', '"17.5"'),
        ("Username\tA [总分: 1000 分数] |7\n00300001\t{}\n", "", "875"),
        ("ID;Quiz;Random Forests\n00300001;7,5;{}\n", "1", "87,5"),
        ("学号,决策树,随机森林（满分10）,总评\n00300001,9,{},=B2+C2\n", "", "8.75"),
        ("Forest (2),Section,SIS User ID,ID,Student\n20,,,,Mögliche Punkte\n{},1,00300001,9,A", "", "17.5"),
        ("学号,姓名,成绩,\n,,决策树,随机森林\n00300001,学生甲,,{}\n", "", "87.5"),
        ("ID,Score / 40\n00300001,{}\n", "", "35"),
        ("学号,姓名,成绩\n满分,,50\n00300001,学生甲,{}\n", "", "43.75"),
        (
            CANVAS + ",Quiz (1),Forest (2)\n Points Possible,,,,,5,10.00\n学生甲,9,00300001,a,1,3,{}\n",
            "",
            "8.75",
        ),
        (
            "OrgDefinedId,A Points Grade <Numeric MaxPoints:8>,End-of-Line Indicator\n#00300001,{},#",
            "",
            "7",
        ),
        ("识别码,全名,学号,状态,成绩,最高成绩\n参与者7,学生甲,00300001,已提交,{},50.00\n", "3", "43.75"),
    ],
)
def test_only_the_students_cell_changes(fill, template, before, after):
    assert fill(template.format(before)) == template.format(after)


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "gbk"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
    ],
)
def test_the_encoding_stays(fill, mark, encoding):
    text = "学号,姓名,成绩\r\n00300001,学生甲,"
    assert fill(mark + text.encode(encoding)) == mark + f"{text}87.5".encode(encoding)


def test_a_bare_list_gets_a_column(fill):
    assert (
        fill("学号,姓名\n00300001,学生甲\n2,学生乙\n") == "学号,姓名,forest\n00300001,学生甲,87.5\n2,学生乙\n"
    )


@pytest.mark.parametrize(
    ("content", "column", "cause"),
    [
        ("ID,HW 1,HW 2\n00300001,,", None, "--column.*\n  HW 1\n  HW 2"),
        ("ID,Score\n00300001,55", None, "--column"),
        ("ID,HW 10\n00300001,", "HW 1", "No column is called HW 1"),
        (CANVAS + ",Current Score\n学生甲,9,00300001,a,1,", None, "Add the assignment"),
        ("ID,forest\n00300001,=1+1", None, "formula"),
        ("ID,forest\n7,", None, "this class's gradebook"),
        ("ID,forest,Max points\n00300001,,1.000", None, "plain number"),
    ],
)
def test_nothing_is_guessed(fill, tmp_path, content, column, cause):
    with pytest.raises(UsageError, match=cause):
        fill(content, column=column)
    assert not (tmp_path / "filled.csv").exists()


def test_a_named_column_is_filled_and_replacements_are_reported(fill):
    template = CANVAS + ",HW 1 (5),HW 10 (6)\n学生甲,9,00300001,a,1,{},2"
    assert fill(template.format(1), column="hw 1") == template.format(87.5)
    assert fill.report.overwritten == ["00300001 (was 1)"]


def test_a_canvas_id_matches_only_canvas_ids(fill):
    template = CANVAS + ",Forest (5)\n学生乙,8,101,b,1,\n学生甲,101,7,a,1,{}"
    assert fill(template.format(""), student("canvas", "101")) == template.format(87.5)


def test_the_rosters_other_ids_match(fill):
    linked = student("canvas", "101", "", Person("学生甲", {"canvas": "101", "number": "00300001"}))
    assert fill("学号,成绩\n00300001,\n", linked) == "学号,成绩\n00300001,87.5\n"


def test_names_match_only_where_ids_cannot_and_nobody_shares_them(fill):
    template = (
        "学号,姓名,成绩\n1,学生甲,{}\n2,学生乙,\n3,学生乙,\n4,学生丙,\n5,学生丁,\n6,学生戊,\n7,学生己,\n"
    )
    students = [
        student("brightspace", "501", "甲 学生"),
        student("brightspace", "502", "学生乙"),
        student("brightspace", "503", "学生丙"),
        student("brightspace", "504", "学生丙"),
        student("number", "00300009", "学生丁"),
        student("number", "6", "学生己"),
    ]
    assert fill(template.format(""), *students) == template.format(87.5)
    assert fill.report.by_name == ["501"]
    assert sorted(fill.report.ambiguous) == ["502", "503", "504", "6"]
    assert fill.report.without_row == ["00300009"]


def test_a_workbook_keeps_its_formatting_formulas_and_sheets(tmp_path):
    book = Workbook()
    sheet = book.active
    for row in (
        ["成绩册"],
        ["学号", "姓名", "成绩", "总评"],
        [300001, "=1+1", None, "=C3/2"],
        [300002, "学生乙"],
    ):
        sheet.append(row)
    sheet.merge_cells("A1:D1")
    sheet["A3"].number_format, sheet["B3"].data_type, sheet["C3"].font = "00000000", "s", Font(bold=True)
    sheet.column_dimensions["B"].width = 33
    book.create_sheet("说明").append(["kept"])
    source, target = tmp_path / "sheet.xlsx", tmp_path / "filled.xlsx"
    book.save(source)
    arguments = FOREST, {"00300001": student()}, {"00300001": 87.5}, None
    with pytest.raises(UsageError, match=r"ends in \.xlsx"):
        fill_gradebook(source, tmp_path / "filled.csv", *arguments)
    fill_gradebook(source, target, *arguments)
    filled = load_workbook(target)
    sheet = filled.active
    assert list(sheet.values)[2:] == [(300001, "=1+1", 87.5, "=C3/2"), (300002, "学生乙", None, None)]
    assert (sheet["A3"].number_format, sheet["B3"].data_type, sheet["D3"].data_type) == ("00000000", "s", "f")
    assert sheet["C3"].font.bold and sheet.column_dimensions["B"].width == 33
    assert str(sheet.merged_cells) == "A1:D1" and filled["说明"]["A1"].value == "kept"
