import pytest

from tests.intake.downloads import Desk


@pytest.fixture
def desk(tmp_path, open_folder):
    return Desk(tmp_path / "desk", open_folder)
