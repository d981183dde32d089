"""The data sets that ship with the package. Each file opens with its credit."""

from importlib.resources import files

import numpy as np
import pandas as pd

EARLY_AT_BATS = 45


def baseball() -> pd.DataFrame:
    """Efron and Morris's 18 batters of 1970, by player.

    `hits` and `early` are the count and the average in the first 45 at-bats, and `se` is that
    average's pooled standard error. `later` is the average in the season's `later_at_bats`.
    """
    table = _read("baseball").set_index("player")
    early = table["hits"] / EARLY_AT_BATS
    return table.assign(early=early, se=np.sqrt(early.mean() * (1 - early.mean()) / EARLY_AT_BATS))


def _read(name: str) -> pd.DataFrame:
    with (files("aibviz.data") / f"{name}.csv").open("rb") as file:
        return pd.read_csv(file, comment="#")
