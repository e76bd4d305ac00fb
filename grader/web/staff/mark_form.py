"""Reading what a marker typed. What is not plainly a number in range is refused."""

from dataclasses import dataclass, field

from django import forms
from django.core.exceptions import BadRequest
from django.http import QueryDict

from grader.classroom.grade_model import Grade, Part
from grader.classroom.marks import read_points
from grader.classroom.models import Comment
from grader.classroom.scoring import NO_ANSWER
from grader.errors import Refusal
from grader.texts import Text, number, say
from grader.web.staff.lookups import whole_number

MAX_COMMENT = 10_000


@dataclass
class Invalid(Exception):
    field: str
    message: Text


@dataclass
class TypedMark:
    """What `give_mark` takes."""

    points: float | None = None
    extra_credit: float = 0
    comment: str = ""
    comments: list[int] = field(default_factory=list)
    shared: bool = False


class _OnScreen(forms.Form):
    """The page's hidden fields."""

    attempt = forms.IntegerField()
    answer = forms.CharField(required=False)
    max_points = forms.FloatField(min_value=0, max_value=1e6)
    outdated = forms.BooleanField(required=False)


def part_on_screen(form: QueryDict, grade: Grade, part_id: str, title: Text) -> Part:
    """The work that the page showed, which need not be what counts by now."""
    if not (hidden := _OnScreen(form)).is_valid():
        raise BadRequest
    shown = hidden.cleaned_data
    attempt = next((each for each in grade.history.attempts if each.pk == shown["attempt"]), None)
    if not attempt:
        raise Refusal(409, say("marking.work_moved"))
    return Part(part_id, title, points=None, automatic=None, **shown | {"attempt": attempt})


def read_entry(form: QueryDict, part: Part, is_question: bool, comments: dict[int, Comment]) -> TypedMark:
    shared = is_question and "shared" in form and part.answer != NO_ANSWER
    if form.get("action") == "remove":
        return TypedMark(shared=shared)
    chosen = [whole_number(id) for id in form.getlist("comments")]
    if not comments.keys() >= set(chosen):
        raise BadRequest
    points = read_number(form, "points", 0, part.max_points)
    extra_credit = read_number(form, "extra_credit", 0, part.max_points) or 0
    if points is None and part.outdated:
        raise Invalid("points", say("marking.confirm_points"))
    changes = [comments[id].points for id in chosen]
    if points is None and is_question and any(changes):
        points = 0 if max(changes) > 0 else part.max_points
    return TypedMark(points, extra_credit, read_text(form, "comment"), chosen, shared)


def read_number(form: QueryDict, name: str, least: float, most: float) -> float | None:
    if not (typed := form.get(name, "").strip()):
        return None
    points = read_points(typed)
    if points is None or not least <= points <= round(most, 2):
        raise Invalid(
            name, say("marking.not_points", typed=typed[:40], least=number(least), most=number(most))
        )
    return min(points, most)


def read_text(form: QueryDict, name: str) -> str:
    text = form.get(name, "").replace("\r\n", "\n").strip()
    if len(text) > MAX_COMMENT:
        raise Invalid(name, say("marking.comment_too_long", limit=MAX_COMMENT))
    return text
