"""The pages in a real browser. OUTSAMPLE_BROWSER names one that is not on the path."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import outsample
from outsample.numerals import count, figure, percent
from outsample.report import page as pages
from outsample.report.monitoring.page import monitoring_page
from tests.report import examples

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
MISFITS = (Path(__file__).parent / "misfits.js").read_text("utf-8")
SIZES = {"phone": (380, "screen"), "desktop": (1280, "screen"), "A4": (688, "print")}
STORED = (
    *("ordinal", "follow-up", "exposure", "curves", "drawn-rules", "drawn-scorecard"),
    *("drawn-bayes_net", "clusters-truth", "baskets-ease", "topics-nmf", "sentences"),
)
SECTIONS = (
    *("Clusters", "Association rules", "Topics", "Key sentences", "Drift", "Leaderboard"),
    *("Performance", "Threshold", "Explanation", "Error analysis", "Diagnostics", "Method"),
)


def monitored():
    later = examples.table(seed=1) | {"day": np.datetime64("2020-01-01") + np.arange(160)}
    return monitoring_page(outsample.monitor(examples.amounts(), later, "day"))


def scored(table, **options):
    return pages.scoreboard_page(outsample.score(table, "fraud", score="risk", **options), "")


PAGES = {
    **{
        name: lambda name=name: pages.study_page(getattr(examples, name)().result, True)
        for name in ("two_classes", "amounts", "ranking", "hostile", "many_classes")
    },
    **{
        name: lambda name=name: pages.scoreboard_page(getattr(examples, name)(), "risks.csv")
        for name in ("scorecard", "ten_models", "billions", "twelve_classes")
    },
    **{
        name: lambda name=name: outsample.load(examples.STORED / name)._page(True)
        for name in STORED
    },
    "test": lambda: pages.tested_page(examples.two_classes().test()),
    "monitor": monitored,
    "rare": lambda: scored(examples.rare()),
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
    """Open a page. It comes with its complaints and the addresses it asked for."""
    folder, tab = tmp_path_factory.mktemp("pages"), browser.new_page()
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
        tab.emulate_media(media="screen")
        tab.goto(file.as_uri())
        tab.evaluate("dispatchEvent(new Event('beforeprint'))")  # unfolds everything
        return tab, complaints, [url for url in requests if url != file.as_uri()]

    return visit


@pytest.mark.parametrize("name", PAGES)
def test_a_page_stands_alone_keeps_the_order_and_fits_a_phone_a_desktop_and_paper(visit, name):
    tab, complaints, requests = visit(name)
    assert complaints == []
    assert [url for url in requests if not url.startswith("data:")] == []
    assert tab.evaluate("document.querySelectorAll('details:not([open])').length") == 0
    titles = tab.evaluate("[...document.querySelectorAll('h2')].map(h => h.textContent)")
    assert titles == [title for title in SECTIONS if title in titles]
    for size, (width, media) in SIZES.items():
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(media=media)
        assert tab.evaluate(MISFITS, size == "phone") == [], size


def test_the_check_of_fit_sees_each_kind_of_fault(visit):
    tab = visit("rare")[0]
    tab.evaluate("""() => {
        const [first, second, third] = document.querySelectorAll("figure text");
        first.setAttribute("x", -50);
        second.setAttribute("x", third.getAttribute("x"));
        document.querySelector("table").style.minWidth = "3000px";
        document.querySelector(".cards dd").style.width = "20px";
    }""")
    faults = {fault.partition(":")[0] for fault in tab.evaluate(MISFITS, False)}
    assert faults == {"cut off", "overlap", "too wide", "broken in two"}


class Slider:
    def __init__(self, tab, number=0):
        self.tab, self.root = tab, tab.locator(".explorer").nth(number)

    def __getitem__(self, name):
        return self.root.locator(f"[name={name}]")

    def shown(self):
        outputs = "root => [...root.querySelectorAll('output')].map(o => [o.name, o.value])"
        return dict(self.root.evaluate(outputs))

    def counts(self):
        shown = self.shown()
        return [shown[name] for name in ("cleared", "alarms", "missed", "found")]

    def assert_agrees(self, positive, scores, prices, weights=None):
        """Python's counts and cost at the threshold that the page shows."""
        shown = self.shown()
        cut = -np.inf if "every" in shown["threshold"] else float(shown["threshold"].split()[1])
        expected = np.bincount(2 * positive + (scores > cut), weights, 4)
        assert self.counts() == [*map(count, expected)]
        assert shown["cost"] == figure(expected @ prices / expected.sum())


def cheapest(positive, scores, miss):
    """By trying every threshold."""
    cuts = np.r_[-1, np.unique(scores)]
    missed, cleared = (np.sort(scores[positive == k]).searchsorted(cuts, "right") for k in (1, 0))
    return (miss * missed + (positive == 0).sum() - cleared).min() / len(scores)


@pytest.mark.parametrize("miss", [0.4, 30, 200, 1e6])
def test_with_a_rare_class_the_cheapest_cost_is_that_of_python(visit, miss):
    slider, rows = Slider(visit("rare")[0]), examples.rare()
    slider["miss"].fill(str(miss))
    slider["cheapest"].click()
    assert slider.shown()["cost"] == figure(cheapest(rows["fraud"], rows["risk"], miss))
    slider.assert_agrees(rows["fraud"], rows["risk"], [0, 1, miss, 0])


def test_after_back_the_counts_are_those_of_the_restored_slider(visit):
    tab, rows = visit("rare")[0], examples.rare()
    slider = Slider(tab)
    slider["miss"].fill("200")
    slider["cheapest"].click()
    before = slider.shown()
    tab.goto("about:blank")
    tab.go_back()
    tab.evaluate("new Promise(done => setTimeout(done, 20))")
    assert slider["miss"].input_value() == "200"
    assert slider.shown() == before
    slider.assert_agrees(rows["fraud"], rows["risk"], [0, 1, 200, 0])


def test_the_script_writes_numbers_as_python_does(visit):
    tab, values = visit("rare")[0], [0, 0.002, 0.5625, 0.2945, 0.99996, 12.25, 48213.7, 1e-7]
    assert tab.evaluate("all => all.map(x => figure(x))", values) == [*map(figure, values)]
    assert tab.evaluate("all => all.map(count)", values) == [*map(count, values)]
    shares = [percent(some / 16_000, True) for some in (0, 1, 9000, 15_999, 16_000)]
    assert tab.evaluate("[0, 1, 9000, 15999, 16000].map(n => percent(n, 16000))") == shares


def test_the_slider_can_flag_a_score_of_zero(visit):
    slider = Slider(visit("rare")[0])
    slider["step"].fill("0")
    assert slider.shown()["threshold"] == "for every row"
    assert slider.counts() == ["0", "19,900", "0", "100"]


@pytest.mark.parametrize("cost", ["", "-1"])
def test_a_cost_that_is_empty_or_negative_is_refused(visit, cost):
    slider = Slider(visit("rare")[0])
    slider["alarm"].fill(cost)
    assert slider.shown()["cost"] == "–"
    assert "0 or more" in slider.shown()["problem"]
    assert slider["cheapest"].is_disabled()


@pytest.mark.parametrize("name", ["two_classes", "test"])
def test_the_slider_starts_at_the_models_own_decision_and_can_return_to_it(visit, name):
    slider, study = Slider(visit(name)[0]), examples.two_classes()
    judged = study.test() if name == "test" else study.result
    start = slider.shown()
    assert start["threshold"] == "above 0.2"
    assert slider.counts() == [*map(count, judged.assessment.confusion.counts.ravel())]
    assert start["cost"] == figure(judged.assessment.estimates["cost"].value)
    slider["alarm"].fill("1000")
    slider["cheapest"].click()
    assert slider.shown()["alarms"] == "0"
    slider["reset"].click()
    assert slider.shown() == start


def test_the_slider_weighs_rows_and_a_score_on_the_threshold_is_negative(visit):
    slider, rows = Slider(visit("scorecard")[0]), examples.risks()
    slider["miss"].fill("7")
    for step in (1, 7, 30):
        slider["step"].fill(str(step))
        slider.assert_agrees(rows["ill"], rows["good"], [0, 1, 7, 0], rows["weight"])
