"""Files, folders and archives as one kind of tree, listed on demand and never unpacked wholesale."""

import errno
import io
import os
import re
import shutil
import stat
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from grader.classroom.timestamps import TIMESTAMP
from grader.lms import unpacking
from grader.lms.unpacking import MAX_BYTES, MAX_FILES, MB
from grader.reading.documents import MAX_FILE_MB
from grader.reading.folders import is_clutter
from grader.reading.model import Unreadable
from grader.texts import Text, say

MAX_FILE = MAX_FILE_MB * MB
MAX_NESTING = 4
"""Archives within archives, the download included."""
MAX_DEPTH = 30

# Browsers add .json or .txt to a notebook that they save.
_CODE = re.compile(r"(.*)(\.ipynb|\.py)(?:\.json|\.txt)?", re.IGNORECASE | re.DOTALL)
_ARCHIVE = re.compile(r"(.*?)\.(?:zip|7z|rar|tgz|tar(?:\.gz|\.bz2|\.xz)?)", re.IGNORECASE | re.DOTALL)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError, OSError)


@dataclass(eq=False)
class Item:
    name: str
    path: str
    """Where it is, for messages."""
    source: Path | zipfile.ZipInfo | None = None
    archive: "Item | None" = None
    """The archive that holds it."""
    is_folder: bool = False
    size: int = 0
    problem: Text = field(default_factory=dict)
    listed: dict[str, "Item"] | None = None

    @property
    def is_archive(self) -> bool:
        return not self.is_folder and bool(_ARCHIVE.fullmatch(self.name))

    @property
    def holds_files(self) -> bool:
        return self.is_folder or self.is_archive

    @property
    def code(self) -> str:
        """`.ipynb`, `.py`, or nothing for any other item."""
        match = None if self.is_folder else _CODE.fullmatch(self.name)
        return match[2].lower() if match else ""

    @property
    def stem(self) -> str:
        if self.is_folder:
            return self.name
        match = _CODE.fullmatch(self.name) or _ARCHIVE.fullmatch(self.name)
        return match[1] if match else os.path.splitext(self.name)[0]

    @property
    def archives(self) -> list["Item"]:
        return [*self.archive.archives, self.archive] if self.archive else []


class Tree:
    """Lists and reads items. Only the zips round the item in hand are open."""

    def __init__(self, leave_out: Path) -> None:
        self._leave_out = leave_out.resolve()
        self._open: dict[Item, tuple[zipfile.ZipFile, IO[bytes]]] = {}

    def close(self, keep: list[Item] | None = None) -> None:
        for item in set(self._open) - set(keep or []):
            for handle in self._open.pop(item):
                handle.close()

    def children(self, item: Item) -> list[Item]:
        """An item that cannot be listed has none, and gets a `problem`."""
        if item.listed is None:
            item.listed = {}
            if item.holds_files and not item.problem:
                try:
                    with _blaming(item):
                        self._list_zip(item) if item.is_archive else self._list_folder(item)
                except Unreadable as refusal:
                    item.problem, item.listed = refusal.reason, {}
        return [child for _, child in sorted(item.listed.items())]

    def chunks(self, item: Item) -> Iterator[bytes]:
        with _blaming(item), self._stream(item) as stream:
            while chunk := stream.read(MB):
                yield chunk

    def _stream(self, item: Item) -> IO[bytes]:
        if isinstance(item.source, Path):
            return item.source.open("rb")
        assert item.archive and item.source
        if item.source.flag_bits & 1:
            raise Unreadable(say("intake.encrypted", file=item.name))
        if item.source.compress_type == unpacking.DEFLATE64:
            return unpacking.inflated(self._zip(item.archive), item.source)
        # Python puts no bound on what one block of the other methods unpacks to.
        if item.source.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable(say("intake.compression", file=item.name))
        return self._zip(item.archive).open(item.source)

    def _zip(self, item: Item) -> zipfile.ZipFile:
        if item not in self._open:
            self.close(keep=item.archives)
            if len(item.archives) >= MAX_NESTING:
                raise Unreadable(say("intake.too_nested", file=item.name, limit=MAX_NESTING))
            if item.archive and item.size > MAX_BYTES:
                raise Unreadable(say("intake.too_large", file=item.name, limit=MAX_BYTES // MB))
            file = _Bounded(unpacking.as_zip(self._seekable(item), item.name, _is_read))
            file.item = item
            try:
                self._open[item] = zipfile.ZipFile(file), file
            except BaseException:
                file.close()
                raise
        return self._open[item][0]

    def _seekable(self, item: Item) -> io.FileIO:
        if isinstance(item.source, Path):
            return io.FileIO(item.source)
        with self._stream(item) as packed, tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(packed, copy)
            copy.seek(0)
            return io.FileIO(os.dup(copy.fileno()))

    def _list_folder(self, folder: Item) -> None:
        assert isinstance(folder.source, Path) and folder.listed is not None
        for path in folder.source.iterdir():
            if not is_clutter(path.name) and path != self._leave_out:
                folder.listed[path.name] = on_disk(path, folder.path)

    def _list_zip(self, archive: Item) -> None:
        members = self._zip(archive).infolist()
        for member, name in zip(members, unpacking.member_names(members), strict=True):
            parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")]
            problem: Text = {}
            if ".." in parts or re.match(r"[/\\]|[A-Za-z]:[/\\]", name):
                # It stays in the folder that it starts in, so that it costs only that folder's owner.
                parts = [*parts[: parts.index("..") if ".." in parts else 0][:MAX_DEPTH], name]
                problem = say("intake.escapes", file=name)
            elif len(parts) > MAX_DEPTH:
                parts, problem = parts[:MAX_DEPTH], say("intake.too_deep", limit=MAX_DEPTH)
            elif not parts or any(map(is_clutter, parts)):
                continue
            elif stat.S_ISLNK(member.external_attr >> 16):
                problem = say("intake.link", file=parts[-1])
            is_folder = name.endswith(("/", "\\")) and not problem
            parent = archive
            for part in parts if is_folder else parts[:-1]:
                assert parent.listed is not None
                folder = Item(part, f"{parent.path}/{part}", None, archive, is_folder=True, listed={})
                parent = parent.listed.setdefault(f"{part}/", folder)
            if not is_folder:
                assert parent.listed is not None
                path = f"{parent.path}/{parts[-1]}"
                parent.listed[parts[-1]] = Item(
                    parts[-1], path, member, archive, False, member.file_size, problem
                )


def on_disk(path: Path, within: str = "") -> Item:
    # A GBK zip that was unpacked on another system leaves GBK names on the disk.
    name = path.name if path.name.isprintable() else unpacking.decode_names(os.fsencode(path.name))
    status = path.lstat()
    item = Item(name, f"{within}/{name}" if within else name, path, size=status.st_size)
    item.is_folder = stat.S_ISDIR(status.st_mode)
    if not item.is_folder and not stat.S_ISREG(status.st_mode):
        item.problem = say("intake.link", file=name)
    return item


def _is_read(name: str) -> bool:
    return bool(_CODE.fullmatch(name) or _ARCHIVE.fullmatch(name) or name.endswith(TIMESTAMP))


class _Bounded(io.BufferedReader):
    """zipfile reads a zip's index in one piece, and builds an object for each entry of it."""

    item: Item

    def read(self, size: int | None = -1) -> bytes:
        if size and size > (4 if self.item.archive else 64) * MB:
            raise Unreadable(say("intake.too_many", limit=MAX_FILES))
        return super().read(size)


@contextmanager
def _blaming(item: Item) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        if getattr(error, "errno", None) == errno.ENOSPC:
            raise
        raise Unreadable(say("intake.damaged", file=item.name, detail=error)) from error
