"""What assignment.toml and messages.toml may hold. Each description ends the sentence "'key' must be ..."."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct

from grader.texts import Text

ID = re.compile(r"^[A-Za-z][A-Za-z0-9_]{0,47}\Z")

Id = Annotated[str, Meta(pattern=ID.pattern, description="up to 48 ASCII letters, digits and _, in quotes")]
Title = Annotated[Text, Meta(min_length=1, description='given by language, as in title.en = "..."')]
Names = Annotated[tuple[str, ...], Meta(description='a list of names, as in ["a", "b"]')]
Languages = Annotated[
    tuple[Literal["en", "zh"], ...], Meta(min_length=1, description='a list chosen from ["en", "zh"]')
]
Seconds = Annotated[float, Meta(gt=0, le=86_400, description="a number of seconds above 0")]
Points = Annotated[int, Meta(ge=0)] | Annotated[float, Meta(ge=0, le=1e6)]
Messages = Annotated[
    dict[str, Text], Meta(description='tables that each give a text by language: en = "..."')
]


class LevelTable(Struct, forbid_unknown_fields=True):
    id: Id
    title: Title
    names: Names
    cpu_seconds: Seconds | None = None
    forbidden: Names | None = None


class QuestionTable(Struct, forbid_unknown_fields=True):
    id: Id
    title: Title
    points: Points


class AssignmentFile(Struct, forbid_unknown_fields=True):
    title: Title
    languages: Languages
    level: list[LevelTable]
    order: int = 1000
    warm_up: str = ""
    question: list[QuestionTable] = []
    cpu_seconds: Seconds = 5
    forbidden: Names = ()


class MessagesFile(Struct):
    mistakes: Messages = {}
    checks: Messages = {}
    phrases: Messages = {}
