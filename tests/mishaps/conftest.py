from contextlib import ExitStack
from functools import cache

import pytest

import grader
from tests.reading.samples import fill
from tests.support import COURSE


@pytest.fixture(scope="session")
def grade(tmp_path_factory):
    """Grade a notebook, or files by name, on a warm judge."""
    with ExitStack() as stack:

        @cache
        def judges(name):
            return stack.enter_context(grader.Judges(COURSE.assignment(name), jobs=1))

        def grade(work, assignment="random_forest", **options):
            folder = tmp_path_factory.mktemp("work")
            fill(folder, {f"{assignment}.ipynb": work} if "cells" in work else work)
            result = judges(assignment).grade(folder, seed=1, **options)
            assert result.status == "graded", result.details or result.problem
            return result

        yield grade
