"""How far the marking is: for an assignment, and for each of its levels and questions."""

from difflib import SequenceMatcher

from django.http import HttpResponse

from grader.classroom import marks
from grader.classroom.models import Mark, Person
from grader.course.model import Assignment, Question
from grader.texts import say
from grader.web.access import for_staff
from grader.web.pages import notify, page, redirect
from grader.web.request import Request
from grader.web.staff.lookups import matches, page_of, part_of

_FILTERS = ("needs_mark", "outdated", "manual")


@for_staff("GET")
def overview(request: Request, assignment: Assignment) -> HttpResponse:
    with request.site.standings(assignment) as standings:
        counts = {
            part.id: {kind: len(standings.having(kind, part.id)) for kind in (*_FILTERS, "passed")}
            for part in assignment.parts
        }
        stranded = {tag[1]: len(keys) for tag, keys in standings.tagged.items() if tag[0] == "stranded"}
        graded = len(standings.having("status", "graded"))
    return page(
        request,
        "staff/marking.html",
        assignment=assignment,
        counts=counts,
        graded=graded,
        waiting=[id for id, count in counts.items() if count["needs_mark"]],
        stranded=stranded,
        likely_names={old: _likely_name(assignment, old) for old in stranded},
    )


def _likely_name(assignment: Assignment, old: str) -> str:
    """Of a part that was renamed: one with the same maximum, and then with a similar id."""
    earlier = Mark.objects.filter(assignment=assignment.name, part=old, max_points__gt=0).last()
    most = earlier.max_points if earlier else None
    return max(
        assignment.parts, key=lambda new: (new.points == most, SequenceMatcher(None, old, new.id).ratio())
    ).id


@for_staff("GET")
def answers(request: Request, assignment: Assignment, part: str) -> HttpResponse:
    subject, shown, search = part_of(assignment, part), request.GET.get("show"), request.GET.get("q", "")
    with request.site.standings(assignment) as standings:
        keys = standings.having(shown, part) if shown in _FILTERS else standings.having("status", "graded")
        rows = standings.in_order(keys)
    cells = [(row, cell) for row in rows for cell in row.cells if cell.part == part]
    return page(
        request,
        "staff/answers.html",
        assignment=assignment,
        part=subject,
        is_question=isinstance(subject, Question),
        filters=_FILTERS,
        rows=page_of(request, [(row, cell) for row, cell in cells if matches(row.person, search)]),
        markers=Person.objects.filter(is_staff=True).in_bulk(),
    )


@for_staff("POST")
def carry_over(request: Request, assignment: Assignment) -> HttpResponse:
    old, new = request.POST.get("old", ""), part_of(assignment, request.POST.get("new", ""))
    moved = 0
    if all(part.id != old for part in assignment.parts):
        moved = marks.carry_over(assignment.name, old, new.id, request.person)
    notify(request, say("marking.carried_over", count=moved, title=new.title))
    return redirect("marking", assignment.name)
