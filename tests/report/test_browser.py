"""The pages in a real browser. OUTSAMPLE_BROWSER names one that is not on the path."""

import os
import shutil

import numpy as np
import pytest

from outsample.report import page as pages
from tests.report import examples

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
PAGES = {
    **{
        name: lambda name=name: pages.study_page(getattr(examples, name)().result)
        for name in ("two_classes", "amounts", "ranking", "hostile", "many_classes")
    },
    "test": lambda: pages.tested_page(examples.two_classes().test()),
    "score": lambda: pages.scorecard_page(examples.scorecard(), "risks.csv"),
}


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs Playwright")
    path = os.environ.get("OUTSAMPLE_BROWSER") or next(
        filter(None, map(shutil.which, BROWSERS)), None
    )
    if path is None:
        pytest.skip("needs Chromium on the path, or in OUTSAMPLE_BROWSER")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="module")
def visit(browser, tmp_path_factory):
    """Open a page on a phone. It comes with its complaints and the addresses it asked for."""
    folder, tab = tmp_path_factory.mktemp("pages"), browser.new_page()
    tab.set_viewport_size({"width": 380, "height": 800})
    complaints, requests = [], []
    for event in ("console", "pageerror", "dialog"):
        tab.on(event, lambda what: complaints.append(str(what)))
    tab.on("request", lambda request: requests.append(request.url))

    def visit(name):
        file = folder / f"{name}.html"
        if not file.exists():
            file.write_text(PAGES[name](), "utf-8")
        complaints.clear()
        requests.clear()
        tab.goto(file.as_uri())
        tab.evaluate("dispatchEvent(new Event('beforeprint'))")  # unfolds everything
        return tab, complaints, [url for url in requests if url != file.as_uri()]

    return visit


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_quiet_stands_alone_and_fits_a_phone(visit, name):
    tab, complaints, requests = visit(name)
    assert complaints == []
    assert [url for url in requests if not url.startswith("data:")] == []
    assert tab.evaluate("document.documentElement.scrollWidth") <= 380
    assert tab.locator("details:not([open])").count() == 0
    pictures = tab.evaluate("[...document.querySelectorAll('[role=img]')].map(i => i.ariaLabel)")
    assert pictures
    assert all(len(words) > 20 for words in pictures)


def shown(explorer, name):
    return float(explorer.locator(f"output[name={name}]").inner_text().replace(",", ""))


def counts(explorer):
    return [shown(explorer, name) for name in ("cleared", "alarms", "missed", "found")]


@pytest.mark.parametrize("step", [0, 7, 20, 50, 83, 100])
def test_the_sliders_counts_are_those_of_python(visit, step):
    explorer, rows = (
        visit("two_classes")[0].locator(".explorer"),
        examples.two_classes().predictions,
    )
    explorer.locator("[name=step]").fill(str(step))
    explorer.locator("[name=miss]").fill("7")
    cells = 2 * (rows["truth"] == "yes").to_numpy() + (
        rows["probability_yes"].to_numpy() > step / 100
    )
    expected = np.bincount(cells, minlength=4)
    assert shown(explorer, "threshold") == step / 100
    assert counts(explorer) == expected.tolist()
    assert shown(explorer, "cost") == pytest.approx(expected @ [0, 1, 7, 0] / len(rows), abs=6e-4)


def test_the_slider_starts_at_the_studys_own_decision_and_can_return_to_it(visit):
    explorer, study = visit("two_classes")[0].locator(".explorer"), examples.two_classes()
    start = counts(explorer)
    assert start == study.result.assessment.confusion.counts.ravel().tolist()
    assert shown(explorer, "cost") == pytest.approx(study.estimate["cost"].value, abs=6e-4)
    explorer.locator("[name=alarm]").fill("1000")
    explorer.locator("[name=cheapest]").click()
    assert shown(explorer, "alarms") == 0
    explorer.locator("[name=reset]").click()
    assert counts(explorer) == start


def test_the_slider_weighs_rows_and_a_score_on_the_threshold_is_negative(visit):
    explorer, rows = visit("score")[0].locator(".explorer").nth(1), examples.risks()
    step = round(100 * rows["good"][0])
    explorer.locator("[name=step]").fill(str(step))
    expected = np.bincount(2 * rows["ill"] + (rows["good"] > rows["good"][0]), rows["weight"])
    assert counts(explorer) == pytest.approx(expected, abs=0.051)
