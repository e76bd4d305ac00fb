"""Reading archives, with what zipfile cannot do: other formats, Deflate64 and names from before Unicode."""

import copy
import io
import os
import re
import stat
import struct
import tarfile
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import IO, Self

from grader.reading.model import Unreadable
from grader.texts import say

MB = 1 << 20
MAX_BYTES = 500 * MB
"""Of one student's notebooks, .py files and archives, unpacked; and of any archive that is no zip."""
MAX_FILES = 10_000

_DEFLATE64 = 9
_UNICODE_PATH = 0x7075
_SIGNATURES = {b"7z\xbc\xaf": "7zip", b"Rar!\x1a\x07\x00": "rar", b"Rar!\x1a\x07\x01": "all"}
"""With libarchive's name for the format. Its Python binding has none for RAR 5."""
_Member = tuple[str, int, bool, Iterable[bytes]]
"""A file's name, its size, whether it is a regular one, and its content."""


def chunks_of(stream: IO[bytes], size: int = MB) -> Iterator[bytes]:
    with stream:
        yield from iter(partial(stream.read, size), b"")


def spooled(chunks: Iterable[bytes]) -> io.FileIO:
    with tempfile.TemporaryFile() as temporary:
        temporary.writelines(chunks)
        temporary.seek(0)
        return io.FileIO(os.dup(temporary.fileno()))


def as_zip(file: io.FileIO, name: str, is_read: Callable[[str], bool]) -> io.FileIO:
    """Any other archive is copied into a temporary zip, where files that nobody reads are empty."""
    start = os.pread(file.fileno(), 8, 0)
    kind = next((kind for signature, kind in _SIGNATURES.items() if start.startswith(signature)), "")
    if start.startswith(b"PK") or (not kind and name.lower().endswith(".zip")):
        return file
    with file, tempfile.TemporaryFile() as temporary:
        try:
            with zipfile.ZipFile(temporary, "w") as archive:
                _repack(_solid_members(file, name, kind) if kind else _tar_members(file), archive, is_read)
        except (Unreadable, OSError):
            raise
        except Exception as error:  # Each library and each compression has errors of its own.
            raise ValueError("it is damaged, or has a password") from error
        temporary.flush()
        return io.FileIO(os.dup(temporary.fileno()))


def _repack(members: Iterator[_Member], archive: zipfile.ZipFile, is_read: Callable[[str], bool]) -> None:
    total = 0
    for count, (name, size, is_regular, pieces) in enumerate(members, 1):
        if count > MAX_FILES:
            raise Unreadable(say("intake.too_many", limit=MAX_FILES))
        if (total := total + size) > MAX_BYTES:
            raise Unreadable(say("intake.too_much", limit=MAX_BYTES // MB))
        if name in archive.NameToInfo:
            raise Unreadable(say("intake.bad_name", file=name[:80]))
        entry = zipfile.ZipInfo(name[:5000])
        entry.external_attr = (stat.S_IFREG if is_regular else stat.S_IFLNK) << 16
        with archive.open(entry, "w") as target:
            target.writelines(_at_most(size, pieces) if is_regular and is_read(name) else [])


def _at_most(size: int, pieces: Iterable[bytes]) -> Iterator[bytes]:
    for piece in pieces:
        if (size := size - len(piece)) < 0:
            raise ValueError("a file is larger than its header says")
        yield piece


class _TarHeader(tarfile.TarInfo):
    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> Self:
        header = super().frombuf(buf, encoding, errors)
        if not header.isfile() and header.size > MB:  # tarfile would read it in one piece.
            raise ValueError("a header is too large")
        return header


def _tar_members(file: io.FileIO) -> Iterator[_Member]:
    with tarfile.open(fileobj=file, encoding="utf-8", tarinfo=_TarHeader) as archive:
        for member in archive:
            stream = archive.extractfile(member) if member.isfile() else None
            name = decode_names(member.name.encode(errors="surrogateescape")) + "/" * member.isdir()
            yield name, member.size, member.isfile() or member.isdir(), chunks_of(stream) if stream else []


def _solid_members(file: io.FileIO, name: str, kind: str) -> Iterator[_Member]:
    try:
        import libarchive
    except (ImportError, OSError, AttributeError, TypeError):  # It loads the system's library.
        raise Unreadable(say("intake.needs_libarchive", file=name)) from None
    with libarchive.fd_reader(file.fileno(), kind, "none") as archive:
        for member in archive:
            path = member.pathname or "_"
            path = decode_names(path) if isinstance(path, bytes) else path
            path = path.rstrip("/") + "/" * member.isdir
            yield path, member.size or 0, member.isreg or member.isdir, member.get_blocks(MB)


def unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> Iterator[bytes]:
    if member.flag_bits & 1:
        raise Unreadable(say("intake.encrypted", file=name))
    if member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return chunks_of(archive.open(member))
    if member.compress_type == _DEFLATE64:  # Windows uses it for large zips.
        return _at_most(member.file_size, _inflated(archive, member))
    # Python puts no bound on what one block of the other methods unpacks to.
    raise Unreadable(say("intake.compression", file=name))


def _inflated(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    import inflate64

    raw = copy.copy(member)
    raw.compress_type, raw.file_size = zipfile.ZIP_STORED, member.compress_size
    del raw.CRC
    checksum = 0
    # A byte can unpack to 30,000, so the pieces are small.
    for piece in map(inflate64.Inflater().inflate, chunks_of(archive.open(raw), 512)):
        checksum = zlib.crc32(piece, checksum)
        yield piece
    if checksum != member.CRC:
        raise zipfile.BadZipFile("Bad CRC-32")


def member_names(members: list[zipfile.ZipInfo]) -> list[str]:
    """Names in no stated encoding are decoded together: one alone may be too short to show it."""
    names, plain = [], {}
    for place, member in enumerate(members):
        name = member.orig_filename
        if not member.flag_bits & 0x800:
            raw = name.encode("cp437")
            if not (name := _unicode_path(member.extra, raw)):
                plain[place] = raw.replace(b"\n", b" ")
        names.append(name)
    for place, name in zip(plain, decode_names(b"\n".join(plain.values())).split("\n"), strict=False):
        names[place] = name
    return [name.replace("\0", "").replace("\n", " ") for name in names]


def _unicode_path(extra: bytes, raw: bytes) -> str:
    """The field holds only while the plain name is the one that it was written for."""
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        if kind == _UNICODE_PATH and extra[4:9] == struct.pack("<BI", 1, zlib.crc32(raw)):
            return extra[9 : 4 + size].decode(errors="replace")
        extra = extra[4 + size :]
    return ""


def decode_names(raw: bytes) -> str:
    """Names are too short for statistics: 卢伟 in GBK is `¬ΰ` in UTF-8. They must read as words."""
    readings = {}
    for encoding in ("utf-8", "cp850", "gb2312", "gb18030"):
        with suppress(UnicodeError):
            readings[encoding] = raw.decode(encoding)
    if "utf-8" in readings and ("gb2312" not in readings or _reads_as_words(readings["utf-8"])):
        return readings["utf-8"]
    if _reads_as_words(readings["cp850"]):
        return readings["cp850"]
    return readings.get("gb18030", readings["cp850"])


def _reads_as_words(text: str) -> bool:
    """Whether all that is not ASCII is Chinese, or accented letters among plain ones."""
    return all(
        (min(run[2]) >= "\u2000" and not re.search("[\u2500-\u25ff]", run[2]))
        or (len(run[2]) < 3 and (run[1] or run[3]) and all(map(_is_latin, run[2])))
        for run in re.finditer(r"([A-Za-z]?)([^\0-\x7f]+)(?=([A-Za-z]?))", text)
    )


def _is_latin(character: str) -> bool:
    return unicodedata.name(character, "").startswith(("LATIN", "COMBINING"))
