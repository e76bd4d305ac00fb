"""What an LMS's bulk download says of each file, in its name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import takewhile
from typing import Any

from grader.lms.archives import Item
from grader.lms.directory import PUBLIC
from grader.lms.labels import Labels, is_date
from grader.lms.times import read_written_time


@dataclass(frozen=True)
class Sender:
    """Who a download says that some files are from."""

    kind: str
    """`canvas`, `anonymous`, `moodle`, `brightspace`, `username`, or `label` for a name given by hand."""
    id: str
    name: str = ""
    longer_ids: tuple[str, ...] = ()
    """What the id may be instead, the longest first, where the file's name does not show its start."""

    @classmethod
    def of(cls, lms: dict[str, Any]) -> "Sender":
        """As an attempt remembers it."""
        kind, id, name, longer_ids = lms.get("sender", ["", "", "", []])
        return cls(kind, id, name, tuple(longer_ids))

    @property
    def key(self) -> "Sender":
        """What is the same for all of one person's files. Moodle's ids repeat from course to course."""
        return self if self.kind == "moodle" else replace(self, name="")


@dataclass(eq=False)
class Entry:
    """One file, folder or archive of one student."""

    sender: Sender
    item: Item
    """Under the name that the student gave it."""
    time: datetime | None = None
    serial: int = 0
    late: bool = False
    lms: dict[str, Any] = field(default_factory=dict)
    is_receipt: bool = False


_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_BRIGHTSPACE = re.compile(
    r"(?P<folder>(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<time>(?:(?! - ).)*\d{4}.*?))(?: - (?P<file>.+))?"
)
_BLACKBOARD = re.compile(
    r"(?P<head>.+?_.+?)_(?:attempt|尝试)_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|(?P<receipt>\.txt))"
)
_CANVAS = re.compile(
    # A group's name may end in a number.
    r"(?P<name>.*?(?:_\d\d?(?=_(?:LATE_)?\d{3,}_\d{3,}_))?)(?P<late>_LATE|_late)?_(?!20\d\d_[01]\d_)(?P<id>\d+)"
    r"_(?:(?P<serial>\d{1,18})_(?P<file>.+)|(?:link|text)\.html)"
)
_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?(?P<anonymous>anon)_(?P<id>[A-Za-z0-9]{5})_(?P<serial>\d{1,18})_(?P<file>.+)"
)
_RESUBMITTED = re.compile(
    r"(?<=.)-(?:\d{1,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=(?:\.\w+){1,2}$)"
)


def recognise(items: list[Item], labels: Labels) -> tuple[list[Entry], list[Item]]:
    """The entries of the items that an LMS named, and the other items."""
    layouts = [
        _entries("moodle", _matches(_MOODLE, items)),
        _entries("brightspace", _matches(_BRIGHTSPACE, items)),
        _blackboard(items, labels),
        _canvas([item for item in items if not item.is_folder], labels),
    ]
    entries: dict[Item, Entry] = {}
    # The commonest layout decides, since a student can name a file so that it fits another as well.
    for layout in sorted(layouts, key=len, reverse=True):
        entries = layout | entries
    others = [item for item in items if item not in entries and not (entries and item.name == "index.html")]
    return list(entries.values()), others


def shared_start(sequences: Iterable[Sequence[str]]) -> int:
    """How many leading parts all the sequences have in common."""
    return len(list(takewhile(lambda parts: len(set(parts)) == 1, zip(*sequences, strict=False))))


def _matches(pattern: re.Pattern[str], items: list[Item]) -> dict[Item, re.Match[str]]:
    return {item: match for item in items if (match := pattern.fullmatch(item.name[:500]))}


def _entries(system: str, matches: dict[Item, re.Match[str]]) -> dict[Item, Entry]:
    entries = {}
    for item, match in matches.items():
        said = defaultdict(str, match.groupdict(""))
        name = _RESUBMITTED.sub("", said["file"]) if system == "canvas" else said["file"]
        entries[item] = Entry(
            Sender("anonymous" if said["anonymous"] else system, said["id"], said["name"]),
            replace(item, name=name) if name and not item.is_folder else item,
            _time(said["time"]) if said["time"] else None,
            int(said["serial"] or 0),
            bool(said["late"]),
            {"system": system}
            | {key: said[key] for key in ("id", "name", "folder", "anonymous") if said[key]},
            bool(said["receipt"]),
        )
    return entries


def _time(text: str) -> datetime | None:
    """A file's name cannot hold a colon."""
    text = re.sub(r"-(\d\d)-(\d\d)-(\d\d)$", r" \1:\2:\3", text)
    try:
        return read_written_time(re.sub(r"(?<=\s)(\d\d?)[:_]?(\d\d) ?([AP]M)?$", r"\1:\2 \3", text))
    except ValueError:
        return None


def _blackboard(items: list[Item], labels: Labels) -> dict[Item, Entry]:
    """The title and the username may both hold underscores. The title is at most what all names share."""
    matches = _matches(_BLACKBOARD, items)
    heads = {match["head"] for match in matches.values()}
    if len(heads) == 1:
        earlier = [head for ids in labels.directory.aliases.values() for head in ids["blackboard"]]
        heads |= {head for head in earlier if head.split("_")[0] == min(heads).split("_")[0]}
    shared = shared_start(head.split("_")[:-1] for head in heads)
    entries = _entries("blackboard", matches)
    for item, match in matches.items():
        words = match["head"].split("_")
        *longer, username = ("_".join(words[start:]) for start in range(max(shared, 1) + 1))
        entries[item].sender = Sender("username", username, longer_ids=tuple(longer))
    return entries


def _canvas(files: list[Item], labels: Labels) -> dict[Item, Entry]:
    matches = _matches(_CANVAS, files)
    by_hand = {item for item, match in matches.items() if _seems_named_by_hand(match, labels)}
    notebooks = {match["file"] for item, match in matches.items() if item.code == ".ipynb"}
    if len(notebooks) > 3 and len({match["id"] for match in matches.values()}) == 1:
        matches = {}
    elif 10 * len(by_hand) > len(matches):  # In a real download, a few may seem so by chance.
        matches = {item: match for item, match in matches.items() if item not in by_hand}
    return _entries("canvas", matches | _matches(_ANONYMOUS, files))


def _seems_named_by_hand(match: re.Match[str], labels: Labels) -> bool:
    """Neither `lab_1_20250001_name.ipynb` nor `20250001_20250102_1530_x.ipynb` is from Canvas."""
    name, id, serial = match["name"], match["id"], match["serial"] or ""
    if labels.directory.with_id(id, ["canvas"]) and not name.isdigit() and not labels.is_generic(name or "x"):
        return False
    owners, reading = labels.directory.with_id(id, PUBLIC), labels.read(name)
    return bool(
        (is_date(id) and (len(id) > 4 or len(serial) < 5))
        or is_date(serial)
        or (name and labels.is_generic(name) and not re.search("(?i)team|group|组", name))
        or reading.numbers
        or (reading.ids and not reading.words and not name.isalpha())
        or owners & reading.people
        or labels.directory.with_id(serial, PUBLIC)
        or (serial and len(serial) < 3 and len(id) > 3)
    )
