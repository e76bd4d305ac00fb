from grader.authoring.notebooks import code_cell
from tests.web.staff.sample_work import BASE

HOSTILE = """
def mean(values):
    total = sum(value * 1.0 for value in values if value is not None)  # </pre><script>alert(1)</script>
    count = len([value for value in values if value is not None])
    return total / max(count, 1) if count else float("<img src=x>")
"""


def test_staff_see_shared_code_as_text_and_later_attempts_too(staff, submit):
    submit("a", cell=code_cell(HOSTILE, "own"))
    assert "No pair to show." in staff.get(f"{BASE}similar/").text
    submit("b", cell=code_cell(HOSTILE, "own"))
    text = staff.get(f"{BASE}similar/").text
    assert "Every cell is the same." in text
    assert text.count("<mark>    count = len([value") == 2
    assert "&lt;script&gt;alert(1)" in text and "<script>alert" not in text and "<img src=x" not in text
    assert "No pair to show." in staff.get(f"{BASE}similar/?q=nobody").text


def test_students_do_not_see_it(site, student):
    site.for_students = True
    assert student.get(f"{BASE}similar/").status_code == 403
