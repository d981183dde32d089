from streamlit.testing.v1 import AppTest


def script():
    import streamlit as st

    from aibviz.priors import get_prior
    from aibviz.ui.shared import settings as s
    from aibviz.ui.shared.address import open_page, write
    from aibviz.ui.shared.controls import control

    size = s.Integer("p", "Size", 100, "", 1, 5000, slider=(10, 500))
    declared = [
        size,
        s.Number("tau", "τ", 1.0, "", 1e-3, 1e3, log=True, slider=(0.01, 100)),
        s.Number("noise", "Noise", 2.0, "", 0.1, 10),
        s.Flag("fixed", "Fixed", False, ""),
        s.Choice("view", "View", "x", "", {"x": "Ex", "y": "Why"}),
        s.PriorList("priors", "Priors", (get_prior("hs"),), ""),
    ]
    open_page(st.session_state.get("wanted", "first"), declared)
    st.session_state["values"] = {setting.name: control(setting) for setting in declared}
    st.button("Preset", on_click=write, args=([(size, 20)],))


def opened(**query):
    page = AppTest.from_function(script, default_timeout=60)
    page.query_params.update(query)
    page.run()
    assert not page.exception
    return page


def link(page):
    return {k: v if isinstance(v, str) else v[-1] for k, v in page.query_params.items()}


def test_widgets_show_the_link_even_beyond_the_slider():
    page = opened(p="2000", tau="0.0042", fixed="1", priors="ib(a=0.3)")
    assert page.slider[0].value == 2000
    assert page.select_slider[0].value == 0.0042
    assert page.toggle[0].value is True
    assert page.multiselect[0].value == ["ib(a=0.3)"]


def test_widgets_and_presets_write_the_link():
    page = opened()
    page.text_input[0].set_value("7/2").run()
    page.selectbox[0].select("y").run()
    page.multiselect[0].select("sb").run()
    page.button[0].click().run()
    assert link(page) == {"noise": "3.5", "view": "y", "priors": "hs;sb", "p": "20"}
    assert page.slider[0].value == page.session_state["values"]["p"] == 20


def test_a_mangled_link_is_mended_and_noted_until_the_viewer_changes_something():
    page = opened(p="1e9").run()
    assert "whole number" in page.warning[0].value
    assert page.slider[0].value == 5000
    page.toggle[0].set_value(True).run()
    assert link(page) == {"p": "5000", "fixed": "1"}
    assert not page.warning


def test_refused_text_leaves_the_setting_as_it_was():
    page = opened(noise="3")
    page.text_input[0].set_value("3 4").run()
    assert "cannot be “3 4”" in page.warning[0].value
    assert page.text_input[0].value == "3"
    assert link(page) == {"noise": "3"}


def test_a_link_that_lags_behind_undoes_nothing():
    page = opened()
    page.slider[0].set_value(30).run()
    page.query_params.clear()  # the browser has not heard of that yet
    page.toggle[0].set_value(True).run()
    assert link(page) == {"p": "30", "fixed": "1"}


def test_each_page_gets_its_own_query_back():
    page = opened(p="30")
    for wanted, size in [("second", 100), ("first", 30)]:
        page.query_params.clear()  # as Streamlit does on a change of page
        page.session_state["wanted"] = wanted
        assert page.run().slider[0].value == size


def test_a_count_outside_the_link_is_read_whole_or_refused():
    def counting():
        from aibviz.ui.shared.controls import count_box

        count_box("Header line", key="line", help="")

    page = AppTest.from_function(counting, default_timeout=60).run()
    for text, count, is_refused in [("3", 3, False), ("1/2", 3, True), ("", None, False)]:
        page.text_input[0].set_value(text).run()
        assert page.session_state["line"] == count
        assert bool(page.warning) == is_refused
    assert not page.query_params
