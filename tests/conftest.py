import os
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from hypothesis import settings
from texts import papers

import diachrony as dy

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_list_of_recent_studies(tmp_path_factory):
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session")
def planted(tmp_path_factory):
    """Shared by all tests, so none may rename or re-ingest anything in it."""
    return dy.ingest(papers(), out=tmp_path_factory.mktemp("planted"), workers=1)


@pytest.fixture(scope="session")
def unchanging(tmp_path_factory):
    return dy.ingest(papers(1, changing=False), out=tmp_path_factory.mktemp("unchanging"), workers=1)


@pytest.fixture
def make(tmp_path_factory):
    """A corpus of some texts, dated from 1800 on unless a column says otherwise."""

    def make(texts, options=None, **columns):
        dates = {} if {"year", "date"} & set(columns) else {"year": range(1800, 1800 + len(texts))}
        frame = pl.DataFrame({"id": [f"d{number}" for number in range(len(texts))], "text": texts, **dates, **columns})
        return dy.ingest(frame, out=tmp_path_factory.mktemp("corpus"), workers=1, **(options or {}))

    return make


@pytest.fixture(scope="session")
def start():
    """Start the command in a process of its own."""

    def start(*arguments, **options):
        command = [sys.executable, "-m", "diachrony", *map(str, arguments)]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)

    return start


@pytest.fixture(scope="session")
def real_data():
    if "DIACHRONY_DATA" not in os.environ:
        pytest.skip("DIACHRONY_DATA is not set")
    return Path(os.environ["DIACHRONY_DATA"])


@pytest.fixture(scope="session")
def browser():
    import shutil

    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if path is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture
def page(browser):
    """A page that fails its test on any console error or request to another machine."""
    context = browser.new_context(viewport={"width": 1280, "height": 720})
    page = context.new_page()
    page.faults = []
    page.set_default_timeout(90_000)
    page.on("console", lambda message: message.type == "error" and page.faults.append(message.text))
    page.on("pageerror", lambda error: page.faults.append(str(error)))
    page.on("dialog", lambda dialog: (page.faults.append(dialog.message), dialog.dismiss()))
    page.on(
        "request",
        lambda request: (
            request.url.startswith(("http://127.0.0.1:", "file:", "data:")) or page.faults.append(request.url)
        ),
    )
    yield page
    context.close()
    assert page.faults == []
