"""Downloads as the systems make them, and a class folder to take them into."""

import io
import zipfile

from grader.classroom.folder import ClassFolder
from grader.lms.intake import read_intake, take_in

HANDOUT = ["forest.ipynb", "forest.zh.ipynb", "public_checks.py", "checkkit/runner.py", "data/rows.csv"]


class WindowsName(zipfile.ZipInfo):
    """As Chinese Windows writes it: in GBK, without the UTF-8 flag."""

    def _encodeFilenameFlags(self):
        return self.filename.encode("gbk"), self.flag_bits


def zipped(files, *, gbk=False):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(WindowsName(name) if gbk else name, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


class Desk:
    def __init__(self, root):
        self.root, self.folder = root, ClassFolder(root / "classroom")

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

    def take(self, *paths, roster=None):
        self.intake = take_in(
            paths,
            assignment="forest",
            submitted=self.folder.submitted,
            record=self.folder.intake("forest"),
            roster=roster and self.file("roster.csv", roster),
            handout_files=HANDOUT,
        )
        assert read_intake(self.folder.intake("forest"), self.folder.submitted, "forest") == self.intake
        return self.work

    def __getitem__(self, student):
        return next(each for each in self.intake.submissions if each.student == student)

    @property
    def work(self):
        """Each student's files and their text; None for a missing student."""
        return {
            each.student: each.folder
            and {
                path.relative_to(each.folder).as_posix(): path.read_text("utf-8")
                for path in each.folder.rglob("*")
                if path.is_file() and path.name != "timestamp.txt"
            }
            for each in self.intake.submissions
        }

    @property
    def unmatched(self):
        return {each.path: each.reason["en"] for each in self.intake.unmatched}
