"""The class's grades as they stand now."""

from dataclasses import replace

from grader.classroom.folder import ClassFolder
from grader.classroom.grade_model import Grade
from grader.classroom.history import histories, history_of, reusable_comments
from grader.classroom.models import Person
from grader.classroom.scoring import grade_of
from grader.classroom.settings import policy_of
from grader.classroom.stored_results import load_result
from grader.classroom.tries import as_counted
from grader.course.model import Assignment
from grader.results import Result
from grader.texts import say


def class_grades(folder: ClassFolder, assignment: Assignment) -> list[Grade]:
    """One for each student who has handed in or is on a roster, by id. A drop-out needs work to show."""
    policy, found = policy_of(folder, assignment), histories(assignment.name)
    comments = reusable_comments(assignment.name)
    grades = [
        replace(grade, person=member)
        for grade in (grade_of(history, assignment, policy, comments) for history in found)
        for member in grade.history.members
        if (member.active or grade.history.attempts) and not member.is_staff
    ]
    return sorted(grades, key=lambda grade: grade.student)


def grade_for(folder: ClassFolder, assignment: Assignment, person: Person) -> Grade:
    history = history_of(assignment.name, person)
    grade = grade_of(history, assignment, policy_of(folder, assignment), reusable_comments(assignment.name))
    return replace(grade, person=person.merged_into or person)


def result_behind(grade: Grade, assignment: Assignment) -> Result:
    """The counting attempt's result, with the written answers that count."""
    result = load_result(grade.attempt) if grade.attempt else None
    if not (result and grade.attempt):
        key = "waiting" if grade.attempt else "too_late" if grade.too_late else "missing"
        return Result(assignment.name, "missing", assignment.max_score, problem=say(f"classroom.{key}"))
    for part in grade.questions:
        source = result if part.attempt == grade.attempt else load_result(part.attempt)
        answer = source.written.get(part.id) if source else None
        result.written = {id: text for id, text in result.written.items() if id != part.id}
        result.written |= {part.id: answer} if answer else {}
    return as_counted(result, grade.attempt, grade.history)
