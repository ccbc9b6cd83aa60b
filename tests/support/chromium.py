"""Fixtures that drive pages in a real Chromium with no network."""

import shutil

import pytest

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
LAPTOP, SMALL_PHONE = {"width": 1366, "height": 650}, {"width": 320, "height": 568}
PROJECTOR = {"width": 1920, "height": 1080}
MARKUP = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    path = next(found, None) or pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path).new_context(offline=True).new_page()


def wait_until_drawn(page):
    """Chromium loses a key that should scroll a page which it has not yet drawn."""
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


@pytest.fixture
def visit(browser):
    """Opens a page, and afterwards checks that it raised no error and fetched nothing."""
    trouble = []
    listeners = {
        "pageerror": lambda error: trouble.append(error),
        "console": lambda message: trouble.append(message.text),
        "request": lambda request: request.is_navigation_request() or trouble.append(request.url),
    }

    def open_page(path, address="", size=DESKTOP):
        browser.goto("about:blank")
        browser.set_viewport_size(size)
        browser.goto(path.as_uri() + address)
        wait_until_drawn(browser)
        return browser

    for event, listener in listeners.items():
        browser.on(event, listener)
    yield open_page
    for event, listener in listeners.items():
        browser.remove_listener(event, listener)
    assert not trouble


def step_of(page):
    return int(page.inner_text("#count").split()[1])


def width_of(page):
    return page.evaluate("document.documentElement.scrollWidth")
