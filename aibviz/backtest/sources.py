"""The returns that are at hand without a network."""

from pathlib import Path

from aibviz.data.download import download_french


def downloaded() -> tuple[Path, Path] | None:
    """French's two files, if an earlier download left them in the cache."""
    try:
        return download_french(timeout=0)  # with no time allowed, nothing is fetched
    except ValueError:
        return None
