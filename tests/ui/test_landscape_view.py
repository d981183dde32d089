import pytest

from aibviz.ui.simulate import landscape
from aibviz.ui.simulate.live import live_frame
from tests.figures.test_fits import unpack

LINK = {"view": "landscape", "priors": "hs", "colour": "loss", "own_tau": "1"}


def test_moving_the_point_moves_the_fit_and_computes_no_plane(monkeypatch):
    first = live_frame(LINK | {"a": "0.5", "b": "0.5"})
    monkeypatch.setattr(landscape, "landscape", None)
    moved = live_frame(first["query"] | {"a": "5", "b": "0.05"})
    assert moved["charts"][0] == first["charts"][0]
    assert moved["charts"][1] != first["charts"][1]
    [handle] = moved["handles"]
    assert (handle["x"]["value"], handle["y"]["value"]) == (5, 0.05)


def test_the_colour_under_the_point_is_the_loss_beside_it():
    plane, _, losses = live_frame(LINK | {"a": "0.5", "b": "0.05"})["charts"]
    assert "τ = 1" in plane["layout"]["title"]["text"]
    bands = plane["data"][0]
    a = unpack(bands["x"])
    b = unpack(bands["y"])
    cells = unpack(bands["customdata"]).reshape(len(b), len(a))
    under = cells[abs(b - 0.05).argmin(), abs(a - 0.5).argmin()]
    assert under == pytest.approx(float(losses["data"][-1]["text"][1]), rel=0.01)


def test_the_plane_follows_the_data_and_aibs_hyperprior():
    link = {"view": "landscape", "priors": "aib", "fix_tau": "1"}
    bands, inner, *_ = live_frame(link)["charts"][0]["data"]
    assert live_frame(link | {"signal": "3"})["charts"][0]["data"][0] != bands
    same, moved, *_ = live_frame(link | {"M_rate": "9"})["charts"][0]["data"]
    assert same == bands and moved != inner
