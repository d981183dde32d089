from aibviz.figures.spec import axis, figure, line
from aibviz.figures.style import MLE


def test_names_and_titles_stay_text():
    markup = "<b>x</b>"
    spec = figure(markup, [line([0], [0], markup, MLE)], axis(markup), axis(markup))
    assert "<" not in str(spec)
    assert spec["data"][0]["name"] == "&lt;b&gt;x&lt;/b&gt;"


def test_log_limits_are_given_in_data_units():
    assert axis("τ", (0.01, 1000), log=True)["range"] == [-2, 3]
