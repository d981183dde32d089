"""What a study with the oracle among its methods says: regrets, winners and ties."""

import pandas as pd

from aibviz.studies.methods import ORACLE
from aibviz.studies.summaries import CELL, averages, behind_the_best, paired

_KEYS = [*CELL, "prior"]


def standings(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each scenario and each method but the oracle, over the `n` data sets it fitted.

    `regret` is the loss less the oracle's. A method is `best` if it has the least mean loss, and
    `tied` if that one does not really beat it.
    """
    if ORACLE not in set(table.prior):
        raise ValueError(f"regret needs {ORACLE!r} among the study's methods")
    rivals = table[table.prior != ORACLE]
    losses = averages(rivals).rename(columns={"mean": "loss", "se": "loss_se"})
    regrets = paired(table, ORACLE).rename(columns={"mean": "regret", "se": "regret_se"})
    return (
        losses[[*_KEYS, "n", "loss", "loss_se"]]
        .merge(regrets[[*_KEYS, "regret", "regret_se"]])
        .merge(behind_the_best(rivals))
    )


def overall(cells: pd.DataFrame) -> pd.DataFrame:
    """From `standings`, a row for each method, the least average regret first.

    `signal` and `percent` say where the `worst` regret is, and the `average` weighs scenarios
    equally. `most_behind` is its largest gap to a scenario's best method. It `wins` a scenario
    outright, or `ties` for first place.
    """
    cells = cells.dropna(subset="regret")
    is_tie = cells.groupby(CELL).tied.transform("any")
    cells = cells.assign(wins=cells.best & ~is_tie, ties=(cells.best | cells.tied) & is_tie)
    methods = cells.groupby("prior", sort=False)
    totals = methods.agg(
        average=("regret", "mean"),
        most_behind=("behind", "max"),
        wins=("wins", "sum"),
        ties=("ties", "sum"),
        cells=("n", "size"),
    )
    worst = cells.loc[methods.regret.idxmax(), ["prior", "regret", "regret_se", *CELL]]
    worst = worst.rename(columns={"regret": "worst", "regret_se": "worst_se"})
    return worst.merge(totals, on="prior").sort_values("average", ignore_index=True)
