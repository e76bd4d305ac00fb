"""What grading again changed, and the throwaway class folder in which it can be previewed."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from grader.classroom.folder import ClassFolder
from grader.results import Result


@dataclass(frozen=True)
class Change:
    student: str
    before: float | str
    """The score, or the status where there was none."""
    after: float | str
    checks: dict[str, float]
    """The points gained or lost, by check."""


def change_between(before: Result | None, after: Result) -> Change | None:
    if before is None or before.status == "missing":
        return None
    old, new = (
        {check.id: check.score for level in r.levels for check in level.checks} for r in (before, after)
    )
    gains = (
        {check: round(new.get(check, 0) - old.get(check, 0), 6) for check in old | new} if old and new else {}
    )
    checks = {check: gain for check, gain in gains.items() if gain}
    was, now = (result.status if result.score is None else result.score for result in (before, after))
    return Change(after.student, was, now, checks) if checks or was != now else None


@contextmanager
def rehearsal_of(folder: ClassFolder, assignment: str) -> Iterator[ClassFolder]:
    with tempfile.TemporaryDirectory() as scratch:
        copy = ClassFolder(Path(scratch))
        parts = [folder.seed, folder.intake(assignment), folder.root / "results" / assignment]
        for part in [*parts, *folder.submitted.glob(f"*/{assignment}")]:
            target = copy.root / part.relative_to(folder.root)
            target.parent.mkdir(parents=True, exist_ok=True)
            if part.is_dir():
                shutil.copytree(part, target, symlinks=True)
            elif part.exists():
                shutil.copy(part, target)
        yield copy
