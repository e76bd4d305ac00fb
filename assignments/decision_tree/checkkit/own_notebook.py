"""The running notebook's own content, which its kernel does not have."""

import json
import sys
import time
from contextlib import suppress
from pathlib import Path

from .language import handout, say

_JUST_SAVED_SECONDS = 5
_SAVING_SECONDS = 120
_COLAB_SECONDS = 60


class CannotSubmit(Exception):
    """The message is for the student."""


def own_notebook(asked_at: float) -> tuple[str, bytes]:
    """Its name and its content, as they are on the screen."""
    return _from_colab() if "google.colab" in sys.modules else _from_disk(asked_at)


def _from_colab() -> tuple[str, bytes]:
    from google.colab import _message, errors

    with suppress(errors.Error):
        if reply := _message.blocking_request("get_ipynb", timeout_sec=_COLAB_SECONDS):
            return "Colab", json.dumps(reply["ipynb"], ensure_ascii=False).encode(errors="replace")
    raise CannotSubmit(say("submit_no_colab"))


def _from_disk(asked_at: float) -> tuple[str, bytes]:
    """A kernel cannot make Jupyter save. An older file may lack the latest edits, so wait for a save."""
    before = _times_saved()
    fresh = [path for path, saved_at in before.items() if abs(asked_at - saved_at) < _JUST_SAVED_SECONDS]
    give_up_at, has_asked = time.monotonic() + _SAVING_SECONDS, False
    while time.monotonic() < give_up_at:
        for path in fresh:
            if content := _if_ours(path):
                return path.name, content
        if not has_asked:
            print(say("submit_save_now"), flush=True)
            has_asked = True
        time.sleep(0.2)
        fresh = [path for path, saved_at in _times_saved().items() if saved_at != before.get(path)]
    raise CannotSubmit(say("submit_not_saved"))


def _times_saved() -> dict[Path, float]:
    times = {}
    for folder in (Path.cwd(), Path(__file__).parents[1]):
        for path in folder.glob("[!.]*.ipynb"):
            with suppress(OSError):  # Jupyter is replacing it
                times[path] = path.stat().st_mtime
    return times


def _if_ours(path: Path) -> bytes | None:
    """Its content, if it is written out in full, holds the running cell, and is no other assignment's."""
    from IPython import get_ipython

    running = get_ipython().history_manager.input_hist_raw[-1].strip()
    with suppress(OSError, ValueError, LookupError):
        content = path.read_bytes()
        notebook = json.loads(content)
        name = handout()["assignment"]
        is_ours = notebook["metadata"].get("grader", {}).get("assignment", name) == name
        if is_ours and any("".join(cell["source"]).strip() == running for cell in notebook["cells"]):
            return content
    return None
