import re
from datetime import UTC, datetime

import pytest

from grader.classroom.attempts import decide
from grader.classroom.models import Alias, Attempt
from grader.classroom.settings import TEMPLATE, read_settings
from grader.errors import UsageError
from tests.classroom.small_class import grades_of, hand_in, make_result, person

SHANGHAI = '[sums]\ndue = "2030-03-01 12:00"\ntime_zone = "Asia/Shanghai"\nlate_percent_per_day = 10\n'


def grade_at(folder, assignment, settings, time, failing=(), **facts):
    """The grade of a student whose only attempt that counts is this one."""
    folder.settings.write_text(settings, "utf-8")
    for earlier in Attempt.objects.all():
        decide(earlier, "exclude")
    hand_in(folder, assignment, "s1", make_result(assignment, failing), time=time, **facts)
    return grades_of(folder, assignment)["s1"]


@pytest.mark.parametrize(
    ("extra", "submitted_at", "penalty"),
    [
        ("", "2030-03-01T04:00:00+00:00", 0),
        ("", "2030-03-01T04:00:01+00:00", 10),
        ("", "2030-03-01T12:00:00", 0),
        ("", "2030-03-01T12:00:01", 10),
        ("", "2030-03-02T12:00:00", 10),
        ("", "2030-03-02T12:00:01", 20),
        ("", "2031-01-01T00:00:00", 90),
        ("late_percent_max = 25", "2031-01-01T00:00:00", 25),
        ("grace_minutes = 15", "2030-03-01T12:15:00", 0),
        ("grace_minutes = 15", "2030-03-01T12:15:01", 10),
        ('[sums.extensions]\ns1 = "2 days"', "2030-03-03T12:00:00", 0),
        ('[sums.extensions]\ns1 = "36小时"', "2030-03-03T00:00:01", 10),
        ('[sums.extensions]\ns1 = "2030-03-03"', "2030-03-03T23:59:59", 0),
        ('[sums.extensions]\ns1 = "2030-02-01"', "2030-03-01T11:00:00", 0),
        ('[sums.extensions]\ns2 = "2 days"', "2030-03-03T12:00:00", 20),
    ],
)
def test_penalty(folder, assignment, extra, submitted_at, penalty):
    grade = grade_at(folder, assignment, SHANGHAI + extra, submitted_at)
    assert (grade.penalty, grade.total) == (penalty, 90 - penalty)


def test_the_penalty_is_a_share_of_the_full_points_and_is_explained(folder, assignment):
    grade = grade_at(folder, assignment, SHANGHAI, "2030-03-02T14:30:00", failing=["halve"])
    assert grade.total == 40 - 20
    assert "1 d 2 h 30 min after the due date (2030-03-01 12:00 Asia/Shanghai)" in grade.lateness["en"]
    assert "扣 20 分" in grade.lateness["zh"]


def test_no_time_costs_nothing_and_says_so(folder, assignment):
    grade = grade_at(folder, assignment, SHANGHAI, None)
    assert grade.total == 90
    assert "no submission time" in grade.lateness["en"]


@pytest.mark.parametrize(
    ("due", "time", "penalty"),
    [
        ("2030-11-02 20:00", "2030-11-03T19:30:00-05:00", 10),  # 24.5 hours, as the clocks went back
        ("2030-11-02 20:00", "2030-11-03T20:00:01", 20),
        ("2030-03-09 12:00", "2030-03-10T12:00:00", 10),
        ("2030-03-09 12:00", "2030-03-10T16:00:01+00:00", 20),
        ("2030-11-03 01:30", "2030-11-03T01:10:00-05:00", 10),  # the hour that comes twice
    ],
)
def test_days_follow_the_courses_clock(folder, assignment, due, time, penalty):
    settings = SHANGHAI.replace("2030-03-01 12:00", due).replace("Asia/Shanghai", "America/New_York")
    assert grade_at(folder, assignment, settings, time).penalty == penalty


@pytest.mark.parametrize(
    ("extra", "penalty"), [("", 10), ("grace_minutes = 5", 0), ('[sums.extensions]\ns1 = "1 hour"', 0)]
)
def test_work_that_the_lms_calls_late_loses_the_least_that_it_can(folder, assignment, extra, penalty):
    grade = grade_at(folder, assignment, SHANGHAI + extra, None, late=True)
    assert grade.penalty == penalty
    assert "calls this late" in grade.lateness["en"]


@pytest.mark.parametrize("id", ["S1", "0020300001", "20300001", "AB12", " ab12 "])
def test_an_extension_works_under_any_of_a_persons_ids(folder, assignment, id):
    for kind, value in {"number": "020300001", "username": "Ab12"}.items():
        Alias.objects.create(person=person("s1"), kind=kind, value=value)
    settings = SHANGHAI + f'[sums.extensions]\n"{id}" = "2 days"'
    assert grade_at(folder, assignment, settings, "2030-03-03T11:00:00").penalty == 0


@pytest.mark.parametrize(
    ("extra", "time", "late", "total"),
    [
        ('closes = "2030-03-03 12:00"', "2030-03-03T12:00:00", False, 70),
        ('closes = "2030-03-03 12:00"', "2030-03-03T12:00:01", False, None),
        ('closes = "2030-03-03 12:00"', None, True, 80),
        ('closes = "2030-03-01 12:00"', None, True, None),
        ('closes = "2030-03-03 12:00"\nextensions.s1 = "5 days"', "2030-03-06T12:00:00", False, 90),
    ],
)
def test_closes_is_a_cut_off(folder, assignment, extra, time, late, total):
    grade = grade_at(folder, assignment, SHANGHAI + extra, time, late=late)
    assert (grade.total, len(grade.too_late)) == (total, total is None)


def test_a_section_has_its_own_dates_and_a_group_the_latest_of_its_members(folder, assignment):
    folder.settings.write_text(SHANGHAI + '[sums.sections."Evening B"]\ndue = "2030-03-03 12:00"', "utf-8")
    for student in ("evening", "partner"):
        person(student, section="evening b")
    for students in ("day", "evening", ["partner", "day partner"]):
        hand_in(folder, assignment, students, make_result(assignment), time="2030-03-03T11:00:00")
    penalties = {student: grade.penalty for student, grade in grades_of(folder, assignment).items()}
    assert penalties == {"day": 20, "evening": 0, "partner": 0, "day partner": 0}


def test_a_day_alone_opens_at_its_start_and_closes_at_its_end(folder):
    folder.settings.write_text('[sums]\ntime_zone = "UTC"\nopens = 2030-03-01\ncloses = 2030-03-01', "utf-8")
    dates = read_settings(folder)["sums"].dates
    assert (f"{dates.opens:%d %H:%M}", f"{dates.closes:%d %H:%M}") == ("01 00:00", "01 23:59")


def test_the_template_sets_no_deadline_until_its_lines_are_uncommented(folder, assignment):
    template = TEMPLATE.format(assignment="sums")
    grade = grade_at(folder, assignment, template, "2030-03-02T00:00:00")
    assert (grade.total, grade.lateness) == (90, {})
    in_force = re.sub(r'(?m)^# (?=[\["a-z])', "", template)
    assert grade_at(folder, assignment, in_force, "2030-03-02T00:00:00").total == 80
    assert grade_at(folder, assignment, in_force, "2030-03-01T23:59:40").total == 90


@pytest.mark.parametrize(
    "due",
    [
        '"2030-03-01 17:00"',
        '"2030/3/1 17:00:00"',
        '"2030.3.1 5:00 PM"',
        '"2030年3月1日17：00"',
        '"March 1, 2030 at 5:00pm"',
        '"1 Mar 2030, 17:00"',
        '"2030-03-01T17:00:00+0800"',
        '"2030-03-01 17:00 UTC+8"',
        '"2030-03-01 09:00Z"',
        '"2030-03-01 04:00 America/New_York"',
        '"2030-03-01 05:30 -03:30"',
        "2030-03-01T17:00:00",
        "2030-03-01 09:00:00Z",
    ],
)
def test_dates_as_people_type_them(folder, due):
    folder.settings.write_text(f'[sums]\ndue = {due}\ntime_zone = "asia/shanghai"', "utf-8")
    assert read_settings(folder)["sums"].dates.due == datetime(2030, 3, 1, 9, tzinfo=UTC)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_settings_as_notepad_saves_them(folder, encoding):
    folder.settings.write_bytes(f"# 第一次作业的截止时间\n{SHANGHAI}".replace("\n", "\r\n").encode(encoding))
    assert read_settings(folder)["sums"].dates.due == datetime(2030, 3, 1, 4, tzinfo=UTC)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (SHANGHAI.replace("2030-03-01", "03/01/2030"), "due: '03/01/2030 12:00' is not a clear date"),
        (SHANGHAI.replace("03-01", "02-30"), "not a clear date"),
        (SHANGHAI.replace("12:00", "25:00"), "not a clear date"),
        (SHANGHAI.replace("Asia/Shanghai", "CST"), "'CST' is not a time zone"),
        (SHANGHAI.replace("Asia/Shanghai", "Asia/Beijing"), "Asia/Shanghai"),
        (SHANGHAI.replace('time_zone = "Asia/Shanghai"', ""), "time zone is missing"),
        (SHANGHAI.replace('"2030-03-01 12:00"', "“2030-03-01”"), "line 2.*straight quotes"),
        (SHANGHAI.replace("= 10", "= -10"), "number from 0 to 100"),
        (SHANGHAI.replace("= 10", "= nan"), "number from 0 to 100"),
        (SHANGHAI.replace("due", "deadline"), "unknown key 'deadline'"),
        (SHANGHAI.replace("[sums]", ""), "must come under"),
        (SHANGHAI.replace("[sums]", "[summs]"), r"\[summs\] is no assignment"),
        ("[sums]\nlate_percent_per_day = 10", "needs a line such as due"),
        (SHANGHAI + "[sums.extensions]\ns1 = 2", 's1: .*"2 days"'),
        (SHANGHAI + '[sums.extensions]\ns.1 = "2 days"', "in quotes"),
        (SHANGHAI + 'closes = "2030-02-01"', "closes before it is due"),
        (SHANGHAI + 'counts = "first"', '"best" or "latest"'),
        (SHANGHAI + "group_size = 0", "whole number"),
        (SHANGHAI + '[sums.sections.b]\nlate = "2030-03-04"', "unknown key 'late'"),
    ],
)
def test_a_mistake_in_the_settings_is_named(folder, assignment, settings, message):
    with pytest.raises(UsageError, match=f"settings.toml: .*{message}") as refusal:
        grade_at(folder, assignment, settings, None)
    assert re.search("[一-龥]{2}", refusal.value.text["zh"]) and "英文）" not in refusal.value.text["zh"]


@pytest.mark.parametrize("table", ["[sums]", '[sums]\ndue = "2030-02-01 12:00Z"\n[sums.sections.b]'])
@pytest.mark.parametrize("zoned", ["opens", "due", "closes"])
def test_the_zone_in_one_date_holds_for_those_beside_it(folder, table, zoned):
    days = {"opens": 1, "due": 2, "closes": 3}
    lines = [f'{key} = "2030-03-0{day} 12:00{" +08:00" * (key == zoned)}"' for key, day in days.items()]
    folder.settings.write_text("\n".join([table, *lines]))
    policy = read_settings(folder)["sums"]
    dates = policy.sections.get("b", policy.dates)
    assert vars(dates) == {key: datetime(2030, 3, day, 4, tzinfo=UTC) for key, day in days.items()}
