"""The explorer in Chromium, as a user walks through it."""

import re
import signal
from contextlib import contextmanager

import polars as pl
from playwright.sync_api import expect

HOSTILE = "<img src=x onerror=alert(1)></script>"
expect.set_options(timeout=90_000)


@contextmanager
def exploring(start, *arguments, port=0):
    """The address of an explorer, which must end without a traceback."""
    process = start("explore", *arguments, "--port", port, "--no-browser")
    try:
        yield re.search(r"http\S+", process.stdout.readline())[0]
    finally:
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=30)[1]


def at(address, path):
    return address.replace("/?", f"/{path}{'&' if '?' in path else '?'}")


def drawn(page):
    """Waits out any job, and for the charts. No page may give advice in options of the command."""
    expect(page.locator("main > :is(h2, p.state)")).to_be_visible()
    page.wait_for_load_state()
    expect(page.locator(".chart:not([data-drawn])")).to_have_count(0)
    advice = page.locator(".findings, .notes:not(#log), .caption, figcaption, .state").all_text_contents()
    assert not re.findall(r"\s--[a-z].*", " ".join(advice))


def go(page, address, path):
    page.goto(at(address, path))
    drawn(page)


def press(page, name, role="button", within="body"):
    with page.expect_navigation():
        page.locator(within).get_by_role(role, name=name, exact=True).first.click()
    drawn(page)


def follow(page, name, within="body"):
    press(page, name, "link", within)


def show(page, **boxes):
    for name, value in boxes.items():
        box = page.locator(f"#box-{name}")
        box.select_option(value) if box.evaluate("box => box.tagName") == "SELECT" else box.fill(value)
    press(page, "Show")


def click(page, figure, mark, beside=0, above=0):
    """A real click of the mouse, on a mark or some pixels from it."""
    found = page.locator(f"#figure-{figure} :is(.mark-symbol, .mark-rect) > [aria-label*='{mark}']").first
    found.scroll_into_view_if_needed()
    box = found.bounding_box()
    with page.expect_navigation():
        page.mouse.click(box["x"] + box["width"] / 2 + beside, box["y"] + box["height"] / 2 - above)
    drawn(page)


def download(page, name, role="link"):
    with page.expect_download() as started:
        page.get_by_role(role, name=name, exact=True).first.click()
    return started.value.path()


def pin(page, button, note=""):
    button.click()
    page.locator("#pinning textarea").fill(note)
    page.get_by_role("button", name="Add to the collection").dblclick()
    expect(page.locator("#pinning")).to_be_hidden()


def finding(page):
    return page.locator(".findings li").first.inner_text().removesuffix("Pin").strip()


def occurs(frame, word):
    """The sentence of a concordance, from a count in the texts themselves."""
    counts = frame.select(pl.col("text").str.count_matches(rf"\b{word}\b")).to_series()
    return f"“{word}” occurs {counts.sum():,} times in {(counts > 0).sum():,} documents."
