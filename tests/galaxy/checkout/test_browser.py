"""What a new user sees and clicks, in Chromium. Screenshots are left in .galaxy/test/screenshots/."""

import re
import shutil
from contextlib import suppress
from functools import cache

import pytest
from playwright.sync_api import expect, sync_playwright

from cpgkit.cli.main import COMMANDS
from harness.account import EMAIL
from harness.form import form_fields
from harness.history import History, JobFailed
from harness.paths import WORKFLOWS

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = [f"--disable-{feature}" for feature in ("gpu", "quic", "background-networking", "component-update", "sync")]
PATIENCE = 180_000  # milliseconds
# The letters of an element that lie within its box, where the rest would need scrolling.
VISIBLE_TEXT = """box => {
    const edge = box.getBoundingClientRect(), walker = document.createTreeWalker(box, NodeFilter.SHOW_TEXT);
    let text = "";
    for (let node; (node = walker.nextNode()); ) {
        for (let at = 0; at < node.length; at++) {
            const letter = new Range();
            letter.setStart(node, at);
            letter.setEnd(node, at + 1);
            const place = letter.getBoundingClientRect();
            if (place.bottom <= edge.bottom && place.right <= edge.right) text += node.data[at];
        }
    }
    return text.split(/\\s+/).join(" ").trim();
}"""
# The tool, its inputs with files for datasets, the colour, and what the history must show without scrolling.
OUTCOMES = {
    "another assembly": (
        "matrix",
        {"calls": ["calls.cov.gz"], "annotation": ["scaffolds.gtf"]},
        "error",
        "share no sequence name",
    ),
    "another spelling": (
        "matrix",
        {"calls": ["calls.cov.gz"], "annotation": ["numbered.gtf"], "boundary": "tss"},
        "ok",
        r"calls\.cov\.gz",
    ),
    "calls for divergences": (
        "gof",
        {"samples": ["control1.cov"]},
        "error",
        r"^control1\.cov: this is a file of methylation calls",
    ),
    "a BED among the calls": (
        "diff",
        {"design|control": ["control1.cov", "genome.bed"], "design|treatment": ["treatment1.cov"]},
        "error",
        r"^genome\.bed: this is an annotation",
    ),
    "a setting to change": (
        "gof",
        {"samples": ["control1.tsv"], "source|column": "TV"},
        "error",
        r"control1\.tsv.*negative.*turn on",
    ),
    "a sample left out": (
        "kde",
        {"ratios": ["mosaic.tsv", "negative.tsv"]},
        "ok",
        r"^\(1 warning\) mosaic\.tsv: mosaic",
    ),
    "a BED with a track line": (
        "profile",
        {"design|calls": ["calls.cov.gz"], "annotation": ["track.txt"]},
        "ok",
        "CG methylation of",
    ),
    "a GFF with bare ids": (
        "matrix",
        {"calls": ["calls.cov.gz"], "annotation": ["bare.txt"], "boundary": "tss"},
        "ok",
        r"calls\.cov\.gz",
    ),
}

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
    return lambda name: page.screenshot(path=folder / "screenshots" / f"{name}.png", animations="disabled")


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
    page.locator("a.title-link", has_text="KDEanalysis").click()
    field = page.locator("#form-element-ratios")
    expect(field).to_be_visible()
    expect(field.locator(".multiselect__tag")).to_have_count(0)  # nothing is filled in for the user
    field.locator(".multiselect").click()
    field.locator(".multiselect__option", has_text="mosaic.fa.gz").click()
    page.click("#execute")
    finished(page, r"Methylation type: mosaic\.fa\.gz").locator(".display-btn").click()
    expect(page.locator("#center")).to_contain_text("codon spread")
    screenshot("call")

    finished(page, "Figure of the methylation type").locator(".display-btn").click()
    figure = page.locator("#center img").first
    expect(figure).to_be_visible()
    page.wait_for_function("image => image.naturalWidth > 600", arg=figure.element_handle())
    screenshot("figure")


def test_the_search_finds_notos(page):
    page.goto("/")
    page.get_by_placeholder("search tools").fill("notos")
    expect(page.locator("a.title-link")).to_have_text([re.compile("CpGoe|KDEanalysis")] * 2)


@pytest.fixture(scope="module")
def outcomes(account, folder, test_data):
    """A history with all those runs, and the number of each one's last output."""
    genes = (test_data / "other_assembly.gtf").read_text()  # its sequence is called 1, and the calls' chr1
    regions = [line.split("\t")[:6] for line in (test_data / "genome.bed").read_text().splitlines()]
    made = {
        "numbered.gtf": genes,
        "scaffolds.gtf": re.sub(r"(?m)^1\t", "scaffold_9\t", genes),
        "track.txt": "track name=genes\n" + "".join("\t".join(row) + "\n" for row in regions),
        "bare.txt": "".join(
            f"{chrom}\t.\texon\t{int(start) + 1}\t{end}\t.\t{strand}\t.\t{name}\n"
            for chrom, start, end, name, _, strand in regions
        ),
    }
    for name, text in made.items():
        (folder / name).write_text(text)
    history, last = History(account, "outcomes"), {}
    upload = cache(lambda name: history.upload((folder if name in made else test_data) / name))
    for outcome, (tool, inputs, _, _) in OUTCOMES.items():
        files = {
            field: {"values": list(map(upload, names))} for field, names in inputs.items() if isinstance(names, list)
        }
        with suppress(JobFailed):
            history.run(f"cpgkit_{tool}", inputs | files)
        last[outcome] = max(item["hid"] for item in history.galaxy.histories.show_history(history.id, contents=True))
    return history.id, last


@pytest.fixture(scope="module")
def history_panel(page, outcomes):
    page.request.get(f"/history/set_as_current?id={outcomes[0]}")
    page.goto("/")
    return page.locator("#current-history-panel")


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_the_history_shows(history_panel, outcomes, screenshot, outcome):
    _, _, state, words = OUTCOMES[outcome]
    number = outcomes[1][outcome]
    history_panel.get_by_placeholder("search datasets").fill(f"hid:{number}")
    expect(history_panel.locator(".content-item")).to_have_count(1)
    item = history_panel.locator(f".content-item[data-hid='{number}']")
    item.locator(".content-title").click()
    info = item.locator(".info")
    expect(info).to_be_visible()
    expect(info).not_to_have_text("Loading")
    screenshot(outcome)
    assert item.get_attribute("data-state") == state
    assert re.search(words, info.evaluate(VISIBLE_TEXT))
    assert not re.search(r"--\w|cpgkit|datasets?[/_]|Matplotlib|Traceback", info.inner_text())


def test_a_form_shows_its_refusal(page):
    page.goto("/?tool_id=cpgkit_cpgoe")
    for field, choice in (("source|measure", "Windows along"), ("source|genome|origin", "Built into")):
        page.locator(f"[id='form-element-{field}'] .multiselect").click()
        page.locator(f"[id='form-element-{field}'] .multiselect__option", has_text=choice).click()
    expect(page.locator("[id='form-element-source|genome|build']")).to_contain_text("Simulated genome")
    page.locator("[id='form-element-source|window'] input[type=number]").fill("100")
    page.click("#execute")
    expect(page.locator("[id='form-element-source|window']")).to_contain_text("Give 200 or more")


@pytest.mark.parametrize("name", WORKFLOWS)
def test_a_report_opens_with_the_answer(page, screenshot, galaxy, workflow_results, name):
    invocation = workflow_results[name][0]["data"]["invocation_details"]["details"]["invocation_id"]
    conclusion = galaxy.invocations.show_invocation(invocation)["outputs"]["Conclusion"]["id"]
    page.goto(f"/workflows/invocations/report?id={invocation}")
    opening = page.locator("#center .card").first
    expect(opening).to_contain_text(galaxy.datasets.show_dataset(conclusion)["name"])
    expect(opening).to_contain_text(galaxy.datasets.download_dataset(conclusion).decode().splitlines()[0])
    expect(page.locator("#center")).to_contain_text("Full results")
    expect(page.locator("#center .alert-danger")).to_have_count(0)
    screenshot(name)


@pytest.mark.parametrize("command", COMMANDS)
def test_form_opens(page, screenshot, galaxy, command):
    page.set_viewport_size({"width": 1400, "height": 3200})  # so that the screenshot holds the whole form
    page.goto(f"/?tool_id=cpgkit_{command}")
    form = page.locator("#center")
    expect(form.locator("#execute").first).to_be_visible()
    expect(form).to_contain_text(form_fields(galaxy, command)[0].definition["label"])
    expect(form).to_contain_text("Reading the result")
    assert not re.search(r"@[A-Z_]+@|System Message", form.inner_text())  # a token left over, or faulty markup
    screenshot(command)
