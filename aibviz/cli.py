"""The `aibviz` command. Heavy imports wait until they are needed, so that --help is instant."""

import argparse
from collections.abc import Sequence
from pathlib import Path


def main(arguments: Sequence[str] | None = None) -> None:
    options = _parser().parse_args(arguments)
    options.command(options)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="aibviz", description="Open a dashboard for exploring Bayesian shrinkage priors."
    )
    parser.add_argument(
        "--port", type=_port, metavar="N", help="serve on this port (default: first free from 8501)"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.set_defaults(command=_serve)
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
