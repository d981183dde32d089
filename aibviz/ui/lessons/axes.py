"""Whether the numbers that a step quotes can be found on the charts that it shows."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from aibviz.figures.spec import Spec
from aibviz.ui.lessons.content import Quantity
from aibviz.ui.lessons.scenes import Plotted
from aibviz.ui.lessons.stage import Stage
from aibviz.ui.lessons.text import placeholders
from aibviz.ui.shared.settings import Integer, Number, Query


def off_the_charts(stage: Stage) -> Iterator[str]:
    """Each quoted number beyond the axes, at the opening setting or at the end of a slider."""
    step = stage.step
    places = [it for it in stage.scene.plotted if it.chart in step.charts]
    if not places:
        return
    quoted = placeholders(" ".join([step.explanation, *(it.feedback for it in step.options)]))
    unseen = {name: it for name, it in step.numbers.items() if name in quoted}
    for where, query in _settings_to_try(stage).items():
        texts = stage.texts(query)
        charts = stage.draw(stage.scene.read(texts)).charts
        numbers = stage.numbers(texts)
        for name, quantity in list(unseen.items()):
            value = numbers[name]
            own = [it for it in places if it.quantity == quantity.of]
            if own and not any(_shows(charts[it.chart], it, quantity, value) for it in own):
                del unseen[name]  # once is enough
                given = ", ".join(f"{key} = {it}" for key, it in quantity.arguments.items())
                yield f"{step.place}: “{name}” is {value:.4g} for {given}, beyond the axes {where}"


def _settings_to_try(stage: Stage) -> dict[str, Query]:
    ends = {
        f"when {control.name} = {end:g}": Query({control.name: str(end)})
        for control in stage.controls
        if isinstance(control, Number | Integer)
        for end in control.slider or (control.low, control.high)
    }
    return {"as the step opens": Query({})} | ends


def _shows(chart: Spec, place: Plotted, quantity: Quantity, value: float) -> bool:
    across = _holds(chart["layout"]["xaxis"], quantity.arguments.get(place.argument, []))
    return across and (not place.is_height or _holds(chart["layout"]["yaxis"], value))


def _holds(axis: Spec, values: ArrayLike) -> bool:
    low, high = np.power(10.0, axis["range"]) if axis.get("type") == "log" else axis["range"]
    return bool(np.all(np.greater_equal(values, low) & np.less_equal(values, high)))
