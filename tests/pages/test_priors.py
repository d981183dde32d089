import pytest

from tests.pages.helpers import python_of


def test_opens_with_its_method_and_code(open_page):
    page = open_page("priors")
    assert not page.warning
    assert 'aibviz.get_prior("ib", a=0.5, b=0.5)' in python_of(page)
    assert any("Double exponential" in text.value for text in page.markdown)


def test_a_link_may_give_M_and_N(open_page):
    page = open_page("priors", M=4, N=0.25, tau=0.1)
    assert 'aibviz.get_prior("ib", a=1.0, b=3.0)' in python_of(page)
    assert "tau = 0.1" in python_of(page)


def test_a_mangled_link_gives_notes_and_valid_settings(open_page):
    page = open_page("priors", prior="ib(a=", tau="1e99", pins="hs;what")
    assert len(page.warning) == 3
    assert "tau = 1000.0" in python_of(page)
    notes = [note.value for note in page.warning]
    assert [note.value for note in page.run().warning] == notes


@pytest.mark.parametrize("name", ["your_data", "portfolio"])
def test_a_drawing_is_offered_wherever_priors_are_fitted(open_page, name):
    page = open_page(name)
    page.session_state["query:priors"] = {"prior": "drawn(h3=4)"}
    assert any("Drawn (h₃ 4)" in box.options for box in page.run().multiselect)
