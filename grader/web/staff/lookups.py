"""What the staff's views share: finding what a request names, and paging."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import BadRequest
from django.core.paginator import Page, Paginator
from django.http import Http404
from django.shortcuts import get_object_or_404

from grader.classroom.models import Person
from grader.course.model import Assignment, Level, Question
from grader.lms.assigning import people_with_ids
from grader.texts import say
from grader.web.request import Request

ROWS_A_PAGE = 30


def found(thing: Any) -> Any:
    if not thing:
        raise Http404
    return thing


def person_with_key(key: int) -> Person:
    person = get_object_or_404(Person, pk=key)
    return person.merged_into or person


def students_with_ids(ids: list[str], assignment: str) -> list[Person]:
    return people_with_ids([id.strip() for id in ids], assignment, advice=say("intake.enter_on_page"))


def part_of(assignment: Assignment, id: str) -> Level | Question:
    return found(next((part for part in assignment.parts if part.id == id), None))


def whole_number(text: str | None) -> int:
    """From a field that the page itself filled in."""
    if not (text and text.isascii() and text.isdigit() and len(text) < 18):
        raise BadRequest
    return int(text)


def page_of(request: Request, rows: Sequence[Any]) -> Page:
    return Paginator(rows, ROWS_A_PAGE).get_page(request.GET.get("page"))


def matches(person: Person, search: str) -> bool:
    return search.strip().casefold() in f"{person.student} {person.name} {person.section}".casefold()
