"""A site in this process, and people who are signed in to it."""

import pytest

from grader.classroom.visibility import open_to_students
from grader.course.loading import Course
from grader.web.server import running
from grader.web.site import Site
from tests.web.visitors import visitor


@pytest.fixture
def site(open_folder, small_course):
    """An empty class of the small course, whose assignment `stats` is open."""
    site = Site(open_folder, Course(small_course), jobs=1)
    open_to_students(open_folder, site.assignment("stats"))
    with running(site):
        yield site


@pytest.fixture
def stats(site):
    return site.assignment("stats")


@pytest.fixture
def stranger(site):
    return visitor()


@pytest.fixture
def student(site):
    return visitor("s1", name="Student 01", listed=True)


@pytest.fixture
def other_student(site):
    return visitor("s2", name="Student 02", listed=True)


@pytest.fixture
def staff(site):
    return visitor("t1", name="Marker 01", is_staff=True)
