"""Random histories of a class, against a simple model. The judges are stood in for, to keep it quick."""

import json
import math
import shutil
import tempfile
import zipfile
from contextlib import ExitStack, nullcontext
from datetime import datetime, timedelta
from pathlib import Path
from unittest import mock

import pytest
from django.db import connection
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from grader.batch import Batch, grade_batch
from grader.classroom import backups
from grader.classroom.grades import grade_for
from grader.classroom.marks import give_mark, latest_mark_id
from grader.classroom.models import Attempt, Mark
from grader.classroom.opening import open_class
from tests.classroom.killing import killed_after
from tests.classroom.small_class import grades_of, make_assignment, make_result, person
from tests.support import write_files

START = datetime(2030, 3, 1)
STUDENTS = st.sampled_from(["ab1", "cd2"])
WORK = st.fixed_dictionaries(
    {"add": st.integers(0, 2), "halve": st.integers(0, 2), "why": st.sampled_from(["", "One.", "Two."])}
)
KILL = st.none() | st.integers(0, 60)


class ClassHistory(RuleBasedStateMachine):
    template: Path

    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        self.root = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.assignment = make_assignment(self.root / "course")
        self.folder = self.stack.enter_context(
            open_class(shutil.copytree(self.template, self.root / "class"))
        )
        self.stack.enter_context(mock.patch("grader.batch.Judges", lambda *_, **__: nullcontext(self)))
        self.attempts, self.marks, self.downloads = [], [], []
        self.strictness = 1
        self.move_deadline(48, "best")

    def teardown(self):
        self.stack.close()

    def grade_all(self, jobs, seed):
        """A level passes where its number in the file reaches the graders' strictness."""
        for key, files in jobs:
            work = json.loads((files / "work.py").read_text())
            failing = [level for level in ("add", "halve") if work[level] < self.strictness]
            yield (
                key,
                make_result(self.assignment, failing, written={"why": work["why"]} if work["why"] else {}),
            )

    def run(self, paths=(), kill=None):
        if kill is not None:
            with killed_after(kill):
                grade_batch(self.folder, self.assignment, Batch(paths))
        grade_batch(self.folder, self.assignment, Batch(paths))

    @rule(batch=st.dictionaries(STUDENTS, st.tuples(st.integers(0, 120), WORK), min_size=1), kill=KILL)
    def download(self, batch, kill):
        self.downloads.append(self.root / f"{len(self.downloads)}.zip")
        with zipfile.ZipFile(self.downloads[-1], "w") as archive:
            for student, (hour, work) in batch.items():
                time = START + timedelta(hours=hour, seconds=len(self.attempts) + 1)
                work = work | {"number": len(self.attempts)}
                archive.writestr(f"Sums_{student}_attempt_{time:%Y-%m-%d-%H-%M-%S}_work.py", json.dumps(work))
                self.attempts.append((student, time, work))
        self.run(self.downloads[-1:], kill)

    @precondition(lambda self: self.downloads)
    @rule(data=st.data(), kill=KILL)
    def download_again(self, data, kill):
        self.run([data.draw(st.sampled_from(self.downloads))], kill)

    @precondition(lambda self: self.attempts)
    @rule(work=WORK, data=st.data(), kill=KILL)
    def repair(self, work, data, kill):
        student = data.draw(st.sampled_from(self.attempts))[0]
        work = work | {"number": len(self.attempts)}
        (self.folder.submitted / student / "sums/work.py").write_text(json.dumps(work))
        self.attempts.append((student, self.attempts_of(student)[-1][0], work))
        self.run(kill=kill)

    @precondition(lambda self: self.attempts)
    @rule(part=st.sampled_from(["add", "why"]), points=st.none() | st.integers(0, 10), data=st.data())
    def mark(self, part, points, data):
        student = data.draw(st.sampled_from(self.attempts))[0]
        grade = grade_for(self.folder, self.assignment, person(student))
        shown = next(each for each in grade.pending + grade.parts if each.id == part)
        give_mark(grade.person, shown, after=latest_mark_id(grade.history, part), author=None, points=points)
        seen = json.loads((self.folder.files("sums", shown.attempt.digest) / "work.py").read_text())
        self.marks.append((student, part, seen["why"], points))

    @precondition(lambda self: self.attempts)
    @rule(kill=KILL)
    def change_the_graders(self, kill):
        self.strictness = 3 - self.strictness
        write_files(self.assignment.folder, {"test_sums.py": f"# {self.strictness}"})
        self.run(kill=kill)

    @rule(hour=st.integers(0, 120), counts=st.sampled_from(["best", "best", "latest"]))
    def move_deadline(self, hour, counts):
        self.due, self.counts = START + timedelta(hours=hour), counts
        lines = ["[sums]", f'due = "{self.due}Z"', "late_percent_per_day = 4", f'counts = "{counts}"']
        self.folder.settings.write_text("\n".join(lines))

    @rule()
    def lose_the_database_and_restore_it(self):
        backups.back_up_if_changed(self.folder)
        connection.close()
        self.folder.database.unlink()
        backups.restore(self.folder, None)

    def attempts_of(self, student):
        return sorted(
            ((time, work) for who, time, work in self.attempts if who == student), key=lambda a: a[0]
        )

    def penalty(self, time):
        return 4 * max(0, math.ceil((time - self.due) / timedelta(days=1)))

    def total(self, student, time, work):
        attempts = self.attempts_of(student)
        allowed = [other["why"] for when, other in attempts if self.penalty(when) <= self.penalty(time)]
        answer = next(filter(None, reversed(allowed)), "")
        too_late = {other["why"] for _, other in attempts} - {"", *allowed}
        marks = [(seen, points) for who, part, seen, points in self.marks if (who, part) == (student, "why")]
        given = [p for seen, p in marks if seen == answer] or [p for seen, p in marks if seen not in too_late]
        overrides = [points for who, part, _, points in self.marks if (who, part) == (student, "add")]
        add = 40 * (work["add"] >= self.strictness) if overrides[-1:] in ([], [None]) else overrides[-1]
        earned = add + 50 * (work["halve"] >= self.strictness) + ((given or [0])[-1] or 0)
        return max(0, earned - self.penalty(time))

    @invariant()
    def no_attempt_differs(self):
        stored = [
            (
                attempt.members.get().student,
                datetime.fromisoformat(attempt.time),
                json.loads((self.folder.files("sums", attempt.digest) / "work.py").read_text()),
            )
            for attempt in Attempt.objects.all()
        ]
        assert sorted(stored, key=lambda attempt: attempt[2]["number"]) == self.attempts

    @invariant()
    def no_mark_differs(self):
        stored = Mark.objects.order_by("pk").values_list("person__student", "part", "points")
        assert list(stored) == [(student, part, points) for student, part, _, points in self.marks]

    @invariant()
    def no_grade_differs(self):
        expected = {}
        for student, _, _ in self.attempts:
            totals = [self.total(student, *attempt) for attempt in self.attempts_of(student)]
            expected[student] = max(totals) if self.counts == "best" else totals[-1]
        found = grades_of(self.folder, self.assignment)
        assert {student: grade.total for student, grade in found.items()} == expected


@pytest.mark.parametrize("examples", [8, pytest.param(300, marks=pytest.mark.slow)])
def test_no_history_loses_or_misjudges_anything(empty_class_template, examples):
    ClassHistory.template = empty_class_template
    chosen = settings(
        max_examples=examples,
        stateful_step_count=20,
        deadline=None,
        derandomize=True,
        database=None,
        phases=[Phase.generate],  # Shrinking a history takes minutes.
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(ClassHistory, settings=chosen)
