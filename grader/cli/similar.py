"""grader similar"""

import json
from typing import Annotated

import typer

from grader.cli.common import DEFAULT_CLASS, AssignmentName, ClassOption, CourseOption, notices, tell
from grader.errors import UsageError
from grader.texts import say


def similar(
    assignment: AssignmentName,
    out: ClassOption = DEFAULT_CLASS,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the pairs as JSON, and nothing else.")
    ] = False,
    course: CourseOption = None,
) -> None:
    """List pairs of submissions that share something rare. No grade changes."""
    from grader.classroom.models import Attempt
    from grader.classroom.opening import course_of, open_class
    from grader.similarity.comparing import PairFinder

    with open_class(out) as folder:
        chosen = course_of(folder, course).assignment(assignment)
        if not Attempt.objects.filter(assignment=chosen.name).exists():
            raise UsageError(
                f"{out} holds no work for {chosen.name}. Run `grader grade {chosen.name}` first, "
                "or name the class folder with --out."
            )
        comparison = PairFinder(folder, chosen).compare()
    if comparison.in_part:
        students = ", ".join(person.student for person in comparison.in_part)
        tell(say("similarity.in_part", students=students)["en"], "yellow", to=notices)
    pairs = [
        {
            "students": [side.members[0].student for side in pair.sides],
            "groups": [[member.student for member in side.members] for side in pair.sides],
            "score": pair.match.score,
            "identical": pair.match.is_identical,
            "reasons": [reason["en"] for reason in pair.reasons],
        }
        for pair in comparison.pairs
    ]
    if as_json:
        print(json.dumps({"assignment": chosen.name, "compared": comparison.compared, "pairs": pairs}))
        return
    for pair in comparison.pairs:
        first, second = (" + ".join(member.student for member in side.members) for side in pair.sides)
        tell(f"{first} and {second} (strength {pair.match.score})", "bold")
        tell("".join(f"  {reason['en']}\n" for reason in pair.reasons))
    tell(say("similarity.summary", pairs=len(pairs), compared=comparison.compared)["en"])
    if pairs:
        tell(say("similarity.caution")["en"])
        tell(f"To see them side by side, open “Similar work” in: {folder.command(f'mark {chosen.name}')}")
