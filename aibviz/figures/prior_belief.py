"""The prior on the effective number of non-zeros."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from aibviz.figures.priors import board_chart, layers, remarks
from aibviz.figures.spec import Spec, axis, line
from aibviz.figures.style import BASELINE
from aibviz.priors import Prior
from aibviz.priors.belief import nonzeros_histogram

histogram = lru_cache(maxsize=256)(nonzeros_histogram)


def nonzeros_chart(
    name: str,
    title: str,
    priors: Sequence[Prior],
    taus: Mapping[Prior, float],
    belief: tuple[int, int, float],
    most: float,
) -> Spec:
    """A histogram up to `most` for each prior in `taus`. `belief` is p, n and the signals."""
    p, n, signals = belief
    traces = [line([signals, signals], [0, 1.1], "Expected signals", BASELINE)]
    for prior, label, style in layers(priors):
        if prior in taus:
            edges, chances = histogram(prior, p, n, taus[prior])
            heights = [0, *(chances / chances.max()).repeat(2), 0]
            traces.append(line(edges.repeat(2), heights, label, style, hoverinfo="name+x"))
    return board_chart(
        name,
        title,
        traces,
        axis("Σ (1 − κ)  (dotted: your belief)", (0, most)),
        axis("probability, relative to the tallest bin", (0, 1.1)),
        annotations=remarks(f"Not defined for {it.title}" for it in priors if it not in taus),
    )
