"""Downloads that are taken in and graded in the background, one batch at a time."""

import logging
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self

from django.db import connection

from grader.batch import Batch, grade_batch
from grader.classroom.folder import ClassFolder
from grader.course.model import Assignment
from grader.errors import GraderError
from grader.texts import Text

log = logging.getLogger(__name__)


@dataclass
class Progress:
    state: Literal["queued", "running", "done", "failed"] = "queued"
    files: list[str] = field(default_factory=list)
    graded: int = 0
    total: int = 0
    problem: Text = field(default_factory=dict)


class _Stopped(Exception):
    """The server is ending. What was taken in is graded by the next batch, or when it next runs."""


class Batches:
    def __init__(self, folder: ClassFolder) -> None:
        self.folder = folder
        self.recent: dict[str, list[Progress]] = {}
        """By assignment: the latest, and any earlier that had not ended when it came."""
        self._worker = ThreadPoolExecutor(1, "batches")
        self._is_stopping = False

    def __enter__(self) -> Self:
        self.uploads = Path(tempfile.mkdtemp(prefix="grader-uploads-"))
        return self

    def __exit__(self, *_: object) -> None:
        self._is_stopping = True
        self._worker.shutdown()
        shutil.rmtree(self.uploads, ignore_errors=True)

    def start(self, assignment: Assignment, batch: Batch, upload: Path | None = None) -> None:
        """The folder `upload` is removed afterwards."""
        unfinished = [
            each for each in self.recent.get(assignment.name, []) if each.state in ("queued", "running")
        ]
        if not upload and any(each.state == "queued" for each in unfinished):
            return  # that one will grade whatever waits
        progress = Progress(files=[path.name for path in batch.paths])
        self.recent[assignment.name] = [*unfinished, progress]
        self._worker.submit(self._run, assignment, batch, upload, progress)

    def _run(self, assignment: Assignment, batch: Batch, upload: Path | None, progress: Progress) -> None:
        def advance(graded: int, total: int) -> None:
            progress.graded, progress.total = graded, total
            if self._is_stopping:
                raise _Stopped

        progress.state = "running"
        try:
            failures = grade_batch(self.folder, assignment, batch, advance).failures
            progress.problem = GraderError(failures[0]).text if failures else {}
        except _Stopped:
            pass
        except Exception as error:
            if not isinstance(error, GraderError | OSError):
                log.exception("A batch of %s failed.", assignment.name)
            known = error if isinstance(error, GraderError) else GraderError(str(error) or repr(error))
            progress.problem = without_folder(known.text, upload)
        finally:
            connection.close()
            if upload:
                shutil.rmtree(upload, ignore_errors=True)
            progress.state = "failed" if progress.problem else "done"


def without_folder(message: Text, upload: Path | None) -> Text:
    """Staff know an uploaded file by its name alone."""
    for folder in [*upload.glob("*/"), upload] if upload else []:
        message = {language: words.replace(f"{folder}/", "") for language, words in message.items()}
    return message
