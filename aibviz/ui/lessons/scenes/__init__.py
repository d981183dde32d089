"""Scenes: what each full page lends to a lesson. A scene is a module named after its page."""

import pkgutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from aibviz.figures.spec import Spec
from aibviz.ui.shared.boards import LegendEntry
from aibviz.ui.shared.settings import Setting

Texts = Mapping[str, str]
SCENES = [module.name for module in pkgutil.iter_modules(__path__)]


@dataclass(frozen=True)
class Drawing:
    charts: Mapping[str, Spec]
    legend: Sequence[LegendEntry] = ()
    note: str = ""
    about: str = ""  # the settings in words, where the scene's own board gives them


@dataclass(frozen=True)
class Plotted:
    """Where a reader would look for a quantity: on `chart`, with `argument` along the x axis."""

    quantity: str
    chart: str
    argument: str
    is_height: bool = True  # the y axis then shows the quantity itself


@dataclass(frozen=True)
class Scene:
    """`read` gives a hashable request. `draw` and the quantities take it, or what `run` yields."""

    settings: Callable[[Texts], Iterable[Setting[Any]]]
    read: Callable[[Texts], Any]
    draw: Callable[[Any], Drawing]
    quantities: Mapping[str, Callable[..., Any]]
    run: Callable[[Any], Iterator[tuple[float, Any]]] | None = None  # for a job
    own: tuple[str, ...] = ()  # settings that the full page does not have
    plotted: tuple[Plotted, ...] = ()


def get_scene(name: str) -> Scene:
    # On demand: the server imports this module as it starts, and most scenes load pandas.
    return pkgutil.resolve_name(f"{__name__}.{name}:SCENE")
