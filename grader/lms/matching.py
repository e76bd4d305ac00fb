"""Giving each claim to one student of the class, or to nobody."""

from collections import Counter, defaultdict
from dataclasses import replace

from grader.classroom.people import differ, folded, folder_name
from grader.lms.layouts import Claim
from grader.lms.people import INTERNAL, Author, Person, Roster
from grader.lms.record import Record, Student
from grader.texts import Text, say


class Register:
    def __init__(self, record: Record, unmatched: dict[str, Text]) -> None:
        self.students, self.unmatched = record.students, unmatched
        self.roster = Roster(record.roster)
        self._taken = {folded(id) for id in self.students}
        self._by_author = {key: id for id, student in self.students.items() for key in _keys(student.author)}
        self._by_row: dict[int, str] = {}
        self._link_to_roster()

    def assign(self, claims: list[Claim]) -> dict[str, list[Claim]]:
        """The claims of one PATH, by student id."""
        by_author = defaultdict(list)
        for claim in claims:
            by_author[claim.author.kind, claim.author.id].append(claim)
        groups = [group for group in map(self._of_one_person, by_author.values()) if group]
        namesakes = Counter(row for group in groups for row in self._rows_by_name(group[0].author))
        assigned: dict[str, list[Claim]] = defaultdict(list)
        # Ids go first, so that a row which one of them proves is not given away on a name.
        for group in sorted(groups, key=lambda group: not self.roster.find_by_id(group[0].author)):
            author = max((claim.author for claim in group), key=lambda author: bool(author.name))
            if id := self._student(author, group, namesakes):
                assigned[id] += group
        return assigned

    def add_missing(self) -> None:
        """Enter the roster's other people, under the kind of id that the class's files have."""
        kinds = Counter(student.author.kind for student in self.students.values() if student.attempts)
        order = [kind for kind, _ in kinds.most_common(1)] + [
            "number",
            "id",
            "username",
            "canvas",
            "moodle",
            "email",
        ]
        for row, person in enumerate(self.roster.people):
            if row not in self._by_row:
                kind = next((kind for kind in order if kind in person.ids), "label")
                self._enter(Author(kind, person.ids.get(kind, person.name), person.name), row)

    def _link_to_roster(self) -> None:
        """The roster may be newer than the students."""
        found = {id: rows_of(student, self.roster) for id, student in self.students.items()}
        wanted = Counter(row for id, (rows, _) in found.items() for row in rows if self.students[id].attempts)
        for id, (rows, by_id) in found.items():
            student, row = self.students[id], min(rows) if len(rows) == 1 else None
            if not student.attempts and (row is None or wanted[row] or row in self._by_row):
                del self.students[id]
                self._taken.discard(folded(id))
            elif row is not None and (wanted[row] < 2 or by_id):
                student.person = self.roster.people[row]
                self._by_row.setdefault(row, id)

    def _of_one_person(self, claims: list[Claim]) -> list[Claim]:
        """Of claims with one id, those that are surely that person's."""
        author = claims[0].author
        if author.kind == "label":
            if len({claim.item.path.rpartition("/")[0] for claim in claims}) == 1:
                return claims
            return self._refuse(claims, say("intake.same_name", name=author.id))
        if author.kind not in ("number", "brightspace"):
            return claims
        known = self.students.get(self._by_author.get(author.id, ""))
        rows = self.roster.find_by_id(author)
        owner = self.roster.people[min(rows)].name if rows else known.author.name if known else ""
        names = sorted({claim.author.name for claim in claims} | {known.author.name if known else ""} - {""})
        disputed = any(differ(name, other) for name in names[:20] for other in names[:20])
        kept = []
        for claim in claims:
            name = claim.author.name
            misnamed = self.roster.named_instead(claim.author, rows)
            if misnamed or (disputed and (not owner or differ(name, owner))):
                listed = ", ".join(sorted({*names[:5], owner} - {""}))
                self._refuse([claim], say("intake.same_id", id=author.id, names=listed))
            else:
                kept.append(claim)
        return kept

    def _rows_by_name(self, author: Author) -> set[int]:
        return set() if self.roster.find_by_id(author) else self.roster.find_by_name(author)

    def _student(self, author: Author, claims: list[Claim], namesakes: Counter[int]) -> str | None:
        for key in _keys(author):
            known = self.students.get(id := self._by_author.get(key, ""))
            if known and _may_be(author, known.author):
                return id
        rows = self.roster.find(author)
        row = min(rows) if len(rows) == 1 else None
        if row is not None and self._rows_by_name(author):
            holder = self.students.get(self._by_row.get(row, ""))
            is_held = holder and holder.attempts and holder.author.kind == author.kind
            if author.kind != "label" and (namesakes[row] > 1 or is_held):
                row = None
        if row is None and author.kind == "label" and self.roster.people:
            reason = say("intake.ambiguous", count=len(rows)) if rows else say("intake.nobody")
            self._refuse(claims, reason)
            return None
        if row is not None and row in self._by_row:
            if not (student := self.students[self._by_row[row]]).attempts:
                student.author = author
            return self._by_row[row]
        return self._enter(author, row)

    def _enter(self, author: Author, row: int | None) -> str:
        person = None if row is None else self.roster.people[row]
        id = folder_name(_id_from(author, person), self._taken)
        self.students[id] = Student(author, person)
        self._taken.add(folded(id))
        self._by_author |= dict.fromkeys(_keys(author), id)
        if row is not None:
            self._by_row[row] = id
        return id

    def _refuse(self, claims: list[Claim], reason: Text) -> list[Claim]:
        self.unmatched |= dict.fromkeys((claim.item.path for claim in claims), reason)
        return []


def rows_of(student: Student, roster: Roster) -> tuple[set[int], bool]:
    """The rows that could be a student's, and whether an id says so, theirs or an earlier roster's."""
    author = replace(student.author, name=student.name or student.author.name)
    ids = student.person.ids if student.person else {}
    for known_as in [author, *(Author(kind, id, author.name) for kind, id in ids.items())]:
        if rows := roster.find_by_id(known_as):
            return rows | roster.named_instead(known_as, rows), True
    return roster.find_by_name(
        Author("number", ids["number"], author.name) if "number" in ids else author
    ), False


def _keys(author: Author) -> list[str]:
    """Blackboard's `{title}_{username}` stays the same where a later batch splits it differently."""
    return [*author.longer_ids[:1], author.id]


def _may_be(author: Author, known: Author) -> bool:
    """Equal ids of different kinds, such as a Canvas id and a student number, can be two people's."""
    return (
        author.kind == known.kind
        or not differ(author.name, known.name)
        or "label" in (author.kind, known.kind)
    )


def _id_from(author: Author, person: Person | None) -> str:
    """An LMS's id stays. Otherwise the roster spells the id."""
    if not person or author.kind in INTERNAL or author.kind == "number":
        return author.id
    ids = [id for kind, id in person.ids.items() if kind != "email"]
    mentioned = [id for id in ids if id.casefold() in (author.longer_ids or [author.id])[0].casefold()]
    return max(mentioned, key=len) if mentioned else person.ids.get("number") or next(iter(ids), author.id)
