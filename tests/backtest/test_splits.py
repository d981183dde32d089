import pytest

from aibviz.backtest.splits import walk


def dates(splits):
    return [(str(it.since), str(it.date), str(it.until)) for it in splits]


def test_the_default_is_the_dissertations():
    splits = dates(walk("1926-07", "2025-11"))
    assert len(splits) == 34
    assert splits[0] == ("1963-08", "1973-08", "1974-07")
    assert splits[-1] == ("1996-08", "2006-08", "2007-07")


def test_other_data_are_used_whole_and_the_last_split_is_cut_short():
    assert dates(walk("2010-01", "2012-02", window=12, hold=6)) == [
        ("2010-01", "2011-01", "2011-06"),
        ("2010-07", "2011-07", "2011-12"),
        ("2011-01", "2012-01", "2012-02"),
    ]


def test_a_start_alone_runs_to_the_last_month():
    assert dates(walk("1926-07", "2025-11", start="2025-08")) == [("2015-08", "2025-08", "2025-11")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": "2009-12"}, "earliest possible is 2010-01"),
        ({"end": "2021-01"}, "end in 2020-12"),
        ({"start": "2015-01", "end": "2014-12"}, "before it starts"),
        ({"start": "2015-13"}, "such as 1973-08"),
        ({"window": 252}, "leaves none to test"),
        ({"hold": 0}, "hold must be"),
    ],
)
def test_an_impossible_calendar_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        walk("2000-01", "2020-12", **options)
