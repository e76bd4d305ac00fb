"""The plots that were saved in a notebook, and the pictures that were pasted into it."""

import base64
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grader.limits import MB
from grader.reading.decoding import decode

MAX_PICTURES = 30
MAX_PICTURES_BYTES = 12 * MB
MAX_NOTEBOOK_BYTES = 64 * MB

_KINDS = ("image/png", "image/jpeg", "image/gif", "image/svg+xml")
_BASE64 = re.compile(r"[A-Za-z0-9+/=]+")
_HEADING = re.compile(r"^##? +(.+)", re.MULTILINE)


@dataclass
class Pictures:
    """Each is a `data:` address for an <img>, in which even an SVG runs no script and loads nothing."""

    plots: list[tuple[str, str]] = field(default_factory=list)
    """With the heading that each stands under."""
    attachments: dict[str, str] = field(default_factory=dict)
    """By the name that Markdown gives them."""
    left_out: bool = False


def pictures_in(notebook: Path) -> Pictures:
    if notebook.stat().st_size > MAX_NOTEBOOK_BYTES:
        return Pictures(left_out=True)
    try:
        stored = json.loads(decode(notebook.read_bytes()) or "", strict=False)
    except (ValueError, RecursionError):
        return Pictures()
    pictures, size = Pictures(), 0
    for count, (heading, name, address) in enumerate(_all_pictures(stored)):
        size += len(address)
        if count >= MAX_PICTURES or size > MAX_PICTURES_BYTES:
            pictures.left_out = True
            break
        if name:
            pictures.attachments[f"attachment:{name}"] = address
        else:
            pictures.plots.append((heading, address))
    return pictures


def address_of(bundle: Any) -> str:
    """Of the picture among an output's forms, if there is one."""
    for kind in _KINDS:
        content = _text(bundle, kind)
        if kind == "image/svg+xml":
            content = base64.b64encode(content.encode(errors="replace")).decode()
        if _BASE64.fullmatch(content := "".join(content.split())):
            return f"data:{kind};base64,{content}"
    return ""


def _all_pictures(notebook: Any) -> Iterator[tuple[str, str, str]]:
    """Each one's heading, its name if it was pasted, and its address."""
    heading = ""
    for cell in _inside(notebook, "cells", list):
        if _text(cell, "cell_type") == "markdown":
            heading = [heading, *_HEADING.findall(_text(cell, "source"))][-1][:100]
        bundles = [("", _inside(output, "data", dict)) for output in _inside(cell, "outputs", list)]
        for name, bundle in [*bundles, *_inside(cell, "attachments", dict).items()]:
            if address := address_of(bundle):
                yield heading, name, address


def _inside(holder: Any, key: str, kind: type) -> Any:
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, kind) else kind()


def _text(holder: Any, key: str) -> str:
    return _inside(holder, key, str) or "".join(map(str, _inside(holder, key, list)))
