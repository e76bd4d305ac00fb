"""Which submissions a run has still to finish. nbgrader takes any folder in autograded/ as finished."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from grader.errors import GraderError
from grader.files import digest_of, write_atomically


class Journal:
    """A hidden file in autograded/, which is gone once the run is complete."""

    def __init__(self, folder: Path, assignment: str) -> None:
        self._path = folder / f".unfinished-{digest_of(assignment)}.json"
        kept = json.loads(self._path.read_bytes()) if self._path.exists() else {}
        self.pending: dict[str, str] = kept.get("pending", {})
        """For each student, the pattern of the notebooks."""
        self.forced: str = kept.get("forced", "")
        """Under --force, a digest of the command and of all that it was to grade."""

    @contextmanager
    def keeping(self, students: list[str], notebooks: str, forced: str) -> Iterator[None]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        lock = self._path.with_suffix(".lock")
        try:
            held = FileLock(lock).acquire(timeout=3)
        except Timeout:
            raise GraderError(
                "Another `grader autograde` is grading this assignment. Let it finish."
            ) from None
        with held:
            self._notebooks, self.forced = notebooks, forced or self.forced
            for student in students:
                self.pending[student] = (
                    notebooks if self.pending.get(student, notebooks) == notebooks else "*"
                )
            self._save()
            try:
                yield
                self.forced = ""
                self._save()
            finally:
                lock.unlink(missing_ok=True)
                with suppress(OSError):  # a course may keep its autograded notebooks elsewhere
                    self._path.parent.rmdir()

    def finish(self, student: str) -> None:
        if self._notebooks in ("*", self.pending[student]):
            del self.pending[student]
        self._save()

    def _save(self) -> None:
        if self.pending:
            write_atomically(self._path, json.dumps({"pending": self.pending, "forced": self.forced}))
        else:
            self._path.unlink(missing_ok=True)
