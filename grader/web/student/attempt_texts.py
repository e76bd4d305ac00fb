"""An attempt's work, as the editors would hold it."""

import threading
from collections import OrderedDict

from grader.classroom.folder import ClassFolder
from grader.classroom.models import Attempt
from grader.classroom.stored_results import load_result
from grader.course.model import Assignment
from grader.reading.expected import expected_of
from grader.reading.model import Unreadable, Work
from grader.reading.work import read_work
from grader.web.student.notebook import Texts

_ATTEMPTS_KEPT = 2000
_CHARACTERS_KEPT = 30_000

_kept: OrderedDict[str, Texts] = OrderedDict()
_lock = threading.Lock()


def work_in(folder: ClassFolder, assignment: Assignment, attempt: Attempt) -> Work | None:
    result = load_result(attempt) if attempt.source not in ("site", "api") else None
    try:
        files = folder.files(attempt.assignment, attempt.digest)
        return read_work(files, expected_of(assignment), result.file if result else "")
    except Unreadable:
        return None


def remember(attempt: Attempt, texts: Texts) -> None:
    """Each page needs the student's latest attempt, and reading it back costs more than all the rest."""
    if sum(map(len, texts.values())) <= _CHARACTERS_KEPT:
        with _lock:
            _kept[attempt.digest] = texts
            if len(_kept) > _ATTEMPTS_KEPT:
                _kept.popitem(last=False)


def remembered(attempt: Attempt) -> Texts | None:
    return _kept.get(attempt.digest)
