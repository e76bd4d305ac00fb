"""From downloads to submitted/<student>/<assignment>/, one batch after another.

New attempts are unpacked beside the record, then recorded, then moved into place. A run that is killed before
the record is written has changed nothing; after that, the next run finishes the moves.
"""

import os
import shutil
import uuid
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from django.db import transaction

from grader.classroom.folder import ClassFolder
from grader.classroom.models import Notice, Person
from grader.classroom.submitted import notice_changes
from grader.classroom.timestamps import TIMESTAMP, format_timestamp, parse_timestamp
from grader.course.model import Assignment
from grader.errors import UsageError
from grader.lms.archives import Item, Tree, on_disk
from grader.lms.attempts import Delivery, deliveries, is_older, listing, unpack
from grader.lms.downloads import Sorter
from grader.lms.matching import Register
from grader.lms.people import Author
from grader.lms.record import Attempt, Record, Student
from grader.lms.roster import read_roster
from grader.reading.model import Intake, Submission, Unmatched
from grader.texts import Text, say


def take_in(
    paths: Sequence[Path],
    *,
    assignment: str,
    submitted: Path,
    record: Path,
    roster: Path | None,
    handout_files: Collection[str],
    leave_out: Path | None = None,
) -> Intake:
    """Add the PATHs, in order, to the class, and return the whole class so far.

    `leave_out` is the real class folder, where `submitted` belongs to a dry run's copy of it.
    """
    known = Record.load(record)
    incoming = record.with_suffix(".incoming")
    _move_into_place(incoming, known, submitted, assignment)
    _notice_changes(known, submitted, assignment)
    if roster:
        known.roster = read_roster(roster)
    unmatched: dict[str, Text] = {}
    register = Register(known, unmatched)
    support = {path for path in handout_files if not path.endswith(".ipynb")}
    heads = [head for student in known.students.values() for head in student.author.longer_ids[:1]]
    staging = incoming / uuid.uuid4().hex
    with closing(Tree(leave_out or submitted.parent)) as tree:
        sorter = Sorter(tree, assignment, support, register.roster, heads)
        offered: dict[str, list[Delivery]] = defaultdict(list)
        for item in _items(paths, submitted, sorter):
            if item.is_folder:  # Its files may have been renamed, as the last run advised.
                known.unmatched = {
                    p: why for p, why in known.unmatched.items() if p.split("/")[0] != item.path
                }
            claims = sorter.sort(item, among_others=len(paths) > 1)
            if len(paths) == 1:
                _require_work(
                    item, bool(claims or sorter.unmatched), any(c.author.kind != "label" for c in claims)
                )
            for id, theirs in register.assign(claims).items():
                offered[id] += deliveries(theirs, tree, support, str(item.source))
        for id, attempts in offered.items():
            if latest := _choose(id, known.students[id], attempts, known, unmatched):
                unpack(latest, tree, staging / id)
                known.incoming = staging.name
    known.unmatched |= sorter.unmatched | unmatched
    register.add_missing()
    known.save(record)
    _move_into_place(incoming, known, submitted, assignment)
    return _intake(known, submitted, assignment)


def read_intake(record: Path, submitted: Path, assignment: str) -> Intake:
    """The class as it lies. Nothing is written."""
    known = Record.load(record)
    _notice_changes(known, submitted, assignment)
    return _intake(known, submitted, assignment)


def _items(paths: Sequence[Path], submitted: Path, sorter: Sorter) -> list[Item]:
    items = []
    names = Counter(path.name for path in set(paths))
    for given in paths:
        if not given.exists():
            raise UsageError(f"{given} does not exist. Give a notebook, a .py file, a folder or a zip.")
        path = given.resolve()
        if (path == submitted.resolve().parent and submitted.exists()) or path.is_relative_to(
            submitted.resolve()
        ):
            continue  # It is in place already.
        item = on_disk(path)
        if not item.is_folder and given.is_symlink():
            item = replace(item, name=given.name, path=given.name)
        if item.code and names[given.name] > 1 and sorter.is_generic(item.stem):
            # As from `*/name.ipynb`: only the folders tell the students apart.
            folder = Item(path.parent.name, path.parent.name, path, is_folder=True, listed={item.name: item})
            item.path, item = f"{folder.path}/{item.name}", folder
        items.append(item)
    return items


def _require_work(item: Item, has_files: bool, has_id: bool) -> None:
    """A lone PATH that gives nothing is the instructor's mistake, not a student's."""
    if has_id:
        return
    if not (item.code or item.holds_files):
        raise UsageError(
            f"{item.name} is not a notebook, a .py file, a folder or a zip. If it is an archive, unpack it."
        )
    if item.problem:
        raise UsageError(item.problem["en"])
    if not has_files:
        raise UsageError(f"{item.name} holds no submissions for this assignment. Check the path.")


def _choose(
    id: str, student: Student, offered: list[Delivery], known: Record, unmatched: dict[str, Text]
) -> Delivery | None:
    """Account for each attempt, and record the latest. None where that one is in place already."""
    latest = None
    taken = list(student.attempts)
    for delivery in offered:
        displaces_code = delivery.has_no_code and taken and not taken[-1].problem
        if not displaces_code and not is_older(delivery.attempt, taken):
            latest = delivery
            taken.append(delivery.attempt)
    for delivery in offered:
        for claim in delivery.claims:
            known.unmatched.pop(claim.item.path, None)
        paths = [claim.item.path for claim in delivery.claims if not claim.is_receipt]
        if delivery is not latest and not (latest and latest.attempt.digest == delivery.attempt.digest):
            reason = say("intake.not_code" if delivery.has_no_code else "intake.earlier", student=id)
            unmatched |= dict.fromkeys(paths, reason)
        elif delivery.files and delivery.others:
            first = min(item.path for item in delivery.others)
            unmatched[first] = say("intake.left_out", student=id, files=listing(delivery.others))
    if not latest:
        return None
    if student.attempts:
        new, old = latest.attempt, student.attempts[-1]
        if new.digest == old.digest and new.time in (None, old.time):
            old.serial = max(old.serial, new.serial)
            return None
    student.attempts = taken
    return latest


def _move_into_place(incoming: Path, known: Record, submitted: Path, assignment: str) -> None:
    staging = incoming / known.incoming
    for new in list(staging.iterdir()) if known.incoming and staging.exists() else []:
        place = submitted / new.name / assignment
        if place.exists():
            shelf = submitted.parent / "replaced" / new.name / assignment
            shelf.mkdir(parents=True, exist_ok=True)
            earlier = [int(path.name) for path in shelf.iterdir() if path.name.isdecimal()]
            place.rename(shelf / str(max(earlier, default=0) + 1))
        place.parent.mkdir(parents=True, exist_ok=True)
        new.rename(place)
    if incoming.exists():
        shutil.rmtree(incoming)


def _notice_changes(known: Record, submitted: Path, assignment: str) -> None:
    """`nbgrader collect`, and the instructor, change submitted/ too."""
    ids = os.listdir(submitted) if submitted.exists() else []
    present = {id for id in ids if not id.startswith(".") and (submitted / id / assignment).is_dir()}
    for id in known.students.keys() - present:
        known.students[id].attempts.clear()
    for id in sorted(present):
        student = known.students.setdefault(id, Student(Author("label", id)))
        folder = submitted / id / assignment
        last = student.attempts[-1] if student.attempts else None
        if last and last.problem and any(path.name != TIMESTAMP for path in folder.iterdir()):
            last.problem = {}
        stamp = folder / TIMESTAMP
        written = stamp.read_bytes() if stamp.is_file() and not stamp.is_symlink() else b""
        if last and written == (format_timestamp(datetime.fromisoformat(last.time)) if last.time else b""):
            continue
        time = None
        with suppress(ValueError):
            time = parse_timestamp(written).isoformat()
        shown = f"submitted/{id}/{assignment}/{TIMESTAMP}"
        known.unmatched.pop(shown, None)
        if written and not time:
            known.unmatched[shown] = say("intake.bad_timestamp")
        if not last:
            student.attempts.append(Attempt("", "", time))
        elif last.time != time:
            student.attempts.append(replace(last, time=time))


def _intake(known: Record, submitted: Path, assignment: str) -> Intake:
    submissions = []
    unmatched = [Unmatched(path, reason) for path, reason in sorted(known.unmatched.items())]
    for id, student in sorted(known.students.items()):
        if student.attempts:
            last = student.attempts[-1]
            time = datetime.fromisoformat(last.time) if last.time else None
            name = student.name or (student.author.id if student.author.id != id else "")
            submissions.append(Submission(id, submitted / id / assignment, name, time, last.problem))
            if known.roster and not student.person:
                unmatched.append(
                    Unmatched(f"submitted/{id}/{assignment}", say("intake.not_listed", student=id))
                )
        elif student.person:
            submissions.append(Submission(id, None, student.name))
    return Intake(submissions, unmatched)


def take_in_downloads(
    folder: ClassFolder, assignment: Assignment, paths: Sequence[Path], roster: Path | None, leave_out: Path
) -> None:
    """Add the PATHs and the roster to the class's record."""
    if not (paths or roster):
        return
    intake = take_in(
        paths,
        assignment=assignment.name,
        submitted=folder.submitted,
        record=folder.root / "matching" / f"{assignment.name}.json",
        roster=roster,
        handout_files=assignment.handout_files().keys(),
        leave_out=leave_out,
    )
    with transaction.atomic():
        for each in intake.submissions:
            facts = {"name": each.name} | ({} if each.folder else {"listed": True})
            Person.objects.update_or_create(student=each.student, defaults=facts)
        Notice.objects.filter(assignment=assignment.name).delete()
        Notice.objects.bulk_create(
            Notice(assignment=assignment.name, path=each.path, reason=each.reason)
            for each in intake.unmatched
        )
    notice_changes(folder, assignment.name)
