from functools import partial

import pytest

from grader.course.loading import Course
from grader.web.server import running
from grader.web.site import Site
from tests.web.staff import sample_work
from tests.web.visitors import visitor


@pytest.fixture
def site(open_folder, small_course):
    """As under `grader mark`, where nothing grades the ready-made results again."""
    site = Site(open_folder, Course(small_course), jobs=1, for_students=False)
    with running(site):
        yield site


@pytest.fixture
def submit(site, stats):
    return partial(sample_work.submit, site.folder, stats)


@pytest.fixture
def points_of(site, stats):
    return partial(sample_work.points_of, site.folder, stats)


@pytest.fixture
def colleague(site):
    return visitor("t2", name="Marker 02", is_staff=True)
