"""What a user waits for, through the library and the command line, with peak memory.

    python -m benchmarks.waits [GROUP ...]

Each row runs in a new process with numba's cache filled. The set-up is not timed, and memory is
the whole process's.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MEANS = "y = aibviz.Scenario(4, 5, {}).simulate(7).y; aibviz.fit_means(y[:, :9], 'hs').summary()"
REGRESSION = (
    "X = rng.normal(size=({}, {})); y = X[:, :5].sum(1) + rng.normal(size=len(X)); "
    "aibviz.fit_regression(X[:9, :2], y[:9], draws=9, warmup=0)"
)
SHORT = "aibviz.fit_regression(X, y, 'hs', chains=1, warmup=50, draws=100)"
WRITE = (
    "import numpy, pandas; values = numpy.random.default_rng(7).normal(size=({}, {})).round(5); "
    "pandas.DataFrame(values).add_prefix('x').{}({!r}, index=False)"
)
READ = "from aibviz.data.tables import read_table; content = open({!r}, 'rb').read()"
FILES = ["20000x20.csv", "200000x20.csv", "70x4000.csv", "20000x20.xlsx", "70x4000.xlsx"]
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
    "files": {f"read {name}": (READ.format(name), "read_table(content)") for name in FILES},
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
    "studies": {name: ("pass", f"aibviz.run_study({name!r})") for name in STUDIES},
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
COMMANDS = [
    *(f"fit means {name} --estimate x0 --se 1" for name in ("100x5.csv", "500000x1.csv")),
    *(f"fit regression {name} --response x0" for name in ("100x5.csv", "200000x20.csv")),
    *(f"fit multivariate {name}" for name in ("100x5.csv", "200000x20.csv")),
    "backtest --priors",
    "backtest",
]
# These are timed from the start of the process to its end.
PROCESSES = {
    "start": {
        "python alone": ["-c", "pass"],
        "import aibviz": ["-c", "import aibviz"],
        "aibviz --help": ["-m", "aibviz.cli", "--help"],
    },
    "commands": {f"aibviz {text}": ["-m", "aibviz.cli", *text.split()] for text in COMMANDS},
}


def python(folder, *arguments):
    """Its first line and its seconds, in a folder with any table that it names, as 100x5.csv."""
    for name, rows, columns, kind in re.findall(r"((\d+)x(\d+)\.(csv|xlsx))", " ".join(arguments)):
        if not (path := Path(folder, name)).exists():
            # In another process, because a child starts with the peak memory of its parent.
            write = "to_csv" if kind == "csv" else "to_excel"
            code = WRITE.format(rows, columns, write, str(path))
            subprocess.run([sys.executable, "-c", code], check=True)
    began = time.perf_counter()
    with tempfile.TemporaryFile("w+") as output:  # held in memory, it would count in later peaks
        command = [sys.executable, *arguments]
        subprocess.run(command, cwd=folder, stdout=output, stderr=subprocess.DEVNULL, check=True)
        seconds = time.perf_counter() - began
        output.seek(0)
        return output.readline().strip(), seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", default=[*PROCESSES, *GROUPS])
    print("what,seconds,peak_megabytes")
    with tempfile.TemporaryDirectory() as folder:
        for group in parser.parse_args().groups:
            if group in PROCESSES:
                for label, arguments in PROCESSES[group].items():
                    print(f'"{label}",{python(folder, *arguments)[1]:.2f},', flush=True)
            else:
                for label, code in GROUPS[group].items():
                    print(f'"{label}",{python(folder, "-c", CHILD.format(*code))[0]}', flush=True)


if __name__ == "__main__":
    main()
