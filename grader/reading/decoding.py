"""Bytes of unknown encoding as text."""

import math

from charset_normalizer import from_bytes

# The encodings that this course's users have. A longer list makes short files ambiguous.
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]


def decode(content: bytes) -> str | None:
    """None where the bytes are not text."""
    found = decode_with_encoding(content)
    return found and found[0]


def decode_with_encoding(content: bytes) -> tuple[str, str] | None:
    """The text, without a byte order mark, and the name of its encoding."""
    fitting = from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    # The best match, but UTF-8 where it fits: the ranking takes symbols such as "σ²/B" for noise.
    match = min(fitting, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    return None if match is None else (str(match).removeprefix("\ufeff"), match.encoding)
