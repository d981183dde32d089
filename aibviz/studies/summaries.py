"""What a study's table says: averages, paired differences and winners, for each scenario."""

import numpy as np
import pandas as pd
from scipy import special

CELL = ["signal", "percent"]
THRESHOLD = 3.0  # standard errors; two would crown false winners among so many comparisons


def widened_threshold(datasets: pd.Series) -> pd.Series:
    """What is as rare as THRESHOLD when the standard error comes from this many data sets."""
    limits = special.stdtrit(datasets.to_numpy() - 1.0, special.ndtr(THRESHOLD))
    return pd.Series(limits, datasets.index)


def averages(table: pd.DataFrame, measure: str = "loss") -> pd.DataFrame:
    """Mean, sd and standard error over the `n` data sets that have the measure, out of `fits`."""
    groups = table.groupby([*CELL, "prior"], sort=False)[measure]
    return groups.agg(mean="mean", sd="std", se="sem", n="count", fits="size").reset_index()


def paired(table: pd.DataFrame, reference: str) -> pd.DataFrame:
    """Each other method's loss minus the reference's, on the `n` data sets that both fitted.

    A difference is `real` beyond THRESHOLD standard errors, widened by Student's t for few pairs.
    """
    keys = [*CELL, "dataset"]
    base = table.loc[table.prior == reference, [*keys, "loss"]].rename(columns={"loss": "base"})
    pairs = table.loc[table.prior != reference, [*keys, "prior", "loss"]].merge(base, on=keys)
    return _differences(pairs)


def _differences(pairs: pd.DataFrame) -> pd.DataFrame:
    result = averages(pairs.assign(loss=pairs.loss - pairs.base))
    margin = widened_threshold(result.n) * result.se
    return result.assign(margin=margin, real=result["mean"].abs() > margin)


def behind_the_best(table: pd.DataFrame) -> pd.DataFrame:
    """Whether each method is `best`, with the least mean loss, or else `tied`: not really beaten.

    `behind` is its loss minus the best one's, of which chance could explain `margin`.
    """
    means = averages(table).dropna(subset="mean")
    best = means.loc[means.groupby(CELL, sort=False)["mean"].idxmin(), [*CELL, "prior"]]
    losses = table[[*CELL, "prior", "dataset", "loss"]]
    base = losses.merge(best).rename(columns={"loss": "base"}).drop(columns="prior")
    gaps = _differences(losses.merge(base, how="left"))
    gaps["best"] = gaps.merge(best, how="left", indicator=True)["_merge"] == "both"
    gaps["tied"] = ~gaps.best & (gaps.n > 0) & ~(gaps.real & (gaps["mean"] > 0))
    gaps = gaps.rename(columns={"mean": "behind"})
    return gaps[[*CELL, "prior", "best", "tied", "behind", "margin"]]


def winners(table: pd.DataFrame) -> pd.DataFrame:
    """The `prior` with the least mean loss, and the `rivals` that it does not really beat."""
    gaps = behind_the_best(table)
    best = gaps.loc[gaps.best, [*CELL, "prior"]].merge(averages(table))
    tied = gaps[gaps.tied].groupby(CELL).prior.agg(tuple)
    rivals = [tied.get(cell, ()) for cell in zip(best.signal, best.percent, strict=True)]
    return best.assign(rivals=pd.Series(rivals, dtype=object), real=[not it for it in rivals])


def problems(table: pd.DataFrame) -> pd.DataFrame:
    """For each scenario and method in trouble: how many fits failed, and how many are in doubt."""
    bad = table[table.problem != ""]
    failed = np.isnan(bad.loss)
    groups = bad.assign(failed=failed, unconverged=~failed).groupby([*CELL, "prior"], sort=False)
    return groups.agg(
        failed=("failed", "sum"), unconverged=("unconverged", "sum"), example=("problem", "first")
    ).reset_index()
