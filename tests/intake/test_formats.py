"""Archives that are no plain zip, and names from before Unicode."""

import io
import struct
import sys
import tarfile
import zipfile
import zlib

import inflate64
import pytest

from tests.intake.downloads import WindowsName, name_of, zipped
from tests.intake.test_archives import with_index_field

WORK = {"作业/forest.ipynb": b"mine" * 50_000, "作业/lib/tree.py": b"helper", "作业/data.bin": b"data"}


def tarred(files, mode="w:gz", **fields):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=mode) as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            for field, value in fields.items():
                setattr(member, field, value)
            archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


def seven_zipped(files):
    import libarchive

    content = io.BytesIO()
    with libarchive.custom_writer(content.write, "7zip") as archive:
        for name, data in files.items():
            archive.add_file_from_memory(name, len(data), data)
    return content.getvalue()


def rar_5(files):
    """Without compression, as only WinRAR can compress."""

    def number(value):
        return bytes([value & 127 | 128]) + number(value >> 7) if value > 127 else bytes([value])

    def block(header):
        header = number(len(header)) + header
        return struct.pack("<I", zlib.crc32(header)) + header

    content = b"Rar!\x1a\x07\x01\x00" + block(b"\1\0\0")
    for name, data in files.items():
        size, name = number(len(data)), name.encode()
        facts = b"\4" + size + number(0o100644) + struct.pack("<I", zlib.crc32(data)) + b"\0\1"
        content += block(b"\2\2" + size + facts + number(len(name)) + name) + data
    return content + block(b"\5\0\0")


def rar_4(files):
    def block(kind, flags, body=b""):
        header = struct.pack("<BHH", kind, flags, 7 + len(body)) + body
        return struct.pack("<H", zlib.crc32(header) & 0xFFFF) + header

    content = b"Rar!\x1a\x07\x00" + block(0x73, 0, bytes(6))
    for name, data in files.items():
        name = name.encode()
        facts = struct.pack(
            "<IIBIIBBHI", *[len(data)] * 2, 3, zlib.crc32(data), 0, 20, 0x30, len(name), 0o100644
        )
        content += block(0x74, 0x8200, facts + name) + data
    return content + block(0x7B, 0)


def deflated_64(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            deflater = inflate64.Deflater()
            archive.writestr(name, deflater.deflate(data) + deflater.flush())
            member = archive.getinfo(name)
            member.compress_type, member.file_size, member.CRC = 9, len(data), zlib.crc32(data)
    return content.getvalue()


@pytest.mark.parametrize(
    ("ending", "pack"),
    [
        ("tar.gz", tarred),
        ("tar", lambda files: tarred(files, "w")),
        ("7z", seven_zipped),
        ("rar", rar_4),
        ("rar", rar_5),
        ("zip", deflated_64),
        ("rar", zipped),
        ("zip", seven_zipped),
    ],
)
def test_any_archive_as_a_students_or_as_the_download(desk, ending, pack):
    download = desk.file(f"all.{ending}", pack({f"20300001.{ending}": pack(WORK), "20300002.py": b"b"}))
    own = {"forest.ipynb": "mine" * 50_000, "lib/tree.py": "helper"}
    assert desk.take(download) == {"20300001": own, "20300002": {"20300002.py": "b"}}


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("s1.tgz", lambda: tarred({"../x.py": b""}), "leads out"),
        ("s1.tgz", lambda: tarred({"x.py": b""}, type=tarfile.SYMTYPE, linkname="other.py"), "is a link"),
        ("s1.tgz", lambda: tarred(WORK)[:100], "cannot be read"),
        ("s1.7z", lambda: seven_zipped({"x.py": b"x" * 9})[:-9], "cannot be read"),
        ("s1.rar", lambda: rar_5(WORK)[:999], "cannot be read"),
        ("s1.tar", lambda: huge_member(), "more than 500 MB"),
        (
            "s1.zip",
            lambda: with_index_field(deflated_64({"x.py": b"0" * 9999}), 24, "<I", 10),
            "larger than its",
        ),
        ("s1.zip", lambda: with_index_field(deflated_64({"x.py": b"0"}), 16, "<I", 1), "Bad CRC"),
    ],
)
def test_the_limits_hold_for_them_all(desk, name, make, cause):
    assert desk.take(desk.zip({name: make(), "s2.py": "b"})) == {"s1": {}, "s2": {"s2.py": "b"}}
    assert cause in desk["s1"].problem["en"]


def huge_member():
    member = tarfile.TarInfo("data.bin")
    member.size = 1 << 32
    return member.tobuf()


def test_a_missing_library_is_named(desk, monkeypatch):
    download = desk.zip({"s1.rar": rar_5(WORK), "s2.py": "b"})
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "libarchive", None)
        desk.take(download)
    assert "libarchive" in desk["s1"].problem["en"]
    assert "forest.ipynb" in desk.take(download)["s1"]


@pytest.mark.parametrize(
    ("name", "code_page"),
    [
        ("卢伟", "gbk"),
        ("学生甲", "gbk"),
        ("学生喆", "gbk"),
        ("Schüler Fünf", "cp850"),
        ("Élève Deux", "cp850"),
        ("Élève Deux", "utf-8"),
        ("E\u0301le\u0300ve", "utf-8"),
        ("学生甲（一）", "utf-8"),
        ("Студент", "utf-8"),
    ],
)
def test_names_without_the_flag(desk, monkeypatch, name, code_page):
    monkeypatch.setattr(WindowsName, "code_page", code_page)
    desk.take(desk.zip({f"{name}_7_assignsubmission_file/x.py": ""}, gbk=True))
    assert name_of("7") == name


@pytest.mark.parametrize(("written_for", "student"), [(b"__.py", "学生甲"), (b"since renamed", "__")])
def test_a_unicode_path_field(desk, written_for, student):
    member, field = (
        zipfile.ZipInfo("__.py"),
        struct.pack("<BI", 1, zlib.crc32(written_for)) + "学生甲.py".encode(),
    )
    member.extra = struct.pack("<HH", 0x7075, len(field)) + field
    assert set(desk.take(desk.zip({member: "a", "s2.py": "b"}))) == {student, "s2"}


@pytest.mark.parametrize("header", ["學號,姓名", "ID,Name"])
def test_a_roster_in_big5(desk, header):
    desk.take(roster=f"{header}\n1001,學生甲\n1002,學生乙\n".encode("big5"))
    assert [name_of(id) for id in desk.work] == ["學生甲", "學生乙"]
