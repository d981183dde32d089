from aibviz.ui.samplers import race
from tests.pages.helpers import button, finish


def test_the_page_opens_on_the_kept_race_and_run_races_again(open_page):
    kept = race.race(race.EXAMPLE)
    page = finish(open_page("samplers"))
    assert race.race(race.EXAMPLE) is kept
    assert len(page.get("bidi_component")) == 2

    finish(button(page, "Run").click().run())
    assert race.race(race.EXAMPLE) is not kept
