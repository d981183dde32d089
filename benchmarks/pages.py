"""How long the dashboard takes to show a chart, and to answer a slider.

    python -m benchmarks.pages [frames] [starts] [tabs] [large]

`frames` is the CPU time of a board's frame, for the slowest of its sliders. The rest is the time
that a viewer waits in Chromium, each tab starting with an empty cache.
"""

import argparse
import os
import shutil
import tempfile
import time
from contextlib import contextmanager
from unittest import mock

from playwright.sync_api import sync_playwright

from aibviz import Scenario
from aibviz.priors import CATALOGUE
from aibviz.ui import register
from aibviz.ui.estimators.board import VIEWS
from aibviz.ui.lessons.shelf import read_shelf
from aibviz.ui.routes import PAGE_OF_BOARD
from benchmarks.drag import FLAGS, dashboard

PAGES = ["", *(page.name for page in register.PAGES[1:])]
# The pages whose sliders are Streamlit's own, so that a move reruns the page.
SLIDERS = ["simulate?model=multivariate", "samplers", "your_data?view=selection", "portfolio"]
WARM_UP_SECONDS = 20
MOVES = 5
# Resolves to the seconds from the next input to the first frame after the rerun that it causes.
RERUN = """() => { window.answered = new Promise((resolve) => {
  const app = document.querySelector("[data-test-script-state]");
  let began, ran;
  for (const kind of ["keydown", "pointerdown"])
    addEventListener(kind, (event) => (began ??= event.timeStamp), { once: true, capture: true });
  const done = () => resolve((performance.now() - began) / 1000);
  new MutationObserver(() => {
    if (app.dataset.testScriptState !== "notRunning") ran = true;
    else if (ran) requestAnimationFrame(() => setTimeout(done));
  }).observe(app, { attributeFilter: ["data-test-script-state"] });
})}"""


def slowest_move(name, query):
    """Each slider creeps from where it stands toward its middle, so no frame is a cached one."""
    board, seconds = PAGE_OF_BOARD[name].board, [0]
    for slider in board(query)["sliders"]:
        start, way = slider["value"], 1 if slider["value"] < sum(slider["span"]) / 2 else -1
        step = way * (1 if slider["integer"] else (abs(start) or 1) / 1000)
        began = time.process_time()
        for move in range(1, MOVES + 1):
            board(query | {slider["name"]: str(start + move * step)})
        seconds.append((time.process_time() - began) / MOVES)
    return max(seconds)


def frames():
    for prior in [*CATALOGUE, "bridge(q=1.95)"]:
        yield f"Priors: {prior}", slowest_move("prior_board", {"prior": prior})
    for view in ("penalty", "posterior", "belief"):
        yield f"Priors: aib, {view}", slowest_move("prior_board", {"prior": "aib", "view": view})
    for view in VIEWS:
        yield f"Estimators: {view}", slowest_move("estimator_board", {"view": view})
    for query in ({"prior": "hs"}, {"prior": "aib"}, {"prior": "bridge", "bridge.q": "1.95"}):
        seconds = slowest_move("estimator_board", query | {"rules": "mean;median;mode"})
        yield f"Estimators: mean, median and mode of {' '.join(query.values())}", seconds
    for name, lesson in read_shelf().lessons.items():
        steps = ({"lesson": name, "step": str(k + 1)} for k in range(len(lesson.steps)))
        yield f"Lessons: {name}", max(slowest_move("lesson_board", step) for step in steps)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@contextmanager
def tab(browser, address):
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        page = context.new_page()
        page.set_default_timeout(300_000)
        page.goto(address)
        yield page


def chart_at(page):
    """The time at which a tab shows its first chart."""
    page.locator(".aib-plot .main-svg").first.wait_for()
    return time.perf_counter()


def rerun(page, act):
    """The seconds from a key or a click to the page that answers it."""
    page.wait_for_timeout(1000)  # for the last one to settle
    page.evaluate(RERUN)
    act()
    return page.evaluate("window.answered")


def starts():
    with chromium() as browser, tempfile.TemporaryDirectory() as empty:
        for label, cache in {"nothing compiled": {"NUMBA_CACHE_DIR": empty}, "later": {}}.items():
            began = time.perf_counter()
            with mock.patch.dict(os.environ, cache), dashboard() as url, tab(browser, url) as page:
                yield f"command to first chart, {label}", chart_at(page) - began


@contextmanager
def warm_dashboard():
    with chromium() as browser, dashboard() as address:
        with tab(browser, address) as page:
            chart_at(page)
        time.sleep(WARM_UP_SECONDS)
        yield lambda path: tab(browser, f"{address}/{path}")


def tabs():
    with warm_dashboard() as visit:
        for path in PAGES:
            began = time.perf_counter()
            with visit(path) as page:
                yield f"first load of /{path}", chart_at(page) - began
        for path in SLIDERS:
            with visit(path) as page:
                chart_at(page)
                page.get_by_role("slider").first.focus()
                moves = [rerun(page, lambda: page.keyboard.press("ArrowRight")) for _ in range(3)]
                yield f"a slider on /{path}", sorted(moves)[1]


def fit_and_views(page, label, began):
    """Wait for a run's first chart and for its end, then open each view."""
    yield f"{label}: first chart", chart_at(page) - began
    page.get_by_role("button", name="Download CSV").wait_for()
    yield f"{label}: five priors", time.perf_counter() - began
    first, *others = page.get_by_role("radiogroup", name="View").get_by_role("radio").all()
    for view in (*others, first):
        yield f"{label}: {view.inner_text()}", rerun(page, view.click)


def large():
    """10,000 means, simulated and uploaded."""
    rows = "".join(f"{z:.4f}\n" for z in Scenario(4, 5, 10_000, 1, 1).simulate(7).y.ravel())
    file = {"name": "z.csv", "mimeType": "text/csv", "buffer": f"z\n{rows}".encode()}
    with warm_dashboard() as visit:
        began = time.perf_counter()
        with visit("simulate?p=10000") as page:
            yield from fit_and_views(page, "Simulate, from the link", began)
        with visit("your_data?data=own&model=means") as page:
            page.locator("input[type=file]").set_input_files(file)
            page.get_by_text("Means to fit: 10,000").wait_for()
            began = time.perf_counter()
            page.get_by_role("button", name="Run", exact=True).click()
            yield from fit_and_views(page, "Your data, from Run", began)


def main():
    groups = {group.__name__: group for group in (frames, starts, tabs, large)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", default=list(groups))
    print("what,seconds")
    for name in parser.parse_args().groups:
        for label, seconds in groups[name]():
            print(f'"{label}",{seconds:.3f}', flush=True)


if __name__ == "__main__":
    main()
