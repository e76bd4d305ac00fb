"""Running one cell in a sandbox, from the trusted side."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec

from grader.runtime.outputs import Output
from grader.sandbox.client import Sandbox, Stopped

_JSON_TYPE = re.compile(r"application/(.*\+)?json")


@dataclass
class CellRun:
    outputs: list[Output] = field(default_factory=list)
    """Valid for nbformat 4. What they hold is the student's: HTML, SVG and scripts are not safe to show."""
    stopped: Stopped | None = None
    """The limit that the cell met. After a timeout the sandbox is still alive, if the cell let go."""


class _Output(msgspec.Struct, tag_field="output_type", forbid_unknown_fields=True):
    pass


class _Stream(_Output, tag="stream"):
    name: Literal["stdout", "stderr"]
    text: str


class _Display(_Output, tag="display_data"):
    data: dict[str, Any]
    metadata: dict[str, Any]

    def __post_init__(self) -> None:
        self.data = {
            kind: "".join(content) if isinstance(content, list) and not is_json else content
            for kind, content in self.data.items()
            if (is_json := _JSON_TYPE.fullmatch(kind)) or isinstance(content, str | list)
        }


class _Result(_Display, tag="execute_result"):
    execution_count: int


class _Error(_Output, tag="error"):
    ename: str
    evalue: str
    traceback: list[str]


def run_cell(sandbox: Sandbox, source: str, number: int, seconds: float) -> CellRun:
    """Run a cell as `In [number]`. When its time is up it is interrupted, as in Jupyter, and then killed."""
    sandbox.watchdog.allow(seconds, interrupt=True)
    try:
        kind, value = sandbox.ask("run_cell", source, number)
        outputs = _checked(value) if kind == "ok" else None
        if outputs is None:
            late = sandbox.watchdog.interrupted
            ran_out = isinstance(value, dict) and str(value.get("kind")) == "MemoryError"
            sandbox.abandon("timeout" if late else "memory" if ran_out else "malformed")
        sandbox.check_limits()
    except Stopped as stop:
        return CellRun([], stop)
    return CellRun(outputs, Stopped("timeout") if sandbox.watchdog.interrupted else None)


def _checked(value: Any) -> list[Output] | None:
    """The wire has bounded its size and depth, but carries more than JSON does."""
    try:
        text = json.dumps(value, allow_nan=False, ensure_ascii=False)
        outputs = msgspec.json.decode(text, type=list[_Stream | _Display | _Result | _Error])
    except (TypeError, ValueError, msgspec.MsgspecError):
        return None
    if any(isinstance(output, _Result) and output.execution_count < 0 for output in outputs):
        return None
    return list(msgspec.to_builtins(outputs))
