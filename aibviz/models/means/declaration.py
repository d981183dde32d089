"""The declaration of normal means."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from aibviz import data
from aibviz.models import means
from aibviz.models.declaration import Model, Problem, Unshrunk
from aibviz.models.roles import Column, Columns, Form, Switch, Value

if TYPE_CHECKING:
    import pandas as pd

    from aibviz.data.tables import Table
    from aibviz.inference.fit import Fit
    from aibviz.priors import Prior


def _target(text: str) -> float | str:
    try:
        return "mean" if text.lower() == "mean" else float(text)
    except ValueError:
        raise ValueError(f"expected a number or 'mean', not {text!r}") from None


ESTIMATE = Column("estimate", "Estimates", "The column of estimates.", required=False)
SE = Column(
    "se",
    "Standard errors",
    "The estimates’ standard errors: a column, or one number (1 for z-scores).",
    required=False,
)
VARIANCE = Column("variance", "Variances", "Or a column of their variances.", required=False)
STATISTIC = Column(
    "statistic",
    "t or z statistics",
    "Or a column of the estimates over their standard errors.",
    required=False,
)
LOG = Switch(
    "log",
    "Ratios: use the log scale",
    "Fit the logarithms of odds or hazard ratios; the errors must be those of the logarithms.",
)
REPLICATES = Columns("replicates", "Replicates", "Columns of repeated measurements.")
TARGET = Value(
    "target",
    "Shrink toward",
    "Zero, or another number, suits effects. 'mean' learns a common mean, which suits rates and "
    "averages.",
    {0.0: "Zero", "mean": "A common mean"},
    _target,
)


class Means(Model):
    name = "means"
    title = "Normal means"
    purpose = "Shrink an estimate in each row."
    method = r"""
Each estimate $y_i$ has a standard error $s_i$, or is the mean of $n$ replicates, with
$s_i^2 = \sigma^2 / n$:

$$
y_i \sim N(\theta_i, s_i^2), \qquad \theta_i \sim N(\mu, \sigma^2 \tau^2 \lambda_i).
$$

The target $\mu$ is zero or learned. With standard errors, σ is their root mean square; with
replicates it is learned, under $p(\sigma^2) \propto 1 / \sigma^2$. τ is in units of σ.
"""
    inputs = ("y",)
    roles = (ESTIMATE, SE, VARIANCE, STATISTIC, LOG, REPLICATES, TARGET)
    tau_unit = "τ is in units of σ: the root mean square standard error, or one replicate’s sd."
    views = ("landscape",)
    code = "aibviz.fit_means"

    def stream(self, *arguments: Any, **keywords: Any) -> Iterator[Fit]:
        return means.stream_means(*arguments, **keywords)

    def admit(self, prior: Prior) -> None:
        prior.require_proper()

    def pose(self, table: Table, target: float | str = 0.0, **columns: Any) -> Problem:
        posed = data.problems.means_problem(table, **columns)
        notes = (*posed.notes, f"Means to fit: {posed.y.shape[-1]:,}.")
        return Problem(self, (posed.y,), notes, {"se": posed.se, "target": target})

    def unshrunk(self, problem: Problem) -> Unshrunk:
        [y] = problem.inputs
        observed = y if y.ndim == 1 else y.mean()
        return Unshrunk(observed.index, "θ", "Observed", observed.to_numpy())

    def ask(self, form: Form, frame: pd.DataFrame) -> dict[str, Any]:
        columns = means.asking.ask_columns(form, frame, (SE, VARIANCE, STATISTIC), LOG)
        return columns | {"target": TARGET.ask(form, frame)}


MEANS = Means()
