"""Downloads as the systems make them, and a class folder to take them into."""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path

from django.db import connection

from grader.classroom.history import histories
from grader.classroom.models import Notice, Person
from grader.classroom.submitted import notice_changes
from grader.classroom.unassigned import waiting_files
from grader.lms.assigning import assign, people_with_ids
from grader.lms.intake import take_in
from grader.reading.folders import submitted_files

HANDOUT = ["forest.ipynb", "forest.zh.ipynb", "public_checks.py", "checkkit/runner.py", "data/rows.csv"]


class WindowsName(zipfile.ZipInfo):
    """As Windows writes it: in the system's code page, without the UTF-8 flag."""

    code_page = "gbk"

    def _encodeFilenameFlags(self):
        return self.filename.encode(self.code_page), self.flag_bits


def zipped(files, *, gbk=False):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(WindowsName(name) if gbk else name, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


@dataclass
class StandIn:
    """As much of an assignment as intake asks for."""

    name: str
    root = Path()

    @property
    def title(self):
        return {"en": "Random forest", "zh": "随机森林"}

    def handout_files(self):
        return dict.fromkeys(HANDOUT)


class Desk:
    def __init__(self, root, folder):
        self.root, self.folder = root, folder
        self.assignment = StandIn("forest")

    def file(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def zip(self, files, name="download.zip", **options):
        return self.file(name, zipped(files, **options))

    def tree(self, files, name="collected"):
        for path, content in files.items():
            self.file(f"{name}/{path}", content)
        return self.root / name

    def take(self, *paths, roster=None, times=None, section="", assignment="forest"):
        self.assignment = StandIn(assignment)
        sheets = [
            text and self.file(name, text) for name, text in [("roster.csv", roster), ("times.csv", times)]
        ]
        notice_changes(self.folder, assignment)
        take_in(self.folder, self.assignment, paths, *sheets, section)
        return self.work

    def writes_of(self, action):
        """The statements and the files that `action` writes."""

        def files():
            return {(path, path.stat().st_mtime_ns) for path in self.folder.attempts.rglob("*")}

        def note(execute, statement, *rest):
            statements.append(statement)
            return execute(statement, *rest)

        before, statements = files(), []
        with connection.execute_wrapper(note):
            action()
        return [each for each in statements if each.startswith(("INSERT", "UPDATE", "DELETE"))] + [
            *files() ^ before
        ]

    def settings(self, *lines):
        self.folder.settings.write_text("\n".join(["[forest]", *lines]))

    def assign(self, path, *ids):
        (file,) = [each for each in waiting_files(self.assignment.name) if each.path.endswith(path)]
        return assign(file, people_with_ids(ids, self.assignment.name))

    @property
    def attempts(self):
        """Those that can count, by student, the oldest first."""
        return {
            person.student: [each for each in history.attempts if each.pk not in history.excluded]
            for history in histories(self.assignment.name)
            for person in history.members
            if person.active or history.attempts
        }

    def __getitem__(self, student):
        return self.attempts[student][-1]

    def files(self, attempt):
        root = self.folder.files(attempt.assignment, attempt.digest)
        return {name: path.read_text("utf-8") for name, path in submitted_files(root).items()}

    @property
    def work(self):
        """The files of each student's latest attempt; None for a missing student."""
        return {id: self.files(each[-1]) if each else None for id, each in sorted(self.attempts.items())}

    @property
    def texts(self):
        """The text of all that each student has handed in."""
        return {
            student: [text for attempt in attempts for text in self.files(attempt).values()]
            for student, attempts in self.attempts.items()
            if attempts
        }

    @property
    def waiting(self):
        """Each unassigned file's doubt and likely owners, by its path within the download."""
        return {
            each.path.split("/", 1)[-1]: " ".join([each.doubt, *(p.student for p in each.likely_owners)])
            for each in waiting_files(self.assignment.name)
        }

    @property
    def notices(self):
        return {
            each.path: each.reason["en"] for each in Notice.objects.filter(assignment=self.assignment.name)
        }


def name_of(student):
    return Person.objects.get(student=student).name
