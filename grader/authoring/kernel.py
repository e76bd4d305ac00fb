"""Running a notebook as a student would: in a real Jupyter kernel, with the handout's files alone."""

import asyncio
import json
import os
import shutil
import tempfile
from collections.abc import Iterator

import nbformat
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient

from grader.authoring.notebooks import Notebook
from grader.course.model import Assignment
from grader.sandbox.launching import ONE_THREAD
from grader.texts import pick, say

_CELL_SECONDS = 600


def execute(assignment: Assignment, notebook: Notebook) -> nbformat.NotebookNode:
    executed = nbformat.reads(json.dumps(notebook), as_version=4)
    # With no kernel folders to search, "python3" is this very interpreter.
    manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(assignment.handout, folder, dirs_exist_ok=True)
        client = NotebookClient(
            executed, km=manager, timeout=_CELL_SECONDS, allow_errors=True, record_timing=False
        )
        client.extra_arguments = ["--log-level=ERROR"]
        # Kernels run side by side, where the libraries' own threads would only spin against each other.
        asyncio.run(client.async_execute(cwd=folder, cleanup_kc=True, env=os.environ | ONE_THREAD))
    return executed


def kernel_problems(assignment: Assignment, notebook: Notebook, outcome: str) -> Iterator[str]:
    """No cell may raise, and every self-check must report `outcome`."""
    language = notebook["metadata"]["grader"]["language"]
    levels = {f"check-{level.id}": level for level in assignment.levels}
    for cell in execute(assignment, notebook).cells:
        outputs = cell.get("outputs", [])
        yield from (
            f"cell {cell.id} raised {out.ename}: {out.evalue}"
            for out in outputs
            if out.output_type == "error"
        )
        if (level := levels.get(cell.id)) and (count := sum(check.public for check in level.checks)):
            shown = "\n".join(out.get("data", {}).get("text/plain", "") for out in outputs)
            wanted = pick(
                say(f"checks.level_{outcome}", level=level.title, passed=count, total=count), language
            )
            if wanted not in shown:
                yield f'cell {cell.id} should say "{wanted}", but says: {shown}'
