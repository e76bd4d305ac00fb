"""Levels whose tries are limited. Each different answer is a try, however it was handed in."""

from dataclasses import replace

import msgspec

from grader.classroom.history import History
from grader.classroom.models import Attempt
from grader.classroom.stored_results import LevelSummary, load_result
from grader.course.model import Assignment, Level
from grader.results import Result
from grader.texts import say


def within_tries(history: History, assignment: Assignment) -> History:
    """An answer past a level's limit has the verdict of the last try in place of its own."""
    for level in assignment.levels:
        if not level.tries:
            continue
        tries, summaries, carried = tries_at(level, history), dict(history.summaries), dict(history.carried)
        for attempt, found in _answers(level, history):
            if found.try_id not in tries:
                carried[attempt.pk, level.id], last = list(tries.values())[-1]
                levels = [last if each is found else each for each in summaries[attempt.pk].levels]
                summaries[attempt.pk] = msgspec.structs.replace(summaries[attempt.pk], levels=levels)
        history = replace(history, summaries=summaries, carried=carried)
    return history


def tries_at(level: Level, history: History) -> dict[str, tuple[Attempt, LevelSummary]]:
    """Those that count, the oldest first."""
    tries: dict[str, tuple[Attempt, LevelSummary]] = {}
    for attempt, found in _answers(level, history):
        if len(tries) < level.tries:
            tries.setdefault(found.try_id, (attempt, found))
    return tries


def as_counted(result: Result, attempt: Attempt, history: History) -> Result:
    """An attempt's result as `within_tries` made its summary."""
    levels = []
    for level in result.levels:
        if (source := history.carried.get((attempt.pk, level.id))) and (last := load_result(source)):
            verdict = next((each for each in last.levels if each.id == level.id), replace(level, checks=[]))
            level = replace(verdict, advice=[say("classroom.past_tries")])
        levels.append(level)
    return replace(result, levels=levels)


def _answers(level: Level, history: History) -> list[tuple[Attempt, LevelSummary]]:
    return [
        (attempt, found)
        for attempt in history.attempts
        if attempt.pk in history.summaries and attempt.pk not in history.excluded
        for found in history.summaries[attempt.pk].levels
        if found.id == level.id and found.try_id
    ]
