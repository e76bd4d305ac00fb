from collections import defaultdict
from random import Random

import pytest
from django.db import transaction

from grader.classroom.models import Alias
from grader.classroom.unassigned import waiting_files
from tests.intake.made_up_class import MadeUpClass


def take_in_a_class(desk, made_up, with_roster):
    """Two batches, of the whole class or of each section with its own roster."""
    desk.settings("group_size = 2" * bool(made_up.grouping))
    sections = made_up.random.choice([["AB"], ["A", "B"]])
    truth = {}
    for batch in range(2):
        for section in sections:
            students = [student for student in made_up.students if student.section in section]
            files, owners = made_up.download(students, batch)
            roster = made_up.roster(students) if with_roster and (batch == 0 or len(sections) > 1) else None
            desk.take(desk.zip(files, f"{batch}{section}.zip"), roster=roster)
            truth |= owners
    return truth


def credited(desk):
    numbers = dict(Alias.objects.filter(kind="number").values_list("person__student", "value"))
    owners = defaultdict(set)
    for student, texts in desk.texts.items():
        for text in texts:
            owners[text].add(numbers.get(student, f"a new person, {student}"))
    return owners


@pytest.mark.parametrize("seeds", [range(25), pytest.param(range(25, 600), marks=pytest.mark.slow)])
def test_no_file_reaches_the_wrong_person_and_few_need_a_step(desk, seeds):
    clear = settled = 0
    for seed in seeds:
        with transaction.atomic():
            truth = take_in_a_class(desk, MadeUpClass(Random(seed)), with_roster=True)
            owners = credited(desk)
            waiting = {text for file in waiting_files("forest") for text in desk.files(file).values()}
            for text, (right, is_clear) in truth.items():
                assert owners[text] <= right, (seed, text)
                assert owners[text] or text in waiting, (seed, text)
                clear += is_clear
                settled += is_clear and owners[text] == right
            transaction.set_rollback(True)
    print(f"{settled} of {clear}")
    assert settled >= 0.98 * clear > 500


def test_without_a_roster_two_peoples_files_never_become_one_attempt(desk):
    for seed in range(1000, 1010):
        with transaction.atomic():
            truth = take_in_a_class(desk, MadeUpClass(Random(seed)), with_roster=False)
            for attempts in desk.attempts.values():
                for attempt in attempts:
                    assert len({frozenset(truth[text][0]) for text in desk.files(attempt).values()}) == 1, (
                        seed
                    )
            transaction.set_rollback(True)
