"""Finding each student's files in what the instructor was given, however it is wrapped."""

import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime

from grader.classroom.timestamps import TIMESTAMP, parse_timestamp
from grader.lms.archives import MAX_DEPTH, MAX_FILE, MB, Item, Tree
from grader.lms.layouts import Claim, recognise
from grader.lms.people import Author, Roster
from grader.reading.model import Unreadable
from grader.texts import Text, say

_NUMBER = re.compile(r"(?:(?<![A-Za-z])[A-Z]{1,2})?[0-9]{6,}(?:X(?![A-Za-z]))?")
# Words that people put in a file's name and that are nobody's name.
_GENERIC = re.compile(
    r"(?<![a-z])(?:hw|homework|assignment|lab|project|notebook|untitled|submission|solution|answers?|main|code|src"
    r"|work|report|draft|final|copy|new|old|fixed|revised|updated?|late|resubmit(?:ted)?|resubmission|v|zh|en)"
    r"(?![a-z])\d*|第.{1,2}次|(?:作业|实验)[\d一二三四五六七八九十]*|报告|代码|副本|补交|重交|(?:最终|修改|最新)版?|\(\d+\)",
    re.IGNORECASE,
)


class Sorter:
    def __init__(
        self,
        tree: Tree,
        assignment: str,
        handout_files: Collection[str],
        roster: Roster,
        heads: Collection[str],
    ) -> None:
        self.tree, self.assignment, self.roster, self.heads = tree, assignment, roster, heads
        self.support = {path.split("/")[0] for path in handout_files if not path.endswith(".ipynb")}
        self.unmatched: dict[str, Text] = {}

    def sort(self, path: Item, among_others: bool) -> list[Claim]:
        """The claims in one PATH."""
        if path.holds_files and not self._is_one_students(path, among_others):
            return self._class(path)
        claims, others = recognise([path], self.is_generic, self.heads)
        return claims or self._claim(others[0])

    def _class(self, folder: Item, depth: int = 0) -> list[Claim]:
        items = self._inside(folder)
        named = {item.name: item for item in items}
        if "submitted" in named and named.keys() & {"gradebook.db", "nbgrader_config.py", "source"}:
            return self._nbgrader(named["submitted"])
        if self._is_nbgrader(folder):
            return self._nbgrader(folder)
        claims, others = recognise(items, self.is_generic, self.heads)
        alone = not claims and sum(bool(item.code or item.holds_files) for item in others) == 1
        for item in others:
            if item.holds_files and depth < MAX_DEPTH and self._is_wrapper(item, alone):
                claims += self._class(item, depth + 1)
            elif item.holds_files and self._seems_shared(item):
                self.unmatched[item.path] = say("intake.several_students")
            else:
                claims += self._claim(item)
        return claims

    def _claim(self, item: Item) -> list[Claim]:
        """An item that was named by hand."""
        label = unicodedata.normalize("NFC", item.stem).strip()
        numbers = self._numbers(label)
        is_sheet = item.name.lower().endswith((".csv", ".xls", ".xlsx"))
        if item.problem and "/" in item.name.replace("\\", "/"):
            self.unmatched[item.path] = item.problem
        elif not (item.code or item.holds_files) and (is_sheet or not self._identity(item)):
            self.unmatched[item.path] = item.problem or say("intake.not_code")
        elif len(numbers) > 1:
            self.unmatched[item.path] = say("intake.several_numbers", numbers=", ".join(numbers))
        elif numbers:
            return [Claim(Author("number", numbers[0], self._name(label)), item)]
        else:
            return [Claim(Author("label", label or item.name, self._name(label)), item)]
        return []

    # A folder or a zip is either one student's or a wrapper round several. Only names can tell.

    def _is_one_students(self, path: Item, among_others: bool) -> bool:
        """A PATH is a class unless it plainly is not."""
        self.tree.children(path)
        if path.problem or recognise([path], self.is_generic, self.heads)[0]:
            return True
        if self._is_nbgrader(path) or self._has_lms_names(path, alone=True):
            return False
        if self._identity(path):
            return not self._is_wrapper(path, alone=True)
        inside = self._without_modules(self._candidates(path))
        return bool(inside) and all(
            self.is_generic(item.stem)
            and (path.is_zip or among_others or item.stem.startswith(self.assignment))
            and not (item.holds_files and self._is_wrapper(item, alone=True))
            for item in inside
        )

    def _is_wrapper(self, folder: Item, alone: bool) -> bool:
        """`alone`: nothing beside it could be another student's."""
        own = self._identity(folder)
        if own and not alone:
            return False  # Or a student could hand in work under other people's numbers.
        if (alone and self._is_nbgrader(folder)) or self._has_lms_names(folder, alone):
            return True
        inside = self._candidates(folder)
        strangers = {self._identity(item) for item in inside} - {"", own}
        if len(strangers) > 1 or not alone:
            return len(strangers) > 1
        stems = {item.stem for item in self._without_modules(inside)}
        names = {stem for stem in stems if not self.is_generic(stem)}
        if own:
            return len(names) > 2 and not self.roster.find(Author("label", folder.stem))
        if len(stems) > 1:
            has_handout = any(stem.startswith(self.assignment) for stem in stems)
            return len(names) > (1 if has_handout else 0)
        if len(inside) == 1 and inside[0].holds_files and folder.path.count("/") < MAX_DEPTH:
            return bool(names) or self._is_wrapper(inside[0], alone=True)
        return len(inside) == 1 and bool(strangers)

    def _seems_shared(self, folder: Item) -> bool:
        inside = self._candidates(folder)
        own = self._identity(folder)
        if any(self.is_generic(item.stem) or (own and self._identity(item) == own) for item in inside):
            return False
        strangers = {self._identity(item) for item in inside if self._name(item.stem)} - {""}
        return len(strangers) > 1 or (not own and sum(item.code == ".ipynb" for item in inside) > 3)

    def _has_lms_names(self, folder: Item, alone: bool) -> bool:
        claims, others = recognise(self._inside(folder), self.is_generic, self.heads)
        authors = {claim.author.id for claim in claims}
        return len(claims) > sum(bool(item.code) for item in others) and (alone or len(authors) > 1)

    def _inside(self, folder: Item) -> list[Item]:
        return [item for item in self.tree.children(folder) if item.name not in self.support]

    def _candidates(self, folder: Item) -> list[Item]:
        """What could each be a student's work, were the folder a class."""
        return [item for item in self._inside(folder) if self._holds_code(item)]

    def _without_modules(self, items: list[Item]) -> list[Item]:
        """A module that is imported is a helper, not a student."""
        modules = [item for item in items if item.code != ".ipynb" and item.stem.isidentifier()]
        if not modules or not 1 < len(items) <= 20 or sum(item.size for item in items) > MAX_FILE:
            return items
        imported: set[bytes] = set()
        for item in items:
            with suppress(Unreadable):
                for chunk in self.tree.chunks(item) if item.code and not item.problem else []:
                    imported.update(re.findall(rb"(?:import|from) +(\w+)", chunk))
        return [item for item in items if item not in modules or item.stem.encode() not in imported]

    def _holds_code(self, item: Item, depth: int = 0) -> bool:
        if not item.is_folder or depth > MAX_DEPTH:
            return bool(item.code or item.holds_files)
        return any(self._holds_code(child, depth + 1) for child in self._inside(item))

    def _identity(self, item: Item) -> str:
        """Something that is the same for all of one person's items, if the name shows a person for sure."""
        numbers = self._numbers(item.stem)
        author = (
            Author("number", numbers[0]) if numbers else Author("label", item.stem, self._name(item.stem))
        )
        found = self.roster.find(author)
        return f"row {min(found)}" if found else "".join(numbers[:1])

    def _numbers(self, label: str) -> list[str]:
        """The roster settles which of several is the student number, and whether letters belong to it."""
        written = _NUMBER.findall(unicodedata.normalize("NFKC", label))
        digits = [re.sub(r"\D", "", number) for number in written]
        words = [word for word in re.findall(r"[A-Za-z0-9]+", label) if re.search(r"\d{6}", word)]
        for numbers in (words, written, digits):
            if listed := [number for number in numbers if self.roster.with_id(number)]:
                return list(dict.fromkeys(listed))
        if written and self.roster.find_by_id(Author("label", label)):
            return []
        return list(dict.fromkeys(written))

    def _name(self, label: str) -> str:
        """What is left of a label without the number, the assignment and words such as "final"."""
        label = re.sub(re.escape(self.assignment).replace("_", "[ _-]?"), " ", label, flags=re.IGNORECASE)
        parts = re.split(r"_|(?<!\d)\+|\+(?!\d)", _GENERIC.sub("_", _NUMBER.sub("_", label)))
        return " ".join(part.strip(" -.") for part in parts if re.search(r"[^\d\s.+()（）-]", part))

    def is_generic(self, label: str) -> bool:
        return not self._name(label) and not _NUMBER.search(label) and not label.isdigit()

    # nbgrader's submitted/<student>/<assignment>/ holds other assignments too, and the time.

    def _is_nbgrader(self, folder: Item) -> bool:
        students = [item for item in self.tree.children(folder) if item.code or item.holds_files]
        if not all(student.is_folder for student in students):
            return False
        inside = [item for student in students for item in self.tree.children(student)]
        ours = [item for item in inside if item.name == self.assignment]
        if not all(item.is_folder for item in inside):
            return False
        stamped = any(file.name == TIMESTAMP for item in inside for file in self.tree.children(item))
        return stamped or (folder.stem == "submitted" and bool(ours))

    def _nbgrader(self, folder: Item) -> list[Claim]:
        claims = []
        for student in self.tree.children(folder):
            ours = [item for item in self.tree.children(student) if item.name == self.assignment]
            claims += [Claim(Author("label", student.name), item, self._collected_at(item)) for item in ours]
            if not ours:
                self.unmatched[student.path] = say("intake.other_assignments", assignment=self.assignment)
        return claims

    def _collected_at(self, folder: Item) -> datetime | None:
        for item in self.tree.children(folder):
            if item.name == TIMESTAMP and not item.problem and item.size < MB:
                with suppress(Unreadable, ValueError):
                    return parse_timestamp(b"".join(self.tree.chunks(item)))
                self.unmatched[item.path] = say("intake.bad_timestamp")
        return None
