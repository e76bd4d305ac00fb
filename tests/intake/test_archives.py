import io
import stat
import struct
import tracemalloc
import zipfile
from functools import reduce

import pytest

from grader.lms.intake import take_in
from grader.lms.unpacking import MB
from tests.intake.downloads import StandIn, zipped


def with_index_field(content, offset, form, value):
    """Every entry of the zip's index with one field changed."""
    start, *entries = content.split(b"PK\x01\x02")
    field = struct.pack(form, value)
    return b"PK\x01\x02".join(
        [start, *(e[: offset - 4] + field + e[offset - 4 + len(field) :] for e in entries)]
    )


def link():
    entry = zipfile.ZipInfo("forest.ipynb")
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(entry, "../other/forest.ipynb")
    return content.getvalue()


ONE = {"x.py": "x = 1"}
REFUSED = {
    "leads out": lambda: zipped(ONE | {"../../escaped.py": ""}),
    "The path /escaped.py": lambda: zipped(ONE | {"/escaped.py": ""}),
    "The path a\\..": lambda: zipped(ONE | {"a\\..\\..\\escaped.py": ""}),
    "is a link": link,
    "larger than 200 MB": lambda: with_index_field(zipped(ONE), 24, "<I", 201 * MB),
    "more than 500 MB": lambda: with_index_field(
        zipped({f"{n}.py": "" for n in range(3)}), 24, "<I", 199 * MB
    ),
    "Bad CRC": lambda: with_index_field(zipped({"x.py": "0" * MB}), 24, "<I", 10),
    "password": lambda: with_index_field(zipped(ONE), 8, "<H", 1),
    "Deflate": lambda: with_index_field(zipped(ONE), 10, "<H", zipfile.ZIP_BZIP2),
    "within one another": lambda: reduce(lambda inner, _: zipped({"a.zip": inner}), range(3), zipped(ONE)),
    "more than 10000 files": lambda: zipped({f"{n}.py": "" for n in range(10_001)}),
    "There are more than": lambda: zipped({f"{n}{'x' * 60_000}": "" for n in range(80)}),
    "more than 30 deep": lambda: zipped({"a/" * 2000 + "x.py": ""}),
    "too long": lambda: zipped({"x" * 300 + ".py": ""}),
    "used twice": lambda: zipped({"a.py": "", "a.py/b.py": ""}),
    "not a zip file": lambda: zipped(ONE)[:40],
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_archive_costs_only_its_student(desk, cause):
    work = desk.take(desk.zip({"s1.zip": REFUSED[cause](), "s2.zip": zipped(ONE)}))
    assert work == {"s1": {}, "s2": ONE}
    assert cause in desk["s1"].problem["en"]
    assert not list(desk.root.rglob("escaped.py"))


def test_paths_that_leave_the_download_itself(desk):
    work = desk.take(desk.zip({"s1/x.py": "", "s1/../../escaped.py": "", "../s3.py": "", "s2.py": "b"}))
    assert work == {"s1": {}, "s2": {"s2.py": "b"}}
    assert "leads out" in desk.notices["download.zip/../s3.py"]


def test_links_in_a_folder_are_not_followed(desk):
    secret, folder = desk.file("secret/x.py", "secret"), desk.tree({"s1/x.py": "", "s2.py": "b"})
    (folder / "s1/more").symlink_to(secret.parent)
    (folder / "s3.py").symlink_to(secret)
    assert desk.take(folder) == {"s1": {}, "s2": {"s2.py": "b"}, "s3": {}}
    assert "link" in desk["s3"].problem["en"]


def test_a_large_notebook_is_streamed(desk):
    download = desk.zip({"s1.zip": zipped({"forest.ipynb": "0" * 20 * MB}), "s2.py": ""})
    tracemalloc.start()
    take_in(desk.folder, StandIn("forest"), [download])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert next(desk.folder.attempts.rglob("forest.ipynb")).stat().st_size == 20 * MB
    assert peak < 8 * MB
