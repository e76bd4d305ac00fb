"""Where things lie in a class folder."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from logging import getLogger
from pathlib import Path

from filelock import FileLock, Timeout

log = getLogger(__name__)


@dataclass(frozen=True)
class ClassFolder:
    root: Path

    @property
    def database(self) -> Path:
        return self.root / "class.db"

    @property
    def backups(self) -> Path:
        return self.root / "backups"

    @property
    def attempts(self) -> Path:
        return self.root / "attempts"

    @property
    def submitted(self) -> Path:
        return self.root / "submitted"

    @property
    def gradebook(self) -> Path:
        return self.root / "gradebook.db"

    @property
    def settings(self) -> Path:
        return self.root / "settings.toml"

    @property
    def seed(self) -> Path:
        return self.root / "seed"

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    def files(self, assignment: str, digest: str) -> Path:
        """An attempt's files."""
        return self.attempts / assignment / digest

    def feedback(self, assignment: str, student: str) -> Path:
        return self.root / "feedback" / student / assignment / f"{assignment}.html"

    def result_file(self, assignment: str, student: str) -> Path:
        return self.root / "results" / assignment / f"{student}.json"

    def command(self, words: str) -> str:
        """A command for this class that works when it is pasted, in any folder."""
        return f"grader {words} --out {shlex.quote(str(self.root.resolve()))}"

    @contextmanager
    def lock(self, name: str = ".lock") -> Iterator[None]:
        """One at a time takes in downloads or writes the outputs. Marks and single attempts need no lock.

        The system frees the lock of a process that was killed.
        """
        lock = FileLock(self.root / name)
        try:
            lock.acquire(timeout=1)
        except Timeout:
            log.warning("Waiting for another grader command that is using this class folder.")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
