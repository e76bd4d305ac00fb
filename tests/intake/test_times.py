from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from grader.classroom.stored_results import save_result
from grader.classroom.timestamps import parse_timestamp
from grader.errors import UsageError
from grader.lms.times import read_written_time
from tests.classroom.small_class import enter_mark, grades_of, make_assignment, make_result

HEADERS = {
    "Participant ": "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Online text,Last modified (grade)",
    "参与者": "标识,全名,电子邮件地址,状态,成绩,最高成绩,成绩可以被修改,"
    "最后修改 (作业),在线文本,最后修改 (成绩)",
    "Osallistuja ": "Tunniste,Koko nimi,Sähköposti,Tila,Arviointi,Maksimi,Voi muuttaa,Muokattu (palautus),"
    "Teksti,Muokattu (arvosana)",
}


def worksheet(word, submitted, graded="-"):
    row = f'{word}7,Student 01,s@example.org,x,,"10,00",y,"{submitted}",,"{graded}"'
    return f"{HEADERS[word]}\n{row}\n"


@pytest.mark.parametrize(
    "text",
    [
        "2030-03-01 21:05",
        "2030-03-01T21:05:00",
        "2030/3/1 21:05",
        "2030/3/1 下午9:05",
        "Friday, 1 March 2030, 9:05 PM",
        "Friday, March 1, 2030, 9:05 PM",
        "2030年03月1日 星期五 21:05",
        "2030年 03月 1日(金曜日) 21:05",
        "viernes, 1 de marzo de 2030, 21:05",
        "vendredi 1 mars 2030, 21:05",
        "Freitag, 1. März 2030, 21:05",
        "Thứ Sáu, 1 tháng 3 2030, 9:05 PM",
        "пятница, 1 марта 2030, 21:05",
    ],
)
def test_a_time_in_any_language(text):
    assert read_written_time(text) == datetime(2030, 3, 1, 21, 5)


@pytest.mark.parametrize(
    ("name", "course", "offset"),
    [
        ("EDT", None, "-04:00"),
        ("PST", "America/New_York", "-08:00"),
        ("CEST", "Asia/Shanghai", "+02:00"),
        ("CST", "Asia/Shanghai", "+08:00"),
        ("CST", "America/Chicago", "-06:00"),
        ("CST", "America/New_York", "-06:00"),
        ("CST", None, ""),
        ("+08", None, "+08:00"),
    ],
)
def test_a_timestamps_zone(name, course, offset):
    time = parse_timestamp(f"2030-03-01 10:00:00.000000 {name}".encode(), course and ZoneInfo(course))
    assert time.isoformat() == f"2030-03-01T10:00:00{offset}"


@pytest.mark.parametrize("joint", ["/", " - "])
def test_brightspace_with_the_day_first(desk, joint):
    times = ["28 February, 2030 1022 AM", "1 March, 2030 905 PM", "March 2, 2030 905PM", "3 mars 2030 2105"]
    desk.take(desk.zip({f"501-90 - Student 01 - {time}{joint}x.py": time for time in times}))
    assert desk.texts == {"501": times}
    assert [each.time[5:16] for each in desk.attempts["501"]] == [
        "02-28T10:22",
        *(f"03-0{n}T21:05" for n in "123"),
    ]


@pytest.mark.parametrize("word", HEADERS)
def test_a_worksheet_gives_the_time_of_submission_and_not_of_grading(desk, word):
    download = desk.zip({"Student 01_7_assignsubmission_file/x.py": "a"})
    desk.take(download, roster=worksheet(word, "-", "2030-04-01 10:00"))
    assert desk["7"].time is None
    desk.take(roster=worksheet(word, "Friday, 1 March 2030, 9:05 PM", "2030-04-01 10:00"))
    assert [each.time for each in desk.attempts["7"]] == ["2030-03-01T21:05:00"]


@pytest.mark.parametrize(
    "edit", [('"10,00"', "10"), ("\n参", "\n,,,,,(分)\n参"), ('"-"\n', '"-"\n合计,,,,,20\n')]
)
def test_a_worksheet_that_was_saved_again(desk, edit):
    desk.take(roster=worksheet("参与者", "2030-03-01 10:00").replace(*edit))
    desk.take(desk.zip({"Student 01_7_assignsubmission_file/x.py": "a"}))
    assert desk["7"].time == "2030-03-01T10:00:00"


def test_an_old_worksheet_does_not_time_newer_work(desk):
    roster = worksheet("参与者", "2030-03-01 10:00")
    for text in ("first", "second"):
        desk.take(desk.zip({"Student 01_7_assignsubmission_file/x.py": text}), roster=roster)
    assert [each.time for each in desk.attempts["7"]] == ["2030-03-01T10:00:00", None]


def test_a_sheet_of_times(desk):
    download = desk.zip({"a_101_5001_x.py": "a", "b_102_5002_x.py": "b", "c_103_5003_x.py": "c"})
    rows = "ID,Due,Submitted\n101,1/3/2030 10:00,2/3/2030 10:00\n"
    rows += "102,,13/3/2030 10:00 +08:00\n103,,-\n9,,1/1/2030 1:00"
    desk.take(download, times=rows)
    assert [desk[id].time for id in desk.work] == ["2030-03-02T10:00:00", "2030-03-13T10:00:00+08:00", None]
    assert "9" in desk.notices["times.csv"]
    desk.take(times="ID,Time\n101,2030-03-03 10:00\n101,2030-03-01 10:00")
    assert [each.time for each in desk.attempts["101"]] == ["2030-03-03T10:00:00"]
    assert desk.notices == {}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("id,time\ns1,01/02/2030 10:00", "row 2.*either way round"),
        ("id,time\ns1,2030-03-01", "needs one column of times"),
        ("id,time\ns2,2030-03-01 10:00\ns1,2030-03-01", "row 3.*time of day"),
        ("id,time\ns1,yesterday 10:00", "no date"),
        ("id,time\ns1,2030-02-30 10:00", "no date"),
        ("id,a,b\ns1,2030-03-01 10:00,2030-03-02 10:00", "Submitted"),
        ("id,time\ns9,2030-03-01 10:00", "No id"),
    ],
)
def test_an_unclear_sheet_of_times_changes_nothing(desk, rows, cause):
    with pytest.raises(UsageError, match=cause):
        desk.take(desk.file("s1.py", "a"), times=rows)
    assert desk.work == {}


def test_lateness_costs_points_and_a_later_time_keeps_the_marks(desk, tmp_path):
    assignment = make_assignment(tmp_path)
    desk.folder.settings.write_text('[sums]\ndue = "2030-03-01 20:00 UTC"\nlate_percent_per_day = 10')
    desk.take(desk.zip({"a_LATE_101_5001_x.py": "a", "b_102_5002_x.py": "b"}), assignment="sums")
    for id in ("101", "102"):
        save_result(desk[id], make_result(assignment, written={"why": id}), "graders")
        enter_mark(desk.folder, assignment, id, "why", 5)
    assert [grade.total for grade in grades_of(desk.folder, assignment).values()] == [85, 95]
    desk.take(times="id,time\n101,2030-03-04 10:00", assignment="sums")
    grade = grades_of(desk.folder, assignment)["101"]
    assert (grade.total, grade.outdated, grade.ungraded) == (65, [], [])
