"""Known answers: right ones in other styles, and wrong ones that name the check that must catch them."""

import re
from dataclasses import dataclass

from grader.authoring.percent import read_cells
from grader.course.model import Assignment
from grader.errors import AuthoringError
from grader.reading.definitions import names_defined_in

_FLAGS = {"", "alone", "races"}
_OPTIONS = {"check", "says", "earns", "loses"}


@dataclass(frozen=True)
class KnownAnswer:
    name: str
    right: bool
    source: str
    where: str = ""
    check: str = ""
    says: str = ""
    alone: bool = False
    """It goes into the untouched handout, not into the solved one."""
    earns: tuple[str, ...] | None = None
    loses: float | None = None
    """The points that it must lose, in the levels that grade what it defines."""
    races: bool = False
    """Its threads race, so its points may differ from run to run."""

    @property
    def defines(self) -> set[str]:
        return set(names_defined_in(self.source))


def known_answers(assignment: Assignment) -> list[KnownAnswer]:
    answers = []
    checks, levels = {check.id for check in assignment.checks}, {level.id for level in assignment.levels}
    left_out = {check.id for level in assignment.skipped for check in level.checks}
    left_out |= {level.id for level in assignment.skipped}
    for path in sorted(assignment.folder.glob("known/*.py")):
        for cell in read_cells(path, assignment.constants):
            kind, name, *flags = [*cell.words, "", ""]
            check, says = cell.options.get("check", ""), cell.options.get("says", "")
            if check in left_out:
                continue
            earned = (
                level for level in cell.options.get("earns", "").split(",") if level not in {"", *left_out}
            )
            earns = tuple(earned) if "earns" in cell.options else None
            unknown = (set(flags) - _FLAGS) | (cell.options.keys() - _OPTIONS)
            loses = cell.options.get("loses", "")
            problem = ""
            if kind not in ("right", "wrong") or not name or unknown:
                problem = "write `# %% right NAME` or `# %% wrong NAME check=TEST says=MISTAKE`."
            elif kind == "wrong" and check not in checks:
                problem = f"unknown check '{check}'. A wrong answer names the test function that catches it."
            elif strangers := set(earns or ()) - levels:
                problem = f"unknown level '{strangers.pop()}'."
            elif loses and not re.fullmatch(r"\d+(\.\d+)?", loses):
                problem = f"loses={loses} is not a number of points."
            if problem:
                raise AuthoringError.at(path, cell.line, problem)
            where = f"{path}:{cell.line}"
            answers.append(
                KnownAnswer(
                    name,
                    kind == "right",
                    cell.source,
                    where,
                    check,
                    says,
                    alone="alone" in flags,
                    earns=earns,
                    loses=float(loses) if loses else None,
                    races="races" in flags,
                )
            )
    return answers


_NONSENSE = {
    "None": "None",
    "a string": "'0.5'",
    "NaN": "float('nan')",
    "an empty list": "[]",
    "an empty dict": "{}",
    "a ragged pair": "([None, [1]], {2: object()})",
    "an array of NaN": "__import__('numpy').full((3, 3), float('nan'))",
    "an object that equals everything": "_Agreeable()",
}
_AGREEABLE = """
class _Agreeable:
    __eq__ = __le__ = __ge__ = __lt__ = __gt__ = __contains__ = lambda self, other: True
    __hash__ = __len__ = lambda self: 1
    __call__ = __getattr__ = __sub__ = __rsub__ = __abs__ = lambda self, *args, **kwargs: self
"""


def nonsense_answers(assignment: Assignment) -> list[KnownAnswer]:
    """Answers that must earn nothing and break no check, whatever the assignment."""
    classes, methods = assignment.interface
    answers = []
    for description, value in _NONSENSE.items():
        members = [
            f"    def {name}(self, *args, **kwargs): return {value}"
            for name in sorted(methods - {"__init__"})
        ]
        members += [
            "    def __init__(self, *args, **kwargs): pass",
            f"    def __getattr__(self, name): return {value}",
        ]
        definitions = [
            "\n".join([f"class {name}:", *members])
            if name in classes
            else f"{name} = {value}"
            if name in assignment.values
            else f"def {name}(*args, **kwargs): return {value}"
            for name in assignment.names
        ]
        source = "\n".join([_AGREEABLE, *definitions])
        answers.append(KnownAnswer(f"returning {description}", False, source, alone=True, earns=()))
    return answers
