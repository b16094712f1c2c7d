"""What a new user sees and clicks, in Chromium. Screenshots are left in .galaxy/test/screenshots/."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from cpgkit.cli.main import COMMANDS
from harness.account import EMAIL
from harness.form import form_fields

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = [f"--disable-{feature}" for feature in ("gpu", "quic", "background-networking", "component-update", "sync")]
PATIENCE = 180_000  # milliseconds

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def page(account):
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[*QUIET, "--no-first-run"])
        page = browser.new_page(base_url=account.url, viewport={"width": 1400, "height": 1400})
        page.set_default_timeout(PATIENCE)
        page.route(lambda url: not url.startswith(account.url), lambda route: route.abort())
        page.goto("/login/start")
        page.fill("input[name=login]", EMAIL)
        page.fill("input[name=password]", account.password)
        page.press("input[name=password]", "Enter")
        page.wait_for_selector("#current-history-panel")
        yield page
        browser.close()


@pytest.fixture
def screenshot(page, folder):
    return lambda name: page.screenshot(path=folder / "screenshots" / f"{name}.png")


def finished(page, name):
    """The history's item with this name, once it is green."""
    item = page.locator("#current-history-panel .content-item").filter(has_text=re.compile(name))
    expect(item).to_have_attribute("data-state", re.compile("ok|error"))
    assert item.get_attribute("data-state") == "ok"
    return item


def test_from_upload_to_figure(page, screenshot, test_data):
    with page.expect_response(re.compile("create_new_current")):
        page.click("[data-description='create new history']")
    expect(page.locator("#current-history-panel")).to_contain_text("This history is empty")
    page.get_by_text("Upload", exact=True).first.click()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose local file").click()
    chooser.value.set_files(test_data / "mosaic.fa.gz")
    page.click("#btn-start:visible")
    page.click("#btn-close:visible")
    finished(page, r"mosaic\.fa\.gz")

    page.get_by_role("button", name="cpgkit", exact=True).click()
    page.locator("a.title-link", has_text="CpGoe").click()
    page.click("#execute")
    finished(page, r"mosaic\.fa\.gz ratios")

    page.locator("a.title-link", has_text="KDEanalysis").click()
    expect(page.locator("#form-element-ratios")).to_contain_text("mosaic.fa.gz ratios")
    page.click("#execute")
    finished(page, "methylation type").locator(".display-btn").click()
    expect(page.locator("#center")).to_contain_text("one group of sequences is depleted")
    screenshot("call")

    finished(page, ": figure").locator(".display-btn").click()
    figure = page.locator("#center img").first
    expect(figure).to_be_visible()
    page.wait_for_function("image => image.naturalWidth > 600", arg=figure.element_handle())
    screenshot("figure")


@pytest.mark.parametrize("command", COMMANDS)
def test_form_opens(page, screenshot, galaxy, command):
    page.goto(f"/?tool_id=cpgkit_{command}")
    form = page.locator("#center")
    expect(form.locator("#execute").first).to_be_visible()
    expect(form).to_contain_text(form_fields(galaxy, command)[0].definition["label"])
    expect(form).to_contain_text("Reading the result")
    assert not re.search(r"@[A-Z_]+@|System Message", form.inner_text())  # a token left over, or faulty markup
    screenshot(command)
