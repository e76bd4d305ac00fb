"""The latest attempts' work as the editors hold it, kept in memory."""

import threading
from collections import OrderedDict

from grader.classroom.models import Attempt
from grader.web.student.notebook import Texts

_ATTEMPTS_KEPT = 2000
_CHARACTERS_KEPT = 30_000

_kept: OrderedDict[str, Texts] = OrderedDict()
_lock = threading.Lock()


def remember(attempt: Attempt, texts: Texts) -> None:
    """Each page needs the student's latest attempt, and reading it back costs more than all the rest."""
    if sum(map(len, texts.values())) <= _CHARACTERS_KEPT:
        with _lock:
            _kept[attempt.digest] = texts
            if len(_kept) > _ATTEMPTS_KEPT:
                _kept.popitem(last=False)


def remembered(attempt: Attempt) -> Texts | None:
    return _kept.get(attempt.digest)
