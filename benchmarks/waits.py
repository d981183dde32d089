"""What a user waits for, through the library and the command line, with peak memory.

    python -m benchmarks.waits [GROUP ...]

Each row runs in a new process with numba's cache filled. The set-up is not timed, and memory is
the whole process's.
"""

import argparse
import subprocess
import sys
import time

MEANS = "y = aibviz.Scenario(4, 5, {}).simulate(7).y; aibviz.fit_means(y[:, :9], 'hs').summary()"
REGRESSION = (
    "X = rng.normal(size=({}, {})); y = X[:, :5].sum(1) + rng.normal(size=len(X)); "
    "aibviz.fit_regression(X[:9, :2], y[:9], draws=9, warmup=0)"
)
SHORT = "aibviz.fit_regression(X, y, 'hs', chains=1, warmup=50, draws=100)"
TABLE = (
    "import pandas; from aibviz.data.tables import read_table; "
    "table = pandas.DataFrame(rng.normal(size=({}, 20))).add_prefix('x'); "
    "content = table.round(5).to_csv(index=False).encode()"
)
BACKTEST = (
    "from aibviz.data.builtin import french_sample; returns = french_sample(); "
    "aibviz.fit_portfolio(returns[:120], draws=9)"
)
STUDIES = ["regression", "regression-wide"]
STUDIES += [f"covariance-{name}" for name in ("independent", "banded", "exchangeable")]

# Each group maps a label to (set-up, the statement to time).
GROUPS = {
    "means": {
        f"AIB, p = {p:,}, with summary": (MEANS.format(p), "aibviz.fit_means(y).summary()")
        for p in (100, 10_000, 100_000, 1_000_000)
    }
    | {
        f"{prior}, p = 100, with mean": (MEANS.format(100), f"aibviz.fit_means(y, {prior!r}).mean")
        for prior in ("hs", "bridge(q=1.95)", "spike-slab(slab=uniform)")
    },
    "regression": {
        f"n = {n:,}, p = {p:,}, 150 draws": (REGRESSION.format(n, p), SHORT)
        for n, p in [(10_000, 50), (100_000, 50), (100, 1000), (100, 10_000)]
    },
    "files": {
        f"read {rows:,} rows of 20": (TABLE.format(rows), "read_table(content)")
        for rows in (20_000, 200_000)
    },
    "workers": {
        f"{label}, {workers} at a time": (setup, statement.format(workers))
        for label, setup, statement in [
            ("means study", "aibviz.run_study(datasets=1)", "aibviz.run_study(workers={})"),
            (
                "34 windows of the sample",
                BACKTEST,
                "aibviz.backtest(returns, 'aib', start='1973-08', end='2007-07', threads={})",
            ),
        ]
        for workers in (1, 2)
    },
    "studies": {name: ("pass", f"aibviz.run_study({name!r}, 100)") for name in STUDIES},
}
CHILD = """
import resource, time, numpy, aibviz
rng = numpy.random.default_rng(7)
{}
began = time.perf_counter()
{}
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
print(f"{{time.perf_counter() - began:.2f}},{{peak:.0f}}")
"""
STARTS = {
    "python alone": ["-c", "pass"],
    "import aibviz": ["-c", "import aibviz"],
    "aibviz --help": ["-m", "aibviz.cli", "--help"],
}


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", default=["start", *GROUPS])
    print("what,seconds,peak_megabytes")
    for group in parser.parse_args().groups:
        for label, arguments in STARTS.items() if group == "start" else ():
            began = time.perf_counter()
            python(*arguments)
            print(f'"{label}",{time.perf_counter() - began:.2f},', flush=True)
        for label, code in GROUPS[group].items() if group != "start" else ():
            print(f'"{label}",{python("-c", CHILD.format(*code)).stdout.strip()}', flush=True)


if __name__ == "__main__":
    main()
