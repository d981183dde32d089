import subprocess
import sys

import pytest
from streamlit.web import cli as streamlit_cli

from aibviz import cli


def test_help_loads_nothing_heavy(pytestconfig):
    command = [sys.executable, "-X", "importtime", "-m", "aibviz.cli", "--help"]
    run = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "--no-browser" in run.stdout
    assert "argparse" in imported
    assert not imported & {"streamlit", "plotly", "numba", "scipy", "pandas"}


@pytest.mark.parametrize(
    ("arguments", "flags"),
    [
        ([], []),
        (["--port", "9000", "--no-browser"], ["--server.port=9000", "--server.headless=true"]),
    ],
)
def test_options_reach_streamlit(arguments, flags, monkeypatch, pytestconfig):
    calls = []
    monkeypatch.setattr(streamlit_cli, "main", lambda given, **_: calls.append(given))
    cli.main(arguments)
    assert calls == [["run", str(pytestconfig.rootpath.resolve() / "app.py"), *flags]]


@pytest.mark.parametrize("port", ["0", "70000", "http"])
def test_a_bad_port_is_named(port, capsys):
    with pytest.raises(SystemExit):
        cli.main(["--port", port])
    assert f"from 1 to 65535, not '{port}'" in capsys.readouterr().err


def test_a_classroom_listens_everywhere_but_answers_only_to_its_own_names(monkeypatch):
    calls = []
    monkeypatch.setattr(streamlit_cli, "main", lambda given, **_: calls.append(given))
    monkeypatch.setattr("aibviz.commands.serve.network_addresses", lambda: ["192.0.2.7"])
    cli.main(["--classroom", "--host", "Stats.example.org"])
    hosts = ["127.0.0.1", "localhost", "stats.example.org", "192.0.2.7"]
    assert calls[0][2:] == [
        "--server.address=0.0.0.0",
        *(f"--server.allowedHosts={it}" for it in hosts),
    ]
