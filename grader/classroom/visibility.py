"""What students see of an assignment on the site: nothing, the assignment, or its marks as well."""

from django.utils import timezone

from grader.classroom.folder import ClassFolder
from grader.classroom.models import AssignmentState
from grader.classroom.opening import start_assignment
from grader.course.model import Assignment


def open_to_students(folder: ClassFolder, assignment: Assignment) -> None:
    """One whose marks are released stays closed."""
    start_assignment(folder, assignment)
    AssignmentState.objects.filter(name=assignment.name, opened_at=None).update(opened_at=timezone.now())


def hide(assignment: Assignment) -> None:
    AssignmentState.objects.filter(name=assignment.name).update(opened_at=None)


def release_marks(folder: ClassFolder, assignment: Assignment) -> None:
    """From now on the site takes no attempt at it."""
    open_to_students(folder, assignment)
    AssignmentState.objects.filter(name=assignment.name, released_at=None).update(released_at=timezone.now())


def withhold_marks(assignment: Assignment) -> None:
    AssignmentState.objects.filter(name=assignment.name).update(released_at=None)
