"""The files that wait for staff to say whose they are."""

from grader.classroom.models import Unassigned


def waiting_files(assignment: str) -> list[Unassigned]:
    files = Unassigned.objects.filter(assignment=assignment, attempt=None)
    return list(files.prefetch_related("likely").order_by("path", "pk"))


def assigned_files(assignment: str) -> list[Unassigned]:
    """Those that have been settled, each with its attempt."""
    files = Unassigned.objects.filter(assignment=assignment).exclude(attempt=None)
    return list(files.select_related("attempt").prefetch_related("attempt__members").order_by("path", "pk"))
