from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import aibviz
from aibviz.studies import maps, saved
from aibviz.studies.declaration import simulate
from aibviz.studies.methods import parse_method
from aibviz.studies.regret import overall, standings
from aibviz.studies.scenarios import Scenario


def part_of(study, *places):
    return replace(
        study, scenarios=[it for it in study.scenarios if (it.signal, it.percent) in places]
    )


def table_of(**cells):
    """Each keyword is a signal size, as in s1, and holds each method's losses."""
    return pd.DataFrame(
        {"signal": float(size[1:]), "percent": 5.0, "prior": name, "dataset": i, "loss": loss}
        for size, methods in cells.items()
        for name, losses in methods.items()
        for i, loss in enumerate(losses)
    )


def test_cells_share_their_noise_and_data_sets_do_not():
    def noise(scenario, dataset):
        data, _ = simulate(scenario, dataset, seed=0)
        return data.y - data.truth

    first, *_, last = maps.map_study().scenarios
    np.testing.assert_allclose(noise(first, 0), noise(last, 0), atol=1e-12)
    assert not np.allclose(noise(first, 0), noise(first, 1))
    assert not np.allclose(noise(Scenario(1, 5), 0), noise(Scenario(4, 5), 0))


@pytest.mark.parametrize("name", ["hs", "aib_tau1", "js", "oracle"])
def test_a_cell_s_estimate_is_that_of_an_ordinary_study(name):
    method = parse_method(name)
    quick, whole = (it(4, 20).simulate(3).outcome(method, 0) for it in (maps.Cell, Scenario))
    np.testing.assert_allclose(quick.estimate, whole.estimate)


def test_beyond_the_quadrature_s_reach_a_cell_is_sampled():
    data = maps.Cell(4, 20, p=2001).simulate()
    with pytest.raises(aibviz.OutOfReach):
        aibviz.integrate_means(data.y, "hs")
    estimate = data.outcome(parse_method("hs"), 0).estimate
    nearly = aibviz.integrate_means(data.y[:, :2000], "hs").mean
    np.testing.assert_allclose(estimate[:2000], nearly, atol=0.05)


def test_winners_and_ties_come_from_paired_differences():
    luck = np.random.default_rng(0).normal(100, 20, 40)
    swing = np.tile([1.0, -1.0], 20)
    lost = np.full(40, np.nan)
    cells = standings(
        table_of(
            s1={"a": luck + 2, "b": luck + 2.5 + swing / 10, "c": lost, "oracle": luck},
            s2={"a": luck + 9, "b": luck + 4.1 + swing, "c": luck + 4, "oracle": luck},
            s3={"a": lost, "b": lost, "c": lost, "oracle": luck},
        )
    )
    np.testing.assert_allclose(cells.regret[:6], [2, 2.5, np.nan, 9, 4.1, 4])
    assert cells.index[cells.best].tolist() == [0, 5]
    assert cells.index[cells.tied].tolist() == [4]
    totals = overall(cells)
    assert totals.prior.tolist() == ["b", "c", "a"]
    np.testing.assert_allclose(totals.most_behind, [0.5, 0, 5])
    numbers = totals[["worst", "signal", "average", "wins", "ties", "cells"]].to_numpy(float)
    expected = [[4.1, 2, 3.3, 0, 1, 2], [4, 2, 4, 0, 1, 1], [9, 2, 5.5, 1, 0, 2]]
    np.testing.assert_allclose(numbers, expected)


def test_a_map_needs_a_method_and_regret_needs_the_oracle():
    with pytest.raises(ValueError, match="besides the oracle"):
        maps.map_study(["oracle"])
    with pytest.raises(ValueError, match="needs 'oracle'"):
        standings(table_of(s1={"a": [1.0, 2.0]}))


@pytest.mark.saved_numbers
def test_the_saved_map_is_whole_and_a_fresh_cell_matches_it():
    study = maps.map_study(datasets=saved.MAP_DATASETS)
    kept = saved.saved_map()
    assert len(kept) == len(study.scenarios) * (len(study.methods) - 1)
    assert (kept.n == study.datasets).all()
    fresh = standings(aibviz.run_study(part_of(study, (3.5, 15)), seed=saved.SEED, workers=1))
    kept = kept.query("signal == 3.5 and percent == 15").reset_index(drop=True)
    pd.testing.assert_frame_equal(fresh, kept, check_dtype=False, rtol=1e-4, atol=1e-4)
