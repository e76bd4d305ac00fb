"""What a piece of code defines.

By a pattern, not a parser: code with a syntax error counts too, and only the sandbox parses student code.
"""

import re
from typing import NamedTuple

# The first line, perhaps after stray punctuation, and the indented lines that follow it.
_DEFINITION = re.compile(
    r"^(?:[^\w\n#]*(?:def|class)[ \t]+(\w+)|(\w+)[ \t]*=).*(?:\n(?![^\s#)]).*)*+", re.MULTILINE
)


class Definition(NamedTuple):
    name: str
    source: str


def definitions_in(code: str) -> list[Definition]:
    """Functions, classes and variables, without those nested in them."""
    return [Definition(match[1] or match[2], match[0]) for match in _DEFINITION.finditer(code)]


def names_defined_in(code: str) -> frozenset[str]:
    return frozenset(definition.name for definition in definitions_in(code))
