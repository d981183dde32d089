import json

import pytest

from aibviz.priors import CATALOGUE, get_prior
from aibviz.ui.prior_board import PINS, Selection, prior_board
from aibviz.ui.prior_notes import curves_code, curves_table


def values(frame):
    return {slider["name"]: slider["value"] for slider in frame["sliders"]}


def press(frame, button):
    patched = frame["query"] | button["patch"]
    return prior_board({name: text for name, text in patched.items() if text is not None})


@pytest.mark.parametrize(
    ("query", "a", "b"),
    [
        ({"prior": "ib(a=1,b=3)", "a": "2"}, 2, 3),
        ({"prior": "ib(a=1,b=3)", "M": "8"}, 2, 6),
        ({"prior": "ib(a=1,b=3)", "N": "0.75"}, 3, 1),
        ({"prior": "sb", "a": "2"}, 2, 1),
    ],
)
def test_a_and_b_are_linked_to_M_and_N(query, a, b):
    frame = prior_board(query)
    assert values(frame) == pytest.approx({"a": a, "b": b, "M": a + b, "N": a / (a + b), "tau": 1})
    assert prior_board(frame["query"]) == frame


@pytest.mark.parametrize("name", CATALOGUE)
def test_every_slider_gives_a_frame_at_its_limits_on_the_same_axes(name):
    start = prior_board({"prior": name, "pins": ""})
    for slider in start["sliders"]:
        for limit in slider["limits"]:
            frame = prior_board(start["query"] | {slider["name"]: repr(limit)})
            json.dumps(frame, allow_nan=False)
            assert frame["notes"] == []
            assert frame["charts"] != start["charts"]
            assert [c["layout"] for c in frame["charts"]] == [c["layout"] for c in start["charts"]]


def test_pin_and_unpin():
    frame = prior_board({"prior": "hs", "pins": "sb"})
    frame = press(frame, frame["legend"][0]["buttons"][0])
    assert frame["query"]["pins"] == "sb;hs"
    assert frame["legend"][0]["buttons"][0]["disabled"]
    assert press(frame, frame["legend"][1]["buttons"][0])["query"]["pins"] == "hs"


@pytest.mark.parametrize(
    ("label", "specs"),
    [
        ("Figure 2.1", "hs;sb;neg(shape=2,rate=1);ng(shape=2,rate=1);de(rate=0.5)"),
        ("Figure 2.2", "neg(shape=2,rate=1);neg(shape=1);neg(shape=5);neg(shape=0.1)"),
        ("AIB prior", "aib;hs"),
    ],
)
def test_presets_replace_the_whole_view(label, specs):
    frame = prior_board({"tau": "3", "pins": "ng"})
    frame = press(frame, next(b for b in frame["presets"] if b["label"] == label))
    assert [entry["label"] for entry in frame["legend"]] == [p.label for p in PINS.parse(specs)]
    assert values(frame)["tau"] == 1


def test_readout_gives_the_mass_near_each_end():
    # Under Strawderman-Berger, P(κ < k) = √k.
    readout = prior_board({"prior": "sb"})["readout"]
    assert readout.startswith("31.6% ")
    assert " 5.1% is shrunk" in readout
    assert "is finite" in readout


def test_the_code_reproduces_the_table():
    selection = Selection(get_prior("ib", a=0.3, b=2), (get_prior("hs"),), 0.2)
    names = {}
    exec(curves_code(selection), names)
    table = curves_table(selection)
    for prior in selection.priors:
        rule = table[(table.prior == prior.spec) & (table.curve == "posterior_mean")]
        assert rule.value.to_numpy() == pytest.approx(names["curves"][prior.label]["rule"])
