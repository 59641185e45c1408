import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus

from benchmarks.app_load import texts
from benchmarks.headless_tab import headless_tab
from benchmarks.live_app import free_port, listed, paste, serving, settle, upload, wait_for_port
from kpe_core import Extractor
from kpe_core.storage.files import app_folder, data_dir
from kpe_core.ui.examples import example_text


def test_twenty_tabs_at_once_get_their_own_answers_while_a_sweep_runs(classroom_server):
    own = texts(20)

    def extract(tab, text):
        tab.run({"Method": "HyperMatch small", "Document": text}, press="Extract")
        return tab.listed()

    with ExitStack() as stack, ThreadPoolExecutor(len(own)) as pool:
        tabs = [stack.enter_context(headless_tab(classroom_server)) for _ in own]
        sweep = stack.enter_context(headless_tab(classroom_server, "Layer_sweep"))
        sweep.run({"Corpus": "Demonstration corpus", "Encoder": "MiniLM-L6"}, press="Run the sweep")
        assert sweep.drawn("progress")
        answers = list(pool.map(extract, tabs, own))
    extractor = Extractor("hypermatch-small")
    assert answers == [[phrase.text for phrase in extractor.extract(text)] for text in own]
    assert len(set(map(tuple, answers))) == len(own)


def test_a_visitor_s_work_is_theirs_alone_even_by_its_address_and_ends_at_the_stated_time(visit, classroom_server):
    first = visit("?method=positionrank", at=classroom_server)
    expect(first.get_by_text("Yours alone, for 24 hours after your last visit.")).to_be_visible()
    paste(first, "Secret recipes for plum jam.")
    first.get_by_role("radio", name="Upload").click()
    upload(first, ("a.txt", b"Secret recipes."), ("b.txt", b"Secret plans."))
    first.get_by_role("button", name="Extract", exact=True).click()
    batch = first.get_by_role("heading", name="a.txt, b.txt: 2 documents")
    expect(batch).to_be_visible()
    first.reload()
    expect(batch).to_be_visible()
    first.wait_for_url(lambda url: all(f"{name}=" in url for name in ("document", "files", "result")))

    second = visit(first.url.removeprefix(f"{classroom_server.url}/"), at=classroom_server)
    assert "a.txt, b.txt" not in second.locator("body").inner_text()
    second.get_by_role("radio", name="Paste").click()
    expect(second.get_by_role("textbox", name="Document")).to_have_value(example_text("Abstract"))
    assert "Secret" not in second.locator("body").inner_text()
    assert second.get_by_role("link", name="Train").count() == 0
    second.goto(f"{classroom_server.url}/Train")
    expect(second.get_by_text("Training is off in a classroom")).to_be_visible()
    settle(second)
    assert second.get_by_test_id("stMain").locator("input, button:visible").count() == 0

    def copies():
        return [path for path in data_dir().glob("visitors/*/workspace/files/*") if b"Secret" in path.read_bytes()]

    os.utime(copies()[0].parents[2] / "last-visit", (0, 0))
    first.get_by_role("radio", name="Paste").click()
    expect(first.get_by_role("textbox", name="Document")).to_have_value(example_text("Abstract"))
    assert not copies()


NGINX = shutil.which("nginx", path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))


@contextmanager
def nginx(folder, port, app_url):
    """nginx with the manual's location block, on loopback and without TLS."""
    manual = (app_folder() / "docs" / "reference" / "app.md").read_text(encoding="utf-8")
    block = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1].replace("http://127.0.0.1:8501", app_url)
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}"
        f"http {{ access_log off; {scratch} server {{ listen 127.0.0.1:{port}; {block} }} }}"
    )
    process = subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"])
    try:
        wait_for_port(port, process)
        yield SimpleNamespace(url=f"http://127.0.0.1:{port}")
    finally:
        process.terminate()
        process.wait()


@pytest.mark.skipif(not NGINX, reason="nginx is not installed")
def test_behind_the_documented_proxy_a_visitor_with_the_code_works_and_one_without_gets_nothing(visit, tmp_path):
    expired = tmp_path / "data" / "visitors" / "expired"
    expired.mkdir(parents=True)
    (expired / "last-visit").touch()
    os.utime(expired / "last-visit", (0, 0))
    port = free_port()
    flags, home = ["--public-url", f"http://127.0.0.1:{port}"], {"KPE_HOME": str(tmp_path)}
    with serving(classroom=True, flags=flags, environment=home) as server, nginx(tmp_path, port, server.url) as proxy:
        stranger = visit(at=proxy, wait=False)
        assert not expired.exists()
        code = (expired.parent / "join-code").read_text()
        assert f"{proxy.url}/?join={code}" in server.output()

        page = visit(f"?join={code}&method=tfidf", at=proxy)
        paste(page, "Secret recipes for plum jam.")
        assert "plum jam" in listed(page)
        assert "join" not in page.url
        with page.expect_download() as download:
            page.get_by_test_id("stDownloadButton").get_by_role("button", name="JSON").first.click()
        assert "plum jam" in download.value.path().read_text()
        page.get_by_role("radio", name="Upload").click()
        padding = b"x" * 20_000  # In all, twice what nginx takes by default.
        upload(page, ("reefs.csv", b"text,notes\n" + b"".join(b"Reef %d.,%s\n" % (row, padding) for row in range(100))))
        expect(page.get_by_text("100 documents")).to_be_visible()

        for address in (proxy.url, f"{proxy.url}/Map?join=wrong", f"{proxy.url}/_stcore/health", download.value.url):
            assert stranger.request.get(address).status == 403
        with pytest.raises(InvalidStatus, match="403"), headless_tab(proxy):
            pass
        stranger.get_by_label("Join code").fill(code.upper())
        stranger.get_by_role("button", name="Join").click()
        expect(stranger.get_by_role("heading", level=1)).to_have_text("Extract")
