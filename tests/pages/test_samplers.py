from aibviz.inference.chains import last
from aibviz.ui.samplers import race
from aibviz.ui.shared.examples import steps_of
from tests.pages.helpers import button, finish


def test_the_page_opens_on_the_kept_race_and_run_races_again(open_page, monkeypatch):
    last(steps_of(race.EXAMPLE))
    entered = []
    enter = race.enter
    monkeypatch.setattr(race, "enter", lambda *given: entered.append(given[0]) or enter(*given))
    page = finish(open_page("samplers"))
    assert "effective draws a second" in " ".join(it.value for it in page.markdown)
    assert not entered

    finish(button(page, "Run").click().run())
    assert entered == ["Gibbs", "Collapsed", "Default"]
