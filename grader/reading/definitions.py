"""What a piece of code defines.

By a pattern, not a parser: code with a syntax error counts too, and only the sandbox parses student code.
"""

import re
from textwrap import dedent
from typing import NamedTuple

# The first line, perhaps after stray punctuation, and the indented lines that follow it.
_DEFINITION = re.compile(
    r"^(?:[^\w\n#]*(?:def|class)[ \t]+(\w+)|(\w+)[ \t]*=).*(?:\n(?![^\s#)]).*)*+", re.MULTILINE
)
_FENCE = re.compile(r"[ \t]*(?:```|~~~)")
_FIRST_CODE = re.compile(
    r"^[ \t]*(?:@\w|def \w+ *\(|class \w+ *[(:]|import \w|from [\w.]+ import |\w+ *= )", re.MULTILINE
)


class Definition(NamedTuple):
    name: str
    source: str


def definitions_in(code: str) -> list[Definition]:
    """Functions, classes and variables, without those nested in them."""
    return [Definition(match[1] or match[2], match[0]) for match in _DEFINITION.finditer(code)]


def names_defined_in(code: str) -> frozenset[str]:
    return frozenset(definition.name for definition in definitions_in(code))


def code_in_text(text: str) -> str:
    """The code in a markdown or raw cell: what is fenced, or else all from the first line of code on.

    Other lines are left empty, so that each keeps its number.
    """
    if "def " not in text and "lambda" not in text:
        return ""
    lines = text.split("\n")
    fences = [number for number, line in enumerate(lines) if _FENCE.match(line)]
    if not fences:
        first = _FIRST_CODE.search(text)
        fences = [text.count("\n", 0, first.start()) - 1] if first else []
    code = [""] * len(lines)
    for opening, closing in zip(fences[::2], [*fences[1::2], len(lines)], strict=False):
        if block := lines[opening + 1 : closing]:
            code[opening + 1 : closing] = dedent("\n".join(block)).split("\n")
    return "\n".join(code).rstrip()
