"""The reference solution, standing in for a student's faulty answer to an earlier level.

It runs in a sandbox of its own, since its arguments are the student's. The judge relays the calls.
"""

import pickle
import time
from dataclasses import dataclass, field
from typing import Any

from grader import limits
from grader.checkkit.runner import Reference
from grader.course.model import Assignment
from grader.errors import GraderError
from grader.runtime.inputs import Setup
from grader.runtime.stand_ins import object_at
from grader.sandbox import framing, wire
from grader.sandbox.client import Sandbox, Stopped
from grader.sandbox.launching import Launcher

_MOST_NESTED_CALLS = 20
_SECONDS_FOR_RELAYING = 0.0002
"""Given back to the student for each call, since sending it costs time that their own version would not."""

Reply = tuple[str, Any]
_BROKEN: Reply = "error", "RuntimeError"


@dataclass
class Use:
    """Of the stand-in, in one check."""

    names: tuple[str, ...]
    seconds: float
    calls: int = 0
    called: set[str] = field(default_factory=set)
    failed: bool = False
    """It refused a call, so the check's failure may be its doing."""


@dataclass(frozen=True)
class _Object:
    reference: Reference

    def __reduce__(self) -> tuple[Any, ...]:
        return object_at, tuple(self.reference)


class StandIn:
    """For one submission. Its sandbox is made when it is first called."""

    def __init__(self, assignment: Assignment, setup: Setup, launcher: Launcher) -> None:
        self._assignment, self._setup, self._launcher = assignment, setup, launcher
        self._sandbox: Sandbox | None = None
        self._use: Use | None = None
        self._seconds = 0.0
        """Of earlier sandboxes, and of the judge's decoding."""
        self.cpu_seconds = 0.0

    def relay(self, use: Use, student: Sandbox, reply: Reply, refer: Any = str, depth: int = 0) -> Reply:
        """Answer the student's calls until its sandbox sends something else."""
        while reply[0] == "ask":
            use.calls += 1
            if use.calls > limits.STAND_IN_CALLS or depth > _MOST_NESTED_CALLS:
                student.abandon("timeout")
            outcome: Reply = _BROKEN
            if self._spent() < limits.STAND_IN_SECONDS:
                student.watchdog.extend(_SECONDS_FOR_RELAYING)
                outcome = self._call(use, student, self._checked(use, student, reply[1]), depth)
            use.failed |= outcome[0] != "ok"
            reply = student.ask("resume", outcome, refer=refer)
        return reply

    def close(self) -> None:
        if self._sandbox and self._sandbox.alive:
            self.cpu_seconds += self._sandbox.cpu_seconds()
            self._sandbox.close()

    def _call(self, use: Use, student: Sandbox, request: Any, depth: int) -> Reply:
        reference = self._ready_for(use)
        if not reference.alive:  # an earlier call of this check ended it
            return _BROKEN
        try:
            kind, value = reference.ask("serve_other_sandbox", request)
            while kind == "ask":
                use.calls += 1
                asked = student.ask("serve_other_sandbox", value)
                kind, value = self.relay(use, student, asked, depth=depth + 1)
                if not reference.alive or self._spent() > limits.STAND_IN_SECONDS:
                    self.close()
                    return _BROKEN
                outcome = ("ok", self._checked(use, student, value)) if kind == "ok" else _refusal(value)
                kind, value = reference.ask("resume", outcome)
        except Stopped:
            if student.alive:
                return _BROKEN
            self.close()  # it still waits for the student's answer
            raise
        return ("ok", value) if kind == "ok" else _refusal(value)

    def _ready_for(self, use: Use) -> Sandbox:
        if self._sandbox and use is self._use:
            return self._sandbox
        if not (self._sandbox and self._sandbox.alive):
            self._seconds = self._spent()
            self._sandbox = Sandbox(self._launcher, self._setup)
            self._load(self._sandbox)
        self._use = use
        self._sandbox.watchdog.allow(use.seconds + limits.STAND_IN_CALLS * _SECONDS_FOR_RELAYING)
        self._sandbox.ask("offer", use.names)
        return self._sandbox

    def _load(self, sandbox: Sandbox) -> None:
        sandbox.watchdog.allow(limits.NEEDED_STATEMENT_SECONDS)
        try:
            kind, problem = sandbox.ask(
                "become_reference", self._assignment.source_of(self._assignment.folder / "reference.py")
            )
        except Stopped as stop:  # no doing of the student's
            kind, problem = "stopped", stop.cause
        if kind != "ok":
            raise GraderError(f"The reference solution could not be loaded as a stand-in: {problem}")

    def _checked(self, use: Use, student: Sandbox, payload: Any) -> bytes:
        """What the student's sandbox sent, as a pickle of the judge's own making."""

        def refer(reference: Reference) -> _Object:
            if reference.kind in use.names:
                use.called.add(reference.kind)
            return _Object(reference)

        start = time.thread_time()
        try:
            return pickle.dumps(wire.decode(payload, refer))
        except (framing.Malformed, TypeError):
            student.abandon("malformed")
        finally:
            self._seconds += time.thread_time() - start

    def _spent(self) -> float:
        return self._seconds + (self._sandbox.watchdog.seconds if self._sandbox else 0)


def _refusal(error: Any) -> Reply:
    """Only the exception's class. Its text might quote the reference."""
    kind = error.get("kind") if isinstance(error, dict) else None
    return "error", kind[:100] if isinstance(kind, str) else "RuntimeError"
