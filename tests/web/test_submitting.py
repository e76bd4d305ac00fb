"""submit(), from a real kernel to a real server."""

import json
import queue
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager

from grader.classroom.keys import issue_key, sign_in_link
from grader.classroom.models import Attempt
from grader.course.loading import Course
from tests.classroom.small_class import person
from tests.support import save, solved_with, write_files
from tests.web.visitors import serving

# As google/colab/_message.py has it: None after the timeout, MessageError where the page reports an error.
COLAB = {
    "__init__.py": "",
    "errors.py": "class Error(Exception): pass",
    "_message.py": """
import json, os
from google.colab import errors

class MessageError(errors.Error): pass

def blocking_request(request_type, request="", timeout_sec=5, parent=None):
    if request_type != "get_ipynb":
        raise MessageError(request_type)
    return {"ipynb": json.load(open("page.json"))} if os.path.exists("page.json") else None
""",
}


class Notebook:
    """A kernel in a copy of the handout, and a student at its keyboard."""

    def __init__(self, client, folder):
        self.client, self.folder = client, folder

    def run(self, source, typing=(), on_print=lambda: None):
        """All that the cell would save as its outputs."""
        request, typing, shown = (
            self.client.execute(source, allow_stdin=typing is not None),
            list(typing or ()),
            [],
        )
        for _ in range(1200):
            if self.client.stdin_channel.msg_ready():
                assert self.client.get_stdin_msg()["content"]["password"]
                self.client.input(typing.pop(0))
            try:
                message = self.client.get_iopub_msg(timeout=0.1)
            except queue.Empty:
                continue
            content = message["content"]
            assert message["msg_type"] != "error", content
            if message["msg_type"] in ("stream", "display_data"):
                shown.append(content.get("text") or content["data"]["text/plain"])
                on_print()
            if content.get("execution_state") == "idle" and message["parent_header"].get("msg_id") == request:
                assert not typing
                return "\n".join(shown)
        raise TimeoutError


@pytest.fixture
def stats(small_course):
    return Course(small_course).assignment("stats")


@pytest.fixture
def notebook(stats, tmp_path):
    folder = shutil.copytree(stats.handout, tmp_path / "handout")
    manager = KernelManager(kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    manager.start_kernel(cwd=folder)
    client = manager.blocking_client()
    try:
        client.start_channels()
        client.wait_for_ready(120)
        notebook = Notebook(client, folder)
        notebook.run(next(cell.source for cell in stats.handout_cells["en"] if cell.id == "setup"))
        yield notebook
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_from_jupyter_and_from_colab(notebook, stats, open_folder):
    key, file = issue_key(person("s1", name="Student 01")), notebook.folder / "mine.ipynb"
    right = solved_with("submit()", assignment=stats)
    wrong = solved_with(
        "def mean(values):\n    return sorted(values)[len(values) // 2]", "submit()", assignment=stats
    )
    with serving("serve", "stats", "--out", open_folder.root, "--course", stats.root, "--jobs", 1) as server:
        shown = notebook.run("submit()", [sign_in_link(server.address, key)], lambda: save(wrong, file))
        assert shown.startswith("Save this notebook now") and key not in shown
        assert "0 of 90 automatic points\nHanded in (mine.ipynb) as s1 Student 01.\n✗ The mean  0/90" in shown
        assert "the median and not the mean" in shown

        save(right, file)
        assert notebook.run("submit()").startswith("90 of 90")

        save(solved_with(f"# {key.lower()}", "submit()", assignment=stats), file)
        assert "your key stands in this notebook" in notebook.run("submit()")

        save(right, file)
        key = issue_key(person("s1"))
        assert "key" in notebook.run("submit()") and Attempt.objects.count() == 2

        file.unlink()
        write_files(notebook.folder / "google/colab", COLAB)
        assert "Colab did not hand" in notebook.run("import google.colab\nsubmit()", [key])
        (notebook.folder / "page.json").write_text(json.dumps(right))
        assert notebook.run("use_language('zh'); submit()").startswith("自动评分：90/90 分")
    assert Attempt.objects.count() == 3


def test_what_keeps_a_notebook_from_being_sent_is_said(notebook, stats):
    asked = []

    class Redirecting(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(self.path)
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.send_response(302)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        do_GET = do_POST

    def saving():
        save(solved_with("submit()", assignment=stats), notebook.folder / "mine.ipynb")

    assert "run its cell yourself" in notebook.run("submit()", None)
    assert "neither a sign-in link nor a key" in notebook.run("submit()", [""])
    assert "must start with https://" in notebook.run("submit()", ["ABCDE-12345-ABCDE-12345", "the site"])
    with HTTPServer(("127.0.0.1", 0), Redirecting) as server:
        link = f"http://127.0.0.1:{server.server_port}/sign-in#ABCDE-12345-ABCDE-12345"
        assert "your key stands in this notebook" in notebook.run(f"submit({link!r})")
        threading.Thread(target=server.serve_forever).start()
        try:
            assert "(status 302)" in notebook.run("submit()", [link], saving)
        finally:
            server.shutdown()
    assert asked == ["/api/assignments/stats/attempts"]
    assert "did not answer (" in notebook.run("submit()", [link], saving)
