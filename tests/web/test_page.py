"""The page, in headless Chromium, served from this machine."""

import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest

import binius_py as bn
from binius_py.circuits.builtins import BUILTINS
from tests.web.node import WEB, available, files_of, needs_node
from tests.web.test_aggregates import three

pytestmark = needs_node

MARKUP = '<img src=x onerror="document.title=1">\u202e'
NAMES = ("x.key", "x.statement.json", "x.proof")


class Handler(SimpleHTTPRequestHandler):
    def log_request(self, *_):
        self.server.requests.append(self.path)


@pytest.fixture(scope="module")
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=WEB)) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not available(path, "Chromium"):
        pytest.skip("needs Chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, server):
    """As wide as a small phone."""
    page, errors = browser.new_page(viewport={"width": 320, "height": 640}), []
    page.on("pageerror", errors.append)
    page.goto(f"http://127.0.0.1:{server.server_port}/")
    page.locator("#stalled").wait_for(state="detached")
    yield page
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    page.close()
    assert not errors


@bn.circuit(demand="k")
def shown(x: bn.Private[Annotated[bn.u8, None]], k: bn.Public[bn.i16], n: int = 3):
    return {MARKUP: k * n, "long" * 30: x}


@pytest.fixture(scope="module")
def files():
    return files_of(shown, {"x": np.arange(15000) % 251, "k": -2}, context=b"here")


def choose(page, files, names=NAMES):
    chosen = zip(names, files, strict=True)
    page.set_input_files(
        "#picker",
        [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in chosen],
    )


def verdict(page):
    return page.locator("#verdict .notice:not(.busy)").inner_text()


def submit(page, k, context="here"):
    page.fill("#demands input", k)
    page.evaluate("document.querySelector('details').open = true")
    page.fill("#context", context)
    page.click("#verify")
    return verdict(page)


def test_it_asks_for_what_the_key_demands_and_shows_the_whole_claim_as_text(page, files):
    choose(page, files)
    assert page.locator("#demands label").inner_text().split() == ["k", "i16"]
    assert page.inner_text("#identity") == bn.VerifyingKey.from_bytes(files[0]).identity
    page.click("#verify")
    assert page.inner_text("#verdict") == ""
    assert submit(page, "-2").startswith("Valid")
    assert page.locator("#parts dt").all_inner_texts() == [
        "n constant",
        "x private, of shape [15000]",
        "k public, i16",
        MARKUP.replace("\u202e", "\\u202e") + " output, i16",
        "long" * 30 + " output, u8[15000]",
    ]
    page.locator("#parts button:visible").click()
    long = (np.arange(15000) % 251).astype(np.uint8).tobytes().hex()
    assert page.locator("#parts dd > div").all_text_contents() == ["3", "", "-2", "-6", long]
    assert page.locator("img").count() == 0


def test_no_verdict_outlives_its_inputs(page, files):
    choose(page, files)
    assert submit(page, "-2").startswith("Valid")
    page.fill("#demands input", "3")
    assert page.inner_text("#verdict") == "" and page.is_hidden("#claim")
    assert submit(page, "3").startswith("Invalid")
    assert submit(page, "three").startswith("No verdict")
    assert submit(page, "-2", context="there").startswith("Invalid")
    assert submit(page, "-2").startswith("Valid")
    choose(page, [files[2][:-1]], ["cut.proof"])
    page.locator("#verdict .invalid").wait_for()
    assert page.is_hidden("#claim")


def test_files_may_be_dropped_one_by_one_under_any_names(page):
    for i, data in enumerate(files_of(BUILTINS["sha256"], {"message": b"abc"})[::-1]):
        script = """([name, bytes]) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
            document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }"""
        page.evaluate(script, [f"download ({i})", list(data)])
        page.get_by_text(f"download ({i})").wait_for()
    assert verdict(page).startswith("Valid")
    assert "ba7816bf8f01cfea" in page.inner_text("#claim")


def test_it_shows_each_statement_of_an_aggregate(page):
    key, statements, combined = three()
    choose(page, [key, json.dumps(statements).encode(), combined])
    assert "3 statements, only 2 of them distinct" in submit(page, "0", context="")
    shown = [str(int(each["outputs"]["y"]["hex"], 16)) for each in statements]
    assert page.locator("#parts code").all_text_contents()[2::3] == shown


def test_a_version_1_key_points_to_the_python_command(page):
    choose(page, [(Path(__file__).parents[1] / "fixtures/v1/migrated.key").read_bytes()], ["a.key"])
    assert "binius verify" in verdict(page)


def test_the_work_is_in_a_worker_and_neither_it_nor_the_page_can_send(page, server, files):
    choose(page, files)
    page.locator("#demands input").wait_for()
    server.requests.clear()
    assert submit(page, "-2").startswith("Valid")
    (worker,) = page.workers
    for place in (page, worker):
        url = f"http://127.0.0.1:{server.server_port}/sent"
        assert (
            place.evaluate("(url) => fetch(url).then(() => 'sent', () => 'refused')", url)
            == "refused"
        )
    assert server.requests == []
