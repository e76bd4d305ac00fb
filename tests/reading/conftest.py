import pytest

from grader.reading.work import read_work
from tests.reading.samples import EXPECTED, fill


@pytest.fixture
def read(tmp_path):
    """Read a student's folder that holds these files."""
    return lambda files: read_work(fill(tmp_path, files), EXPECTED)
