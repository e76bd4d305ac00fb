"""Whose each file of an LMS's bulk download is, from its name."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import takewhile

from grader.lms.archives import Item
from grader.lms.people import Author


@dataclass
class Claim:
    """One file, folder or zip of one student."""

    author: Author
    item: Item
    """Under the name that the student gave it."""
    time: datetime | None = None
    serial: int = 0
    """Canvas gives no time, but numbers its attachments as they arrive."""
    is_receipt: bool = False


_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_BRIGHTSPACE = re.compile(r"(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<time>.*?\d{4}.*?)(?: - (?P<file>.+))?")
_BLACKBOARD = re.compile(
    r"(?P<head>.+?_.+?)_(?:attempt|尝试)_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
_CANVAS = re.compile(
    r"(?P<name>.*?)(?:_(?:LATE|late))?_(?!20\d\d_[01]\d_)(?P<id>\d+)_(?P<serial>\d{1,18})_(?P<file>.+)"
)


def recognise(
    items: list[Item], is_generic: Callable[[str], bool], heads: Collection[str]
) -> tuple[list[Claim], list[Item]]:
    """The claims of the items that an LMS named, and the other items.

    `is_generic` tells a word such as "homework" from a name. `heads` are the `{title}_{username}` of earlier
    Blackboard downloads.
    """
    layouts = [_moodle(items), _brightspace(items), _blackboard(items, heads), _canvas(items, is_generic)]
    claims: dict[Item, Claim] = {}
    # The commonest layout decides, since a student can name a file so that it fits another as well.
    for layout in sorted(layouts, key=len, reverse=True):
        claims = layout | claims
    others = [item for item in items if item not in claims and not (claims and item.name == "index.html")]
    return list(claims.values()), others


def shared_start(sequences: Iterable[Sequence[str]]) -> int:
    """How many leading parts all the sequences have in common."""
    return len(list(takewhile(lambda parts: len(set(parts)) == 1, zip(*sequences, strict=False))))


def _matches(pattern: re.Pattern[str], items: list[Item]) -> dict[Item, re.Match[str]]:
    return {item: match for item in items if (match := pattern.fullmatch(item.name[:500]))}


def _named(item: Item, name: str | None) -> Item:
    return replace(item, name=name) if name and not item.is_folder else item


def _moodle(items: list[Item]) -> dict[Item, Claim]:
    return {
        item: Claim(Author("moodle", match["id"], match["name"]), _named(item, match["file"]))
        for item, match in _matches(_MOODLE, items).items()
    }


def _brightspace(items: list[Item]) -> dict[Item, Claim]:
    return {
        item: Claim(
            Author("brightspace", match["id"], match["name"]),
            _named(item, match["file"]),
            _time(re.sub(r"\b(\d\d?)[:_]?(\d\d)(?= ?[AP]M)", r"\1:\2", match["time"]), "%b %d, %Y %I:%M %p"),
        )
        for item, match in _matches(_BRIGHTSPACE, items).items()
    }


def _blackboard(items: list[Item], earlier: Collection[str]) -> dict[Item, Claim]:
    matches = _matches(_BLACKBOARD, items)
    # The title and the username may both hold underscores. The title is at most what all names share.
    heads = {match["head"] for match in matches.values()}
    if len(heads) == 1:
        heads |= {head for head in earlier if head.split("_")[0] == min(heads).split("_")[0]}
    shared = shared_start(head.split("_")[:-1] for head in heads)
    claims = {}
    for item, match in matches.items():
        words = match["head"].split("_")
        *longer, username = ("_".join(words[start:]) for start in range(max(shared, 1) + 1))
        claims[item] = Claim(
            Author("username", username, longer_ids=longer),
            _named(item, match["file"]),
            _time(match["time"], "%Y-%m-%d-%H-%M-%S"),
            is_receipt=not match["file"],
        )
    return claims


def _canvas(items: list[Item], is_generic: Callable[[str], bool]) -> dict[Item, Claim]:
    """Names like these are also made by hand: `lab_1_20250001_name.ipynb` is not from user 1."""
    matches = _matches(_CANVAS, [item for item in items if not item.is_folder])
    notebooks = {match["file"] for item, match in matches.items() if item.code == ".ipynb"}
    if len(notebooks) > 3 and len({match["id"] for match in matches.values()}) == 1:
        return {}
    return {
        item: Claim(
            Author("canvas", match["id"], match["name"]),
            _named(item, re.sub(r"(?<=.)-\d{1,2}(?=\.\w+$)", "", match["file"])),
            serial=int(match["serial"]),
        )
        for item, match in matches.items()
        if not (len(match["id"]) < 3 and match["name"] and is_generic(match["name"]))
        and not (len(match["serial"]) < 3 and re.search(r"\d{6}", match["name"]))
    }


def _time(text: str, form: str) -> datetime | None:
    try:
        return datetime.strptime(" ".join(text.split()), form)
    except ValueError:
        return None
