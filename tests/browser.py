"""Opening a page in Chromium. A test module takes the fixture with `from tests.browser import open_page`."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@dataclass
class Opened:
    """A loaded page, its console errors, and whatever it asked for beyond its own file."""

    page: Any
    errors: list[str] = field(default_factory=list)
    requests: list[str] = field(default_factory=list)

    @property
    def overflow(self):
        """The pixels by which the page is wider than its window."""
        return self.page.evaluate(
            "document.documentElement.scrollWidth - document.documentElement.clientWidth"
        )


@pytest.fixture(scope="module")
def open_page(need):
    """A function that opens an HTML file, by default in a window as wide as a phone."""
    program = need(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_QUIET)

        def load(path, width=380):
            address = Path(path).resolve().as_uri()
            opened = Opened(browser.new_page(viewport={"width": width, "height": 800}, offline=True))
            opened.page.on("console", lambda note: note.type == "error" and opened.errors.append(note.text))
            opened.page.on("pageerror", lambda error: opened.errors.append(str(error)))
            opened.page.on(
                "request", lambda asked: asked.url != address and opened.requests.append(asked.url)
            )
            opened.page.goto(address)
            return opened

        yield load
        browser.close()
