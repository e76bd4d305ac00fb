from dataclasses import replace

import pytest

from grader.classroom.models import Notice
from tests.classroom.small_class import enter_mark, hand_in, person
from tests.reports.published import LATE, NASTY, NO_CODE, ON_TIME, PDF, SETTINGS, publish
from tests.reports.sample_class import assignment_in, both, failure, graded


@pytest.fixture
def assignment(tmp_path):
    return assignment_in(tmp_path)


@pytest.fixture
def add(open_folder, assignment):
    def add(student, result, time=ON_TIME, files=NO_CODE, **facts):
        return hand_in(open_folder, assignment, student, result, files, time=time, **facts)

    return add


@pytest.fixture
def folder(open_folder, assignment, add):
    open_folder.settings.write_text(SETTINGS)
    shared = failure(
        "off_by_one", "The last value is left out.", call="mean([1, 3])", expected="2", actual="1"
    )
    untouched = failure("not_attempted", "Write spread.", "not_attempted")
    stub = {check.id: untouched for check in assignment.levels[1].checks}
    raised = {"spread_first": failure("exception", "spread raised KeyError")}
    add("s-right", graded(assignment, written={"why": "It averages."}))
    wrong = graded(assignment, {"mean_first": shared, "mean_second": shared} | raised)
    wrong.levels[1].advice, wrong.notes = [both("Repair mean first.")], [both("Cell 4 was skipped.")]
    add("s-wrong", wrong)
    add("学生 #甲", graded(assignment, {"mean_first": shared} | stub, language="zh", sandboxed=False), None)
    add("s-late", graded(assignment, written={"why": "Noise."}), LATE)
    add("s-marked", graded(assignment, stub, written={"why": "Less."}))
    nasty = {"spread_first": failure("exception", NASTY, call=NASTY, expected=NASTY, actual=NASTY)}
    add("s-nasty", graded(assignment, nasty, file=NASTY, written={"why": NASTY}))
    add("s-pdf", PDF)
    add(
        "s-error",
        replace(graded(assignment), status="grader_error", problem=both("A bug."), details="SECRET"),
    )
    person("s-absent", listed=True)
    person("s-nasty", name=NASTY)
    enter_mark(open_folder, assignment, "s-right", "why", 10)
    enter_mark(open_folder, assignment, "s-marked", "why", 7.5, comment="Say why.")
    enter_mark(open_folder, assignment, "s-marked", "spread", 20, comment="By email.")
    enter_mark(open_folder, assignment, "s-nasty", "why", 0, comment=NASTY)
    add("s-marked", graded(assignment, stub, written={"why": "Less variance."}))
    Notice.objects.create(assignment="averages", path=NASTY, reason=both("No student number."))
    publish(open_folder, assignment)
    return open_folder
