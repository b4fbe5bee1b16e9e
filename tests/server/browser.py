"""Headless Chromium, and steps that the console's tests share."""

import contextlib
import os
import shutil

import pytest
from client import eventually

BROWSERS = ["chromium", "chromium-browser", "google-chrome"]
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

PAINTED = """() => {
    const canvas = document.querySelector('#graph canvas');
    return canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some((byte) => byte > 0);
}"""


@pytest.fixture(scope="module")
def browser(libraries):
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not program:
        assert not os.environ.get("CI"), "CI needs Chromium on PATH"
        pytest.skip("the console's tests need Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def expect(libraries):
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    return expect


def pass_on(route):
    route.continue_()


@pytest.fixture
def new_page(browser, base_url):
    """Fails the test on a script error, a failure of the server, or a request to anywhere else."""
    pages, problems = [], []

    def new_page(**options):
        page = browser.new_page(**{"viewport": {"width": 1400, "height": 850}, "locale": "en-GB", **options})
        page.set_default_timeout(60_000)
        page.on("pageerror", problems.append)
        page.on("request", lambda request: request.url.startswith(base_url) or problems.append(request.url))
        page.on("response", lambda response: response.status < 500 or problems.append(response.url))
        # From the start, since a request can slip past an interception that has only just been set up.
        page.faults = {}
        page.route("**/api/*", lambda route: page.faults.get(route.request.url.rpartition("/")[2], pass_on)(route))
        pages.append(page)
        return page

    yield new_page
    for page in pages:
        page.unroute_all(behavior="ignoreErrors")
        page.close()
    assert problems == []


@pytest.fixture
def page(new_page):
    return new_page()


def visit(page, api, container):
    page.goto(f"{api.url}/console/#key={api.key}&container={container}")


def rows(page, text=None):
    return page.locator("#panel [data-id]").filter(has_text=text)


def press(page, name, within="body"):
    page.locator(within).get_by_role("button", name=name).click()


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def pick(page, container):
    page.locator("#pick").click()
    page.get_by_label("Filter by name").fill(container)
    press(page, container, "#picker")


@contextlib.contextmanager
def failing(page, *routes):
    """The connection of each request to these routes is cut."""
    page.faults = dict.fromkeys(routes, lambda request: request.abort())
    yield
    page.faults = {}


@contextlib.contextmanager
def delayed(page, route):
    """The first request to the route is answered only after the block, and has been by the time that ends."""
    held = []
    page.faults = {route: lambda request: pass_on(request) if held else held.append(request)}
    yield
    eventually(lambda: held or page.wait_for_timeout(10))
    with page.expect_event("requestfinished", lambda request: request == held[0].request):
        held[0].continue_()
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
