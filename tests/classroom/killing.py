"""Stopping this process's work at a chosen step, as a kill would."""

import itertools
import os
from contextlib import ExitStack, contextmanager, suppress
from unittest import mock

from django.db import connection


class Killed(BaseException):
    pass


@contextmanager
def killed_after(steps):
    """Every write to the database or a folder is a step. After the last, nothing more is written."""
    countdown = itertools.count(steps, -1)

    def dying(step):
        def call(*arguments, **options):
            if next(countdown) <= 0:
                raise Killed
            return step(*arguments, **options)

        return call

    def query(execute, sql, *rest):
        return (dying(execute) if sql.startswith(("INSERT", "UPDATE", "DELETE")) else execute)(sql, *rest)

    with ExitStack() as stack, suppress(Killed), connection.execute_wrapper(query):
        for name in ("rename", "replace", "rmdir", "fsync"):
            stack.enter_context(mock.patch.object(os, name, dying(getattr(os, name))))
        yield
