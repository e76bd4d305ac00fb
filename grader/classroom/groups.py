"""Who works with whom."""

from collections import defaultdict

from grader.classroom.history import history_of
from grader.classroom.models import Enrolment, Person
from grader.classroom.people import folded

Groups = dict[tuple[str, str], frozenset[Person]]
"""By scope and name."""


def listed_groups(assignment: str, group_size: int) -> Groups:
    """Those of the rosters given with this assignment or else, where it is for groups, the usual ones."""
    rows = Enrolment.objects.filter(assignment__in=[assignment, ""] if group_size > 1 else [assignment])
    latest = {
        row.person.merged_into or row.person: (row.scope, row.group)
        for row in rows.exclude(group="").select_related("person").order_by("assignment")
    }
    members = defaultdict(set)
    for person, group in latest.items():
        if person.active:
            members[group].add(person)
    return {group: frozenset(people) for group, people in members.items()}


def group_members(person: Person, assignment: str, group_size: int) -> list[Person]:
    """Everyone whom an attempt by this person is credited to, themselves included."""
    members = history_of(assignment, person).members
    if len(members) == 1 and group_size > 1:
        groups = listed_groups(assignment, group_size).values()
        members = list(next((group for group in groups if members[0] in group), members))
    return sorted(members, key=lambda member: member.student)


def moodle_teams(assignment: str) -> dict[str, list[frozenset[Person]]]:
    """By folded name, as the assignment's worksheets give them. Two sections may each have a "Team 1"."""
    members = defaultdict(set)
    for row in Enrolment.objects.filter(assignment=assignment).exclude(team="").select_related("person"):
        members[folded(row.team), row.scope].add(row.person.merged_into or row.person)
    teams = defaultdict(list)
    for (name, _), people in members.items():
        teams[name].append(frozenset(people))
    return dict(teams)
