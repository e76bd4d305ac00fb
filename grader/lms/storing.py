"""From one student's entries in a download to their attempts, with the files that are kept."""

import errno
from collections import defaultdict

from grader.classroom.attempts import Files, digest_of_files, store_files
from grader.classroom.folder import ClassFolder
from grader.classroom.models import Attempt
from grader.classroom.timestamps import TIMESTAMP
from grader.lms.archives import MAX_DEPTH, Item
from grader.lms.downloads import MAX_FILE, Downloads
from grader.lms.layouts import Entry, shared_start
from grader.lms.unpacking import MAX_BYTES, MAX_FILES, MB
from grader.reading.model import Unreadable
from grader.reading.work import listed
from grader.texts import say


def stored_attempts(entries: list[Entry], downloads: Downloads, folder: ClassFolder) -> list[Attempt]:
    """The oldest first. Their files are stored, but they are not yet in the record."""
    newest = {entry.item.name: entry.serial for entry in sorted(entries, key=lambda entry: entry.serial)}
    attempts = [[entry] for entry in entries if entry.serial < newest[entry.item.name]]
    by_time = defaultdict(list)
    for entry in entries:
        if entry.serial == newest[entry.item.name]:
            by_time[entry.time.timestamp() if entry.time else 0].append(entry)
    for _, together in sorted(by_time.items()):
        names = [entry.item.name for entry in together if entry.item.code]
        # Files of one time are one attempt, but one name in two places is two.
        attempts += [[entry] for entry in together] if len(set(names)) < len(names) else [together]
    return [_attempt(each, downloads, folder) for each in attempts]


def _attempt(entries: list[Entry], downloads: Downloads, folder: ClassFolder) -> Attempt:
    """One that turns out to be damaged gets a problem, and keeps no file."""
    work = [entry for entry in entries if not entry.is_receipt]
    first = min(work or entries, key=lambda entry: (entry.item.code != ".ipynb", not entry.item.holds_files))
    attempt = Attempt(
        assignment=downloads.assignment,
        time=first.time.isoformat() if first.time else None,
        late=any(entry.late for entry in work),
        serial=max(entry.serial for entry in entries),
        source="download",
        origin=first.item.path,
        lms=first.lms,
    )
    if first.serial:
        attempt.lms["attachments"] = {entry.item.name: str(entry.serial) for entry in work if entry.serial}
    if first.sender.kind == "label" and len(work) > 1:
        attempt.lms["labels"] = [entry.sender.id for entry in work]
    try:
        code, others = _gather([entry.item for entry in work], downloads)
        names = listed(sorted(item.name for item in others))
        if not code:
            raise Unreadable(say("intake.no_code", files=names) if others else say("intake.empty"))
        attempt.digest = _store(code, attempt.assignment, folder)
        if others:
            downloads.notices[min(item.path for item in others)] = say("intake.left_out", files=names)
    except Unreadable as refusal:
        attempt.digest, attempt.problem = _store({}, attempt.assignment, folder), refusal.reason
    return attempt


def _store(items: dict[str, Item], assignment: str, folder: ClassFolder) -> str:
    def files() -> Files:
        return {name: item.chunks() for name, item in items.items()}

    if folder.files(assignment, digest := digest_of_files(files())).exists():
        return digest
    try:
        return store_files(folder, assignment, files())
    except OSError as error:
        if error.errno in (errno.ENAMETOOLONG, errno.EEXIST, errno.ENOTDIR, errno.EILSEQ):
            raise Unreadable(say("intake.bad_name", file=max(items, key=len)[:80])) from error
        raise


def _gather(items: list[Item], downloads: Downloads) -> tuple[dict[str, Item], list[Item]]:
    """The code, by its path, and the other files that are not the handout's."""
    code: dict[tuple[str, ...], Item] = {}
    others = []
    waiting: list[tuple[tuple[str, ...], Item]] = [((), item) for item in items]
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
        waiting += [((*above, item.stem.strip(".") or "_"), child) for child in item.children]
        if item.problem:
            raise Unreadable(item.problem)
        if item.code:
            # A zip often lies beside its own unpacked copy.
            twin = code.setdefault((*above, item.stem + item.code), item)
            if twin is not item and len({digest_of_files({"": each.chunks()}) for each in (twin, item)}) > 1:
                raise Unreadable(say("intake.bad_name", file=item.name))
        elif not item.holds_files and item.name != TIMESTAMP:
            others.append(item)
    wrapping = shared_start(parts[:-1] for parts in code)
    return {"/".join(parts[wrapping:]): item for parts, item in code.items()}, others
