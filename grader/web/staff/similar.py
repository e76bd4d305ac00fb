"""The pairs of submissions that are worth a look."""

from weakref import WeakKeyDictionary

from django.http import HttpResponse

from grader.course.model import Assignment
from grader.similarity.comparing import PairFinder, reason_for
from grader.web.access import for_staff
from grader.web.pages import page
from grader.web.request import Request
from grader.web.site import Site
from grader.web.staff.lookups import matches, page_of

_finders: WeakKeyDictionary[Site, PairFinder] = WeakKeyDictionary()
"""For the assignment that was last looked at."""


@for_staff("GET")
def similar(request: Request, assignment: Assignment) -> HttpResponse:
    finder = _finders.get(request.site)
    if not finder or finder.assignment is not assignment:
        finder = _finders[request.site] = PairFinder(request.site.folder, assignment)
    comparison, search = finder.compare(), request.GET.get("q", "")
    pairs = [
        pair
        for pair in comparison.pairs
        if any(matches(member, search) for side in pair.sides for member in side.members)
    ]
    return page(
        request,
        "staff/similar.html",
        assignment=assignment,
        comparison=comparison,
        rows=page_of(request, pairs),
        reason_for=reason_for,
    )
