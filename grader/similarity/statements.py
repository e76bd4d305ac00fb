"""Code as statements whose form is the same whatever the names, layout and comments.

One pass of a pattern, not a parser: it takes any text, at any depth of nesting, in linear time.
"""

import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

_TOKEN = re.compile(
    r"""(?P<comment>\#.*)
    |(?P<string>[rRbBfFuU]{0,2}(?:(?P<long>"{3}|'{3})(?s:\\.?|.)*?(?:(?P=long)|\Z)
        |"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?))
    |(?P<continued>\\\n)
    |\w+|[-+*/%&|^<>=!:]=|\n|\S""",
    re.VERBOSE,
)
_BLOCKS = {"if", "elif", "else", "for", "while", "try", "except", "finally", "with", "def", "class"}
_OPENING, _CLOSING = set("([{"), set(")]}")
_STRING = '""'


@dataclass
class Statement:
    lines: range
    """From 0."""
    is_top_level: bool
    tokens: list[str] = field(default_factory=list)
    """A comment or a docstring has none."""
    comment: str = ""


def statements_in(source: str) -> Iterator[Statement]:
    tokens: list[str] = []
    first = line = depth = 0
    is_top_level, string = False, ""
    for match in _TOKEN.finditer(source + "\n"):
        token, kind = match[0], match.lastgroup
        ends_header = token == ":" and tokens and tokens[0] in _BLOCKS
        if kind == "comment":
            yield Statement(range(line, line + 1), False, comment=token)
        elif not depth and (token in ("\n", ";") or ends_header):
            if tokens == [_STRING]:
                for number, text in enumerate(string.split("\n"), first):
                    yield Statement(range(number, number + 1), False, comment=text)
            elif tokens:
                yield Statement(range(first, line + 1), is_top_level, tokens)
            tokens = []
        elif token != "\n" and kind != "continued":
            if not tokens:
                first, is_top_level = line, not match.start() or source[match.start() - 1] == "\n"
            depth = max(0, depth + (token in _OPENING) - (token in _CLOSING))
            string = token
            tokens.append(_STRING if kind == "string" else token)
        line += token.count("\n")
    if tokens:  # a bracket was never closed
        yield Statement(range(first, line), is_top_level, tokens)


def names_bound_in(tokens: list[str]) -> list[str]:
    """The names that a statement gives. An attribute's has a dot before it, and a function may be either."""
    if tokens[0] in ("def", "class"):
        return [dot + name for name in tokens[1:2] for dot in ("", ".")]
    names = []
    for before, token, after in zip(["", *tokens], tokens, tokens[1:], strict=False):
        if after in ("=", ",", ":"):
            names.append(f".{token}" if before == "." else token)
        if after == "=" or (after == ":" and tokens[0] not in _BLOCKS):
            return names
        if after in _OPENING:
            break
    return [token for before, token in pairwise(tokens) if before == "as"]


@dataclass(frozen=True)
class Form:
    text: str
    """The statement with its variables numbered."""
    variables: list[str]
    assigned: list[str]


def form_of(tokens: list[str], chosen: set[str]) -> Form:
    """What is called, attributes and keyword arguments keep their names, unless those are among `chosen`."""
    if tokens[0] in ("def", "class", "import", "from"):
        return Form("", [], [])  # the handout or the library dictates these
    words: list[str] = []
    numbers: dict[str, int] = {}
    assigned: list[str] | None = None
    depth = 0
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        depth += (token in _OPENING) - (token in _CLOSING)
        if before == ".":
            is_fixed = f".{token}" not in chosen
        else:
            is_fixed = (after == "=" and depth > 0) or (after == "(" and token not in chosen)
        if _is_name(token) and not is_fixed:
            words.append(f"${numbers.setdefault(token, len(numbers))}")
        elif not _is_layout(before, token, after):
            words.append(token)
        if assigned is None and not depth and (token == "=" or (token == "in" and tokens[0] == "for")):
            # `self.x = ...` and `x[i] = ...` give no new value to a variable.
            assigned = [] if "." in words or "[" in words else list(numbers)
    return Form(" ".join(words), list(numbers), assigned or [])


def _is_name(token: str) -> bool:
    return token.isidentifier() and not keyword.iskeyword(token)


def _is_layout(before: str, token: str, after: str) -> bool:
    """What formatters add and remove: brackets that only group, last commas, and breaks in a string."""
    if token == "(":
        return not (_is_name(before) or before in _CLOSING)
    return token == ")" or (token == "," and after in _CLOSING) or token == before == _STRING
