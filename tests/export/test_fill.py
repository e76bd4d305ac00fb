import codecs
import io
import zipfile
from dataclasses import replace

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.styles import Font

from grader.classroom.models import Alias
from grader.errors import UsageError
from grader.lms.export import filled_gradebook
from grader.lms.feedback_zip import zipped
from grader.lms.intake import take_in
from tests.classroom.small_class import enter_mark, hand_in, make_assignment, make_result, person
from tests.export.exporting import chosen_of, remarked, unzipped

CANVAS = "Student,ID,SIS User ID,SIS Login ID,Section"


@pytest.fixture
def forest(tmp_path):
    """Whoever fails `halve` has 87.5 of its 100 points."""
    assignment = make_assignment(tmp_path / "course", add=87.5, halve=2.5)
    (assignment.handout / "sums.ipynb").rename(assignment.handout / "forest.ipynb")
    assignment.handout.rename(assignment.handout.with_name("forest"))
    return replace(assignment, name="forest", title={"en": "Random forests", "zh": "随机森林"})


@pytest.fixture
def student(folder, forest):
    def student(kind="number", id="00300001", name="学生甲", **more_ids):
        entered = person(id, name=name)
        for each, value in {kind: id, **more_ids}.items():
            Alias.objects.create(person=entered, kind=each, value=value)
        hand_in(folder, forest, id, make_result(forest, ["halve"]))

    return student


@pytest.fixture
def fill(tmp_path, folder, forest, student):
    def fill(content, *more_assignments, column=None, **options):
        if not folder.attempts.exists():
            student()
        source = tmp_path / "gradebook.csv"
        source.write_bytes(content.encode() if isinstance(content, str) else content)
        chosen = chosen_of(folder, forest, *more_assignments, term=bool(more_assignments), **options)
        fill.export = filled_gradebook(chosen, source, column)
        return fill.export.content.decode() if isinstance(content, str) else fill.export.content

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
        ('Id,Name,Status,Grade,Scale\nParticipant 7,学生甲,,,"Fail\nPass"', None, "on a scale"),
        ("Id,Name,Status,Grade,Max\nParticipant 7,学生甲,,,10.00", "Status", "only from the column Grade"),
        ("ID,forest\n7,", None, "this class's gradebook"),
        ("ID,forest,Max points\n00300001,,1.000", None, "plain number"),
    ],
)
def test_nothing_is_guessed(fill, content, column, cause):
    with pytest.raises(UsageError, match=cause):
        fill(content, column=column)


def test_a_named_column_is_filled_and_replacements_are_reported(fill):
    template = CANVAS + ",HW 1 (5),HW 10 (6)\n学生甲,9,00300001,a,1,{},2"
    assert fill(template.format(1), column="hw 1") == template.format(87.5)
    assert remarked(fill.export, "Replaced") == ["00300001 学生甲 (1)"]


@pytest.mark.parametrize(
    ("header", "row", "points"),
    [
        (
            "Identificador,Nombre completo,Estado,Calificación,Calificación máxima,Puede ser cambiada",
            'Participante7,学生甲,Enviado,{},"10,00",Sí',
            '"8,75"',
        ),
        ("Identifiant;Nom complet;Statut;Note;Note maximale", "Participant7;学生甲;Remis;{};20,00", "17,5"),
        (
            "識別碼,全名,學號,狀態,成績,最高成績,成績可以被更改",
            "參與者7,學生甲,00300001,已繳交,{},10.00,是",
            "8.75",
        ),
        ("Định danh,Tên đầy đủ,Trạng thái,Điểm,Điểm tối đa", 'Người tham gia7,学生甲,x,{},"10,00"', '"8,75"'),
        (
            "ID,Name,Status,Gruppe,Bewerter/in,Wertung,Höchstwert,Änderbar,Abgabe,Text,Bewertet,Kommentar",
            "Teilnehmer/in7,学生甲,Abgegeben,2,,{},40,Ja,-,5,-,3",
            "35",
        ),
    ],
)
def test_a_moodle_worksheet_is_scaled_in_any_language(fill, student, header, row, points):
    student(moodle="7")
    assert fill(f"{header}\n{row.format('')}\n") == f"{header}\n{row.format(points)}\n"


def test_a_worksheet_with_a_note_among_its_grades_is_still_scaled(fill, student):
    student(moodle="7")
    template = "Identificador,Nombre,Estado,Calificación,Tope\nParticipante7,学生甲,Enviado,{},10.00"
    assert fill(template.format("ver")) == template.format(8.75)


def test_extra_credit_is_cut_to_the_maximum_only_for_moodle(fill, student, folder, forest):
    student(moodle="7")
    enter_mark(folder, forest, "00300001", "add", extra_credit=22.5)
    worksheet = "Identifier,Full name,Status,Grade,Maximum Grade\nParticipant 7,学生甲,Submitted,{},10.00"
    assert fill(worksheet.format("")) == worksheet.format(10)
    assert remarked(fill.export, "Moodle skips") == ["00300001 学生甲 (11)"]
    assert fill("ID,Score / 10\n00300001,").endswith(",11")


def test_anonymous_grading_is_refused_with_what_to_do(folder, forest, tmp_path):
    download, gradebook = tmp_path / "download.zip", tmp_path / "gradebook.csv"
    download.write_bytes(zipped([("anon_aB3xy_55000001_forest.py", "x = 1")]))
    gradebook.write_text(CANVAS + ",Forest (5)\n学生甲,101,7,a,1,")
    take_in(folder, forest, [download], gradebook)
    with pytest.raises(UsageError, match="Turn off anonymous grading"):
        filled_gradebook(chosen_of(folder, forest), gradebook)
    assert [grade.total for grade in chosen_of(folder, forest, zeros=True).graded[0][1]] == [None]


def test_a_canvas_id_matches_only_canvas_ids(fill, student):
    student("canvas", "101")
    template = CANVAS + ",Forest (5)\n学生乙,8,101,b,1,\n学生甲,101,7,a,1,{}"
    assert fill(template.format("")) == template.format(87.5)


def test_the_rosters_other_ids_match(fill, student):
    student("canvas", "101", "", number="00300001")
    assert fill("学号,成绩\n00300001,\n") == "学号,成绩\n00300001,87.5\n"


def test_names_match_only_where_ids_cannot_and_nobody_shares_them(fill, student):
    template = (
        "学号,姓名,成绩\n1,学生甲,{}\n2,学生乙,\n3,学生乙,\n4,学生丙,\n5,学生丁,\n6,学生戊,\n7,学生己,\n"
        "00300006,学生庚,\n00300007,学生辛,\n"
    )
    student("brightspace", "501", "甲 学生")
    student("brightspace", "502", "学生乙")
    student("brightspace", "503", "学生丙")
    student("brightspace", "504", "学生丙")
    student("number", "00300009", "学生丁")
    student("number", "6", "学生己")  # of another section's list, which also numbers from 1
    student("number", "00300006", "学生辛")
    assert fill(template.format("")) == template.format(87.5)
    assert remarked(fill.export, "Matched by name") == ["501 甲 学生"]
    assert {each.split()[0] for each in remarked(fill.export, "ambiguous")} == {
        "00300006",
        "502",
        "503",
        "504",
    }
    assert remarked(fill.export, "no row for them") == ["00300009 学生丁", "6 学生己"]


def test_a_zero_never_replaces_what_the_gradebook_holds(fill):
    for id in ("s2", "s3"):
        Alias.objects.create(person=person(id, listed=True), kind="id", value=id)
    template = "ID,forest\n00300001,{}\ns2,{}\ns3,EX\ns4,\n"
    assert fill(template.format("", "")) == template.format(87.5, "")
    assert fill(template.format("", ""), zeros=True) == template.format(87.5, 0)
    assert remarked(fill.export, "Not given 0") == ["s3 (EX)"]
    assert remarked(fill.export, "Rows left") == ["s4"]


def test_the_term_fills_each_column_that_is_named_after_an_assignment(fill, student, folder, forest):
    student()
    sums = replace(forest, name="sums", title={"en": "Sums"}, order=2)
    hand_in(folder, sums, "00300001", make_result(sums))
    assert fill("学号,Sums / 10,随机森林\n00300001,,", sums).endswith("00300001,9,87.5")
    assert fill("学号\n00300001\n2\n", sums) == "学号,forest,sums\n00300001,87.5,90\n2\n"
    assert fill("学号,Quiz,forest\n00300001,,", sums).endswith("00300001,,87.5")
    assert remarked(fill.export, "sums: Not written") == []
    with pytest.raises(UsageError, match="fits both forest and sums"):
        fill("学号,Sums and forest\n00300001,", sums)
    with pytest.raises(UsageError, match="worksheet has the column of one assignment"):
        fill("Id,Name,Status,Grade,Max\nParticipant 7,学生甲,,,10.00", sums)


def saved(book):
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def test_a_workbook_keeps_its_formatting_formulas_and_sheets(fill):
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
    filled = load_workbook(io.BytesIO(fill(saved(book))))
    sheet = filled.active
    assert list(sheet.values)[2:] == [(300001, "=1+1", 87.5, "=C3/2"), (300002, "学生乙", None, None)]
    assert (sheet["A3"].number_format, sheet["B3"].data_type, sheet["D3"].data_type) == ("00000000", "s", "f")
    assert sheet["C3"].font.bold and sheet.column_dimensions["B"].width == 33
    assert str(sheet.merged_cells) == "A1:D1" and filled["说明"]["A1"].value == "kept"
    assert fill.export.name == "gradebook-filled.xlsx"
    with pytest.raises(UsageError, match="formula in row 3"):
        fill(saved(book), column="总评")


def test_a_workbook_keeps_what_openpyxl_cannot_read_and_no_stale_result(fill):
    drop_down = (
        '<extLst><ext xmlns:x14="http://schemas.microsoft.com/office/spreadsheetml/2009/9/main" uri="{CCE6}">'
        '<x14:dataValidations count="1"><x14:dataValidation type="list" prompt="a&#10;b"/>'
        "</x14:dataValidations></ext></extLst>"
    )
    book = Workbook()
    for row in (["学号", "备注"], ["00300001"]):
        book.active.append(row)
    book.active.column_dimensions["C"].font = Font(bold=True)
    book.create_sheet("Summary").append(["=SUM(Sheet!C:C)"])
    parts = unzipped(saved(book)) | {"xl/drawings/shape.xml": b"<shape/>"}
    first, second = "xl/worksheets/sheet1.xml", "xl/worksheets/sheet2.xml"
    parts[first] = parts[first].replace(b"</worksheet>", f"{drop_down}</worksheet>".encode())
    parts[second] = parts[second].replace(b"<v></v>", b"<v>0</v>").replace(b"<v/>", b"<v>0</v>")
    assert b"<v>0</v>" in parts[second]
    source = io.BytesIO()
    with zipfile.ZipFile(source, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)

    content = fill(source.getvalue())
    after = unzipped(content)
    assert {name for name in parts if after[name] != parts[name]} == {first, second}
    assert drop_down.encode() in after[first]
    assert b"<f>SUM(Sheet!C:C)</f></c>" in after[second]
    with pytest.warns(UserWarning, match="extension is not supported"):
        sheet = load_workbook(io.BytesIO(content)).active
    assert (
        list(sheet.values) == [("学号", "备注", "forest"), ("00300001", None, 87.5)] and sheet["C2"].font.bold
    )
