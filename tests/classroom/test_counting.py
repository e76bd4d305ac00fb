"""Which attempt counts, and which marks."""

import random

import pytest
from django.db import IntegrityError

from grader.classroom.attempts import decide
from grader.classroom.grades import grade_for, result_behind
from grader.classroom.marks import give_mark, latest_mark_id
from grader.classroom.models import Attempt, Mark
from grader.results import Result
from tests.classroom.small_class import enter_mark, grades_of, hand_in, make_assignment, make_result, person

SETTINGS = '[sums]\ndue = "2030-03-01 12:00Z"\nlate_percent_per_day = 5\n'


@pytest.fixture
def attempt(folder, assignment):
    """Hands in for s1, `days` late, and gives the attempt."""
    folder.settings.write_text(SETTINGS)

    def make(days=0, failing=(), why=None, students="s1", **fields):
        result = make_result(assignment, failing, written={"why": why} if why else {}, **fields)
        time = f"2030-03-{1 + days:02}T11:{Attempt.objects.count():02}:00+00:00"
        return hand_in(folder, assignment, students, result, time=time)

    return make


@pytest.fixture
def grade(folder, assignment):
    def look(student="s1"):
        found = grades_of(folder, assignment)[student]
        alone = grade_for(folder, assignment, found.person)
        assert (alone.total, alone.attempt, alone.parts) == (found.total, found.attempt, found.parts)
        return found

    return look


@pytest.fixture
def mark(folder, assignment):
    return lambda part, points=None, student="s1", **more: enter_mark(
        folder, assignment, student, part, points, **more
    )


def test_the_best_attempt_counts_and_the_latest_among_equals(attempt, grade):
    attempt()
    second = attempt()
    attempt(failing=["add"])
    attempt(days=10)
    assert (grade().attempt, grade().total) == (second, 90)


def test_an_instructor_can_let_the_latest_count(attempt, grade, folder):
    attempt()
    attempt(days=1, failing=["add"])
    folder.settings.write_text(SETTINGS + 'counts = "latest"')
    assert grade().total == 45


def test_an_earlier_attempt_that_arrives_later_is_not_the_latest(attempt, grade, folder):
    latest = attempt(days=1, failing=["add"])
    attempt()
    folder.settings.write_text(SETTINGS + 'counts = "latest"')
    assert grade().attempt == latest


def test_staff_pin_and_exclude_attempts(attempt, grade):
    worse, better = attempt(failing=["add"]), attempt()
    totals = []
    for which, action in [(worse, "pin"), (worse, "unpin"), (better, "exclude"), (better, "include")]:
        decide(which, action)
        totals.append(grade().total)
    assert totals == [50, 90, 50, 90]


@pytest.mark.parametrize("counts", ["best", "latest"])
def test_what_is_no_attempt_is_listed_and_displaces_nothing(attempt, grade, folder, assignment, counts):
    real = attempt(failing=["add", "halve"])
    helper_alone = make_result(assignment, ["add", "halve"])
    for level in helper_alone.levels:
        level.checks[0].outcome, level.checks[0].mistake = "not_attempted", "undefined"
    others = [hand_in(folder, assignment, "s1", r) for r in (helper_alone, Result("sums", "unreadable", 90))]
    folder.settings.write_text(SETTINGS + f'counts = "{counts}"')
    assert (grade().attempt, grade().ignored) == (real, others)


def test_an_attempt_without_a_score_is_named_beside_the_total_so_far(attempt, grade, folder, assignment):
    waiting = hand_in(folder, assignment, "s1", None)
    assert (grade().status, grade().total) == ("waiting", None)
    broken = hand_in(folder, assignment, "s1", Result("sums", "grader_error", 90))
    assert (grade().status, grade().total) == ("grader_error", None)
    attempt()
    assert (grade().total, grade().ungraded) == (90, [waiting, broken])


def test_marks_overrides_and_extra_credit_make_the_total(attempt, grade, mark):
    attempt(failing=["add"], why="Because.")
    mark("why", extra_credit=2)
    assert (grade().total, [part.id for part in grade().pending]) == (50, ["why"])
    mark("why", 7, comment="Say more.")
    mark("add", 30, extra_credit=1.5, comment="Nearly.")
    parts = [(part.points, part.manual, part.comment) for part in grade().parts]
    assert parts == [(31.5, True, "Nearly."), (50, False, ""), (7, True, "Say more.")]
    assert (grade().total, grade().pending) == (88.5, [])


def test_the_best_code_goes_with_the_latest_written_answer(attempt, grade, mark, assignment):
    best = attempt(why="First.")
    attempt(failing=["add"], why="Second.")
    attempt(failing=["add"])
    mark("why", 8)
    assert (grade().attempt, grade().total) == (best, 98)
    assert result_behind(grade(), assignment).written == {"why": "Second."}


@pytest.mark.parametrize(("points", "total", "days"), [(9, 94, 1), (4, 90, 0)])
def test_a_late_answer_is_pending_and_carries_its_penalty(attempt, grade, mark, points, total, days):
    attempts = [attempt(), attempt(days=1, why="At last.")]
    assert (grade().total, [part.attempt for part in grade().pending]) == (90, attempts[1:])
    mark("why", points)
    assert (grade().total, grade().attempt, grade().pending) == (total, attempts[days], [])


def test_a_late_answer_that_cannot_change_the_grade_needs_no_mark(attempt, grade):
    attempt()
    attempt(days=2, why="At last.")
    assert grade().pending == []


def test_a_mark_for_other_work_counts_but_is_flagged_until_it_is_given_again(attempt, grade, mark):
    attempt(failing=["add"], why="Because.")
    mark("why", 7)
    mark("add", 30)
    attempt(why="  Because.\n", source="def add(a, b): return b + a")
    assert [part.id for part in grade().outdated] == ["add"]
    attempt(why="On second thoughts.", source="def add(a, b): return b + a")
    assert (grade().total, [part.id for part in grade().outdated]) == (87, ["add", "why"])
    mark("why", 7)
    assert [part.id for part in grade().outdated] == ["add"]


def test_marks_survive_levels_being_removed_and_brought_back(folder, assignment, mark, tmp_path):
    def regraded(**points):
        changed = make_assignment(tmp_path, **points)
        decide(Attempt.objects.latest("pk"), "exclude")
        hand_in(folder, changed, "s1", make_result(changed))
        return grades_of(folder, changed)["s1"]

    hand_in(folder, assignment, "s1", make_result(assignment))
    mark("add", 30)
    grade = regraded(halve=55, double=20)
    assert (grade.total, [each.part for each in grade.stranded]) == (75, ["add"])
    grade = regraded(add=45, halve=55)
    assert (grade.total, grade.stranded, [part.id for part in grade.outdated]) == (85, [], ["add"])


def test_a_group_shares_its_attempts_and_marks(attempt, grade, mark):
    attempt(students=["s1", "s2"], failing=["add"], why="Ours.")
    attempt(students="s2")
    attempt(students="s3", failing=["add"])
    mark("why", 6, student="s2")
    assert [grade(student).total for student in ("s1", "s2", "s3")] == [96, 96, 50]


def test_a_withdrawn_attempt_takes_its_marks_with_it(attempt, grade, mark):
    attempt(failing=["add"], why="Mine.")
    strangers = attempt(why="Somebody else's.")
    mark("why", 10)
    decide(strangers, "withdraw")
    assert (grade().total, len(grade().pending)) == (50, 1)


def test_merged_people_are_one(attempt, grade, mark, folder, assignment):
    attempt(failing=["add"])
    attempt(students="double", why="Because.")
    mark("why", 5, student="double")
    person("double", merged_into=person("s1"))
    assert (list(grades_of(folder, assignment)), grade().total) == (["s1"], 95)


def test_the_database_refuses_to_alter_or_delete_an_attempt_or_a_mark(attempt, mark):
    handed_in = attempt()
    mark("add", 1)
    for change in (
        lambda: Mark.objects.update(points=2),
        Mark.objects.all().delete,
        lambda: Attempt.objects.update(time=None),
        handed_in.members.clear,
    ):
        with pytest.raises(IntegrityError, match="only ever added"):
            change()


def test_an_extension_lets_no_lower_marked_answer_count(attempt, grade, mark, folder):
    attempt(why="On time.")
    mark("why", 3)
    attempt(days=1, why="A day late.")
    mark("why", 9)
    attempt(days=2, why="Two days late.")
    totals = [grade().total]
    for days in (1, 2, 3):
        folder.settings.write_text(SETTINGS + f'extensions.s1 = "{days} days"')
        if days == 2:
            [latest] = grade().outdated
            give_mark(person("s1"), latest, after=Mark.objects.latest("pk").pk, author=None, points=1)
        totals.append(grade().total)
    assert totals == [94, 99, 99, 99]
    attempt(days=3, why="Once more.")
    assert (grade().total, len(grade().pending)) == (99, 1)
    mark("why", 10)
    assert (grade().total, grade().pending) == (100, [])


@pytest.mark.parametrize("seed", range(20))
def test_no_longer_extension_lowers_a_grade(attempt, grade, mark, folder, seed):
    chance = random.Random(seed)
    for days in sorted(chance.choices(range(5), k=5)):
        attempt(days, chance.choice([(), ["add"]]), chance.choice(["", "A.", "B.", "C.", "D."]))
        if chance.random() < 0.8:
            mark("why", chance.randint(0, 10))
    totals = []
    for hours in range(0, 110, 12):
        closes = 'closes = "2030-03-03 12:00"' * (seed % 2)
        folder.settings.write_text(SETTINGS + f'{closes}\nextensions.s1 = "{hours} hours"')
        totals.append(grade().total or 0)
    assert totals == sorted(totals)


def test_unreadable_work_is_marked_by_hand_and_later_work_lowers_nothing(folder, assignment, attempt, grade):
    def mark(part, points):
        shown = next(each for each in grade().markable if each.id == part)
        give_mark(
            person("s1"), shown, after=latest_mark_id(grade().history, part), author=None, points=points
        )

    for student in ("s1", "s2"):
        hand_in(folder, assignment, student, Result("sums", "unreadable", 90), time="2030-03-02T11:00:00")
    assert (grade().status, grade().total, grade().pending) == ("unreadable", None, [])
    mark("add", 35)
    assert (grade().total, [part.id for part in grade().pending]) == (30, ["halve", "why"])
    assert grade("s2").total is None
    mark("add", None)
    assert (grade().status, grade().total) == ("unreadable", None)
    for part, points in {"add": 35, "halve": 40, "why": 8}.items():
        mark(part, points)
    attempt(days=4, why="Again.")
    assert (grade().total, grade().outdated) == (78, [])
    repaired = attempt(days=1, why="Again.")
    assert (grade().attempt, grade().total, len(grade().outdated)) == (repaired, 78, 3)
