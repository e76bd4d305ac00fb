"""Results in the record: whole, and as the summary that a grade needs."""

import json
import zlib

import msgspec

from grader.classroom.models import Attempt, StoredResult
from grader.course.model import Assignment
from grader.files import digest_of
from grader.results import Result


class LevelSummary(msgspec.Struct, frozen=True, gc=False, array_like=True):
    id: str
    score: float
    max_score: float
    status: str
    mistake: str
    """The first that was named."""
    try_id: str = ""


class Summary(msgspec.Struct, frozen=True, gc=False):
    status: str
    is_attempt: bool
    levels: list[LevelSummary]
    answers: dict[str, str]
    """The digest of each level's code, and of each written answer that is not empty."""


read_summary = msgspec.msgpack.Decoder(Summary).decode


def digest_of_answer(text: str) -> str:
    """Written answers with the same words are equal."""
    return digest_of(" ".join(text.split()))


def summary_of(result: Result) -> Summary:
    levels = [
        LevelSummary(
            level.id,
            level.score,
            level.max_score,
            level.status,
            next((check.mistake for check in level.checks if check.mistake), ""),
            level.try_id,
        )
        for level in result.levels
    ]
    written = {question: digest_of_answer(text) for question, text in result.written.items()}
    return Summary(result.status, result.is_attempt, levels, result.code | written)


def unreadable_result(attempt: Attempt, assignment: Assignment) -> Result:
    """Of one whose files could not be taken in."""
    return Result(assignment.name, "unreadable", assignment.max_score, problem=attempt.problem)


def save_result(attempt: Attempt, result: Result, graders: str) -> None:
    """`graders` is their fingerprint. A failure of the grader gets none, so that it is tried again."""
    plain = json.dumps(result, default=vars, ensure_ascii=False).encode(errors="replace")
    stored = StoredResult(
        attempt=attempt,
        graders="" if result.status == "grader_error" else graders,
        summary=msgspec.msgpack.encode(summary_of(result)),
        whole=zlib.compress(plain),
    )
    StoredResult.objects.bulk_create(
        [stored],
        update_conflicts=True,
        unique_fields=["attempt"],
        update_fields=["graders", "summary", "whole"],
    )


def load_result(attempt: Attempt) -> Result | None:
    whole = StoredResult.objects.filter(attempt=attempt.pk).values_list("whole", flat=True).first()
    return whole and msgspec.json.decode(zlib.decompress(whole), type=Result)
