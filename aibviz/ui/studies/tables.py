"""A study's summaries as people read them, on the page and in LaTeX."""

import math
import re

import pandas as pd

from aibviz.figures.studies import Looks
from aibviz.studies.summaries import CELL

HEADINGS = {"signal": "Signal size", "percent": "Signals, %", "prior": "Method"}
_LATEX = {char: f"\\{char}" for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    "[": "{[}",  # at the start of a row, these two would be read as part of the line break
    "*": "{*}",
    "±": r"$\pm$",
    "²": "$^2$",
    "’": "'",
    "−": "$-$",
}
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi"
_LATEX |= {chr(ord("α") + i): f"$\\{name}$" for i, name in enumerate(_GREEK.split())}
_LATEX |= {"π": r"$\pi$", "ρ": r"$\rho$", "σ": r"$\sigma$", "τ": r"$\tau$", "φ": r"$\phi$"}


def with_error(mean: float, se: float) -> str:
    """A mean and its standard error, to the second digit of the latter."""
    if math.isnan(mean):
        return "none"
    if not 0 < se < math.inf:
        return f"{mean:.4g}"
    digits = min(max(1 - math.floor(math.log10(se)), 0), 6)
    return f"{mean:.{digits}f} ± {se:.{digits}f}"


def readable(rows: pd.DataFrame, seen: Looks) -> pd.DataFrame:
    """With the scenario and the method in words."""
    texts = {name: rows[name].map("{:g}".format) for name in CELL}
    if "prior" in rows:
        texts["prior"] = rows.prior.map(lambda name: seen[name].label)
    return rows.assign(**texts).rename(columns=HEADINGS)


def by_method(means: pd.DataFrame, seen: Looks) -> pd.DataFrame:
    """A row for each scenario and a column for each method. A star marks what is `real`."""
    texts = [
        with_error(row["mean"], row["se"])
        + (" *" if row.get("real") else "")
        + (f" ({row['n']} of {row['fits']})" if row["n"] < row["fits"] else "")
        for row in means.to_dict("records")
    ]
    wide = means.assign(text=texts).set_index([*CELL, "prior"]).text.unstack(fill_value="")
    labels = {name: look.label for name, look in seen.items() if name in wide}
    return readable(wide.reindex(columns=list(labels)).rename(columns=labels).reset_index(), seen)


def to_latex(table: pd.DataFrame) -> str:
    """A tabular in which every cell is plain text. It needs no package."""

    def escape(cell: object) -> str:
        text = re.sub(r"(?<![\w])-(?=\d)", "−", str(cell))
        return "".join(_LATEX.get(char, char) for char in text)

    head, *body = (" & ".join(map(escape, row)) + r" \\" for row in [table.columns, *table.values])
    begin = rf"\begin{{tabular}}{{{'l' * table.shape[1]}}}"
    return "\n".join([begin, r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}", ""])
