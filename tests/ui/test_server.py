"""The guards are called as ASGI applications, so no socket is opened."""

import asyncio
import tomllib

import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from streamlit.testing.v1 import AppTest
from streamlit.testing.v1.util import patch_config_options
from streamlit.web.server.starlette.starlette_websocket import _is_origin_allowed

from aibviz.ui import server


@pytest.fixture
def config(pytestconfig):
    return tomllib.loads((pytestconfig.rootpath / ".streamlit" / "config.toml").read_text())


@pytest.fixture
def admits(config):
    """Whether a request with these headers gets past the middleware to Streamlit's own check."""

    async def stream(websocket):
        allowed = _is_origin_allowed(websocket.headers.get("origin"), websocket.headers["host"])
        await (websocket.accept() if allowed else websocket.close())

    def request(kind, middleware=server.MIDDLEWARE, **headers):
        sent = []

        async def receive():
            return {"type": "websocket.connect"}

        async def send(message):
            sent.append(message)

        routes = [Route("/", lambda _: PlainTextResponse("")), WebSocketRoute("/", stream)]
        encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
        scope = {"type": kind, "method": "GET", "path": "/", "headers": encoded}
        with patch_config_options({"server.allowedHosts": config["server"]["allowedHosts"]}):
            asyncio.run(Starlette(routes=routes, middleware=middleware)(scope, receive, send))
        return sent[0].get("status") == 200 or sent[0]["type"] == "websocket.accept"

    return request


@pytest.mark.parametrize("kind", ["http", "websocket"])
class TestGuards:
    @pytest.mark.parametrize("host", ["localhost:8501", "127.0.0.1:9000"])
    def test_this_machine_is_served(self, admits, kind, host):
        assert admits(kind, host=host)
        assert admits(kind, host=host, origin=f"http://{host}")

    @pytest.mark.parametrize("host", ["other.invalid", "localhost.other.invalid:8501", ""])
    def test_a_foreign_host_is_refused(self, admits, kind, host):
        assert not admits(kind, host=host)
        assert not admits(kind, host=host, origin=f"http://{host}")

    @pytest.mark.parametrize("origin", ["http://other.invalid", "http://localhost:3000", "null"])
    def test_a_foreign_origin_is_refused_with_no_lookup(
        self, admits, kind, origin, address_lookups
    ):
        assert not admits(kind, host="localhost:8501", origin=origin)
        assert address_lookups == []


def test_without_the_guard_streamlit_would_look_up_addresses(admits, address_lookups):
    admits("websocket", middleware=[], host="localhost:8501", origin="http://other.invalid")
    assert "get_external_ip" in address_lookups


def test_the_shipped_settings_are_private(config):
    assert config["server"]["address"] == "127.0.0.1"
    assert config["browser"]["gatherUsageStats"] is False
    assert config["client"]["showErrorDetails"] == "none"


def test_a_page_shows_bad_input_as_plain_text_and_hides_other_errors():
    def script():
        from aibviz.ui.server import show_error

        assert show_error(ValueError("no column **a**"))
        assert show_error(KeyError("internal"))

    page = AppTest.from_function(script, default_timeout=60).run()
    assert not page.exception
    assert page.text[0].value == "no column **a**"
    assert "internal" not in page.text[1].value
