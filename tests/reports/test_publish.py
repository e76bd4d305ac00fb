"""What holds for all of the published files."""

import csv

from tests.reports.published import (
    SPELT_OUT,
    feedback,
    publish,
    report,
)
from tests.reports.sample_class import Page, graded


def test_what_people_wrote_stays_text_and_no_page_loads_anything(folder):
    assert feedback(folder, "s-nasty").text().count(SPELT_OUT) == 8
    assert SPELT_OUT in report(folder).text("attention-notices")
    for path in folder.root.rglob("*.html"):
        page = Page(path)
        assert not {tag for tag, _ in page.tags} & {"script", "img", "link", "iframe"}
        assert not set(page.source) & set("\x1b\x00\u202e")
        assert "url(" not in page.source


def test_the_table_has_a_row_for_each_student(folder):
    with (folder.reports / "averages.csv").open(encoding="utf-8-sig", newline="") as file:
        assert len(list(csv.DictReader(file))) == 9


def test_only_what_changed_is_written_again(folder, assignment, add):
    def files():
        return {path: path.stat().st_ino for path in folder.root.rglob("*") if path.is_file()}

    add("s-pdf", graded(assignment))
    before = files()
    publish(folder, assignment)
    after = files()
    changed = {path for path in after if after[path] != before.get(path)}
    assert changed == {
        folder.feedback("averages", "s-pdf"),
        folder.result_file("averages", "s-pdf"),
        *folder.reports.iterdir(),
    }
    publish(folder, assignment)
    assert files() == after
