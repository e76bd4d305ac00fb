"""What assignment.toml and messages.toml may hold. Each description ends the sentence "'key' must be ..."."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct

from grader.texts import Text

ID = re.compile(r"^[A-Za-z][A-Za-z0-9_]{0,47}\Z")

Id = Annotated[str, Meta(pattern=ID.pattern, description="up to 48 ASCII letters, digits and _, in quotes")]
Title = Annotated[Text | str, Meta(description='in quotes, or given by language, as in title.en = "..."')]
Names = Annotated[tuple[str, ...], Meta(description='a list of names, as in ["a", "b"]')]
Languages = Annotated[
    tuple[Literal["en", "zh"], ...], Meta(min_length=1, description='a list chosen from ["en", "zh"]')
]
Seconds = Annotated[float, Meta(gt=0, le=86_400, description="a number of seconds above 0")]
Points = Annotated[int, Meta(ge=0)] | Annotated[float, Meta(ge=0, le=1e6)]
Tries = Annotated[int, Meta(ge=1, description="a whole number from 1 on")]
Tolerance = Annotated[float, Meta(ge=0, lt=1, description="a share of the right value, such as 0.01")]
Constants = Annotated[dict[str, int | float | str], Meta(description="a table of numbers and strings")]
Messages = Annotated[
    dict[str, Text], Meta(description='tables that each give a text by language: en = "..."')
]


FORMAT = 2
"""Of a course's files. A course that records none has format 1, which is a part of this one."""


class LevelTable(Struct, forbid_unknown_fields=True):
    id: Id
    title: Title
    names: Names | None = None
    points: Points | None = None
    bonus: bool = False
    skip: bool = False
    inputs: Names = ()
    choices: Names = ()
    tolerance: Tolerance = 1e-6
    tries: Tries | None = None
    demo: str = ""
    cpu_seconds: Seconds | None = None
    forbidden: Names | None = None

    @property
    def graded(self) -> tuple[str, ...]:
        return (self.id,) if self.names is None else self.names


class QuestionTable(Struct, forbid_unknown_fields=True):
    id: Id
    title: Title
    points: Points


class AssignmentFile(Struct, forbid_unknown_fields=True):
    title: Title
    level: list[LevelTable]
    languages: Languages = ("en",)
    order: int = 1000
    warm_up: str = ""
    question: list[QuestionTable] = []
    cpu_seconds: Seconds = 5
    forbidden: Names = ()
    constants: Constants = {}


class CourseFile(Struct):
    format: int


class MessagesFile(Struct):
    mistakes: Messages = {}
    checks: Messages = {}
    phrases: Messages = {}
