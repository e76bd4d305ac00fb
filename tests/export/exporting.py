"""Exports of a class that is made in this process."""

import csv
import io
import zipfile
from types import SimpleNamespace

from grader.lms.export import select


def chosen_of(folder, *assignments, term=False, **options):
    by_name = {assignment.name: assignment for assignment in assignments}
    course = SimpleNamespace(root=assignments[0].root, names=by_name.keys, assignment=by_name.get)
    return select(folder, course, None if term else assignments[0].name, **options)


def remarked(export, words):
    """Whom the one remark with these words concerns. None if there is no such remark."""
    found = [items for heading, items in export.remarks if words in heading["en"]]
    assert len(found) < 2
    return found[0] if found else None


def rows_of(content):
    return {row["student"]: row for row in csv.DictReader(io.StringIO(content.decode("utf-8-sig")))}


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        assert len(set(archive.namelist())) == len(archive.namelist())
        return {name: archive.read(name) for name in archive.namelist()}
