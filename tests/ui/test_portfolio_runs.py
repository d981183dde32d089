from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from aibviz.backtest.strategies import BASELINES, EQUAL
from aibviz.data.reading import ReadOptions
from aibviz.inference.chains import last
from aibviz.ui.portfolio.choosing import Assets
from aibviz.ui.portfolio.published import PublicationRequest
from aibviz.ui.portfolio.runs import BacktestRequest
from aibviz.ui.portfolio.setups import Setup
from aibviz.ui.portfolio.sources import Returns
from aibviz.ui.shared.files import Upload
from aibviz.ui.shared.settings import Query

MONTHS = pd.period_range("1950-01", "2009-12", freq="M", name="month")
TABLE = pd.DataFrame(np.random.default_rng(0).normal(0.5, 4, (720, 3)), MONTHS, list("ABC"))


def own(table=TABLE, percent=None, **options):
    upload = Upload("funds.csv", table.to_csv().encode(), ReadOptions(**options))
    return Setup((EQUAL,), Returns("table", (upload,), percent), hold=120)


def run(setup):
    return last(BacktestRequest(setup).steps())[1]


def test_a_viewers_own_returns_are_tested_on_all_their_years():
    assert "Out of sample 1960-01 to 2009-12" in run(own()).about
    assert "Out of sample 1960-01 to 1990-06" in run(replace(own(), end="1990-06")).about
    late = own(TABLE.assign(C=TABLE.C["1955-01":]))
    assert "Out of sample 1965-01 to 2009-12" in run(late).about
    assert "Out of sample 1960-01" in run(replace(late, omitted=frozenset("C"))).about


def test_a_run_answers_another_reading_only_if_that_gives_the_same_returns():
    report = run(own())
    assert report.covers(own(delimiter="comma", percent=True))
    assert not report.covers(own(text_columns=["C"]))
    assert not report.covers(own(TABLE + 0.1))


def test_a_report_names_its_data_and_settings_and_its_code_repeats_it(tmp_path, monkeypatch):
    setup = replace(own(), strategies=tuple(BASELINES.values()), omitted=frozenset("B"))
    report = run(setup).seen(setup, "sum", 25, "since")
    for words in ("funds.csv", "without 'B'", "2007-08 to", "sum to one", "25 basis", "hold 120"):
        assert words in report.about
    assert report.stem == "funds 2007 2009 sum 25bp"
    monkeypatch.chdir(tmp_path)
    (tmp_path / "funds.csv").write_bytes(setup.returns.uploads[0].content)
    exec(report.code, names := {})
    for spec, returns in report.monthly().items():
        assert names["results"][spec].returns.to_numpy() == pytest.approx(returns.to_numpy())


def test_the_code_of_table_4_7_prints_its_numbers(capsys):
    publication = last(PublicationRequest().steps())[1]
    exec(publication.code, {})
    assert f"aib raw {publication.table.AIB['Ours, to 2007: raw']}" in capsys.readouterr().out


def test_a_link_leaves_out_assets_by_name_or_by_position():
    setting = Assets("omit", "Leave out", (), "", {name: name for name in "ABC"})
    assert Query({"omit": "2;A"})[setting] == ("C", "A")
    assert Query({"omit": "3"})[setting] == ()
