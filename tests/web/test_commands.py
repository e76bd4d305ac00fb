"""`grader invite`, `serve` and `demo --serve`."""

import csv
import html
import re
import shlex
import shutil
import socket
from http.cookiejar import CookieJar
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import pytest

from grader.classroom import invitations
from grader.classroom.backups import all_backups
from grader.classroom.keys import hash_of, holder_of
from grader.classroom.opening import open_class
from grader.cli.invite import invite
from grader.course.loading import Course
from grader.errors import UsageError
from grader.web import server
from grader.web.site import Site
from tests.classroom.small_class import person
from tests.support import run_grader, wait_until
from tests.web.visitors import serving


@pytest.fixture
def out(empty_class_template, tmp_path):
    return shutil.copytree(empty_class_template, tmp_path / "class")


@pytest.fixture
def roster(tmp_path):
    (tmp_path / "roster.csv").write_text("学号,姓名\n20300001,学生甲\n20300002,=1+1<b>\n", "gbk")
    return tmp_path / "roster.csv"


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def holders(out, *files):
    keys = [key for file in files for key in re.findall(r"sign-in#([\w-]+)", file.read_text("utf-8"))]
    with open_class(out):
        return [holder and holder.student for holder in map(holder_of, map(hash_of, keys))]


def test_invite_gives_keys_to_those_who_have_none(out, roster, tmp_path):
    first, second, slips = tmp_path / "first.csv", tmp_path / "second.csv", tmp_path / "slips.html"
    invite(to=first, out=out, roster=roster, address="https://grader.example.edu/")
    one, other = rows_of(first)
    assert list(one) == ["student", "name", "key", "link"] and other["name"] == "'=1+1<b>"
    assert one["link"] == f"https://grader.example.edu/sign-in#{one['key']}"
    assert first.stat().st_mode & 0o077 == 0
    invite(to=second, out=out, roster=roster)
    invite(to=first, out=out)
    assert rows_of(second) == [] and holders(out, first) == ["20300001", "20300002"]
    for _ in range(2):
        invite(["20300002"], to=slips, out=out)
    assert holders(out, first, slips) == ["20300001", None, "20300002"]
    assert "grader.example.edu" in slips.read_text("utf-8") and "1&lt;b&gt;" in slips.read_text("utf-8")
    invite(["ta"], to=second, out=out, staff=True)
    assert holders(out, second) == ["ta"]


@pytest.mark.parametrize(
    ("ids", "to", "staff", "message"),
    [
        (["20300001"], "keys.csv", False, "holds keys that still work"),
        (["20300001"], "roster.csv", False, "exists"),
        (["20300001", "20300003"], "new.csv", False, "Nobody in the class has the id 20300003"),
        (["20300001"], "new.csv", True, "is a student"),
        (["20300001"], "new.txt", False, "ends in .csv"),
    ],
)
def test_a_refused_invitation_ends_no_key(out, roster, tmp_path, ids, to, staff, message):
    invite(to=tmp_path / "keys.csv", out=out, roster=roster)
    with pytest.raises(UsageError, match=message):
        invite(ids, to=tmp_path / to, out=out, staff=staff)
    assert holders(out, tmp_path / "keys.csv") == ["20300001", "20300002"]


@pytest.mark.parametrize(
    ("before", "is_replaced"),
    [("", True), ("http://127.0.0.1:1", True), ("https://127.0.0.1", False), ("http://lab.example:1", False)],
)
def test_links_lead_to_the_latest_run_unless_an_address_was_named(open_folder, before, is_replaced):
    invitations.remember_address(before)
    invitations.note_running_at("http://127.0.0.1:2", for_students=True)
    assert invitations.site_address() == ("http://127.0.0.1:2" if is_replaced else before)


def test_the_running_site_backs_up_what_changes(open_folder, small_course, monkeypatch):
    monkeypatch.setattr(server, "_SECONDS_BETWEEN_LOOKS", 0.01)
    monkeypatch.setattr(server, "SECONDS_BETWEEN_BACKUPS", 0)
    with server.running(Site(open_folder, Course(small_course), for_students=False)):
        before = all_backups(open_folder)
        person("new")
        wait_until(lambda: all_backups(open_folder)[-1:] != before[-1:], 30)


def test_a_port_that_is_taken_is_refused_or_passed_over():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(UsageError, match="another --port"):
            server.listen("127.0.0.1", port)
        with server.listen("127.0.0.1", None, port) as other:
            assert other.getsockname()[1] != port


def follow(link, **headers):
    """Sign in by a link, as the page would. Gives the first page, and the cookies."""
    cookies = CookieJar()
    opener, (address, _, key) = (
        build_opener(ProxyHandler({}), HTTPCookieProcessor(cookies)),
        link.partition("#"),
    )
    token = re.search(r'csrf-token" content="(\w+)"', opener.open(address).read().decode())[1]
    form = urlencode({"key": key, "csrfmiddlewaretoken": token}).encode()
    return opener.open(Request(address, form, headers)).read().decode(), list(cookies)


def test_serve_starts_a_class_and_works_behind_a_proxy(small_course, roster, tmp_path):
    out = tmp_path / "new class"
    with serving("serve", "stats", "--out", out, "--roster", roster, "--course", small_course) as site:
        assert urlsplit(site.address).hostname == "127.0.0.1"
        assert "Students without a key: 2" in follow(site.link)[0]
        invite(["20300001"], to=tmp_path / "keys.csv", out=out)
        forwarded = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "grader.example.edu"}
        _, cookies = follow(
            rows_of(tmp_path / "keys.csv")[0]["link"], Origin="https://grader.example.edu", **forwarded
        )
        assert [cookie.secure for cookie in cookies] == [True, True]
        site.terminate()
        assert site.wait(60) == 0


def test_the_demo_can_be_served_and_marked_and_spares_a_real_class(small_course, tmp_path):
    options = ["--out", tmp_path / "demo", "--course", small_course, "--jobs", 1]
    with serving("demo", "--serve", *options) as site:
        assert "People and keys" in follow(site.link)[0]
        assert "/assignments/stats/" in follow(site.stdout.readline().split()[-1])[0]
    report = html.unescape((tmp_path / "demo/reports/stats.html").read_text("utf-8"))
    with serving(*shlex.split(re.search(r"<code>grader (mark .*?)</code>", report)[1])) as site:
        assert "still to mark" in follow(site.link)[0]
    invite(["20300001"], to=tmp_path / "keys.csv", out=tmp_path / "demo")
    assert "holds a real class" in run_grader("demo", *options, status=2).stderr
