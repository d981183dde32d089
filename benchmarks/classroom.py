"""A room of viewers on one server, over real websockets on loopback.

    python -m benchmarks.classroom [--viewers 30] [--seconds 30] [--visits 300]

Each viewer moves a slider once a second, to a value that nobody has used, and three of them also
run one simulation after another in a second tab. A response lasts from the moment that the move is
due until its charts have arrived and the page's rerun has finished. The stock page gets the same
moves and no simulations. Then viewers come and go, to show the server's memory.
"""

import argparse
import asyncio
import json
import random
import sys
import tempfile
import time
from contextlib import asynccontextmanager, closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from benchmarks.drag import dashboard

STOCK = [sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("stock_page.py"))]
STOCK += ["--server.address=127.0.0.1", "--server.headless=true"]
STOCK += ["--browser.gatherUsageStats=false", "--browser.serverAddress=127.0.0.1", "--server.port"]


class Tab:
    def __init__(self, socket, page):
        self.socket, self.page, self.query, self.timer = socket, page, "", None
        self.page_hash = ""

    async def rerun(self, fragment=None, **widget):
        """The elements that the run drew."""
        message = BackMsg()
        state = message.rerun_script
        state.page_name, state.query_string = self.page, self.query
        state.page_script_hash = self.page_hash
        if fragment:
            state.fragment_id, state.is_auto_rerun = fragment, True
        else:
            self.timer = None
        if widget:
            state.widget_states.widgets.add(**widget)
        await self.socket.send(message.SerializeToString())
        elements = []
        while True:
            answer = ForwardMsg.FromString(await self.socket.recv())
            if answer.HasField("delta"):
                elements.append(answer.delta.new_element)
            elif answer.HasField("navigation"):
                self.page_hash = answer.navigation.page_script_hash
            elif answer.HasField("auto_rerun"):
                self.timer = answer.auto_rerun
            elif answer.HasField("script_finished"):
                if answer.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                    return elements
                self.timer = None


@asynccontextmanager
async def open_tab(address, page=""):
    url = address.replace("http", "ws") + "/_stcore/stream"
    async with connect(
        url, max_size=None, ping_interval=None, open_timeout=120, proxy=None
    ) as socket:
        yield Tab(socket, page)


def first(elements, kind):
    return next(getattr(element, kind) for element in elements if element.HasField(kind))


def board_of(elements):
    components = (element.bidi_component for element in elements)
    return next(it for it in components if it.component_name == "aibviz_board")


def frame(connection, value):
    connection.request("GET", f"/aibviz/boards/prior_board?a={value}")
    return json.loads(connection.getresponse().read())


async def our_mover(tab, address):
    board, serials = board_of(await tab.rerun()).id, iter(range(1, 10**6))

    async def move(value):
        with closing(HTTPConnection(address.removeprefix("http://"))) as connection:
            query = (await asyncio.to_thread(frame, connection, value))["query"]
        commit = {"query": query, "replaces": [dict(parse_qsl(tab.query))], "serial": next(serials)}
        drawn = await tab.rerun(id=board, json_value=json.dumps({"commit": commit}))
        assert f"a={value}" in board_of(drawn).json
        tab.query = urlencode(query)

    return move


async def stock_mover(tab, address):
    slider = first(await tab.rerun(), "slider").id

    async def move(value):
        first(await tab.rerun(id=slider, double_array_value={"data": [value]}), "plotly_chart")

    return move


async def viewer(address, mover, ready, seconds):
    async with open_tab(address) as tab:
        move, waits = await mover(tab, address), []
        await ready.wait()
        due, end = time.monotonic() + random.random(), time.monotonic() + seconds
        while due < end:
            await asyncio.sleep(due - time.monotonic())
            await move(round(random.uniform(0.1, 0.9), 5))
            waits.append(time.monotonic() - due)
            due = max(due + 1, time.monotonic())  # nobody moves again before seeing the last move
        return waits


async def run_button(tab):
    return next(it.button.id for it in await tab.rerun() if it.button.label == "Run")


async def simulate(tab, run, wait=True):
    tab.query = f"seed={random.randrange(10**6)}"
    drawn = await tab.rerun(id=run, trigger_value=True)
    while wait and tab.timer:
        await asyncio.sleep(tab.timer.interval)
        drawn = await tab.rerun(tab.timer.fragment_id)
    assert not wait or any("Converged" in it.markdown.body for it in drawn)


async def simulator(address, ready, seconds):
    async with open_tab(address, "simulate") as tab:
        run, count = await run_button(tab), 0
        await ready.wait()
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            await simulate(tab, run)
            count += 1
        return count


async def room(address, mover, viewers, simulators, seconds):
    ready = asyncio.Barrier(viewers + simulators)
    moving = [viewer(address, mover, ready, seconds) for _ in range(viewers)]
    results = await asyncio.gather(
        *moving, *(simulator(address, ready, seconds) for _ in range(simulators))
    )
    waits = 1000 * np.concatenate(results[:viewers])
    median, p95 = np.quantile(waits, [0.5, 0.95])
    counts = f"{len(waits)} moves, {sum(results[viewers:])} simulations"
    print(f"{mover.__name__}: {counts}, median {median:.0f} ms, p95 {p95:.0f} ms")
    return p95


async def come_and_go(address, server, visits):
    """Every tenth visitor waits for a simulation; the others close the tab while theirs runs."""
    for visit in range(1, visits + 1):
        async with open_tab(address, "simulate") as tab:
            await simulate(tab, await run_button(tab), wait=visit % 10 == 0)
        if visit % max(1, visits // 6) == 0:
            megabytes = server.memory_info().rss / 1e6
            print(
                f"after {visit} visits: {megabytes:.0f} MB, {server.num_threads()} threads",
                flush=True,
            )


def wait_until_idle(server):
    """Compilation and the opening examples are start-up, not load."""
    while server.children() or server.cpu_percent(1) > 10:
        time.sleep(0.5)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--viewers", type=int, default=30)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--visits", type=int, default=300)
    parser.add_argument("--no-stock", action="store_true")
    options = parser.parse_args()
    with dashboard() as address:
        [server] = psutil.Process().children()
        asyncio.run(room(address, our_mover, 1, 0, 1))
        wait_until_idle(server)
        ours = asyncio.run(room(address, our_mover, options.viewers, 3, options.seconds))
        asyncio.run(come_and_go(address, server, options.visits))
    if not options.no_stock:
        with tempfile.TemporaryDirectory() as no_settings, dashboard(STOCK, no_settings) as address:
            asyncio.run(room(address, stock_mover, 1, 0, 1))
            stock = asyncio.run(room(address, stock_mover, options.viewers, 0, options.seconds))
        print(f"ratio: {stock / ours:.0f}")


if __name__ == "__main__":
    main()
