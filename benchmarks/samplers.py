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

import aibviz
from aibviz.studies.scenarios import Scenario
from benchmarks import nuts_peers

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
    fit(seed=seed, threads=1, draws=10).draws["theta"]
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


def peers(*arguments, **options):
    runs = {"numpyro": nuts_peers.run_numpyro, "nutpie": nuts_peers.run_nutpie}
    return {name: partial(run, *arguments, **options) for name, run in runs.items()}


def means(p, peer_draws, prior, seed):
    y = Scenario(4, 20, p).simulate(seed).y
    return partial(aibviz.fit_means, y, prior), peers(y.T, None, prior, draws=peer_draws)


WORKLOADS = {"means-100": partial(means, 100, 2000)}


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
    parser.add_argument("--seeds", type=int, default=3)
    options, rows = parser.parse_args(), []
    for workload in options.workloads:
        for prior in ("hs", "aib"):
            for seed in range(1, options.seeds + 1):
                rows.append(compare(workload, prior, seed))
                print(pd.DataFrame(rows[-1:]).round(2).to_string(index=False), file=sys.stderr)
    table = pd.DataFrame(rows).groupby(["workload", "prior"], sort=False)
    columns = dict.fromkeys(["ours", "numpyro", "nutpie"], "median")
    columns |= {"ratio": ["median", "min", "max"], "peer_ess": "min", "largest_z": "max"}
    print(table.agg(columns).round(2).to_string())


if __name__ == "__main__":
    main()
