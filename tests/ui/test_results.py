from streamlit.testing.v1 import AppTest


def test_an_error_is_shown_as_plain_text():
    def script():
        from aibviz.ui.shared.results import showing_errors

        with showing_errors():
            raise ValueError("no column *x*")

    page = AppTest.from_function(script, default_timeout=60).run()
    assert not page.exception
    assert page.error[0].value == r"no column \*x\*"
