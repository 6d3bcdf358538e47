import gc
import hashlib
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from radcheck.records.datasets import DATASETS

from support import shared

CONTENT = b'[{"synthetic": true}]'


@pytest.fixture
def server(tmp_path, monkeypatch):
    """The address of a loopback server, and the file that it serves there."""
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    (root := tmp_path / "served").mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=root)
    with HTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}/kits.json", root / "kits.json"
        httpd.shutdown()
    gc.collect()  # An unclosed connection then fails this test, and not a later one.


def test_fetches_once(cli, server, monkeypatch, tmp_path):
    url, served = server
    served.write_bytes(CONTENT)
    stand_in = replace(DATASETS["kits19"], url=url, sha256=hashlib.sha256(CONTENT).hexdigest())
    monkeypatch.setitem(DATASETS, "kits19", stand_in)
    first = cli("data", "fetch", "kits19", "--to", "here")
    assert (tmp_path / first.out.strip()).read_bytes() == CONTENT
    assert "CC BY-NC-SA" in first.err
    served.unlink()
    assert cli("data", "fetch", "kits19", "--to", "here").status == 0


@pytest.mark.parametrize(("content", "message"), [(b"other", "SHA256"), (None, "404")])
def test_a_bad_download_leaves_nothing(cli, server, tmp_path, content, message):
    url, served = server
    if content:
        served.write_bytes(content)
    result = cli("data", "fetch", "kits19", "--to", "here", "--url", url)
    assert result.status == 2
    assert message in result.err
    assert not list((tmp_path / "here").iterdir())


def test_a_users_own_file_is_kept(cli, server, write):
    own = write("mine", "kits.json")
    assert cli("data", "fetch", "kits19", "--to", own.parent, "--url", server[0]).status == 2
    assert own.read_text() == "mine"


def test_the_pinned_hash_is_the_real_files():
    real = shared("data/kits19/kits.json").read_bytes()
    assert hashlib.sha256(real).hexdigest() == DATASETS["kits19"].sha256
