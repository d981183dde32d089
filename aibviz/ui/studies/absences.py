"""Sentences on what a study lacks, and why: signals in its data, or a method in a view."""

from collections.abc import Iterable, Iterator

import pandas as pd

from aibviz.estimators import Estimator
from aibviz.figures.studies import Looks
from aibviz.studies.declaration import Study
from aibviz.studies.methods import parse_method
from aibviz.studies.regression import RotatedScenario
from aibviz.studies.simulated import Signals
from aibviz.studies.summaries import CELL

TAU_IS_FIXED = "This study fixes τ at 1 for every prior, as Cao (2014) does, so no prior learns it."
_WORTH_SAYING = 0.01  # a share of data sets
_OF_SIGNALS = ("signal_coverage", "log_lambda_signal")


def no_signal(study: Study) -> Iterator[str]:
    """The scenarios in which all, or a noticeable share, of the data sets hold no signal."""
    chances = {it: it.no_signal_chance for it in study.scenarios if isinstance(it, Signals)}
    always = [
        "size 0" if it.signal == 0 else f"{it.percent:g}%"
        for it, chance in chances.items()
        if chance == 1
    ]
    at_times = [
        f"{chance:.0%} at a share of {it.percent:g}%"
        for it, chance in chances.items()
        if _WORTH_SAYING <= chance < 1
    ]
    if always:
        yield f"At {_listed(always)} the data hold no signal: every true value is zero."
    if at_times:
        yield f"By chance, some data sets hold no signal: about {_listed(at_times)}."


def all_noise(curves: pd.DataFrame) -> Iterator[str]:
    """The scenarios whose one data set holds no signal."""
    has_signal = curves.groupby(CELL).truth.any()
    empty = [f"size {signal:g}, {percent:g}%" for signal, percent in has_signal.index[~has_signal]]
    if empty:
        yield f"This data set holds no signal, only noise, at {'; '.join(empty)}."


def no_baseline(study: Study) -> Iterator[str]:
    """Why the MLE is not among the methods, if it could not be."""
    try:
        study.scenarios[0].check(parse_method("mle"))
    except ValueError as error:
        yield f"There is no MLE to compare with: {error}."


def tau_is_fixed(study: Study) -> bool:
    return isinstance(study.scenarios[0], RotatedScenario)


def unreported(measure: str, missing: Iterable[str], seen: Looks) -> Iterator[str]:
    """Why each of the `missing` methods has no value of `measure`."""
    labels: dict[str, list[str]] = {}
    for name in missing:
        labels.setdefault(_why_unreported(measure, name), []).append(seen[name].label)
    for reason, names in labels.items():
        yield f"Not shown, since {reason}: {'; '.join(names)}."


def _why_unreported(measure: str, name: str) -> str:
    method = parse_method(name)
    of_intervals = measure in ("coverage", "signal_coverage", "width")
    if isinstance(method.rule, Estimator):
        if not of_intervals:
            return "an estimator has no posterior"
        if name != "mle":
            return "these estimators give no intervals"
    elif measure in ("M", "N") and measure not in method.rule.learned:
        return f"these priors do not learn {measure}"
    elif measure in ("tau_mean", "tau_squared") and method.rule.learned:
        return "τ is fixed" if method.tau else "the posterior mean of τ may be infinite"
    if measure in _OF_SIGNALS:
        return "no fit has a signal to report on"
    return "no fit has reported it"


def _listed(items: Iterable[str]) -> str:
    *first, last = dict.fromkeys(items)
    return f"{', '.join(first)} and {last}" if first else last
