import shutil

import pytest

import tests.quick_imports  # noqa: F401

# isort: split
from grader.classroom.opening import open_class
from tests.support import new_course


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the long sweeps")


def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.get_closest_marker("slow") and not config.getoption("--slow"):
            item.add_marker(pytest.mark.skip(reason="a long sweep: give --slow"))


@pytest.fixture(scope="session")
def small_course_template(tmp_path_factory):
    return new_course(tmp_path_factory.mktemp("small-course"))


@pytest.fixture
def small_course(small_course_template, tmp_path):
    """An editable course with only the scaffold's assignment, `stats`, which needs no scikit-learn."""
    return shutil.copytree(small_course_template, tmp_path / "course")


@pytest.fixture(scope="session")
def empty_class_template(tmp_path_factory):
    with open_class(tmp_path_factory.mktemp("empty-class"), create=True) as folder:
        return folder.root


@pytest.fixture
def open_folder(empty_class_template, tmp_path):
    """An empty class, open in this process."""
    root = shutil.copytree(empty_class_template, tmp_path / "class #1 of 100% 一班")
    with open_class(root) as folder:
        yield folder
