import pytest

from tests.classroom.small_class import make_assignment


@pytest.fixture
def assignment(tmp_path):
    return make_assignment(tmp_path / "course")


@pytest.fixture
def folder(open_folder):
    return open_folder
