import shutil

import pytest

from tests.autograde.courses import PYTHON, answer, check, nbgrader, notebook, write

_KERNELS = {"ps1": PYTHON, "in_r": {"name": "ir", "display_name": "R", "language": "R"}}


@pytest.fixture(scope="session")
def released_course(tmp_path_factory):
    root = tmp_path_factory.mktemp("nbgrader-course")
    cells = (
        answer("work", "x = 1"),
        check("right", "assert x == 1"),
        answer("more", "y = 2"),
        check("last", "assert y"),
    )
    write(
        root, {f"source/{name}/p.ipynb": notebook(*cells, kernel=kernel) for name, kernel in _KERNELS.items()}
    )
    write(root, {"nbgrader_config.py": "c.CourseDirectory.course_id = 'small'\n"})
    nbgrader(root, *(f"generate_assignment {name}" for name in _KERNELS))
    return root


@pytest.fixture
def course(released_course, tmp_path):
    """Its ps1 has one notebook, p: the answers `work` and `more`, and the tests `right` and `last`."""
    return shutil.copytree(released_course, tmp_path / "course 一班")
