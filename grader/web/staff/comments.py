"""Reusable comments: making one, and changing it for everyone who got it."""

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404

from grader.classroom.marks import Conflict, change_comment
from grader.classroom.models import Comment
from grader.course.model import Assignment
from grader.texts import say
from grader.web.access import for_staff
from grader.web.request import Request
from grader.web.staff.lookups import part_of, whole_number
from grader.web.staff.mark_form import Invalid, read_number, read_text
from grader.web.staff.marking import name_of, refused


@for_staff("POST")
def save_comment(request: Request, assignment: Assignment, part: str) -> HttpResponse:
    """`version` is that of the comment on screen. Without one, the comment is new."""
    form, most = request.POST, part_of(assignment, part).points
    try:
        text, points = ("", 0.0) if form.get("action") == "delete" else _read(request, most)
        if "version" in form:
            seen = get_object_or_404(Comment, assignment=assignment.name, pk=whole_number(form["version"]))
            comment = change_comment(seen, text, points, request.person)
        else:
            comment = Comment.objects.create(
                assignment=assignment.name, part=part, text=text, points=points, author=request.person
            )
    except Invalid as invalid:
        return refused(request, invalid.message, 422, field=invalid.field)
    except Conflict as conflict:
        message = say("marking.comment_conflict", marker=name_of(conflict.newer.author))
        return refused(request, message, 409, newer=True)
    return JsonResponse({"id": comment.original_id or comment.pk})


def _read(request: Request, most: float) -> tuple[str, float]:
    if not (text := read_text(request.POST, "text")):
        raise Invalid("text", say("marking.comment_empty"))
    return text, read_number(request.POST, "change", -most, most) or 0
