"""From downloads, a roster and a sheet of times to the class's record, all or nothing."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from datetime import datetime, tzinfo
from itertools import groupby
from pathlib import Path

from django.db import transaction

from grader.classroom.folder import ClassFolder
from grader.classroom.models import Alias, Notice, Person
from grader.classroom.settings import course_zone, policy_of
from grader.course.model import Assignment
from grader.errors import UsageError
from grader.lms.archives import Item, Tree, on_disk
from grader.lms.assigning import unassign
from grader.lms.directory import Directory
from grader.lms.downloads import Downloads
from grader.lms.enrolment import enrol, note_enrolments, owners_of
from grader.lms.filing import Filing
from grader.lms.labels import Labels
from grader.lms.layouts import Entry
from grader.lms.ledger import Ledger
from grader.lms.roster import Row, read_tables
from grader.lms.times import sheet_times, worksheet_times
from grader.reading.work import listed
from grader.texts import Text, say


def take_in(
    folder: ClassFolder,
    assignment: Assignment,
    paths: Sequence[Path] = (),
    roster: Path | None = None,
    times: Path | None = None,
    section: str = "",
    real_folder: Path | None = None,
) -> None:
    """Add the PATHs, in order. `real_folder` is the class folder of which `folder` is a dry run's copy."""
    name, zone = assignment.name, course_zone(folder, assignment.name)
    listed_rows = _timed_rows(roster, zone, is_roster=True) if roster else []
    timed_rows = _timed_rows(times, zone, is_roster=False) if times else []
    support = {path for path in assignment.handout_files() if not path.endswith(".ipynb")}
    heads = set(Alias.objects.filter(kind="blackboard").values_list("value", flat=True))
    root = (real_folder or folder.root).resolve()
    with closing(Tree(root)) as tree, transaction.atomic():
        directory = Directory(name)
        labels = Labels(directory, [name, *assignment.title.values()])
        downloads = Downloads(tree, name, support, labels, heads, zone)
        items = _items(paths, root, labels)
        expected = _enrol(listed_rows, downloads, section) if roster else set()
        filing = Filing(folder, downloads, policy_of(folder, assignment), section, expected)
        entries = {item: _entries(item, downloads, len(paths)) for item in items}
        filing.reconsider()
        for _, together in groupby(items, key=lambda item: _batch_of(item, entries[item])):
            filing.sort({entry: str(item.source) for item in together for entry in entries[item]})
        # The sheet's ids may be known only from the download.
        corrected = _note_times(times, timed_rows, downloads) if times else []
        filing.record(corrected)
        _update_notices(name, items, downloads.notices | _off_the_roster(filing.ledger, directory))


def _timed_rows(path: Path, zone: tzinfo | None, is_roster: bool) -> list[tuple[Row, datetime | None]]:
    rows = []
    for table in read_tables(path):
        times = (worksheet_times if is_roster else sheet_times)(path, table, zone)
        rows += [(row, times.get(number)) for number, row in table.people.items()]
    return rows


def _enrol(rows: list[tuple[Row, datetime | None]], downloads: Downloads, section: str) -> set[Person]:
    directory = downloads.labels.directory
    people, misnamed = enrol([row for row, _ in rows], directory, section)
    ledger = Ledger(downloads.assignment)
    for attempt in ledger.of(misnamed):
        unassign(attempt, doubt="conflict")
    timed = {
        person: {"time": time.isoformat()} for person, (_, time) in zip(people, rows, strict=True) if time
    }
    note_enrolments(downloads.assignment, timed)
    return set(people)


def _note_times(path: Path, rows: list[tuple[Row, datetime | None]], downloads: Downloads) -> list[Person]:
    """Someone who is listed twice last handed in at the later time."""
    timed = sorted(((row, time) for row, time in rows if time), key=lambda pair: pair[1].timestamp())
    directory = downloads.labels.directory
    times, unknown = {}, []
    for (row, time), owner in zip(timed, owners_of([row for row, _ in timed], directory), strict=True):
        id = next(iter(row.ids.values()), row.name)
        found = {owner.person} if owner.person else set() if row.name else directory.with_any_id(id)
        if len(found) == 1:
            times[found.pop()] = {"time": time.isoformat()}
        else:
            unknown.append(id)
    if not times:
        raise UsageError(f"No id in {path} is one of this class's. Give the roster too, with --roster.")
    downloads.notices[path.name] = say("intake.unknown_in_times", ids=listed(unknown)) if unknown else {}
    note_enrolments(downloads.assignment, times)
    return list(times)


def _items(paths: Sequence[Path], root: Path, labels: Labels) -> list[Item]:
    items = []
    names = Counter(path.name for path in set(paths))
    for given in paths:
        if not given.exists():
            raise UsageError(f"{given} does not exist. Give a notebook, a .py file, a folder or a zip.")
        path = given.resolve()
        if (path == root and (root / "submitted").exists()) or path.is_relative_to(root / "submitted"):
            continue  # It is in place already.
        item = on_disk(path)
        if not item.is_folder and given.is_symlink():
            item = replace(item, name=given.name, path=given.name)
        if item.code and names[given.name] > 1 and labels.is_generic(item.stem):
            # As from `*/name.ipynb`: only the folders tell the students apart.
            folder = Item(path.parent.name, path.parent.name, path, is_folder=True, listed={item.name: item})
            item.path, item = f"{folder.path}/{item.name}", folder
        items.append(item)
    return items


def _entries(item: Item, downloads: Downloads, count: int) -> list[Entry]:
    """A lone PATH that gives nothing is the instructor's mistake, not a student's."""
    entries = downloads.entries(item, among_others=count > 1)
    if count > 1 or any(
        e.sender.kind != "label" or downloads.labels.read(e.sender.id).identity for e in entries
    ):
        return entries
    if not (item.code or item.holds_files):
        raise UsageError(
            f"{item.name} is not a notebook, a .py file, a folder or an archive that can be read."
        )
    if item.problem:
        raise UsageError(item.problem["en"])
    if not (entries or downloads.notices):
        raise UsageError(f"{item.name} holds no submissions for this assignment. Check the path.")
    return entries


def _batch_of(item: Item, entries: list[Entry]) -> object:
    """Students' own files from one folder, as `*` lists them, are one batch like the folder itself."""
    is_one_students = [(entry.item, entry.sender.kind) for entry in entries] in ([(item, "label")], [])
    path = Path(str(item.source))
    return path.parent if is_one_students and item.name == path.name else item


def _off_the_roster(ledger: Ledger, directory: Directory) -> dict[str, Text]:
    has_roster = any(person.listed for person in directory.people)
    return {
        f"submitted/{person.student}/{ledger.assignment}": say(
            "intake.dropped_out" if person.listed else "intake.not_listed", student=person
        )
        for person in ledger.partners
        if has_roster and not (person.listed and person.active) and not person.is_staff
    }


def _update_notices(assignment: str, items: list[Item], notices: dict[str, Text]) -> None:
    """A folder that is given again may have been put right. An empty reason takes a notice back."""
    folders = {item.path for item in items if item.is_folder}
    notices = {path.encode(errors="replace").decode(): reason for path, reason in notices.items()}
    for old in Notice.objects.filter(assignment=assignment):
        is_of_person = old.path.startswith("submitted/") and old.path.count("/") == 2
        if notices.get(old.path) == old.reason:
            del notices[old.path]
        elif old.path in notices or is_of_person or old.path.split("/")[0] in folders - {"submitted"}:
            old.delete()
    Notice.objects.bulk_create(
        Notice(assignment=assignment, path=p, reason=r) for p, r in notices.items() if r
    )
