"""Choosing a student's latest attempt, and the files of it that are kept."""

import errno
import hashlib
import shutil
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from grader.classroom.timestamps import TIMESTAMP, format_timestamp
from grader.lms.archives import MAX_BYTES, MAX_DEPTH, MAX_FILE, MAX_FILES, MB, Item, Tree
from grader.lms.layouts import Claim, shared_start
from grader.lms.record import Attempt
from grader.reading.model import Unreadable
from grader.texts import Text, say


@dataclass
class Delivery:
    """An attempt that still lies in the download."""

    claims: list[Claim]
    attempt: Attempt
    files: dict[tuple[str, ...], Item] = field(default_factory=dict)
    others: list[Item] = field(default_factory=list)
    """Files that are neither code nor the handout's."""
    refused: bool = False

    @property
    def has_no_code(self) -> bool:
        return not self.files and not self.refused


def deliveries(claims: list[Claim], tree: Tree, support: Collection[str], origin: str) -> list[Delivery]:
    """One student's attempts in one PATH, the oldest first."""
    by_time: dict[datetime | None, list[Claim]] = defaultdict(list)
    newest = {claim.item.name: claim.serial for claim in sorted(claims, key=lambda claim: claim.serial)}
    resubmitted = [claim for claim in claims if claim.serial < newest[claim.item.name]]
    for claim in claims:
        if claim.serial == newest[claim.item.name]:
            by_time[claim.time].append(claim)
    groups = [[claim] for claim in resubmitted]
    groups += [by_time[time] for time in sorted(by_time, key=lambda time: time.timestamp() if time else 0)]
    return [_delivery(group, tree, support, origin) for group in groups]


def is_older(new: Attempt, taken: list[Attempt]) -> bool:
    """Without times to go by, only an attempt that has been replaced before is known to be older."""
    times = [datetime.fromisoformat(old.time).timestamp() for old in taken if old.time]
    if new.time and times and (time := datetime.fromisoformat(new.time).timestamp()) != max(times):
        return time < max(times)
    if 0 < new.serial < max((old.serial for old in taken), default=0):
        return True
    replaced = [(old.origin, old.digest) for old in taken[:-1] if old.origin != taken[-1].origin]
    return (new.origin, new.digest) in replaced and new.digest != taken[-1].digest


def unpack(delivery: Delivery, tree: Tree, folder: Path) -> None:
    """Copy the files out. An attempt that turns out to be damaged gets a problem, and keeps no file."""
    folder.mkdir(parents=True)
    try:
        for parts, item in delivery.files.items():
            _copy(item, tree, folder.joinpath(*parts))
    except Unreadable as refusal:
        delivery.attempt.problem = refusal.reason
        shutil.rmtree(folder)
        folder.mkdir()
    if delivery.attempt.time:
        (folder / TIMESTAMP).write_bytes(format_timestamp(datetime.fromisoformat(delivery.attempt.time)))


def _copy(item: Item, tree: Tree, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.writelines(tree.chunks(item))
    except OSError as error:
        if error.errno in (errno.ENAMETOOLONG, errno.EEXIST, errno.ENOTDIR, errno.EILSEQ):
            raise Unreadable(say("intake.bad_name", file=item.name[:80])) from error
        raise


def _delivery(claims: list[Claim], tree: Tree, support: Collection[str], origin: str) -> Delivery:
    time = claims[0].time
    attempt = Attempt(origin, "", time.isoformat() if time else None, max(claim.serial for claim in claims))
    delivery = Delivery(claims, attempt)
    try:
        _gather(delivery, tree, support)
        contents: object = sorted(
            (parts, item.size, tree.checksum(item)) for parts, item in delivery.files.items()
        )
    except Unreadable as refusal:
        delivery.files, delivery.refused, attempt.problem = {}, True, refusal.reason
    if delivery.has_no_code:
        attempt.problem = _no_code(delivery.others)
    attempt.digest = hashlib.sha256(ascii(attempt.problem or contents).encode()).hexdigest()[:20]
    return delivery


def _gather(delivery: Delivery, tree: Tree, support: Collection[str]) -> None:
    found: dict[tuple[str, ...], Item] = {}
    waiting: list[tuple[tuple[str, ...], Item]] = [((), c.item) for c in delivery.claims if not c.is_receipt]
    count = size = 0
    while waiting:
        above, item = waiting.pop()
        count += 1
        size += item.size if item.code or item.is_zip else 0
        if count > MAX_FILES:
            raise Unreadable(say("intake.too_many", limit=MAX_FILES))
        if item.code and item.size > MAX_FILE:
            raise Unreadable(say("intake.too_large", file=item.name, limit=MAX_FILE // MB))
        if size > MAX_BYTES:
            raise Unreadable(say("intake.too_much", limit=MAX_BYTES // MB))
        if len(above) > MAX_DEPTH:
            raise Unreadable(say("intake.too_deep", limit=MAX_DEPTH))
        if any("/".join((*above[start:], item.name)) in support for start in range(len(above) + 1)):
            continue
        children = tree.children(item)
        if item.problem:
            raise Unreadable(item.problem)
        if item.holds_files:
            waiting += [((*above, item.stem.strip(".") or "_"), child) for child in children]
        elif item.code:
            twin = found.setdefault((*above, item.stem + item.code), item)
            # A zip often lies beside its own unpacked copy.
            if twin is not item and tree.checksum(twin) != tree.checksum(item):
                raise Unreadable(say("intake.bad_name", file=item.name))
        elif item.name != TIMESTAMP:
            delivery.others.append(item)
    wrapping = shared_start(parts[:-1] for parts in found)
    delivery.files = {parts[wrapping:]: item for parts, item in found.items()}


def _no_code(others: list[Item]) -> Text:
    return say("intake.no_code", files=listing(others)) if others else say("intake.empty")


def listing(items: list[Item]) -> str:
    names = sorted(item.name for item in items)
    return ", ".join(names[:5]) + (", …" if len(names) > 5 else "")
