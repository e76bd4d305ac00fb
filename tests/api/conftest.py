import pytest

import grader


@pytest.fixture(scope="module")
def judges(small_course_template):
    with grader.Judges(grader.Course(small_course_template).assignment("stats"), jobs=1) as judges:
        yield judges
