"""A class on the site: its students, what they try, and a term's worth of attempts."""

import random
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.db import transaction

from grader.api import Judges
from grader.authoring.known import known_answers
from grader.authoring.notebooks import solved_notebook
from grader.classroom.attempts import add_attempt, store_files
from grader.classroom.keys import issue_key
from grader.classroom.models import Attempt, Person, StoredResult
from grader.classroom.opening import class_seed, open_class
from grader.classroom.stored_results import save_result
from grader.judge.fingerprints import of_graders
from grader.web.student.notebook import notebook_file
from tests.benchmarks.bench import progress
from tests.benchmarks.classes import student_id
from tests.benchmarks.contenders import SEED
from tests.benchmarks.site_client import Visitor
from tests.web.visitors import serving

_VERSIONS = 28
"""Of the notebook, in a made-up history."""


class Try(NamedTuple):
    level: str
    cell: str
    addition: str
    """It goes under the right answer, and replaces it unless it is empty."""
    status: str
    """`passed`, `failed` or `timeout`."""


def answers_of(assignment):
    cells = solved_notebook(assignment)["cells"]
    return {cell["id"]: "".join(cell["source"]) for cell in cells if cell["id"].startswith("answer-")}


def tries(assignment, count, loop_every=0):
    """The levels in turn. Every other try is a known wrong answer, drawn from all of that level's."""
    chance, found = random.Random(0), []
    known = [answer for answer in known_answers(assignment) if not (answer.right or answer.alone)]
    for number in range(count):
        level = assignment.levels[number // 2 % len(assignment.levels)]
        if loop_every and number % loop_every == loop_every // 2:
            found.append(endless_loop(assignment, number // loop_every))
        elif number % 2:
            wrong = [answer for answer in known if answer.check in {check.id for check in level.checks}]
            found.append(Try(level.id, f"answer-{level.names[0]}", chance.choice(wrong).source, "failed"))
        else:
            found.append(Try(level.id, f"answer-{level.names[0]}", "", "passed"))
    return found


def endless_loop(assignment, number):
    """In each of the first levels in turn. A class gets it in its constructor."""
    level, (classes, _) = assignment.levels[number % 4], assignment.interface
    name, loop = level.names[0], "def {}(*args, **kwargs):\n    while True:\n        pass"
    source = f"{loop.format('_loop')}\n{name}.__init__ = _loop" if name in classes else loop.format(name)
    return Try(level.id, f"answer-{name}", source, "timeout")


class Student(Visitor):
    """Every level is solved but the one being tried, so each attempt costs a whole notebook's grading."""

    def __init__(self, address, key, assignment):
        super().__init__(address, key)
        self.assignment, self._answers, self._last = assignment.name, answers_of(assignment), None
        for cell, source in self._answers.items():
            self.type(self.assignment, cell, source)

    def make(self, attempt):
        if self._last not in (None, attempt.cell):
            self.type(self.assignment, self._last, self._answers[self._last])
        changed = (
            f"{self._answers[attempt.cell]}\n\n\n{attempt.addition}\n\n\nversion = {random.getrandbits(60)}"
        )
        self.type(self.assignment, attempt.cell, changed)
        self._last = attempt.cell
        outcome = self.evaluate(self.assignment, attempt.level)
        if (attempt.status, outcome.status) == ("failed", "passed"):  # the checks' fault, not the site's
            progress(f"this wrong answer passed:\n{attempt.addition}")
        elif outcome.status != attempt.status:
            raise SystemExit(f"The site says {outcome.status}, not {attempt.status}, of:\n{attempt.addition}")
        return outcome


@contextmanager
def served_class(bench, students, attempts_each=0):
    """The real `grader serve`, with the students' `.keys` and a `.staff_key`. Its record is open here."""
    with open_class(bench.new_folder(), create=True, seed=SEED) as folder:
        with transaction.atomic():
            people = Person.objects.bulk_create(
                Person(student=student_id(n), name=f"Student {n:04}", listed=True) for n in range(students)
            )
            keys = [issue_key(person) for person in people]
            staff_key = issue_key(Person.objects.create(student="teacher", is_staff=True))
        if attempts_each:
            _write_history(folder, bench.headline, people, attempts_each)
        with serving("serve", *bench.course.names(), "--out", folder.root) as server:
            server.keys, server.staff_key = keys, staff_key
            yield server


def _write_history(folder, assignment, people, attempts_each):
    """A few versions are really graded, and everyone's attempts are drawn from those."""
    answers, graded = answers_of(assignment), []
    fingerprint = of_graders(assignment, class_seed(), True)
    with Judges(assignment) as judges:
        for each in tries(assignment, _VERSIONS):
            texts = answers | {each.cell: f"{answers[each.cell]}\n\n\n{each.addition}"}
            files = {name: [data] for name, data in notebook_file(assignment, "en", texts).items()}
            digest = store_files(folder, assignment.name, files)
            attempt = add_attempt(assignment.name, people[:1], digest, source="site", origin=each.level)
            save_result(attempt, judges.grade(folder.files(assignment.name, digest), seed=SEED), fingerprint)
            graded.append((attempt, StoredResult.objects.get(attempt=attempt)))
    chance, start, links = random.Random(0), datetime.now(UTC) - timedelta(days=7), Attempt.members.through
    wrong = graded[1::2]
    for turn in range(attempts_each):
        drawn = [chance.choice(wrong if number % 2 else graded) for number in range(len(people))]
        time = (start + timedelta(hours=turn)).isoformat()
        with transaction.atomic():
            attempts = Attempt.objects.bulk_create(
                Attempt(
                    assignment=assignment.name,
                    digest=like.digest,
                    time=time,
                    source="site",
                    origin=like.origin,
                )
                for like, _ in drawn
            )
            links.objects.bulk_create(
                links(attempt=a, person=p) for a, p in zip(attempts, people, strict=True)
            )
            StoredResult.objects.bulk_create(
                StoredResult(attempt=attempt, graders=fingerprint, summary=like.summary, whole=like.whole)
                for attempt, (_, like) in zip(attempts, drawn, strict=True)
            )
