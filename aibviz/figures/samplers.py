"""Chains of AIB's hyperparameters: their paths over the posterior, traces and autocorrelations."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from aibviz.arrays import Array
from aibviz.figures.sampler_surface import Surface
from aibviz.figures.spec import Spec, axis, figure, line
from aibviz.figures.style import INK, Style, series_style
from aibviz.inference.diagnostics import autocovariance

FRAMES = 1000
MASSES = (0.5, 0.9, 0.99)
_DECADES = [10.0**power for power in range(-12, 13)]
_NEAR_ENDS = [0.0001, 0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999, 0.9999]


@dataclass(frozen=True)
class Scale:
    """A hyperparameter on the scale where the samplers move it."""

    symbol: str
    forward: Callable[[Array], Array]
    ticks: Sequence[float]
    fine_ticks: Sequence[float]

    def axis(self, *values: Array) -> Spec:
        low, high = min(map(np.min, values)), max(map(np.max, values))
        ticks = np.array(self.ticks if high - low > 6 else self.fine_ticks)
        ticks = ticks[(self.forward(ticks) >= low) & (self.forward(ticks) <= high)]
        ticks = ticks[:: 1 + len(ticks) // 7]
        margin = 0.03 * (high - low)
        return axis(
            self.symbol,
            (float(low - margin), float(high + margin)),
            tickvals=self.forward(ticks).tolist(),
            ticktext=[f"{tick:g}" for tick in ticks],
        )


_FINE = [digit * decade for decade in _DECADES for digit in (1, 3)]
SCALES = {
    "N": Scale("N", special.logit, _NEAR_ENDS, sorted([*_NEAR_ENDS, 0.03, 0.25, 0.75, 0.97])),
    "M": Scale("M", np.log, _DECADES, _FINE),
    "tau": Scale("τ", np.log, _DECADES, _FINE),
}


@dataclass(frozen=True, eq=False)
class Chains:
    """One sampler's run. Each of `values` is (chains, iterations), on its entry of SCALES."""

    title: str
    values: Mapping[str, Array]
    warmup: int
    planned: int  # the iterations of a whole run

    @property
    def finished(self) -> bool:
        return self.length == self.planned

    @property
    def name(self) -> str:
        return self.title if self.finished else f"{self.title} (partial)"

    @property
    def kept(self) -> int:
        return max(self.length - self.warmup, 0)

    @property
    def length(self) -> int:
        return self.values["tau"].shape[1]

    @property
    def stride(self) -> int:
        return -(-self.length // FRAMES)


def path_charts(runs: Sequence[Chains], surface: Surface, x: str, y: str) -> list[Spec]:
    """A chart for each sampler, on shared axes. The player reveals the traces marked "path"."""
    inside = surface.log_density > surface.level(0.999)
    across = SCALES[x].axis(surface.x[inside.any(axis=0)], *(run.values[x] for run in runs))
    up = SCALES[y].axis(surface.y[inside.any(axis=1)], *(run.values[y] for run in runs))
    contours = [_contour(surface, mass) for mass in MASSES]
    charts = []
    for run in runs:
        pairs = zip(*(run.values[key][:, :: run.stride] for key in (x, y)), strict=True)
        paths = [_path(first, second, chain) for chain, (first, second) in enumerate(pairs)]
        title = run.name + (f", 1 in {run.stride}" if run.stride > 1 else "")
        charts.append(figure(title, paths + contours, across, up, showlegend=False))
    return charts


def trace_charts(runs: Sequence[Chains], key: str) -> list[Spec]:
    """Every chain against time, with the discarded part shaded."""
    up = SCALES[key].axis(*(run.values[key] for run in runs))
    charts = []
    for run in runs:
        times = np.arange(0, run.length, run.stride)
        traces = [
            line(times + 1, values[times], f"Chain {chain + 1}", _thin(chain), hoverinfo="skip")
            for chain, values in enumerate(run.values[key])
        ]
        shade = {"type": "rect", "x0": 0, "x1": run.warmup, "yref": "paper", "y0": 0, "y1": 1}
        shade |= {"fillcolor": "rgba(133,139,148,0.2)", "line": {"width": 0}}
        label = "Iteration" + (" (shaded: discarded)" if run.warmup else "")
        across = axis(label, (0, run.planned))
        title = f"{run.name}: trace"
        charts.append(figure(title, traces, across, up, shapes=[shade], showlegend=False))
    return charts


def autocorrelation_charts(runs: Sequence[Chains], key: str) -> list[Spec]:
    """Of each chain's kept draws. A chain that never moved counts as perfectly correlated."""
    lags = min(run.planned - run.warmup for run in runs) // 2
    across = axis("Lag", (0, lags))
    up = axis(f"Correlation of {SCALES[key].symbol}", (-0.5, 1.05))
    charts = []
    for run in runs:
        kept = run.values[key][:, run.warmup :] if run.kept > 1 else ()
        traces = [_correlations(values, lags, chain) for chain, values in enumerate(kept)]
        title = f"{run.name}: {'correlation' if traces else 'no draws kept'}"
        charts.append(figure(title, traces, across, up, showlegend=False))
    return charts


def _correlations(values: Array, most_lags: int, chain: int) -> Spec:
    lags = min(most_lags, len(values) // 2)
    covariance = autocovariance(values[None])[:lags]
    rho = covariance / covariance[0] if np.ptp(values) else np.ones(lags)
    return line(np.arange(lags), rho, f"Chain {chain + 1}", _thin(chain))


def _thin(chain: int) -> Style:
    return Style(series_style(chain).color, width=1.2)


def _path(x: Array, y: Array, chain: int) -> Spec:
    marker = {"color": series_style(chain).color, "size": 3, "opacity": 0.45}
    extra = {"mode": "markers", "marker": marker, "meta": "path", "hoverinfo": "skip"}
    return line(x, y, f"Chain {chain + 1}", _thin(chain), **extra)


def _contour(surface: Surface, mass: float) -> Spec:
    name = f"{mass:.0%} of the posterior"
    return line(*surface.contour(mass), name, Style(INK, width=1.3), hoverinfo="name")
