"""The view of James-Stein and the global Bayes rules: risk against the size of theta."""

from functools import lru_cache

import numpy as np

from aibviz.arrays import Array
from aibviz.estimators import GLOBAL_RULES, GlobalRule
from aibviz.figures.estimators import Chart, Series
from aibviz.figures.spec import axis
from aibviz.figures.style import MLE, series_style
from aibviz.ui.estimators.parts import (
    IMPORTS,
    EstimatorView,
    Panel,
    Shown,
    listing,
    refusal,
    titles,
    verdict,
)
from aibviz.ui.shared.settings import Choices, Integer

METHOD = r"""
$y \sim N_p(\theta, I)$, and risk is $E \lVert\hat\theta - \theta\rVert^2$. The MLE's is $p$, and
a rule is *minimax* if its risk is never larger. James and Stein's rule is

$$\hat\theta = \left(1 - \frac{p - 2}{\lVert y\rVert^2}\right) y.$$

θ moves out along one line. The target ν lies on that line, and the line leaves the subspace (for
the grand mean, that of equal means) at the chosen angle. George's rule blends the positive-part
rules toward 0 and toward ν. With σ or Σ unknown, lengths and loss are in their units, and the
rule's chart puts the estimated variance at its mean.

The Bayes rules give all the means one variance, $\theta \sim N(0, vI)$, with these densities:

| Rule | Density of $v$, with $k = 1/(1 + v)$ |
|---|---|
| Strawderman | $k^{2 - a}$ |
| Strawderman type | $k^{b + p/2 - 1}$ |
| Shifted inverse gamma | $k^{b + p/2 - 1} e^{-ak}$ |
| Global HIB | $v^{b - 1} k^{a + b} e^{-sk} / (\delta^2 + (1 - \delta^2) k)$ |

Every risk comes from quadrature. The ranges follow from Baranchik's theorem; for HIB the range
is sufficient, and only its bound on $a$ is necessary. Equation numbers are those of Cao (2014).
"""

DEFAULT = ("js", "js-plus", "george", "strawderman")
ORDER = list(dict.fromkeys([*DEFAULT, *GLOBAL_RULES]))  # so that the first four differ in colour
CHOSEN = Choices("global", "The rules", DEFAULT, "", titles(GLOBAL_RULES))
P = Integer("p", "means p", 10, "The number of means.", 1, 1000, slider=(1, 60))

FARTHEST, NEAR = 15, 30  # of the norm, and of its square in the close view
NORMS = np.linspace(0, FARTHEST, 101)
ON_LINE = np.linspace(0.01, FARTHEST, 151)


def show(panel: Panel) -> Shown:
    p = panel.read(P)
    rules = [panel.build(GLOBAL_RULES[name], GLOBAL_RULES.values()) for name in panel.pick(CHOSEN)]
    shares = [Series("MLE", MLE, NORMS[[0, -1]], [1, 1])]
    risks = [Series("MLE", MLE, [0, NEAR], [p, p])]
    shapes = [Series("MLE", MLE, NORMS[[0, -1]], NORMS[[0, -1]])]
    table, codes = [["Rule (equation)", "Risk at θ = 0", "Minimax", "Minimax when"]], []
    for rule in rules:
        title = f"{rule.title} ({rule.equation})"
        try:
            risk, along = _curves(rule, p)
        except ValueError as error:
            table.append(refusal(title, error))
            continue
        style, minimax = series_style(ORDER.index(rule.name)), rule.minimax(p)
        shares.append(Series(rule.title, style, NORMS, risk / p))
        risks.append(Series(rule.title, style, NORMS**2, risk))
        shapes.append(Series(rule.title, style, ON_LINE, along))
        table.append([title, f"{risk[0]:.2f}", verdict(minimax.holds), minimax.when])
        codes.append(rule.code)
    size = (0, FARTHEST)
    charts = [
        Chart("Risk relative to the MLE", axis("‖θ‖", size), axis("risk / p", (0, 1.25)), shares),
        Chart("Risk near zero", axis("‖θ‖²", (0, NEAR)), axis("risk", (0, 1.25 * p)), risks),
        Chart(
            "Estimate by each rule",
            axis("‖y‖", size),
            axis("estimate, along y", (-3, FARTHEST)),
            shapes,
        ),
    ]
    code = f"""{IMPORTS}{listing(codes)}norm = np.linspace(0, {FARTHEST}, {len(NORMS)})
risks = {{rule.title: rule.risk(norm, p={p}) for rule in rules}}
minimax = {{rule.title: rule.minimax(p={p}) for rule in rules}}
"""
    return Shown(charts, table, f"The MLE’s risk is {p} everywhere.", code)


@lru_cache(maxsize=256)  # a drag moves only some of the rules, and p comes round again
def _curves(rule: GlobalRule, p: int) -> tuple[Array, Array]:
    return rule.risk(NORMS, p), rule.along(ON_LINE, p)


VIEW = EstimatorView(
    "James-Stein", "From p = 3 on, shrinking can beat the MLE at every θ. Drag p.", METHOD, show
)
