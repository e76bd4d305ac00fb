"""The Caddyfile of docs/site.md, in front of the real site."""

import os
import re
import shutil
import socket
import subprocess
from urllib.parse import urlsplit

import pytest

from tests.support import ROOT, wait_until
from tests.web.visitors import chromium, serving, signed_in_page


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.skipif(not (shutil.which("caddy") and shutil.which("openssl")), reason="needs caddy and openssl")
def test_the_site_works_behind_caddy(small_course, tmp_path):
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out certificate.pem"
    names = ["-addext", "subjectAltName=DNS:localhost"]
    subprocess.run(["openssl", *request.split(), *names], cwd=tmp_path, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    documented = re.search(r"grader\.example\.edu \{.*?\}", (ROOT / "docs/site.md").read_text("utf-8"), re.S)[
        0
    ]
    with (
        serving("serve", "--out", tmp_path / "class", "--course", small_course) as site,
        chromium() as browser,
    ):
        block = documented.replace(
            "grader.example.edu {", f"localhost:{port} {{\ntls certificate.pem key.pem"
        )
        only_here = "{\nadmin off\nauto_https off\ndefault_bind 127.0.0.1\n}\n"
        (tmp_path / "Caddyfile").write_text(
            only_here + block.replace("127.0.0.1:8000", urlsplit(site.address).netloc)
        )
        home = dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"], str(tmp_path))
        with subprocess.Popen(["caddy", "run"], cwd=tmp_path, env=os.environ | home) as caddy:
            try:
                wait_until(lambda: is_listening(port), 30)
                address = f"https://localhost:{port}"
                page = signed_in_page(
                    browser, site.link.replace(site.address, address), ignore_https_errors=True
                )
                page.goto(f"{address}/staff/people/")
                page.fill("#id", "20300001")
                page.click("[value=add_student]")
                page.click("tr:has-text('20300001') >> text=New key")
                assert page.input_value("#link").startswith(f"{address}/sign-in#")
                assert [cookie["secure"] for cookie in page.context.cookies()] == [True, True]
            finally:
                caddy.terminate()
