import pytest
from hypothesis import given
from hypothesis import strategies as st

from aibviz.priors import get_prior
from aibviz.ui.shared.settings import (
    Choice,
    Choices,
    Flag,
    Integer,
    Number,
    NumberList,
    OnePrior,
    PriorList,
    Query,
    encode,
)

HS, SB, IB = get_prior("hs"), get_prior("sb"), get_prior("ib", a=0.3, b=2)
OPTIONS = {"x": "Ex", "y": "Why"}
NUMBER = Number("v", "Value", 1.0, "", 0.1, 10)
INTEGER = Integer("v", "Value", 5, "", 1, 100)
FLAG = Flag("v", "Value", False, "")
CHOICE = Choice("v", "Value", "x", "", OPTIONS)
CHOICES = Choices("v", "Value", ("x",), "", OPTIONS)
PRIOR = OnePrior("v", "Value", HS, "")
PRIORS = PriorList("v", "Value", (HS,), "", most=2)


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        (NUMBER, 0.125),
        (INTEGER, 100),
        (FLAG, True),
        (CHOICE, "y"),
        (CHOICES, ("y", "x")),
        (CHOICES, ()),
        (PRIOR, IB),
        (PRIORS, (IB, SB)),
        (PRIORS, ()),
    ],
)
def test_a_link_restores_the_value(setting, value):
    query = Query(encode([(setting, value)]))
    assert query[setting] == value
    assert query.notes == []


def test_defaults_stay_out_of_links():
    assert encode([(NUMBER, 1.0)]) == {}


@pytest.mark.parametrize(
    ("setting", "text", "used"),
    [
        (NUMBER, "1e9", 10),
        (NUMBER, "-inf", 0.1),
        (NUMBER, "nan", 1),
        (NUMBER, "", 1),
        (INTEGER, "2.7", 3),
        (INTEGER, "inf", 100),
        (FLAG, "maybe", False),
        (CHOICE, "z", "x"),
        (CHOICES, "y;z", ("x",)),
        (PRIOR, "ib(a=-1)", HS),
        (PRIORS, "sb;nonsense", (SB,)),
        (PRIORS, "sb;hs;de", (SB, HS)),
    ],
)
def test_a_mangled_value_gives_the_nearest_and_one_note(setting, text, used):
    query = Query({"v": text})
    assert query[setting] == query[setting] == used
    [note] = query.notes
    assert note.startswith(f"Value cannot be “{text}”")


@given(st.sampled_from([NUMBER, INTEGER, FLAG, CHOICE, CHOICES, PRIOR, PRIORS]), st.text())
def test_any_text_gives_a_valid_value(setting, text):
    value = Query({"v": text})[setting]
    assert setting.parse(setting.format(value)) == value


@pytest.mark.parametrize("text", ["0.5", "0,5", " 1 / 2 ", "5e-1", "1,5/3", "0,500", "−1/−2"])
def test_a_number_is_read_as_people_write_it(text):
    assert Number("x", "x", 1.0, "", 0, 2000).parse(text) == 0.5


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("1,000", "comma"),
        ("1/1,000", "comma"),
        *((text, "a number") for text in ("1/0", "1/2/3", "1/", "1 2", "1,2,3", "")),
    ],
)
def test_a_doubtful_number_is_refused(text, reason):
    with pytest.raises(ValueError, match=reason):
        Number("x", "x", 1.0, "", 0, 2000).parse(text)


def test_a_list_of_numbers_keeps_those_that_can_be_read():
    sizes = NumberList("x", "x", (1.0,), "", Number("x", "x", 1.0, "", 0, 20), most=3)
    assert sizes.format(sizes.parse("4;1/2;0,5")) == "4;0.5"
    assert Query({"x": "3;big;1;2;5"})[sizes] == (3, 1, 2)
