"""One submission as JSON: in results/, in `--json` and in the HTTP API."""

import json
from typing import Any

from grader.classroom.models import Attempt, Person
from grader.results import Result
from grader.texts import pick

RESULT_FORMAT = 1


def submission_json(person: Person, attempt: Attempt | None, result: Result) -> dict[str, Any]:
    """Scores are automatic points, and messages are in the language of the student's notebook."""
    facts = ("status", "score", "max_score", "language", "file", "sandboxed")
    return {
        **_whose(person, attempt),
        **{fact: getattr(result, fact) for fact in facts},
        "message": pick(result.problem, result.language),
        "notes": [pick(note, result.language) for note in result.notes],
        "levels": [
            {fact: getattr(level, fact) for fact in ("id", "status", "score", "max_score")}
            | {"messages": level.messages(result.language)}
            for level in result.levels
        ],
    }


def result_file(person: Person, attempt: Attempt | None, result: Result) -> str:
    """All that the checks found. It may quote hidden checks."""
    whole = {"format": RESULT_FORMAT, **_whose(person, attempt), "score": result.score, **vars(result)}
    return json.dumps(whole, default=vars, ensure_ascii=False)


def _whose(person: Person, attempt: Attempt | None) -> dict[str, Any]:
    return {"student": person.student, "name": person.name, "submitted_at": attempt.time if attempt else None}
