from aibviz.studies.scenarios import Dataset
from tests.pages.helpers import button, finish, text


def run(page):
    return finish(button(page, "Run").click().run())


def test_it_opens_on_saved_results_and_says_when_the_controls_move(open_page):
    page = open_page("studies")
    assert "Saved results" in text(page)
    assert "have changed" not in text(page)
    assert len(page.dataframe[0].value) == 9
    assert "have changed" in text(page.number_input(key="setting:seed").set_value(1).run())


def test_a_study_of_ones_own_runs_and_is_not_held_against_the_publication(open_page):
    own = {"signal": "2.5", "percent": "10;30", "methods": "js;lasso", "distribution": "heavy"}
    page = run(open_page("studies", datasets=3, **own))
    assert "Finished" in text(page)
    assert page.dataframe[0].value.shape == (2, 4)
    page.button_group(key="studies:view").set_value("publication").run()
    assert "has no table" in text(page)


def test_failed_fits_are_counted_in_view(open_page, monkeypatch):
    monkeypatch.setattr(Dataset, "outcome", lambda *_: 1 / 0)
    page = run(open_page("studies", datasets=2, methods="mle"))
    assert "Of 18 fits, 18 failed" in page.warning[0].value


def test_too_much_work_is_refused(open_page):
    page = open_page("studies", datasets=2000)
    assert "at most" in page.error[0].value
    assert button(page, "Run").disabled


def test_a_mangled_link_gives_notes_and_keeps_what_it_can(open_page):
    page = open_page("studies", study="x", signal="3;big", methods="hs;nope")
    assert len(page.warning) == 3
    assert page.multiselect(key="setting:methods").value == ["hs"]
