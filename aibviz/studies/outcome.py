"""What one method made of one data set, and the row of a study's table that records it."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

import numpy as np

from aibviz.arrays import Array

if TYPE_CHECKING:
    from aibviz.models.fit import Fit

LEVELS = np.array([0.025, 0.975])
KEYS = ["signal", "percent", "prior", "dataset"]
# Tau and lambda are posterior medians; the other hyperparameters are posterior means.
MEASURES = ["loss", "coverage", "signal_coverage", "width", "tau", "tau_mean", "tau_squared"]
MEASURES += ["sigma", "sigma_squared", "M", "N", "log_lambda_signal", "log_lambda_noise"]
COLUMNS = [*KEYS, *MEASURES, "problem"]


@dataclass(frozen=True, eq=False)
class Outcome:
    estimate: Array
    interval: Array | None = None  # (2, p), at LEVELS
    summaries: dict[str, float] = field(default_factory=dict)
    problem: str = ""

    @classmethod
    def of(cls, fit: "Fit", truth: Array) -> Self:
        draws = fit.sample(1000)
        hyper = {key: values.ravel() for key, values in fit.hyper.items()}
        summaries = hyper_summaries(
            hyper, np.full(fit.hyper["tau"].size, 1 / fit.hyper["tau"].size)
        )
        summaries["tau"] = float(np.median(hyper["tau"]))
        if "log_lambda" in draws:
            medians = np.median(draws["log_lambda"], axis=0)
            summaries |= {
                key: float(np.median(medians[mask])) for key, mask in groups(truth).items()
            }
        interval = np.quantile(draws["theta"], LEVELS, axis=0)
        return cls(fit.mean, interval, summaries, "" if fit.converged else fit.verdict)

    def measures(self, truth: Array) -> dict[str, float]:
        if self.interval is None:
            return self.summaries
        low, high = self.interval
        covered, signal = (low <= truth) & (truth <= high), truth != 0
        return self.summaries | {
            "coverage": float(covered.mean()),
            "signal_coverage": float(covered[signal].mean()) if signal.any() else math.nan,
            "width": float((high - low).mean()),
        }


def groups(truth: Array) -> dict[str, np.ndarray]:
    """The coordinates behind each summary of lambda."""
    masks = {"log_lambda_signal": truth != 0, "log_lambda_noise": truth == 0}
    return {key: mask for key, mask in masks.items() if mask.any()}


def hyper_summaries(values: dict[str, Array], weights: Array) -> dict[str, float]:
    """Posterior means. Those of tau are left out where M and N make them infinite."""
    means: dict[str, Array] = {key: values[key] for key in ("sigma", "M", "N") if key in values}
    if "sigma" in values:
        means["sigma_squared"] = values["sigma"] ** 2
    if "tau" in values and "N" not in values:
        means |= {"tau_mean": values["tau"], "tau_squared": values["tau"] ** 2}
    return {key: float(weights @ drawn) for key, drawn in means.items()}
