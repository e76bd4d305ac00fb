"""Finding each student's files in what the instructor was given, however it is wrapped."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, field, replace
from datetime import datetime, tzinfo
from itertools import groupby
from pathlib import Path

from grader.classroom.timestamps import TIMESTAMP, parse_timestamp
from grader.errors import UsageError
from grader.lms.archives import MAX_DEPTH, Item, on_disk
from grader.lms.labels import SECTION, Labels
from grader.lms.layouts import Entry, Sender, recognise
from grader.lms.unpacking import MB
from grader.reading.documents import MAX_FILE_MB
from grader.reading.model import Unreadable
from grader.texts import Text, say

MAX_FILE = MAX_FILE_MB * MB


@dataclass
class Downloads:
    assignment: str
    support: Collection[str]
    """The handout's files, other than its notebooks."""
    labels: Labels
    zone: tzinfo | None
    notices: dict[str, Text] = field(default_factory=dict)
    folders: set[str] = field(default_factory=set)
    """The names of the PATHs that are folders."""

    def batches(self, paths: Sequence[Path], class_folder: Path) -> list[list[Entry]]:
        """One for each PATH. Students' own files, as `*` lists them, are one batch like their folder."""
        found: list[tuple[object, list[Entry]]] = []
        names = Counter(path.name for path in set(paths))
        for given in paths:
            if not given.exists():
                raise UsageError(say("intake.no_path", path=given))
            path, submitted = given.resolve(), class_folder / "submitted"
            if (path == class_folder and submitted.exists()) or path.is_relative_to(submitted):
                continue  # It is in place already.
            item = on_disk(path, class_folder)
            if not item.is_folder and given.is_symlink():
                item = replace(item, name=given.name, path=given.name)
            if item.code and names[given.name] > 1 and self.labels.is_generic(item.stem):
                # As from `*/name.ipynb`: only the folders tell the students apart.
                item.path = f"{path.parent.name}/{item.name}"
                item = Item(path.parent.name, path.parent.name, is_folder=True, members={item.name: item})
            if item.is_folder:
                self.folders.add(item.path)
            entries = self._entries(item, among_others=len(paths) > 1)
            for entry in entries:
                entry.lms |= {"download": str(path), "sender": astuple(entry.sender)}
            is_own = all(entry.item is item and entry.sender.kind == "label" for entry in entries)
            found.append((path.parent if is_own and item.name == path.name else item, entries))
        batches = groupby(found, key=lambda pair: pair[0])
        return [[entry for _, entries in batch for entry in entries] for _, batch in batches]

    def _entries(self, path: Item, among_others: bool) -> list[Entry]:
        entries, _ = recognise([path], self.labels)
        is_class = not entries and path.holds_files and not self._is_one_students(path, among_others)
        entries = self._class(path) if is_class else entries or self._by_hand(path)
        if among_others or any(each.sender.kind != "label" or self._identity(each.item) for each in entries):
            return entries
        # A lone PATH that gives nothing is the instructor's mistake, not a student's.
        if not (path.code or path.holds_files):
            raise UsageError(say("intake.no_download", file=path.name))
        if path.problem:
            raise UsageError(path.problem)
        if not (entries or self.notices):
            raise UsageError(say("intake.no_submissions", file=path.name))
        return entries

    def _class(self, folder: Item, depth: int = 0) -> list[Entry]:
        items = self._inside(folder)
        named = {item.name: item for item in items}
        if "submitted" in named and named.keys() & {"gradebook.db", "nbgrader_config.py", "source"}:
            return self._nbgrader(named["submitted"])
        if self._is_nbgrader(folder):
            return self._nbgrader(folder)
        entries, others = recognise(items, self.labels)
        alone = not entries and sum(bool(item.code or item.holds_files) for item in others) == 1
        stems = Counter(stem for item in others for stem in {each.stem for each in self._work(item)})
        for item in others:
            if item.holds_files and depth < MAX_DEPTH and self._holds_several(item, alone, stems):
                entries += self._class(item, depth + 1)
            else:
                entries += self._by_hand(item)
        return entries

    def _by_hand(self, item: Item) -> list[Entry]:
        label = unicodedata.normalize("NFC", item.stem).strip() or item.name
        is_sheet = item.name.lower().endswith((".csv", ".xls", ".xlsx"))
        if item.problem and "/" in item.name.replace("\\", "/"):
            self.notices[item.path] = item.problem
        elif not (item.code or item.holds_files) and (is_sheet or not self._identity(item)):
            self.notices[item.path] = item.problem or say("intake.not_code")
        else:
            return [Entry(Sender("label", label), item)]
        return []

    # A folder or an archive holds either one student's work or several students'. Only names can tell.

    def _is_one_students(self, path: Item, among_others: bool) -> bool:
        """A PATH is a class unless it plainly is not."""
        work = self._work(path)
        if path.problem:
            return True
        if self._is_nbgrader(path) or self._has_lms_names(path, alone=True):
            return False
        if self._identity(path):
            return not self._holds_several(path, True, Counter())
        return bool(work) and all(
            self.labels.is_generic(item.stem)
            and (path.is_archive or among_others or self.labels.is_handout(item.stem))
            and not (item.holds_files and self._holds_several(item, True, Counter()))
            for item in work
        )

    def _holds_several(self, folder: Item, alone: bool, stems: Counter[str]) -> bool:
        """`alone`: nothing beside it could be a student's. `stems`: how many of its neighbours hold each."""
        own, work = self._identity(folder), self._work(folder)
        named = [identity for item in work if (identity := self._identity(item))]
        others = {frozenset(identity) for identity in named if not identity & own}
        if own:
            # It may be a section's number. If not, nobody gets to hand in work under other people's names.
            reading = self.labels.read(folder.stem)
            is_nobodys = not reading.people and (alone or len(named) == len(work))
            return len(others) > 1 and (is_nobodys or (alone and len(named) == len(work)))
        if (alone and self._is_nbgrader(folder)) or self._has_lms_names(folder, alone):
            return True
        personal = [item for item in work if not self.labels.is_generic(item.stem)]
        is_wrapping = len(work) == 1 and work[0].holds_files and folder.path.count("/") < MAX_DEPTH
        if is_wrapping and ((alone and personal) or self._holds_several(work[0], alone, Counter())):
            return True
        handouts = [
            item for item in personal if any(self.labels.is_handout(w.stem) for w in self._work(item))
        ]
        if len(others) > 1 or len(handouts) > 1 or (personal and SECTION.search(folder.stem)):
            return True
        if len(personal) < len(work) and any(self.labels.is_handout(item.stem) for item in work):
            return False
        if named:
            return len(personal) > 1 or len(work) == 1 == len(self._candidates(folder))
        if alone or self.labels.is_generic(folder.stem):
            return len({item.stem for item in work}) > 1 and bool(personal)
        # Students name their files after the assignment, after themselves, or alike.
        notebooks = [item.stem for item in personal if item.code != ".py"]
        unlike = [
            stem for stem in notebooks if stems[stem] < 2 and folder.stem not in re.split(r"[\W_]", stem)
        ]
        is_beside_students = any(map(self.labels.is_handout, stems))
        return len(unlike) > max(3 if is_beside_students else 1, len(notebooks) / 2)

    def _has_lms_names(self, folder: Item, alone: bool) -> bool:
        entries, others = recognise(self._inside(folder), self.labels)
        senders = {entry.sender.id for entry in entries}
        return len(entries) > sum(bool(item.code) for item in others) and (alone or len(senders) > 1)

    def _identity(self, item: Item) -> set[object]:
        return self.labels.read(item.stem).identity

    def _inside(self, folder: Item) -> list[Item]:
        given = {path.split("/")[0] for path in self.support}
        return [item for item in folder.children if item.name not in given]

    def _candidates(self, folder: Item) -> list[Item]:
        return [item for item in self._inside(folder) if self._holds_code(item)]

    def _work(self, folder: Item) -> list[Item]:
        """What could each be a student's, were the folder a class. A module that is imported is not."""
        items = self._candidates(folder)
        modules = [item for item in items if item.code != ".ipynb" and item.stem.isidentifier()]
        if not modules or not 1 < len(items) <= 20 or sum(item.size for item in items) > MAX_FILE:
            return items
        imported: set[bytes] = set()
        for item in items:
            with suppress(Unreadable):
                for chunk in item.chunks() if item.code and not item.problem else []:
                    imported.update(re.findall(rb"(?:import|from) +(\w+)", chunk))
        return [item for item in items if item not in modules or item.stem.encode() not in imported]

    def _holds_code(self, item: Item, depth: int = 0) -> bool:
        if not item.is_folder or depth > MAX_DEPTH:
            return bool(item.code or item.holds_files)
        return any(self._holds_code(child, depth + 1) for child in self._inside(item))

    # nbgrader's submitted/<student>/<assignment>/ holds other assignments too, and the time.

    def _is_nbgrader(self, folder: Item) -> bool:
        students = [item for item in folder.children if item.code or item.holds_files]
        if not all(student.is_folder for student in students):
            return False
        inside = [item for student in students for item in student.children]
        if not all(item.is_folder for item in inside):
            return False
        stamped = any(file.name == TIMESTAMP for item in inside for file in item.children)
        return stamped or (folder.stem == "submitted" and self.assignment in [item.name for item in inside])

    def _nbgrader(self, folder: Item) -> list[Entry]:
        entries = []
        for student in folder.children:
            ours = [item for item in student.children if item.name == self.assignment]
            entries += [
                Entry(Sender("username", student.name), item, self._collected_at(item)) for item in ours
            ]
            if not ours:
                self.notices[student.path] = say("intake.other_assignments", assignment=self.assignment)
        return entries

    def _collected_at(self, folder: Item) -> datetime | None:
        for item in folder.children:
            if item.name == TIMESTAMP and not item.problem and item.size < 1000:
                with suppress(Unreadable, ValueError):
                    return parse_timestamp(b"".join(item.chunks()), self.zone)
                self.notices[item.path] = say("intake.bad_timestamp")
        return None
