import pandas as pd
from streamlit.testing.v1 import AppTest

from aibviz.ui.results import to_csv


def test_csv_holds_no_formula_and_keeps_negative_numbers():
    table = pd.DataFrame({"=head": [-1.5], "note": ["@cell"]}, pd.Index(["+row"], name="name"))
    assert to_csv(table).decode().splitlines() == ["name,'=head,note", "'+row,-1.5,'@cell"]


def test_an_error_is_shown_as_plain_text():
    def script():
        from aibviz.ui.results import showing_errors

        with showing_errors():
            raise ValueError("no column *x*")

    page = AppTest.from_function(script, default_timeout=60).run()
    assert not page.exception
    assert page.error[0].value == r"no column \*x\*"
