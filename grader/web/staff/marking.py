"""Marking one student's level or answer, and moving on to the next."""

from typing import Any

from django.http import HttpResponse, HttpResponseRedirect, JsonResponse

from grader.classroom.claims import Claimant
from grader.classroom.grade_model import Grade, Part
from grader.classroom.grades import grade_for
from grader.classroom.history import reusable_comments
from grader.classroom.marks import Conflict, give_mark, latest_mark_id, marks_of
from grader.classroom.models import Person
from grader.classroom.scoring import NO_ANSWER, UNREAD
from grader.classroom.standings import BoardRow
from grader.course.model import Assignment, Level, Question
from grader.texts import Text, number, pick, say
from grader.web.access import for_staff
from grader.web.pages import notify, page, redirect, url
from grader.web.request import Request
from grader.web.staff.lookups import part_of, person_with_key, whole_number
from grader.web.staff.mark_form import Invalid, part_on_screen, read_entry
from grader.web.staff.work import differences, own_demos, question_text, shown_work


@for_staff("GET", "POST")
def mark(request: Request, assignment: Assignment, part: str, person: int) -> HttpResponse:
    subject = part_of(assignment, part)
    grade = grade_for(request.site.folder, assignment, person_with_key(person))
    if request.method == "POST":
        return _save(request, assignment, subject, grade)
    candidates = [each for each in grade.markable if each.id == part]
    if not candidates:
        return redirect("staff_student", assignment.name, grade.person.pk)
    shown = next((each for each in candidates if each.answer == request.GET.get("answer")), candidates[0])
    is_question, is_unread = isinstance(subject, Question), shown.answer.startswith(UNREAD)
    work = shown_work(request.site.folder, assignment, shown.attempt, grade.history)
    claimant = _claimant(request, assignment, part)
    is_held = is_question and shown.answer != NO_ANSWER and not claimant.claim_first([shown.answer])
    return page(
        request,
        "staff/mark.html",
        assignment=assignment,
        grade=grade,
        part=shown,
        is_question=is_question,
        can_share=is_question and shown.answer != NO_ANSWER and not is_unread,
        is_undecided=shown in grade.undecided,
        is_unread=is_unread,
        question=question_text(assignment, part, request.language) if is_question else "",
        work=work,
        has_demos=bool(own_demos(assignment, request.language)),
        changes=_changes(request, assignment, grade, shown, work.text_of(part)),
        holder=claimant.held_by_others().get(shown.answer) if is_held else None,
        marks=marks_of(grade.history, shown)[::-1],
        after=latest_mark_id(grade.history, part),
        comments=reusable_comments(assignment.name),
        **_place_in_class(request, assignment, grade.person, shown),
    )


@for_staff("GET")
def next_answer(request: Request, assignment: Assignment, part: str) -> HttpResponse:
    """The first after the student `?after=` that needs a mark, and that no other marker has open."""
    subject, after = part_of(assignment, part), request.GET.get("after", "")
    with request.site.standings(assignment) as standings:
        rows = standings.in_order(standings.having("needs_mark", part))
    waiting: dict[str, BoardRow] = {}
    for row in sorted(rows, key=lambda row: row.person.student <= after):
        for cell in row.cells:
            if cell.part == part and cell.needs_mark:
                waiting.setdefault(cell.answer, row)
    if answer := _claimant(request, assignment, part).claim_first(waiting):
        address = url("mark", assignment.name, part, waiting[answer].person.pk)
        return HttpResponseRedirect(f"{address}?answer={answer}")
    notify(request, say("marking.rest_with_others" if waiting else "marking.all_marked", title=subject.title))
    return redirect("marking", assignment.name)


def _save(request: Request, assignment: Assignment, subject: Level | Question, grade: Grade) -> HttpResponse:
    form, person = request.POST, grade.person
    shown = part_on_screen(form, grade, subject.id, subject.title)
    try:
        entry = read_entry(form, shown, isinstance(subject, Question), reusable_comments(assignment.name))
        give_mark(person, shown, after=whole_number(form.get("after")), author=request.person, **vars(entry))
    except Invalid as invalid:
        return refused(request, invalid.message, 422, field=invalid.field)
    except Conflict as conflict:
        return refused(
            request, say("marking.conflict", marker=name_of(conflict.newer.author)), 409, newer=True
        )
    now = grade_for(request.site.folder, assignment, person)
    stands = [part for part in now.markable if part.id == subject.id]
    if any(part.outdated and part.mark and part.mark.answer == shown.answer for part in stands):
        notify(request, say("marking.changed_while_open"), "waiting")
        return JsonResponse({"stay": True, "after": latest_mark_id(now.history, subject.id)})
    points = next((part.points for part in stands if part.answer == shown.answer), entry.points)
    values = {"student": str(person), "points": "–" if points is None else number(points)}
    return JsonResponse(
        {
            "saved": pick(say("marking.saved", **values, most=number(shown.max_points)), request.language),
            "stay": form.get("action") == "remove",
            "after": latest_mark_id(now.history, subject.id),
        }
    )


def refused(request: Request, message: Text, status: int, **details: object) -> HttpResponse:
    return JsonResponse({"error": pick(message, request.language), **details}, status=status)


def name_of(marker: Person | None) -> str | Text:
    return (marker.name or marker.student) if marker else say("marking.unknown_marker")


def _claimant(request: Request, assignment: Assignment, part: str) -> Claimant:
    return Claimant(request.session.session_key, request.person, assignment.name, part)


def _changes(
    request: Request, assignment: Assignment, grade: Grade, part: Part, text: str
) -> list[tuple[str, str]]:
    """From what the marker of an outdated mark saw, to what is there now."""
    if not (part.outdated and part.mark and part.mark.attempt):
        return []
    seen = shown_work(request.site.folder, assignment, part.mark.attempt, grade.history).text_of(part.id)
    return differences(seen, text, by_line=part in grade.levels) if seen != text else []


def _place_in_class(request: Request, assignment: Assignment, person: Person, part: Part) -> dict[str, Any]:
    with request.site.standings(assignment) as standings:
        graded = standings.in_order(standings.having("status", "graded"))
        earlier = [row.person for row in graded if row.person.student < person.student]
        later = [row.person for row in graded if row.person.student > person.student]
        return {
            "previous": earlier[-1] if earlier else None,
            "following": later[0] if later else None,
            "graded": len(graded),
            "waiting": len(standings.having("needs_mark", part.id)),
            "equal": len(standings.having("counting_answer", part.id, part.answer) - {person.pk}),
            "uses": {
                id: len(standings.having("given_comment", str(id)))
                for id in reusable_comments(assignment.name)
            },
        }
