"""Keys to hand out: as a table for a mail merge, or as slips to print."""

from grader.classroom.invitations import Invitation
from grader.reports.pages import render
from grader.reports.table import as_csv
from grader.texts import LANGUAGES, say

COLUMNS = ("student", "name", "key", "link")


def invitations_file(invitations: list[Invitation], ending: str) -> bytes:
    if ending == ".csv":
        rows = [(person.student, person.name, key, link) for person, key, link in invitations]
        return as_csv([list(row) for row in [COLUMNS, *rows]])
    page = render("slips.html", LANGUAGES[0], invitations=invitations, say=say)
    return page.encode(errors="replace")
