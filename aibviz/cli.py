"""The `aibviz` command. Heavy imports wait until they are needed, so that --help is instant."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from aibviz.commands import backtest, fit, study


def main(arguments: Sequence[str] | None = None) -> None:
    options = _parser().parse_args(arguments)
    try:
        options.command(options)
    except ValueError as error:
        sys.exit(f"aibviz: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="aibviz", description="Open a dashboard for exploring Bayesian shrinkage priors."
    )
    parser.add_argument(
        "--port", type=_port, metavar="N", help="serve on this port (default: first free from 8501)"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.set_defaults(command=_serve)
    commands = parser.add_subparsers(title="commands (with none, it opens the dashboard)")
    fit.add_to(commands)
    study.add_to(commands)
    backtest.add_to(commands)
    return parser


def _port(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 65535):
        raise argparse.ArgumentTypeError(f"expected a number from 1 to 65535, not {text!r}")
    return int(text)


def _serve(options: argparse.Namespace) -> None:
    from streamlit.web import cli as streamlit_cli

    arguments = ["run", str(_app_file())]
    if options.port:
        arguments.append(f"--server.port={options.port}")
    if options.no_browser:
        arguments.append("--server.headless=true")
    streamlit_cli.main(arguments, prog_name="streamlit")


def _app_file() -> Path:
    """A wheel carries app.py inside the package; a checkout has it beside the package."""
    package = Path(__file__).resolve().parent
    installed = package / "dashboard" / "app.py"
    return installed if installed.exists() else package.parent / "app.py"


if __name__ == "__main__":
    main()
