"""From one student's entries in a download to their attempts, with the files that are kept."""

import errno
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from grader.classroom.attempts import Files, digest_of_files, store_files
from grader.classroom.folder import ClassFolder
from grader.classroom.timestamps import TIMESTAMP
from grader.lms.archives import MAX_DEPTH, MAX_FILE, Item
from grader.lms.downloads import Downloads
from grader.lms.layouts import Entry, shared_start
from grader.lms.unpacking import MAX_BYTES, MAX_FILES, MB
from grader.reading.model import Unreadable
from grader.reading.work import listed
from grader.texts import Text, say


@dataclass
class Delivery:
    """An attempt whose files are stored, but which is not yet in the record."""

    entries: list[Entry]
    digest: str = ""
    problem: Text = field(default_factory=dict)
    others: list[Item] = field(default_factory=list)
    """Files that are neither code nor the handout's."""

    def facts(self, download: str) -> dict[str, Any]:
        """The fields of its Attempt. `download` is where the PATH lay."""
        work = [entry for entry in self.entries if not entry.is_receipt] or self.entries
        first = min(work, key=lambda entry: (entry.item.code != ".ipynb", not entry.item.holds_files))
        lms = {**first.lms, "download": download, "sender": list(asdict(first.sender).values())}
        if first.serial:
            lms["attachments"] = {entry.item.name: str(entry.serial) for entry in work if entry.serial}
        return {
            "time": first.time.isoformat() if first.time else None,
            "late": any(entry.late for entry in work),
            "serial": max(entry.serial for entry in work),
            "source": "download",
            "origin": first.item.path,
            "lms": lms,
            "problem": self.problem,
        }


def deliveries(entries: list[Entry], downloads: Downloads, folder: ClassFolder) -> list[Delivery]:
    """The oldest first. Files of one time are one attempt."""
    by_time: dict[datetime | None, list[Entry]] = defaultdict(list)
    newest = {entry.item.name: entry.serial for entry in sorted(entries, key=lambda entry: entry.serial)}
    groups = [[entry] for entry in entries if entry.serial < newest[entry.item.name]]
    for entry in entries:
        if entry.serial == newest[entry.item.name]:
            by_time[entry.time].append(entry)
    for time in sorted(by_time, key=lambda time: time.timestamp() if time else 0):
        names = [entry.item.name for entry in by_time[time] if entry.item.code]
        # One name in two places is two attempts.
        groups += [[entry] for entry in by_time[time]] if len(set(names)) < len(names) else [by_time[time]]
    return [_stored(Delivery(group), downloads, folder) for group in groups]


def _stored(delivery: Delivery, downloads: Downloads, folder: ClassFolder) -> Delivery:
    """An attempt that turns out to be damaged gets a problem, and keeps no file."""
    try:
        items = _gather(delivery, downloads)
        names = listed(sorted(item.name for item in delivery.others))
        if not items:
            raise Unreadable(say("intake.no_code", files=names) if names else say("intake.empty"))
        delivery.digest = _store(items, downloads, folder)
        if names:
            first = min(item.path for item in delivery.others)
            downloads.notices[first] = say("intake.left_out", files=names)
    except Unreadable as refusal:
        delivery.digest, delivery.problem = _store({}, downloads, folder), refusal.reason
    return delivery


def _store(items: dict[str, Item], downloads: Downloads, folder: ClassFolder) -> str:
    def files() -> Files:
        return {name: downloads.tree.chunks(item) for name, item in items.items()}

    if folder.files(downloads.assignment, digest := digest_of_files(files())).exists():
        return digest
    try:
        return store_files(folder, downloads.assignment, files())
    except OSError as error:
        if error.errno in (errno.ENAMETOOLONG, errno.EEXIST, errno.ENOTDIR, errno.EILSEQ):
            raise Unreadable(say("intake.bad_name", file=max(items, key=len)[:80])) from error
        raise


def _gather(delivery: Delivery, downloads: Downloads) -> dict[str, Item]:
    found: dict[tuple[str, ...], Item] = {}
    waiting: list[tuple[tuple[str, ...], Item]] = [((), e.item) for e in delivery.entries if not e.is_receipt]
    count = size = 0
    while waiting:
        above, item = waiting.pop()
        count += 1
        size += item.size if item.code or item.is_archive else 0
        if count > MAX_FILES:
            raise Unreadable(say("intake.too_many", limit=MAX_FILES))
        if item.code and item.size > MAX_FILE:
            raise Unreadable(say("intake.too_large", file=item.name, limit=MAX_FILE // MB))
        if size > MAX_BYTES:
            raise Unreadable(say("intake.too_much", limit=MAX_BYTES // MB))
        if len(above) > MAX_DEPTH:
            raise Unreadable(say("intake.too_deep", limit=MAX_DEPTH))
        if any("/".join((*above[start:], item.name)) in downloads.support for start in range(len(above) + 1)):
            continue
        children = downloads.tree.children(item)
        if item.problem:
            raise Unreadable(item.problem)
        if item.holds_files:
            waiting += [((*above, item.stem.strip(".") or "_"), child) for child in children]
        elif item.code:
            twin = found.setdefault((*above, item.stem + item.code), item)
            # A zip often lies beside its own unpacked copy.
            if (
                twin is not item
                and len({digest_of_files({"": downloads.tree.chunks(i)}) for i in (twin, item)}) > 1
            ):
                raise Unreadable(say("intake.bad_name", file=item.name))
        elif item.name != TIMESTAMP:
            delivery.others.append(item)
    wrapping = shared_start(parts[:-1] for parts in found)
    return {"/".join(parts[wrapping:]): item for parts, item in found.items()}
