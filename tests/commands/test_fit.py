import io

import numpy as np
import pandas as pd
import pytest

import aibviz
from aibviz.cli import main

SHORT = {"prior": "hs", "draws": 20, "chains": 2, "seed": 3}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(arguments):
        main(["fit", *arguments.split(), *(f"--{key}={value}" for key, value in SHORT.items())])
        out, err = capsys.readouterr()
        return pd.read_csv(io.StringIO(out), index_col=0), err

    return run


def test_regression_and_its_predictions_are_the_librarys(run):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)), columns=["a", "=b", "Y"])
    data.to_csv("data.csv", sep=";", decimal=",")
    fit = aibviz.fit_regression(data[["a", "=b"]], data.Y, **SHORT)

    table, err = run("regression data.csv --response y")
    assert (table.index.name, table.columns[0]) == ("parameter", "mean")
    assert list(table.index[:2]) == ["a", "'=b"]
    np.testing.assert_allclose(table["mean"][:2], fit.mean)
    assert err.startswith("Not converged") and "30 rows" in err

    data[["=b", "a"]][:2].to_csv("new.csv", index=False)
    table, _ = run("regression data.csv --response y --predict new.csv --save-draws draws.csv")
    np.testing.assert_allclose(table["mean"], fit.predict(data[:2]))
    np.testing.assert_allclose(pd.read_csv("draws.csv").a, fit.draws["theta"][..., 0].ravel())


def test_means_are_the_librarys(run):
    data = pd.DataFrame({"y": [28, 8, -3, 7], "s": [15, 10, 16, 11]}, list("ABCD"))
    data.to_csv("data.csv")
    table, _ = run("means data.csv --se s --target mean --tau 2")
    fit = aibviz.fit_means(data.y, se=data.s, target="mean", tau=2, **SHORT)
    np.testing.assert_allclose(table["mean"][list("ABCD")], fit.mean)


def test_a_missing_or_oversized_file_gives_a_message(run, tmp_path):
    with pytest.raises(SystemExit, match="absent: No such file"):
        run("means absent")
    with (tmp_path / "large").open("wb") as file:
        file.truncate(60_000_000)
    with pytest.raises(SystemExit, match="large: the file is larger than the limit of 50 MB"):
        run("means large")


def test_multivariate_is_the_librarys_in_the_order_asked(run):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 3)), columns=list("abc"))
    data.to_csv("data.csv", index=False)
    table, err = run("multivariate data.csv --columns c a b")
    fit = aibviz.fit_multivariate(data[["c", "a", "b"]], **SHORT)
    np.testing.assert_allclose(table["mean"][:3], fit.mean)
    assert table["mean"]["sd[a]"] == pytest.approx(fit.draws["sd"][..., 1].mean())
    pair = fit.draws["correlation"][..., 0, 2]
    assert table["upper"]["correlation[c, b]"] == pytest.approx(np.quantile(pair, 0.975))
    assert "order of the columns" in err
