import itertools

import numpy as np
import pytest

from aibviz.data.cells import number, numbers

SHORT = ["".join(it) for size in range(5) for it in itertools.product("+-1.,e", repeat=size)]
ODD = ["NA", "nan", "inf", "-Infinity", "1e999", "0x10", "1_0", "1.234,5", "1,234.5", "5%", "٣"]


@pytest.mark.parametrize("decimal", ".,")
def test_a_column_is_read_as_its_cells_are_one_by_one(decimal):
    for cell in SHORT + ODD:
        column = [cell, f"2{decimal}5", ""]
        one_by_one = np.array([number(it, decimal) for it in column], dtype=float)
        np.testing.assert_array_equal(numbers(column, decimal), one_by_one, err_msg=cell)
