"""grader assign, grader merge"""

from typing import TYPE_CHECKING, Annotated

import typer

from grader.cli.common import DEFAULT_CLASS, AssignmentName, ClassOption, CourseOption, tell
from grader.errors import UsageError

if TYPE_CHECKING:
    from grader.classroom.models import Attempt, Unassigned


def assign(
    assignment: AssignmentName,
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="Its path, the end of its path, or its number.")
    ],
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="ID...", help="The owner, or each member of a group.")
    ] = None,
    new: Annotated[bool, typer.Option("--new", help="Enter an ID that the class does not have yet.")] = False,
    undo: Annotated[
        bool, typer.Option("--undo", help="Take the file from its owner, so that it waits.")
    ] = False,
    out: ClassOption = DEFAULT_CLASS,
    no_sandbox: Annotated[bool, typer.Option("--no-sandbox", help="As for `grade`.")] = False,
    course: CourseOption = None,
) -> None:
    """Say whose an unassigned file is, and grade it."""
    from django.db import transaction

    from grader.batch import Batch
    from grader.classroom.models import Attempt
    from grader.classroom.opening import course_of, open_class
    from grader.cli.grading import grade_and_report
    from grader.lms import assigning

    if bool(ids) == undo:
        raise UsageError("Give either the owner's id or --undo.")
    with open_class(out) as folder, folder.lock(), transaction.atomic():
        course_of(folder, course).assignment(assignment)
        found = _find(assignment, file, undo)
        waiting = assigning.unassign(found) if isinstance(found, Attempt) else found
        if people := assigning.people_with_ids(ids or [], assignment, enter=new):
            assigning.assign(waiting, people)
    tell(f"{waiting.path} now belongs to {', '.join(map(str, people)) or 'nobody'}.\n")
    grade_and_report(assignment, course, out, Batch(confined=not no_sandbox))


def _find(assignment: str, wanted: str, undo: bool) -> "Unassigned | Attempt":
    """A waiting file or, failing that, one that has an owner."""
    import unicodedata

    from grader.classroom.history import histories
    from grader.classroom.unassigned import assigned_files, waiting_files

    def fits(path: str) -> bool:
        path, given = (unicodedata.normalize("NFC", f"/{text.strip('/')}") for text in (path, wanted))
        return path.endswith(given) or (path.count("/") > 1 and given.endswith(path))

    waiting = [] if undo else waiting_files(assignment)
    for file in [*waiting, *assigned_files(assignment)]:
        if wanted.lstrip("#") == str(file.pk):
            return file.attempt or file
    files = [file for file in waiting if fits(file.path)]
    if len(files) > 1:
        choices = "".join(f"\n  {file.pk}  {file.path}" for file in files)
        raise UsageError(f"{wanted} could be several files. Give the number of one instead:{choices}")
    owned = {
        (attempt.origin, history.members[0]): attempt
        for history in ([] if files else histories(assignment))
        for attempt in history.attempts
        if fits(attempt.origin) or fits(f"{history.members[0].student}/{attempt.origin}")
    }
    if len(owned) > 1:
        choices = "".join(f"\n  {person.student}/{path}" for path, person in owned)
        raise UsageError(f"{wanted} could be several files. Give one of these:{choices}")
    if not (files or owned):
        raise UsageError(f"{assignment} has no such file as {wanted}. `grader grade` lists those that wait.")
    return files[0] if files else owned.popitem()[1]


def merge(
    duplicate: Annotated[str, typer.Argument(metavar="DUPLICATE", help="The id that is to go.")],
    id: Annotated[str | None, typer.Argument(metavar="ID", help="The id that stays.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Make DUPLICATE a person of their own again.")] = False,
    out: ClassOption = DEFAULT_CLASS,
) -> None:
    """Make one person of two who are the same, with the work and marks of both."""
    from grader.classroom.models import Person
    from grader.classroom.opening import open_class
    from grader.classroom.people import merge_people, unmerge
    from grader.lms.assigning import people_with_ids

    if bool(id) == undo:
        raise UsageError("Give either the id that stays or --undo.")
    with open_class(out) as folder, folder.lock():
        if id:
            goes, stays = people_with_ids([duplicate, id], "")
            merge_people(goes, stays)
            tell(f"{goes} is now {stays}.")
        else:
            goes = Person.objects.filter(student=duplicate).first() or people_with_ids([duplicate], "")[0]
            unmerge(goes)
            tell(f"{goes} is a person of their own again.")
        tell(f"To bring an assignment's reports up to date: {folder.command('grade ASSIGNMENT')}")
