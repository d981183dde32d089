import pytest

from aibviz.figures.style import COLORS, prior_style, prior_styles, series_style
from aibviz.priors import CATALOGUE, get_prior


def luminance(color):
    parts = [part / 255 for part in bytes.fromhex(color[1:])]
    linear = [p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("color", COLORS)
def test_colours_have_three_to_one_contrast_in_both_themes(color):
    assert 1.05 / (luminance(color) + 0.05) >= 3
    assert (luminance(color) + 0.05) / (luminance("#11151c") + 0.05) >= 3


def test_sixteen_series_all_look_different():
    assert len({(style.color, style.dash) for style in map(series_style, range(16))}) == 16


@pytest.mark.parametrize("name", CATALOGUE)
def test_settings_of_one_family_differ_in_dash(name):
    styles = prior_styles([get_prior(name)] * 6)
    assert styles[0] == prior_style(name)
    assert len({style.dash for style in styles}) == 6
