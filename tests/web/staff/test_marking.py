"""Giving marks through the pages."""

import re
from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from grader.classroom.grades import grade_for
from grader.classroom.models import Claim, Comment, Mark
from grader.classroom.stored_results import save_result
from grader.results import Result
from tests.classroom.small_class import grades_of, hand_in, make_result, person
from tests.support import code_cell, edit
from tests.web.staff.sample_work import BASE, MarkingPage
from tests.web.visitors import JSON


def save_comment(client, **fields):
    return client.post(f"{BASE}marking/outliers/comments", fields, headers=JSON)


def test_a_number_is_read_as_it_was_meant(staff, submit, points_of):
    submit("a")
    meant = {"7,5": 7.5, "0": 0, "7。5": 7.5, " 10 ": 10, "７．２５": 7.25, ".5": 0.5, "7，5": 7.5, "3.": 3}
    for typed, points in meant.items():
        assert MarkingPage(staff, "a").save(points=typed).status_code == 200
        assert points_of("a") == points, typed
    MarkingPage(staff, "a").save(extra_credit="7,5")
    assert points_of("a") == 10.5


@pytest.mark.parametrize("field", ["points", "extra_credit"])
def test_anything_else_is_refused_and_the_mark_stays(staff, submit, points_of, field):
    submit("a")
    MarkingPage(staff, "a").save(points="6")
    page = MarkingPage(staff, "a")
    for typed in [
        "1/2",
        "20",
        "75",
        "good",
        "-1",
        "1e1",
        "nan",
        "inf",
        "1,000",
        "7 5",
        "7.5.1",
        "1_0",
        "½",
        ".",
    ]:
        response = page.save(**{field: typed})
        assert (response.status_code, response.json()["field"]) == (422, field), typed
        assert f"“{typed}”" in response.json()["error"]
    assert points_of("a") == 6 and Mark.objects.count() == 1


@pytest.mark.parametrize("typed", [{"points": "3"}, {"extra_credit": "1"}, {}, {"action": "remove"}])
def test_nobody_replaces_a_mark_that_they_have_not_seen(staff, colleague, submit, points_of, typed):
    submit("a")
    first, second = MarkingPage(staff, "a"), MarkingPage(colleague, "a")
    assert "Marker 01 has this answer open" in second.text
    first.save(points="8")
    response = second.save(**typed)
    assert response.status_code == 409 and "Marker 01" in response.json()["error"]
    assert points_of("a") == 8


def test_each_mark_shows_who_gave_it(staff, colleague, submit, points_of):
    submit("a")
    MarkingPage(staff, "a").save(points="8", comment="First thoughts")
    MarkingPage(colleague, "a").save(extra_credit="1", comment="Second thoughts")
    assert points_of("a") == 9
    history = MarkingPage(staff, "a").text.partition('id="history"')[2]
    assert re.search("Marker 02.*Second thoughts.*Marker 01.*First thoughts", history, re.DOTALL)
    MarkingPage(staff, "a").save(action="remove")
    assert points_of("a") is None and Mark.objects.count() == 3


def test_markers_are_handed_different_answers(staff, colleague, submit):
    for student, answer in {"a": "One.", "b": "One.", "c": "Two."}.items():
        submit(student, answer)
    first, second = MarkingPage(staff), MarkingPage(colleague)
    assert (first.address, second.address) == tuple(f"{BASE}marking/outliers/{person(s).pk}" for s in "ac")
    first.save(points="5")
    assert "Other markers have the remaining" in MarkingPage(staff).text
    Claim.objects.update(until=timezone.now() - timedelta(seconds=1))
    assert MarkingPage(staff).address == second.address
    second.save(points="5")
    assert "Nothing is left to mark" in MarkingPage(staff).text


def test_equal_answers_are_marked_once_even_if_one_comes_later(staff, colleague, submit, points_of):
    submit("a", "It grows.")
    submit("b", "It  grows.\n")
    submit("other", "It shrinks.")
    page, stale = MarkingPage(staff, "a"), MarkingPage(colleague, "b")
    assert "1 more now" in page.text
    page.save(points="7", extra_credit="2")
    submit("late", "It grows.")
    assert list(map(points_of, ["a", "b", "late", "other"])) == [9, 7, 7, None]
    assert stale.save(points="1").status_code == 409
    MarkingPage(staff, "b").save(points="0", shared=None)
    MarkingPage(staff, "late").save(points="8")
    assert list(map(points_of, ["a", "b", "late"])) == [10, 0, 8]


def test_points_for_an_empty_answer_or_a_level_reach_nobody_else(staff, submit, points_of):
    for student in "ab":
        submit(student, "", failing=["mean"])
    MarkingPage(staff, "a").save(points="5", shared="on")
    MarkingPage(staff, "a", "mean").save(points="4", shared="on")
    assert [points_of(student, part) for student in "ab" for part in ("outliers", "mean")] == [5, 4, 0, 0]


def test_changing_a_reusable_comment_changes_everyone_who_got_it(staff, colleague, submit, points_of):
    for student in "abcd":
        submit(student, f"Answer {student}")
    vague = save_comment(staff, text="Vague", change="−2,5").json()["id"]
    example = save_comment(staff, text="An example", change="3").json()["id"]
    remark = save_comment(staff, text="Mind the spelling").json()["id"]
    MarkingPage(staff, "a").save(comments=[vague])
    MarkingPage(staff, "b").save(comments=[vague], points="8")
    MarkingPage(staff, "c").save(comments=[example])
    MarkingPage(staff, "d").save(comments=[remark])
    assert list(map(points_of, "abcd")) == [7.5, 5.5, 3, None]
    save_comment(staff, version=vague, text="Too vague", change="-4")
    assert list(map(points_of, "abcd")) == [6, 4, 3, None]
    assert save_comment(colleague, version=vague, text="Unseen", change="-1").status_code == 409
    assert "Students who have this comment: 2" in MarkingPage(staff, "a").text
    save_comment(staff, version=Comment.objects.last().pk, action="delete")
    assert list(map(points_of, "ab")) == [10, 8] and "vague" not in MarkingPage(staff, "a").text.lower()
    assert save_comment(staff, text="Harsh", change="-11").status_code == 422


def test_an_outdated_mark_shows_what_changed_until_its_points_are_typed(site, stats, staff, submit):
    submit("a", "The mean stays put.")
    MarkingPage(staff, "a").save(points="2")
    submit("a", "The mean moves.")
    page = MarkingPage(staff)
    assert "The mean <del>stays put</del><ins>moves</ins>." in page.text
    assert page.save().status_code == page.save(comment="Seen").status_code == 422
    assert grade_for(site.folder, stats, person("a")).outdated
    page.save(points="2")
    assert not grade_for(site.folder, stats, person("a")).outdated


def test_a_mark_belongs_to_the_answer_that_was_on_screen(site, stats, staff, submit):
    seen = submit("a", "Before.")
    page = MarkingPage(staff, "a")
    submit("a", "After.")
    assert page.save(points="9").json()["stay"]
    assert Mark.objects.get().attempt == seen
    assert [part.id for part in grade_for(site.folder, stats, person("a")).outdated] == ["outliers"]
    assert "changed while you had it open" in MarkingPage(staff, "a").text


def test_an_override_is_outdated_by_a_change_in_a_helper_module(staff, submit, points_of):
    imports = code_cell("import helper", "more")
    submit("a", files={"helper.py": "SCALE = 1\n"}, cell=imports, failing=["mean"])
    page = MarkingPage(staff, "a", "mean")
    assert "SCALE" in page.text and "That is the median." in page.text
    page.save(points="4")
    submit("a", files={"helper.py": "SCALE = 2\n"}, cell=imports, failing=["mean"])
    assert "<del>SCALE = 1\n</del><ins>SCALE = 2\n</ins>" in MarkingPage(staff, "a", "mean").text
    assert points_of("a", "mean") == 4


def test_the_marker_sees_the_question_the_rendered_answer_and_the_plots(staff, submit):
    plot = code_cell("plot()", "plot") | {"outputs": [{"data": {"image/png": ["AAAA\n", "BBBB"]}}, 7, {}]}
    plot["attachments"] = {"p.png": {"image/png": "CCCC"}, "bad": {"image/png": '"><script>'}}
    submit("a", "It **grows** by $x^2$ ![](attachment:p.png)", cell=plot)
    text = MarkingPage(staff, "a").text
    assert (
        "What does one very large value do" in text and "<strong>grows</strong>" in text and "<msup>" in text
    )
    assert re.findall(r'src="data:image/png;base64,(.*?)"', text) == ["CCCC", "AAAABBBB"]


def test_the_total_is_the_grade_and_an_answer_that_could_count_is_asked_for(site, stats, staff, submit):
    site.folder.settings.write_text('[stats]\ndue = "2030-03-01 12:00 UTC"\nlate_percent_per_day = 5\n')
    submit("a", "Early.", time="2030-03-01T11:00:00+00:00")
    submit("a", "Late.", time="2030-03-01T13:00:00+00:00")
    MarkingPage(staff).save(points="1")
    second = MarkingPage(staff)
    assert "Late." in second.text and "does not count now" in second.text
    second.save(points="10")
    total = grades_of(site.folder, stats)["a"].total
    assert total == 0.95 * stats.total_points
    for address in (second.address, f"{BASE}students/{person('a').pk}/"):
        assert f'id="total">{total:g}<' in staff.get(address).text


def test_an_unreadable_submission_has_no_total(site, stats, staff):
    broken = replace(make_result(stats), status="unreadable", levels=[], problem={"en": "It is a PDF."})
    hand_in(site.folder, stats, "a", broken)
    text = MarkingPage(staff, "a").text
    assert 'id="total">–<' in text and "It is a PDF." in text


def test_the_page_is_in_the_markers_language(stats, staff, submit):
    attempt = submit("a", failing=["mean"])
    save_result(attempt, make_result(stats, language="zh", written={"outliers": "均值变大。"}), "graders")
    assert "Extra credit" in MarkingPage(staff, "a").text
    staff.post("/language", {"language": "zh"})
    assert "附加分" in MarkingPage(staff, "a").text


def test_marks_of_a_renamed_level_are_listed_and_carried_over(site, stats, staff, submit, monkeypatch):
    monkeypatch.setattr("grader.web.site._SECONDS_BETWEEN_LOOKS", 0)
    attempt = submit("a", failing=["mean"])
    MarkingPage(staff, "a", "mean").save(points="4", comment="Nearly")
    edit(stats.folder / "assignment.toml", 'id = "mean"', 'id = "average"')
    for checks in (stats.folder / "test_mean.py", stats.handout / "public_checks.py"):
        checks.write_text(checks.read_text().replace('("mean"', '("average"'))
    renamed = site.assignment("stats")
    save_result(attempt, make_result(renamed, ["average"], "None"), "graders")
    assert '<option value="average" selected>' in staff.get(f"{BASE}marking/").text
    response = staff.post(f"{BASE}marking/carry-over", {"old": "mean", "new": "average"}, follow=True)
    assert "Carry over</button>" not in response.text
    (level,) = grade_for(site.folder, renamed, person("a")).levels
    assert (level.points, level.comment, level.outdated, level.mark.author) == (
        4,
        "Nearly",
        False,
        staff.person,
    )


def test_unreadable_work_gets_points_by_hand(site, stats, staff, student):
    unreadable = Result("stats", "unreadable", 90, problem={"en": "This is a PDF."})
    hand_in(site.folder, stats, "s1", unreadable, {"work.pdf": "%PDF-"})
    own, feedback = f"{BASE}students/{person('s1').pk}/", f"{BASE}feedback/s1/stats.html"
    assert f"marking/mean/{person('s1').pk}" in staff.get(own).text
    page = MarkingPage(staff, "s1", "mean")
    assert "This is a PDF." in page.text
    page.save(comment="Send the notebook.")
    assert grades_of(site.folder, stats)["s1"].total is None and "Send the" in staff.get(feedback).text
    MarkingPage(staff, "s1", "mean").save(points="60")
    MarkingPage(staff).save(points="5")
    assert grades_of(site.folder, stats)["s1"].total == 65
    assert re.search("<b>65</b>.*marked it by hand", staff.get(feedback).text, re.DOTALL)
    for address in (own, BASE, f"{BASE}marking/", f"{BASE}marking/mean/", f"{BASE}reports/stats.html"):
        assert staff.get(address).status_code == 200
    site.for_students = True
    for action, total in [("open", "–"), ("release", "65")]:
        staff.post(f"{BASE}visibility", {"action": action})
        for page in ("", "questions/outliers/", "attempts/"):
            assert student.get(f"/assignments/stats/{page}").status_code == 200
        assert f"<b>{total}</b>" in student.get("/assignments/stats/").text
