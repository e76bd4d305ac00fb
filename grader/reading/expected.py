"""What the reader of submissions must know of an assignment."""

from grader.course.loading import Course
from grader.course.model import Assignment
from grader.reading.work import Expected


def expected_of(assignment: Assignment) -> Expected:
    notebooks = set(map(assignment.notebook_name, assignment.languages))
    handouts = assignment.handout_cells.items()
    others = Course(assignment.root).graded_names()
    return Expected(
        assignment=assignment.name,
        names=tuple(assignment.names),
        handouts={
            language: [(cell.id, cell.kind, cell.source) for cell in cells] for language, cells in handouts
        },
        support_files=frozenset(assignment.handout_files().keys() - notebooks),
        others={name: names for name, names in others.items() if name != assignment.name},
    )
