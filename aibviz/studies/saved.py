"""Results that ship with the project. Rebuild them with `python -m aibviz.studies.saved [NAME]`."""

import sys
from functools import cache
from pathlib import Path

import pandas as pd

from aibviz import studies
from aibviz.studies.catalogue import STUDIES
from aibviz.studies.maps import map_study
from aibviz.studies.regret import standings

SEED = 0
MOST_DATASETS = 100
MAP = "map"
MAP_DATASETS = 100
_FOLDER = Path(__file__).parent / "results"


@cache
def saved_table(name: str) -> pd.DataFrame:
    """As from `run_study(name, seed=SEED)`, to five digits. Do not change it in place."""
    table = pd.read_csv(_FOLDER / f"{name}.csv.gz", dtype={"problem": "str"})
    return table.fillna({"problem": ""}).astype({"signal": float, "percent": float})


@cache
def saved_map() -> pd.DataFrame:
    """The `standings` of `map_study(datasets=MAP_DATASETS)` at SEED. Do not change it in place."""
    return pd.read_csv(_FOLDER / f"{MAP}.csv.gz").astype({"signal": float, "percent": float})


def _fresh(name: str) -> pd.DataFrame:
    if name != MAP:
        return studies.runner.run_study(name, min(STUDIES[name].datasets, MOST_DATASETS), SEED)
    fits = studies.runner.run_study(map_study(), MAP_DATASETS, SEED)
    if problems := set(fits.problem) - {""}:
        raise ValueError(f"the saved map has no place for a fit's problem: {min(problems)}")
    return standings(fits)


def rebuild(name: str) -> None:
    table = _fresh(name)
    packing = {"method": "gzip", "mtime": 0}
    table.to_csv(_FOLDER / f"{name}.csv.gz", index=False, float_format="%.5g", compression=packing)


if __name__ == "__main__":
    for study in sys.argv[1:] or [*STUDIES, MAP]:
        rebuild(study)
