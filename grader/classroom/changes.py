"""What grading again changed, and the throwaway class folder in which it can be previewed."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from grader.classroom import database, format_1
from grader.classroom.folder import ClassFolder
from grader.classroom.grade_model import Grade
from grader.classroom.opening import is_class, require_sound
from grader.classroom.stored_results import load_result
from grader.classroom.tries import as_counted

Scores = dict[str, tuple[float | str, dict[str, float]]]
"""By student: the score, or the status where there is none, and the points of each check."""


@dataclass(frozen=True)
class Change:
    student: str
    before: float | str
    after: float | str
    checks: dict[str, float]
    """The points gained or lost, by check."""


def scores_of(grades: Iterable[Grade]) -> Scores:
    scores: Scores = {}
    for grade in grades:
        if grade.attempt and (result := load_result(grade.attempt)):
            result = as_counted(result, grade.attempt, grade.history)
            checks = {check.id: check.score for level in result.levels for check in level.checks}
            scores[grade.student] = (result.status if result.score is None else result.score, checks)
    return scores


def changes_between(before: Scores, after: Scores) -> Iterator[Change]:
    for student in sorted(before.keys() & after.keys()):
        (was, old), (now, new) = before[student], after[student]
        gains = {check: round(new.get(check, 0) - old.get(check, 0), 6) for check in old | new if old and new}
        checks = {check: gain for check, gain in gains.items() if gain}
        if checks or was != now:
            yield Change(student, was, now, checks)


@contextmanager
def throwaway_copy(folder: ClassFolder, assignment: str) -> Iterator[Path]:
    """Enough of a class folder to grade one assignment in. The original is only read."""
    root = folder.root
    with tempfile.TemporaryDirectory() as scratch:
        copy = ClassFolder(Path(scratch))
        parts = [folder.seed, folder.settings, *folder.submitted.glob(f"*/{assignment}")]
        if folder.database.exists() or (is_class(folder) and not format_1.is_format_1(folder)):
            require_sound(folder)
            database.copy(folder.database, copy.database)
            (copy.attempts / assignment).mkdir(parents=True)
            for files in folder.attempts.glob(f"{assignment}/*"):
                copy.files(assignment, files.name).symlink_to(files.resolve())
        elif format_1.is_format_1(folder):
            parts += [root / name for name in (*format_1.STORES, "results")]
        for part in filter(Path.exists, parts):
            target = copy.root / part.relative_to(root)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copytree(part, target, symlinks=True) if part.is_dir() else shutil.copy(part, target)
        yield copy.root
