"""The view of spike-and-slab, with its weight chosen by marginal likelihood."""

import numpy as np

from aibviz.estimators import ESTIMATORS, PosteriorMedian, fit_spike_slab
from aibviz.figures.estimators import Chart, Series
from aibviz.figures.spec import axis
from aibviz.figures.style import BASELINE, MLE, TRUTH, series_style
from aibviz.priors import CATALOGUE
from aibviz.ui.estimators.parts import IMPORTS, EstimatorView, Panel, Shown
from aibviz.ui.shared.settings import Choice, Integer, Number

METHOD = r"""
$y_i \sim N(\theta_i, 1)$ and $\theta_i \sim (1 - w)\,\delta_0 + w \cdot \text{slab}$. Following
Johnstone and Silverman (2004), $w$ maximises the marginal likelihood of the data, but is never so
small that the posterior median's threshold passes $\sqrt{2 \log p}$. The median sets small $y$
to exactly zero; the mean never does.

The errors are those of this one data set. The lasso's threshold minimises Stein's unbiased risk
estimate (SURE), and the hard threshold is $\sqrt{2 \log p}$.
"""

P = Integer("p", "means p", 200, "The number of means.", 3, 2000, log=True, slider=(10, 1000))
SHARE = Number("share", "signals %", 10, "The share of non-zero means.", 0, 100)
SIZE = Number("size", "signal size", 4, "The value of each non-zero mean.", 0, 8)
SEED = Integer("seed", "seed", 0, "Another seed gives other noise.", 0, 2**32, slider=(0, 50))
_SLAB = CATALOGUE["spike-slab"].parameters()["slab"]
_SLABS = {name: f"{name.capitalize()} slab" for name in _SLAB.choices}
SLAB = Choice("slab", "Slab", str(_SLAB.default), _SLAB.help, _SLABS)
SCALE = Number("scale", "slab scale", 4, "The slab’s sd, scale or half-width.", 0.2, 30, log=True)

RIVALS = ("mle", "js-plus", "lasso-sure", "hard")
Y = np.linspace(-4, 10, 71)
WEIGHTS = np.geomspace(0.001, 1, 61)
MEAN, MEDIAN, FITTED, INCLUSION = map(series_style, range(4))


def show(panel: Panel) -> Shown:
    p, share, size = panel.read(P), panel.read(SHARE), panel.read(SIZE)
    slab, scale, seed = panel.read(SLAB), panel.read(SCALE), panel.read(SEED)
    signals = round(p * share / 100)
    theta = np.where(np.arange(p) < signals, size, 0.0)
    y = theta + np.random.default_rng(seed).standard_normal(p)

    fit = fit_spike_slab(y, slab=slab, scale=scale)
    prior, median = fit.prior, PosteriorMedian(fit.prior)
    at = np.union1d(Y, median.threshold * np.outer([-1, 1], [1, 1.01, 1.04]))
    both = median.estimate(np.r_[y, at])
    weights = np.union1d(WEIGHTS, prior.mean_weight)
    heights = fit.log_likelihood(weights)
    heights -= heights.max()
    likelihood = [
        Series("Least weight allowed", BASELINE, [fit.least_weight] * 2, [-100, 100]),
        Series("Marginal likelihood", FITTED, weights, heights),
        Series(
            "Fitted weight",
            FITTED,
            [prior.mean_weight],
            heights[weights == prior.mean_weight],
            size=11,
        ),
    ]
    rules = [
        Series("MLE", MLE, Y, Y),
        Series("Truth", TRUTH, y, theta, size=4),
        Series("Posterior mean", MEAN, Y, prior.posterior_mean(Y)),
        Series("Posterior median", MEDIAN, at, both[p:]),
    ]
    inclusion = [Series("Inclusion probability", INCLUSION, Y, prior.inclusion_probability(Y))]
    seen = axis("observation y", (Y[0], Y[-1]))
    weight = axis("slab weight w", (WEIGHTS[0], 1.2), log=True, dtick=1)
    charts = [
        Chart("Likelihood of the weight", weight, axis("log likelihood", (-50, 3)), likelihood),
        Chart("Spike-and-slab rules", seen, axis("estimate or truth", (Y[0], Y[-1])), rules),
        Chart("Probability of a signal", seen, axis("P(θ ≠ 0 | y)", (0, 1.03)), inclusion),
    ]

    estimates = {"Posterior mean": fit.mean, "Posterior median": both[:p]}
    estimates |= {ESTIMATORS[name].title: ESTIMATORS[name].estimate(y) for name in RIVALS}
    table = [["Estimate", "Total squared error", "Signals kept", "Zeros estimated as non-zero"]]
    for title, estimate in estimates.items():
        kept = (str(np.count_nonzero(estimate[part])) for part in (theta != 0, theta == 0))
        table.append([title, f"{((estimate - theta) ** 2).sum():.1f}", *kept])
    readout = (
        f"{np.count_nonzero(theta)} of {p} means are signals. The fitted weight is "
        f"{prior.mean_weight:.3f}, and the median is zero for |y| up to {median.threshold:.2f}."
    )
    code = f"""{IMPORTS}theta = np.where(np.arange({p}) < {signals}, {size!r}, 0.0)
y = theta + np.random.default_rng({seed}).standard_normal({p})
fit = estimators.fit_spike_slab(y, slab="{slab}", scale={scale!r})
estimates = {{"mean": fit.mean, "median": fit.median}}
estimates |= {{name: estimators.get_estimator(name).estimate(y) for name in {RIVALS!r}}}
errors = {{name: ((estimate - theta) ** 2).sum() for name, estimate in estimates.items()}}
"""
    return Shown(charts, table, readout, code)


VIEW = EstimatorView(
    "Spike-and-slab", "Add signals: the fitted weight rises, and the threshold falls.", METHOD, show
)
