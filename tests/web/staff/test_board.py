"""The board, one student's page, dates and release."""

import random
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from grader.classroom import standings
from grader.classroom.attempts import decide
from grader.classroom.editing_settings import set_extension
from grader.classroom.grades import grade_for
from grader.classroom.history import reusable_comments
from grader.classroom.marks import change_comment
from grader.classroom.models import Alias, AssignmentState, Comment, Person
from grader.classroom.settings import policy_of
from grader.classroom.stored_results import save_result
from tests.classroom.small_class import enter_mark, grades_of, hand_in, make_result, person
from tests.web.staff.sample_work import BASE, MarkingPage

DUE = '# Ours\n[stats]\ndue = "2030-03-01 12:00 UTC"  # noon\nlate_percent_per_day = 10\n'


def listed(client, **query):
    return re.findall(r'students/\d+/"><bdi>(.*?)<', client.get(BASE, query).text)


def test_the_board_says_who_is_stuck_on_which_mistake(staff, submit):
    submit("done")
    submit("done", failing=["mean"])
    for version in "121":
        submit("stuck", failing=["mean"], files={"helper.py": version})
    person("absent", listed=True)
    text = staff.get(BASE).text
    assert "That is the median." in text and "×2<" in text
    assert listed(staff) == ["absent", "done", "stuck"]
    assert listed(staff, show="stuck:mean:median") == listed(staff, q="STU") == ["stuck"]
    assert listed(staff, show="passed:mean") == ["done"]
    assert listed(staff, order="tries")[0] == "stuck"


def test_the_board_and_marking_do_not_read_the_class_again(site, stats, staff, submit, monkeypatch):
    for number in range(40):
        hand_in(site.folder, stats, f"s{number:02}", make_result(stats, written={"outliers": str(number)}))
    assert len(listed(staff)) == 30 and len(listed(staff, page=2)) == 10
    read, rows_of = [], standings._rows
    monkeypatch.setattr(standings, "_rows", lambda grade: read.append(grade.student) or rows_of(grade))
    submit("new", failing=["mean"])
    assert listed(staff, show="stuck") == ["new"]
    MarkingPage(staff).save(points="3")
    assert "40 of 41" in MarkingPage(staff).text
    assert set(read) == {"new"}
    with CaptureQueriesContext(connection) as queries:
        staff.get(BASE)
    assert not [query for query in queries if "classroom_attempt" in query["sql"]]


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 20))])
def test_standings_follow_every_kind_of_change(site, stats, seed, monkeypatch):
    monkeypatch.setattr(standings, "_PEOPLE_AT_A_TIME", 3)
    folder, rng, attempts = site.folder, random.Random(seed), []
    folder.settings.write_text(DUE)
    comment = Comment.objects.create(assignment="stats", part="outliers", text="Vague", points=-1)

    def result():
        return make_result(stats, rng.choice([[], ["mean"]]), written={"outliers": rng.choice("xyz")})

    def submit(one, other):
        members, time = rng.choice([[one]] * 6 + [[one, other]]), f"2030-03-0{rng.randint(1, 3)}T10:00:00"
        attempts.append(hand_in(folder, stats, members, rng.choice([result(), result(), None]), time=time))

    def mark(one, _):
        if grade_for(folder, stats, person(one)).parts:
            fields = {"shared": rng.random() < 0.6, "comments": rng.choice([[], [comment.pk]])}
            enter_mark(folder, stats, one, "outliers", rng.randint(3, 10), **fields)

    def merge(one, other):
        if not (person(other).merged_into or Person.objects.filter(merged_into=person(one))):
            person(one, merged_into=None if person(one).merged_into else person(other))

    changes = [submit, submit, submit, mark, mark, merge]
    changes += [
        lambda *_: save_result(rng.choice(attempts), result(), "graders"),
        lambda *_: decide(rng.choice(attempts), rng.choice(["pin", "exclude", "withdraw", "include"])),
        lambda *_: change_comment(reusable_comments("stats")[comment.pk], "Vague", -rng.randint(1, 3), None),
        lambda one, _: person(one, active=rng.random() < 0.7, listed=rng.random() < 0.5),
        lambda one, other: Alias.objects.create(person=person(one), kind="number", value=other),
        lambda one, _: set_extension(folder, stats, one, {one}, rng.choice(["", "1 day", "3 days"])),
    ]
    for change in [submit, *rng.choices(changes, k=50)]:
        change(*rng.sample("abcdefg", 2))
        grades = grades_of(folder, stats)
        with site.standings(stats) as kept:
            rows = {row.person.student: (row.status, row.total) for row in kept.rows.values()}
            waiting = {row.person.student for row in kept.in_order(kept.having("needs_mark"))}
        assert rows == {student: (grade.status, grade.total) for student, grade in grades.items()}
        assert waiting == {student for student, grade in grades.items() if grade.pending or grade.outdated}


def test_staff_pin_exclude_and_include_attempts(staff, submit, points_of, stats):
    good, bad = submit("a"), submit("a", failing=["mean"])
    steps = [(bad, "pin", 0), (bad, "unpin", 1), (good, "exclude", 0), (good, "include", 1)]
    for attempt, action, share in steps:
        fields = {"attempt": attempt.pk, "action": action}
        assert staff.post(f"{BASE}students/{person('a').pk}/decision", fields, follow=True).status_code == 200
        assert points_of("a", "mean") == share * stats.max_score, action


def test_an_attempts_files_are_saved_and_never_shown(staff, submit):
    attempt = submit("a", files={"a.html": "<script>alert(1)</script>"})
    assert "a.html" in staff.get(f"{BASE}attempts/{attempt.pk}/").text
    response = staff.get(f"{BASE}attempts/{attempt.pk}/files/0")
    assert response.getvalue() == b"<script>alert(1)</script>"
    assert response["Content-Disposition"].startswith("attachment") and "html" not in response["Content-Type"]
    assert staff.get(f"{BASE}attempts/{attempt.pk}/files/2").status_code == 404


def test_an_extension_is_written_beside_the_instructors_comments(site, stats, staff, submit):
    submit('a.b"', time="2030-03-02T10:00:00")
    Alias.objects.create(person=person('a.b"'), kind="number", value="0042")
    site.folder.settings.write_text(DUE + '\n[stats.extensions]\n"42" = "1 hour"\nother = "1 day" # ill\n')

    def extend(until):
        return staff.post(
            f"{BASE}students/{person('a.b' + chr(34)).pk}/extension", {"until": until}, follow=True
        )

    extend("2 天")
    written = site.folder.settings.read_text("utf-8")
    assert written.startswith(DUE) and "# ill" in written and '"42"' not in written
    assert grades_of(site.folder, stats)['a.b"'].penalty == 0
    assert "Nothing was changed" in extend("soon").text
    assert site.folder.settings.read_text("utf-8") == written
    extend("")
    assert grades_of(site.folder, stats)['a.b"'].penalty > 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_settings_saved_on_windows_can_be_changed(site, stats, encoding):
    site.folder.settings.write_bytes(f"# 第一次作业的截止时间\n{DUE}".replace("\n", "\r\n").encode(encoding))
    set_extension(site.folder, stats, "学生甲", {"学生甲"}, "1 day")
    assert list(policy_of(site.folder, stats).extensions) == ["学生甲"]
    assert site.folder.settings.read_text("utf-8").startswith(f"# 第一次作业的截止时间\n{DUE}")


def test_dates_are_set_without_the_terminal(site, stats, staff):
    typed = {
        "due": "2030-03-01 23:59",
        "time_zone": "Asia/Shanghai",
        "late_percent_per_day": "10",
        "opens": "",
    }
    assert "2030-03-01 23:59" in staff.post(f"{BASE}dates", typed, follow=True).text
    assert site.folder.settings.read_text().startswith("# Deadlines.")
    response = staff.post(f"{BASE}dates", typed | {"closes": "2030-02-01"})
    assert response.status_code == 422 and 'value="2030-02-01"' in response.text
    policy = policy_of(site.folder, stats)
    assert (str(policy.zone), policy.late_percent_per_day, policy.dates.closes) == ("Asia/Shanghai", 10, None)


def test_opening_and_releasing(site, staff, submit):
    submit("a")

    def after(action):
        text = staff.post(f"{BASE}visibility", {"action": action}, follow=True).text
        return (
            bool(site.assignment_for(person("a"), "stats")),
            bool(AssignmentState.objects.get().released_at),
            text,
        )

    assert not site.assignment_for(person("a"), "stats")
    assert after("open")[:2] == (True, False)
    assert after("hide")[:2] == (False, False)
    is_seen, is_released, text = after("release")
    assert is_seen and is_released and "still await a mark: 1" in text
    assert after("withhold")[:2] == (True, False)
    site.folder.settings.write_text('[stats]\nopens = "2999-01-01"\ntime_zone = "UTC"\n')
    assert not site.assignment_for(person("a"), "stats")


def test_a_mistake_in_the_settings_is_explained_to_staff(site, staff):
    site.folder.settings.write_text("[stats]\ndeu = 1\n")
    response = staff.get(BASE)
    assert response.status_code == 503 and "unknown key &#39;deu&#39;" in response.text


def test_a_chinese_page_gives_its_errors_in_chinese(site, staff, submit):
    submit("a")
    staff.post("/language", {"language": "zh"})
    extension = f"{BASE}students/{person('a').pk}/extension"
    for address, fields, words in [
        (f"{BASE}dates", {"due": "soon"}, "不是明确的日期"),
        (extension, {"until": "2 days"}, "需要截止时间"),
        ("/staff/people/", {"action": "add_staff", "id": "a"}, "是学生"),
    ]:
        assert words in staff.post(address, fields, follow=True).text
    site.folder.settings.write_text("[stats]\ndeadline = 1")
    assert "未知的键" in staff.get(BASE).text


def test_an_assignment_that_is_being_written_hides_no_other(site, staff):
    (site.course.root / "solutions/draft").mkdir()
    (site.course.root / "solutions/draft/assignment.toml").write_text("title =")
    text = staff.get("/staff", follow=True).text
    assert "draft/assignment.toml:1" in text and BASE in text
