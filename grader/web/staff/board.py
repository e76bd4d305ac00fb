"""The class at a glance: each assignment, and live, who is at which level and stuck on what."""

from django.core.exceptions import BadRequest
from django.http import HttpResponse

from grader.classroom import visibility
from grader.classroom.editing_settings import DATE_KEYS, dates_as_written, set_dates
from grader.classroom.invitations import without_key
from grader.classroom.models import AssignmentState, Attempt, Person, Unassigned
from grader.classroom.settings import policy_of
from grader.classroom.standings import BoardRow, Standings, Stuck
from grader.classroom.stored_results import load_result
from grader.course.model import Assignment
from grader.errors import AuthoringError, UsageError
from grader.texts import Text, say
from grader.web.access import for_staff
from grader.web.pages import notify, page, redirect
from grader.web.request import Request
from grader.web.staff.lookups import matches, page_of

_MISTAKES_SHOWN = 6
_ORDERS = {
    "student": lambda row: 0,
    "total": lambda row: -1 if row.total is None else row.total,
    "tries": lambda row: -row.stuck.tries if row.stuck else 0,
    "recent": lambda row: -row.latest.timestamp() if row.latest else 0,
}


@for_staff("GET")
def home(request: Request) -> HttpResponse:
    site, students = request.site, Person.objects.filter(is_staff=False, active=True, merged_into=None)
    assignments, problems = [], []
    for name in site.course.names():
        try:
            assignments.append(site.assignment(name))
        except AuthoringError as error:  # One that is still being written must not hide the others.
            problems.append(error.text)
    assignments.sort(key=lambda assignment: assignment.order)
    return page(
        request,
        "staff/home.html",
        assignments=[(each, policy_of(site.folder, each).dates) for each in assignments],
        problems=problems,
        states=AssignmentState.objects.in_bulk(),
        students=students.count(),
        without_key=without_key().count(),
    )


@for_staff("GET")
def board(request: Request, assignment: Assignment) -> HttpResponse:
    tag, search = request.GET.get("show", "").split(":", 2), request.GET.get("q", "")
    with request.site.standings(assignment) as standings:
        rows = standings.in_order(standings.having(*tag) if tag[0] else standings.rows)
        counts = _counts(assignment, standings)
        mistakes = _commonest_mistakes(standings)
    rows = [row for row in rows if matches(row.person, search)] if search else rows
    if (order := request.GET.get("order", "")) in _ORDERS:
        rows.sort(key=_ORDERS[order])
    return page(
        request,
        "staff/board.html",
        assignment=assignment,
        state=AssignmentState.objects.filter(name=assignment.name).first(),
        counts=counts,
        unassigned=Unassigned.objects.filter(assignment=assignment.name, attempt=None).count(),
        mistakes=[(count, row.stuck, _message(row.stuck)) for count, row in mistakes if row.stuck],
        titles={part.id: part.title for part in assignment.parts},
        rows=page_of(request, rows),
        orders=list(_ORDERS),
    )


@for_staff("GET", "POST")
def dates(request: Request, assignment: Assignment) -> HttpResponse:
    """Also where an assignment is opened, and its marks are released."""
    folder, problem = request.site.folder, None
    if request.method == "POST":
        try:
            set_dates(
                folder, assignment, {key: request.POST[key] for key in DATE_KEYS if key in request.POST}
            )
            notify(request, say("staff.dates_saved"))
            return redirect("dates", assignment.name)
        except UsageError as error:
            problem = error.text
    return page(
        request,
        "staff/dates.html",
        status=422 if problem else 200,
        assignment=assignment,
        state=AssignmentState.objects.filter(name=assignment.name).first(),
        values=request.POST if problem else dates_as_written(folder, assignment),
        problem=problem,
    )


@for_staff("POST")
def set_visibility(request: Request, assignment: Assignment) -> HttpResponse:
    match action := request.POST.get("action"):
        case "open":
            visibility.open_to_students(request.site.folder, assignment)
        case "hide":
            visibility.hide(assignment)
        case "release":
            visibility.release_marks(request.site.folder, assignment)
        case "withhold":
            visibility.withhold_marks(assignment)
        case _:
            raise BadRequest
    notify(request, say(f"staff.done_{action}", title=assignment.title))
    if action == "release":
        with request.site.standings(assignment) as standings:
            if count := len(standings.having("needs_mark")):
                notify(request, say("staff.released_unmarked", count=count), "waiting")
    return redirect("board", assignment.name)


def _counts(assignment: Assignment, standings: Standings) -> dict[str, int]:
    """By what `?show=` takes."""
    tags = ["finished", "stuck", "needs_mark", "ungraded", "status:missing", "status:graded"]
    tags += ["status:unreadable", "status:grader_error"]
    tags += [f"{kind}:{level.id}" for level in assignment.levels for kind in ("passed", "stuck")]
    return {"": len(standings.rows)} | {tag: len(standings.having(*tag.split(":"))) for tag in tags}


def _commonest_mistakes(standings: Standings) -> list[tuple[int, BoardRow]]:
    """How many are stuck on each, and one of them."""
    groups = [(tag, keys) for tag, keys in standings.tagged.items() if tag[0] == "stuck" and len(tag) == 3]
    groups.sort(key=lambda group: (-len(group[1]), group[0]))
    return [(len(keys), standings.rows[min(keys)]) for _, keys in groups[:_MISTAKES_SHOWN]]


def _message(stuck: Stuck) -> Text:
    result = load_result(Attempt(pk=stuck.attempt))
    checks = (
        [check for level in result.levels if level.id == stuck.level for check in level.checks]
        if result
        else []
    )
    return next((check.message for check in checks if check.mistake == stuck.mistake and check.message), {})
