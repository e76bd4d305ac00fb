"""Which groups share the work of a download."""

from collections import defaultdict

from grader.classroom.models import Person
from grader.classroom.people import folded, merge_people
from grader.lms.ledger import Ledger
from grader.lms.matching import Match, Matcher

_LARGEST_UNSTATED_GROUP = 8


def dissolve_teams(matcher: Matcher, ledger: Ledger) -> None:
    """Without the worksheet, a Moodle team's folder was taken for a person's. The merge keeps its marks."""
    for team in list(ledger.partners):
        found = matcher.teams.get(folded(team.name), [])
        if len(found) == 1 and not team.listed and matcher.directory.aliases[team]["moodle"]:
            team.aliases.all().delete()
            matcher.directory.rename(team, f"{team.name} {team.pk}")
            merge_people(team, min(found[0], key=lambda member: member.student))
            for attempt in ledger.of([team]):
                ledger.supersede(attempt, found[0])
            del ledger.partners[team]


def seems_individual(matches: list[Match], matcher: Matcher, ledger: Ledger) -> bool:
    """A roster's groups may be for seminars. Without `group_size`, the work must look like a group's."""
    authors = {*ledger.partners, *(min(match.people, key=str) for match in matches)}
    begun = [group for group in matcher.groups if group & authors]
    apart = [group for group in begun if len(group & authors) > 1 and not ledger.are_partners(group)]
    is_too_large = any(len(group) > _LARGEST_UNSTATED_GROUP for group in begun)
    return matcher.group_size == 1 and (is_too_large or 2 * len(apart) >= len(begun) > 0)


def overlapping(
    matches: list[Match], groups: dict[Person, frozenset[Person]], ledger: Ledger
) -> set[frozenset[Person]]:
    """The new sets of owners of whom one has other work, or is in one of the roster's `groups`."""
    company = defaultdict(set)
    for match in matches:
        for person in match.people:
            company[person].add(match.people)
    return {
        match.people
        for match in matches
        if not ledger.are_partners(match.people)
        and any(each in ledger.partners or each in groups or len(company[each]) > 1 for each in match.people)
    }
