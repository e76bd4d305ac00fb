"""A site in this process, and people who are signed in to it."""

import pytest

from grader.api import Judges
from grader.classroom.visibility import open_to_students
from grader.course.loading import Course
from grader.evaluation import service
from grader.judge.fingerprints import of_graders
from grader.web.server import running
from grader.web.site import Site
from tests.web.visitors import visitor


class SharedJudges(Judges):
    def close(self):
        """They outlive each site."""


@pytest.fixture(scope="session")
def warm_judges(small_course_template):
    """Those of `stats` as it comes. Starting them takes longer than most tests do."""
    judges = SharedJudges(Course(small_course_template).assignment("stats"), jobs=1)
    yield judges
    Judges.close(judges)


@pytest.fixture
def site(open_folder, small_course, warm_judges, monkeypatch):
    """An empty class of the small course, whose assignment `stats` is open."""

    def judges_for(assignment, **options):
        is_same = of_graders(assignment, 0, True) == of_graders(warm_judges.assignment, 0, True)
        return warm_judges if is_same else Judges(assignment, **options)

    monkeypatch.setattr(service, "Judges", judges_for)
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
