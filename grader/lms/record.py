"""What is remembered between runs: who is in the class, and which attempt lies in submitted/."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from grader.errors import GraderError
from grader.files import write_atomically
from grader.lms.people import Author, Person
from grader.texts import Text

FORMAT_VERSION = 1


@dataclass
class Attempt:
    origin: str
    digest: str
    time: str | None = None
    serial: int = 0
    problem: Text = field(default_factory=dict)


@dataclass
class Student:
    author: Author
    person: Person | None = None
    """The student's row in a roster."""
    attempts: list[Attempt] = field(default_factory=list)
    """The oldest first. The last one counts."""

    @property
    def name(self) -> str:
        """A name that only repeats the id is none."""
        from_files = self.author.name if self.author.kind != "label" else ""
        return (self.person and self.person.name) or from_files


@dataclass
class Record:
    students: dict[str, Student] = field(default_factory=dict)
    roster: list[Person] = field(default_factory=list)
    unmatched: dict[str, Text] = field(default_factory=dict)
    incoming: str = ""
    """The folder of attempts that are recorded here but may not have been moved into place yet."""

    @classmethod
    def load(cls, path: Path) -> "Record":
        try:
            stored = json.loads(path.read_bytes())
            if (version := stored["format"]) > FORMAT_VERSION:
                raise GraderError(f"{path} has format {version}. Upgrade grader to read it.")
            students = {
                id: Student(
                    Author(**student["author"]),
                    student["person"] and Person(**student["person"]),
                    [Attempt(**attempt) for attempt in student["attempts"]],
                )
                for id, student in stored["students"].items()
            }
            return cls(
                students, [Person(**row) for row in stored["roster"]], stored["unmatched"], stored["incoming"]
            )
        except FileNotFoundError:
            return cls()
        except (ValueError, KeyError, TypeError) as error:
            raise GraderError(
                f"{path} is damaged ({error}). Delete it, then grade the downloads again with the roster."
            ) from error

    def save(self, path: Path) -> None:
        text = json.dumps({"format": FORMAT_VERSION, **vars(self)}, default=vars, ensure_ascii=False)
        content = text.encode(errors="backslashreplace")
        if not path.exists() or path.read_bytes() != content:
            write_atomically(path, content, durable=True)
