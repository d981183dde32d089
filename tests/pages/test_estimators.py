from tests.pages.helpers import python_of


def test_opens_with_its_method_and_code(open_page):
    page = open_page("estimators")
    assert not page.warning
    assert 'get_rule("scad", strength=1.0, a=3.7)' in python_of(page)


def test_a_mangled_link_gives_notes_and_valid_settings(open_page):
    page = open_page("estimators", view="stein", p="1e9", **{"global": "js;what"})
    assert len(page.warning) == 2
    assert "p=1000" in python_of(page)
    notes = [note.value for note in page.warning]
    assert [note.value for note in page.run().warning] == notes
