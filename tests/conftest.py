"""A browser for the tests of report.html."""

import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def visit(browser):
    """Opens a run's page, which must raise no error and fetch nothing."""
    page, faults = browser.new_page(viewport={"width": 1300, "height": 900}, offline=True), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith("http") and faults.append(request.url))

    def opened(folder):
        page.goto((folder / "report.html").as_uri())
        return page

    yield opened
    page.close()
    assert faults == []
