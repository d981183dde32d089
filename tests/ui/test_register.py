from pkgutil import resolve_name

from aibviz.ui.register import PAGES


def test_the_register_lists_every_page(pytestconfig):
    scripts = (pytestconfig.rootpath / "pages").glob("*.py")
    assert sorted(page.name for page in PAGES) == sorted(script.stem for script in scripts)


def test_each_named_example_is_one_that_viewers_share():
    examples = [resolve_name(page.example) for page in PAGES if page.example]
    assert examples
    assert all(request.is_example for request in examples)
