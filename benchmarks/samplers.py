"""Effective draws a CPU second, against NumPyro and nutpie on the same posteriors.

    python -m benchmarks.samplers [WORKLOAD ...] [--seeds N]

The measure is the smallest bulk effective sample size (ArviZ) over the hyperparameters and the
coefficients, on one thread. Warm-up, tables and the coefficient draws count; compilation does not.
"""

import os

os.environ.update(dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NPROC"], "1"))
os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1"

import argparse
import sys
import time
from dataclasses import dataclass
from functools import partial

import arviz
import numpy as np
import pandas as pd
from scipy import linalg

import aibviz
from aibviz.data import builtin
from aibviz.studies.covariance import CovarianceScenario
from aibviz.studies.regression import RegressionScenario
from aibviz.studies.scenarios import Scenario
from benchmarks import nuts_peers
from benchmarks.covariance_peers import Covariance, Portfolio
from benchmarks.nuts_peers import Model

KEYS = ("theta", "tau", "sigma", "M", "N")


@dataclass(frozen=True)
class Result:
    draws: dict  # each (chains, draws, ...)
    seconds: float
    compile_seconds: float

    def diagnostic(self, function):
        values = function(arviz.convert_to_dataset(self.draws))
        return np.concatenate([np.ravel(values[key]) for key in self.draws])

    def bounded(self):
        """The same draws with heavy tails tamed, so that their means can be compared."""
        draws = {k: np.log(v) if k == "tau" else np.arcsinh(v) for k, v in self.draws.items()}
        return Result(draws, self.seconds, self.compile_seconds)

    def means(self):
        return np.concatenate([np.ravel(v.mean(axis=(0, 1))) for v in self.draws.values()])


def forget_tables():
    for name, module in list(sys.modules.items()):
        if name.startswith(("aibviz.priors", "aibviz.samplers")):
            for value in vars(module).values():
                getattr(value, "cache_clear", lambda: None)()


def ours(fit, seed):
    """A default call, with nothing remembered from an earlier one but the compiled code."""
    start = time.process_time()
    fit(seed=seed, threads=1, draws=10, warmup=0).draws["theta"]
    compiled = time.process_time() - start
    forget_tables()
    start = time.process_time()
    result = fit(seed=seed, threads=1)
    draws = {key: result.draws[key] for key in KEYS if key in ("theta", *result.learned)}
    return Result(draws, time.process_time() - start, compiled)


def theirs(run, seed):
    fit = run(seed=seed)
    draws = {key: fit.draws[key][None] for key in KEYS if key in fit.draws}
    return Result(draws, fit.sample_seconds, fit.compile_seconds)


def peers(model, warmup=500, draws=2000):
    runs = {"numpyro": nuts_peers.run_numpyro, "nutpie": nuts_peers.run_nutpie}
    return {name: partial(run, model, warmup=warmup, draws=draws) for name, run in runs.items()}


def means(p, length, prior, seed):
    y = Scenario(4, 20, p).simulate(seed).y
    length = length if prior == "aib" else ()
    return partial(aibviz.fit_means, y, prior), peers(Model(y.T, None, prior), *length)


def regression(X, y, length, prior):
    """The peers have no intercept and a tau_scale of 1, so they get the data rotated into the
    n - 1 centred dimensions and scaled to match our defaults."""
    X = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)
    X, rotation = X / np.linalg.norm(X), linalg.helmert(len(y))
    fit = partial(aibviz.fit_regression, X, y, prior, standardize=False)
    return fit, peers(Model(rotation @ y, rotation @ X, prior), *length)


def simulated(scenario, length, prior, seed):
    data = scenario.simulate(seed)
    return regression(data.X, data.y, length, prior)


def tecator(prior, seed):
    table = builtin.tecator().to_numpy()[: builtin.TECATOR_TRAINING]
    return regression(table[:, :100], table[:, 100], (1000, 2000), prior)


def covariance(p, n, length, prior, seed):
    Y = CovarianceScenario(4, 20, p, n, "exchangeable").simulate(seed).Y
    return partial(aibviz.fit_multivariate, Y, prior), peers(Covariance(Y, None, prior), *length)


def portfolio(prior, seed):
    """120 months of 28 assets that share three factors, with mean returns like stocks'."""
    rng = np.random.default_rng(seed)
    loadings = rng.normal([1, 0.5, 0.3], [0.1, 0.5, 0.4], (28, 3))
    factors = rng.normal([0.005, 0.002, 0.004], [0.045, 0.03, 0.03], (120, 3))
    returns = factors @ loadings.T + rng.normal(0, 0.015, (120, 28))
    fit = partial(aibviz.fit_portfolio, returns, prior)
    return fit, peers(Portfolio(returns, None, prior), 500, 1000)


# The peers' warm-up and draws are cut short where a full run would take them many minutes.
WORKLOADS = {
    "means-100": partial(means, 100, ()),
    "means-10000": partial(means, 10_000, (200, 200)),
    "regression-50": partial(simulated, RegressionScenario(4, 20), ()),
    "regression-1000": partial(simulated, RegressionScenario(7, 1, 1000), (300, 300)),
    "tecator": tecator,
    "covariance-5": partial(covariance, 5, 20, ()),
    "covariance-50": partial(covariance, 50, 150, ()),
    "portfolio": portfolio,
}


def compare(workload, prior, seed):
    fit, rivals = WORKLOADS[workload](prior, seed)
    results = {name: theirs(run, seed) for name, run in rivals.items()} | {"ours": ours(fit, seed)}
    ess = {name: result.diagnostic(arviz.ess).min() for name, result in results.items()}
    speed = {name: ess[name] / result.seconds for name, result in results.items()}
    best = max(rivals, key=speed.get)
    one, other = results["ours"].bounded(), results[best].bounded()
    error = np.hypot(one.diagnostic(arviz.mcse), other.diagnostic(arviz.mcse))
    return {
        "workload": workload,
        "prior": prior,
        "seed": seed,
        **speed,
        "ratio": speed["ours"] / speed[best],
        "our_ess": ess["ours"],
        "peer_ess": ess[best],
        "largest_z": np.abs((one.means() - other.means()) / error).max(),
        "our_compile": results["ours"].compile_seconds,
        "peer_compile": results[best].compile_seconds,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS))
    parser.add_argument("--priors", nargs="+", default=["hs", "aib"])
    parser.add_argument("--seeds", type=int, default=3)
    options, rows = parser.parse_args(), []
    for workload in options.workloads:
        for prior in options.priors:
            for seed in range(1, options.seeds + 1):
                rows.append(compare(workload, prior, seed))
                print(pd.DataFrame(rows[-1:]).round(2).to_string(index=False), file=sys.stderr)
    table = pd.DataFrame(rows).groupby(["workload", "prior"], sort=False)
    columns = dict.fromkeys(["ours", "numpyro", "nutpie"], "median")
    columns |= {"ratio": ["median", "min", "max"], "peer_ess": "min", "largest_z": "max"}
    print(table.agg(columns).round(2).to_string())


if __name__ == "__main__":
    main()
