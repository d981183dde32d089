import pytest

from aibviz.data.builtin import baseball


def test_baseball():
    table = baseball()
    assert len(table) == 18
    assert table.loc["Roberto Clemente", ["early", "later"]].tolist() == [0.4, 0.346]
    assert table["se"].tolist() == pytest.approx([(215 / 810 * 595 / 810 / 45) ** 0.5] * 18)
