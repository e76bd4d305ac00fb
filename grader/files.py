"""Writing that survives being interrupted, and telling whether something has changed."""

import hashlib
import os
import uuid
from pathlib import Path


def write_atomically(path: Path, content: str | bytes, *, durable: bool = False) -> None:
    """Leave the old file or the whole new one. `durable` is for what cannot be made again."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.{path.name[-40:]}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content.encode(errors="replace") if isinstance(content, str) else content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise


def write_if_changed(path: Path, content: str | bytes) -> None:
    """An unchanged file keeps its time, so that people can see what is new."""
    encoded = content.encode(errors="replace") if isinstance(content, str) else content
    if not (path.is_file() and path.read_bytes() == encoded):
        write_atomically(path, encoded)


def digest_of(text: str) -> str:
    """White space makes no difference within a line, nor do empty lines."""
    lines = (" " * (len(line) - len(line.lstrip())) + " ".join(line.split()) for line in text.splitlines())
    return hashlib.sha256("\n".join(filter(str.strip, lines)).encode(errors="replace")).hexdigest()[:20]
