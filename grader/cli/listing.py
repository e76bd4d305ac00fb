"""grader list"""

from rich.table import Table

from grader.cli.common import CourseOption, console, tell
from grader.course.loading import Course
from grader.texts import pick


def list_assignments(course: CourseOption = None) -> None:
    """Show the assignments, their levels and their points."""
    for assignment in Course.find(course).assignments():
        facts = f"{assignment.total_points:g} points; {', '.join(assignment.languages)}"
        tell(f"{assignment.name}: {pick(assignment.title, 'en')} ({facts})", "bold")
        table = Table(
            "Level", "Title", "Points", "Checks", box=None, padding=(0, 0, 0, 2), header_style="dim"
        )
        for level in assignment.levels:
            public = sum(check.public for check in level.checks)
            checks = f"{public} public, {len(level.checks) - public} hidden"
            points = f"{level.points:g} bonus" if level.bonus else f"{level.points:g}"
            table.add_row(level.id, pick(level.title, "en"), points, checks)
        for question in assignment.questions:
            table.add_row(question.id, pick(question.title, "en"), f"{question.points:g}", "written answer")
        console.print(table, "")
