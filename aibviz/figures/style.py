"""One look for each prior and each other series, on every page."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from aibviz.priors import CATALOGUE, Prior

# The browser replaces these with the colours of the viewer's theme.
INK = "var(--st-text-color)"
PAPER = "var(--st-background-color)"
GREY = "#858b94"

# Okabe and Ito's colour-blind safe hues and two more, at a lightness that shows on both
# white and black. A colour that comes round again does so with another dash.
COLORS = ("#d55e00", "#1a7fd0", "#009e73", "#c76ba0", "#bf8600", "#2f9fc4", "#8b6fd6", "#7f9128")
DASHES = (
    "solid",
    "solid",
    "10px,4px",
    "10px,3px,3px,3px",
    "3px,3px",
    "18px,5px",
    "6px,6px",
)
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "cross", "star")


@dataclass(frozen=True)
class Style:
    """How a series is drawn, in Plotly's terms."""

    color: str
    dash: str = "solid"
    width: float = 2.5
    symbol: str = "circle"


TRUTH = Style(INK, width=1.5, symbol="x-thin-open")
MLE = Style(GREY, "6px,4px", 1.5, "circle-open")
BASELINE = Style(GREY, "2px,4px", 1.5)


def series_style(index: int) -> Style:
    """The style of the `index`-th of several series that are not priors, such as chains."""
    return Style(
        COLORS[index % len(COLORS)],
        DASHES[(index + index // len(COLORS)) % len(DASHES)],
        symbol=SYMBOLS[index % len(SYMBOLS)],
    )


def prior_style(name: str) -> Style:
    """The style of a family of priors, set by its place in the catalogue."""
    return series_style(list(CATALOGUE).index(name))


def prior_styles(priors: Iterable[Prior]) -> list[Style]:
    """Styles for priors drawn together.

    The first of each family has the family's style. Further settings keep its hue, and
    differ in shade, dash and marker.
    """
    seen: Counter[str] = Counter()
    styles = []
    for prior in priors:
        styles.append(_variant(prior_style(prior.name), seen[prior.name]))
        seen[prior.name] += 1
    return styles


def prior_labels(priors: Sequence[Prior]) -> list[str]:
    """Labels for priors drawn together. Settings of one family all spell out what any changes."""
    labels = []
    for prior in priors:
        changed = {key for other in priors if other.name == prior.name for key in other.changes}
        labels.append(prior.label_with(changed))
    return labels


def translucent(color: str, opacity: float) -> str:
    """A `#rrggbb` colour for bands and fills."""
    red, green, blue = bytes.fromhex(color[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def _variant(style: Style, repeat: int) -> Style:
    if repeat == 0:
        return style
    dashes = list(dict.fromkeys((style.dash, *DASHES)))
    symbols = list(dict.fromkeys((style.symbol, *SYMBOLS)))
    toward = 255 if repeat % 2 else 0
    shade = bytes(round(0.7 * part + 0.3 * toward) for part in bytes.fromhex(style.color[1:]))
    return Style(
        f"#{shade.hex()}", dashes[repeat % len(dashes)], symbol=symbols[repeat % len(symbols)]
    )
