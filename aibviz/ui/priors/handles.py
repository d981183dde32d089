"""The points that move a drawable prior, on the chart of κ."""

from aibviz.figures.prior_views import KAPPA
from aibviz.figures.priors import curve_styles
from aibviz.figures.spec import Spec, points
from aibviz.figures.style import PAPER
from aibviz.priors.drawing import Drawable
from aibviz.ui.priors.selection import Selection, density_setting
from aibviz.ui.shared.boards import Handle, slider

LEAD = "Drag the points on the density of κ: the outer ones set the tails and the peak."


def with_handles(charts: list[Spec], chosen: Selection) -> tuple[list[Spec], list[Handle]]:
    """The charts with a dot under each handle, and the handles. Most priors have none."""
    prior = chosen.prior
    names = [chart["layout"]["meta"]["id"] for chart in charts]
    if not isinstance(prior, Drawable) or KAPPA.name not in names:
        return charts, []

    handles = []
    places = []
    for name in prior.handles:
        setting = density_setting(prior, name)
        kappa, density = prior.handle(name, chosen.tau)
        shown = float(f"{setting.clip(density):.3g}")  # one above the chart waits at its top
        help = f"Drag, or press the up and down keys. {setting.help}"
        handles.append(
            Handle(chart=KAPPA.name, help=help, x=kappa, y=slider(setting, shown), patch={})
        )
        places.append((kappa, shown))

    style = curve_styles(chosen.priors)[0]
    marker = {"color": PAPER, "size": 13, "line": {"color": style.color, "width": 3}}
    x, y = zip(*places, strict=True)
    dots = points(x, y, "Handles", style, marker=marker, cliponaxis=False, hoverinfo="skip")
    marked = [
        chart | {"data": [*chart["data"], dots]} if name == KAPPA.name else chart
        for name, chart in zip(names, charts, strict=True)
    ]
    return marked, handles
