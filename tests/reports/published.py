"""Publishing the sample class, and reading its pages."""

from grader.classroom.grades import class_grades
from grader.reports.publish import publish as publish_grades
from grader.results import Result
from tests.reports.sample_class import Page, both

NASTY = "<script>alert(1)</script>`<img src=x>`{{ 7 * 7 }}\x1b[2J\u202e\x00"
SPELT_OUT = r"{{ 7 * 7 }}\x1b[2J\u202e\x00"
ON_TIME, LATE, TOO_LATE = (f"2030-03-0{day}T08:00:00+00:00" for day in (1, 2, 9))
SETTINGS = """
[averages]
due = "2030-03-01 12:00"
closes = "2030-03-08"
time_zone = "UTC"
late_percent_per_day = 10
"""
NO_CODE = {"work.py": "pass"}
PDF = Result("averages", "unreadable", 90, problem=both("This is a PDF."))


def publish(folder, assignment):
    publish_grades(folder, assignment, class_grades(folder, assignment))


def feedback(folder, student):
    return Page(folder.feedback("averages", student))


def report(folder, name="averages.html"):
    return Page(folder.reports / name)
