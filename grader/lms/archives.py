"""Files, folders and archives as one kind of tree, listed on demand and never unpacked wholesale."""

import errno
import io
import os
import re
import stat
import weakref
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

from grader.classroom.timestamps import TIMESTAMP
from grader.lms import unpacking
from grader.lms.unpacking import MAX_BYTES, MAX_FILES, MB
from grader.reading.folders import is_clutter
from grader.reading.model import Unreadable
from grader.texts import Text, say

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
    """Nothing for a folder within an archive, which has `members` instead."""
    archive: "Item | None" = None
    """The archive that holds it."""
    is_folder: bool = False
    size: int = 0
    problem: Text = field(default_factory=dict)
    members: dict[str, "Item"] = field(default_factory=dict)
    leave_out: Path | None = None
    """The class folder, which may lie among the students' files."""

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

    @cached_property
    def children(self) -> list["Item"]:
        """An item that cannot be listed has none, and gets a `problem`."""
        found = self.members
        try:
            with _blaming(self):
                if self.is_archive and not self.problem:
                    found = _members(self)
                elif self.is_folder and isinstance(self.source, Path):
                    paths = [path for path in self.source.iterdir() if path != self.leave_out]
                    found = {
                        p.name: on_disk(p, self.leave_out, self) for p in paths if not is_clutter(p.name)
                    }
        except Unreadable as refusal:
            self.problem = refusal.reason
        return [found[name] for name in sorted(found)]

    def chunks(self) -> Iterator[bytes]:
        with _blaming(self):
            if isinstance(self.source, Path):
                yield from unpacking.chunks_of(self.source.open("rb"))
            elif self.archive and self.source:
                yield from unpacking.unpacked(_opened(self.archive), self.source, self.name)


def on_disk(path: Path, leave_out: Path | None, folder: Item | None = None) -> Item:
    # A GBK zip that was unpacked on another system leaves GBK names on the disk.
    name = path.name if path.name.isprintable() else unpacking.decode_names(os.fsencode(path.name))
    status = path.lstat()
    item = Item(name, f"{folder.path}/{name}" if folder else name, path, leave_out=leave_out)
    item.size, item.is_folder = status.st_size, stat.S_ISDIR(status.st_mode)
    if not item.is_folder and not stat.S_ISREG(status.st_mode):
        item.problem = say("intake.link", file=name)
    return item


def _members(archive: Item) -> dict[str, Item]:
    top = Item(archive.name, archive.path)
    members = _opened(archive).infolist()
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
        file = "" if name.endswith(("/", "\\")) and not problem else parts.pop()
        folder = top
        for part in parts:
            folder = folder.members.setdefault(
                f"{part}/", Item(part, f"{folder.path}/{part}", is_folder=True)
            )
        if file:
            path = f"{folder.path}/{file}"
            folder.members[file] = Item(file, path, member, archive, size=member.file_size, problem=problem)
    return top.members


def _opened(archive: Item, nesting: int = 1) -> zipfile.ZipFile:
    """Only the last few stay open. Those round the one in hand are among them."""
    if archive.archive:
        if nesting >= MAX_NESTING:
            raise Unreadable(say("intake.too_nested", file=archive.name, limit=MAX_NESTING))
        if archive.size > MAX_BYTES:
            raise Unreadable(say("intake.too_large", file=archive.name, limit=MAX_BYTES // MB))
        _opened(archive.archive, nesting + 1)
    return _open(archive)


@lru_cache(maxsize=MAX_NESTING + 1)
def _open(archive: Item) -> zipfile.ZipFile:
    source = archive.source
    packed = io.FileIO(source) if isinstance(source, Path) else unpacking.spooled(archive.chunks())
    with ExitStack() as stack:
        stack.enter_context(packed)
        file = stack.enter_context(_Bounded(unpacking.as_zip(packed, archive.name, _is_read)))
        file.limit = (4 if archive.archive else 64) * MB
        opened = zipfile.ZipFile(file)
        weakref.finalize(opened, stack.pop_all().close)  # A member may be read after the cache has let go.
    return opened


close_archives = _open.cache_clear


def _is_read(name: str) -> bool:
    return bool(_CODE.fullmatch(name) or _ARCHIVE.fullmatch(name) or name.endswith(TIMESTAMP))


class _Bounded(io.BufferedReader):
    """zipfile reads a zip's index in one piece, and builds an object for each entry of it."""

    limit: int

    def read(self, size: int | None = -1) -> bytes:
        if size and size > self.limit:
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
