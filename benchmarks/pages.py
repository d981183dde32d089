"""How long the dashboard takes to show a chart, and the Python cost of a slider move.

python -m benchmarks.pages
"""

import os
import shutil
import tempfile
import time
from unittest import mock

from playwright.sync_api import sync_playwright

from aibviz.priors import CATALOGUE
from aibviz.ui.routes import BOARDS
from benchmarks.drag import FLAGS, dashboard

PAGES = ["", "estimators", "simulate", "samplers", "studies", "your_data", "portfolio", "lessons"]
WARM_UP_SECONDS = 20


def chart_at(browser, address):
    """The time at which a new tab shows its first chart."""
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        page = context.new_page()
        page.goto(address)
        page.locator(".aib-plot .main-svg").first.wait_for(timeout=120_000)
        return time.perf_counter()


def loads(browser):
    with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, NUMBA_CACHE_DIR=empty):
        began = time.perf_counter()
        with dashboard() as address:
            yield "command to first chart, nothing compiled", chart_at(browser, address) - began
    began = time.perf_counter()
    with dashboard() as address:
        yield "command to first chart, a later start", chart_at(browser, address) - began
        time.sleep(WARM_UP_SECONDS)
        for page in PAGES:
            began = time.perf_counter()
            yield f"first load of /{page}", chart_at(browser, f"{address}/{page}") - began


def moves():
    """Each prior's first slider, or tau where it has none."""
    for name, family in CATALOGUE.items():
        key, value = next(((k, p.default) for k, p in family.parameters().items()), ("tau", 1))
        for step in range(11):
            if step == 1:
                began = time.process_time()
            BOARDS["prior_board"]({"prior": name, key: str(value * (1 - step / 30))})
        yield f"a move of {name}", (time.process_time() - began) / 10


def main():
    print("what,seconds")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        for label, seconds in [*loads(browser), *moves()]:
            print(f'"{label}",{seconds:.3f}')


if __name__ == "__main__":
    main()
