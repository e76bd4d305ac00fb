import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from grader.errors import UsageError
from grader.lms.roster import read_tables
from grader.reading.decoding import decode

CLEAN = "学号,姓名\n00300001,学生甲\n00300002,学生乙\n"
PEOPLE = [("00300001", "学生甲"), ("00300002", "学生乙")]


def people(path):
    rows = [row for table in read_tables(path) for row in table.people.values()]
    return list({next(iter(row.ids.values())): row.name for row in rows}.items())


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "gbk", "utf-16")),
        *(CLEAN.replace(",", delimiter) for delimiter in (";", "\t", " , ", "，")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", ",,\n,,\n")),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "机器学习 点名册, 2030 春\n\n" + CLEAN.replace(",", ";") + "任课教师签字：\n合计;2\n",
        CLEAN + CLEAN,
        '序号,姓　名,学号（必填）\n1,学生甲,="00300001"\n2,"学生乙",\'00300002',
        "Name,Student No.\n学生甲,００３００００１\n学生乙,00300002.0",
        "OrgDefinedId,Last Name,First Name,End-of-Line Indicator\n#00300001,学,生甲,#\n#00300002,学,生乙,#",
    ],
)
def test_csv_as_people_save_it(desk, content):
    assert people(desk.file("roster.csv", content)) == PEOPLE


def test_xlsx_with_a_title_a_number_format_and_a_sheet_for_each_section(tmp_path):
    book = Workbook()
    book.active.append(["说明"])
    for id, name in [(300001, "学生甲"), ("00300002", "学生乙")]:
        sheet = book.create_sheet()
        for row in (["点名册"], ["学号", "姓名"], [id, name]):
            sheet.append(row)
        sheet["A3"].number_format = sheet["Z1000000"].number_format = "00000000"
    book.save(tmp_path / "roster.xlsx")
    assert people(tmp_path / "roster.xlsx") == PEOPLE


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no column of student ids"),
        ("00300001,学生甲", "no column of student ids"),
        ("学号,姓名", "lists no students"),
        (CLEAN + "00300001,学生丙", "rows 2 and 4"),
        (CLEAN + "2.03001E+11,学生丙", "row 4: a spreadsheet has rounded"),
        (CLEAN + '00300003,"学生丙', "row 4: a quotation mark"),
        (b"\xd0\xcf\x11\xe0 and so on", "old .xls"),
        (b"PK\x03\x04 cut short", "cannot be read as xlsx"),
    ],
)
def test_an_unusable_roster_names_the_cause(desk, content, cause):
    with pytest.raises(UsageError, match=cause):
        read_tables(desk.file("roster.csv", content))


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.text(), st.sampled_from(["", "# coding: gbk\n"]), st.sampled_from(["utf-8", "utf-8-sig"]))
def test_valid_utf8_always_wins(text, declaration, encoding):
    source = f"{declaration}x = '{text}'"
    assert decode(source.encode(encoding)) == source


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("id,name\n1,学生甲", "gbk"),
        ("def f(x):\n    # 计算熵\n" + "    x += 1\n" * 2000, "gbk"),
        ("x = 1\n" * 700 + "# 自助采样\n" + "x = 1\n" * 2000, "gbk"),
        ("id,name\n1,Schüler Fünf\n2,Élève Deux", "cp1252"),
    ],
    ids=["roster", "early comment", "buried comment", "western"],
)
def test_other_encodings(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
def test_a_moodle_worksheet_is_known_in_any_order_of_columns(tmp_path, order):
    rows = [
        ["Identifier", "Full name", "Status", "Group", "Grade", "Maximum Grade"],
        ["Participant 5", "学生甲", "Submitted", "Team Red", "", "100.00"],
    ]
    path = tmp_path / "worksheet.csv"
    path.write_text("\n".join(",".join(row[order]) for row in rows), "utf-8")
    [row] = read_tables(path)[0].people.values()
    assert (row.ids, row.name, row.group) == ({"moodle": "5"}, "学生甲", "Team Red")
