import numpy as np
import pandas as pd
import pytest
from scipy import stats

from aibviz.studies.summaries import averages, paired, problems, winners


def table(**losses):
    rows = [
        (1.0, 5.0, name, i, loss, "Failed: no" if np.isnan(loss) else "")
        for name, values in losses.items()
        for i, loss in enumerate(values)
    ]
    return pd.DataFrame(rows, columns=["signal", "percent", "prior", "dataset", "loss", "problem"])


def test_pairing_finds_a_gap_that_the_losses_own_errors_hide():
    rng = np.random.default_rng(0)
    first = rng.normal(50, 10, 40)
    second = first + rng.normal(0.5, 0.2, 40)
    both = table(a=first, b=second).sample(frac=1, random_state=0)
    gap = paired(both, "a").iloc[0]
    assert gap["mean"] / gap.se == pytest.approx(stats.ttest_rel(second, first).statistic)
    assert gap.real
    assert gap["mean"] < averages(both).se.min()


def test_few_pairs_need_more_than_three_standard_errors():
    gap = paired(table(a=[0, 0, 0], b=[1, 1.5, 2]), "a").iloc[0]
    assert gap["mean"] > 3 * gap.se
    assert not gap.real


def test_a_winner_must_beat_every_rival_and_not_only_the_runner_up():
    base, swing = np.arange(20.0), np.tile([-9, 11], 10)
    best = winners(table(a=base, b=base + 0.1 + swing / 1000, c=base + swing)).iloc[0]
    assert (best.prior, best.rivals, best.real) == ("a", ("c",), False)


def test_failed_and_unconverged_fits_are_counted():
    fits = table(a=[1, 2, 3], b=[2, np.nan, 5])
    fits.loc[0, "problem"] = "Not converged"
    assert averages(fits)[["n", "fits"]].to_numpy().tolist() == [[3, 3], [2, 3]]
    assert paired(fits, "a")["mean"].item() == 1.5
    assert problems(fits)[["failed", "unconverged"]].to_numpy().tolist() == [[0, 1], [1, 0]]
