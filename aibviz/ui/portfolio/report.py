"""A run seen under one scaling, cost and period: its tables, its sentence and its code."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from aibviz.backtest import performance
from aibviz.backtest.splits import PUBLISHED
from aibviz.backtest.strategies import EQUAL
from aibviz.backtest.tracks import SCALINGS
from aibviz.figures.portfolio import Shown, dress
from aibviz.ui.portfolio.runs import Request, Run, saved_result

PERIODS = {"published": "To 2007", "since": "Since 2007", "all": "All"}


@dataclass(frozen=True, eq=False)
class Report:
    run: Run
    request: Request  # one that the run covers
    scaling: str
    cost: float
    period: str

    def span(self, period: str) -> tuple[pd.Period, pd.Period] | None:
        """The months of the request that fall in one of `PERIODS`, if any do."""
        months = self.run.tracks[EQUAL.spec].gross.index
        first = pd.Period(self.request.start or months[0], "M")
        last = min(pd.Period(self.request.end or months[-1], "M"), months[-1])
        if period == "published":
            last = min(last, PUBLISHED[1])
        if period == "since":
            first = max(first, PUBLISHED[1] + 1)
        return (first, last) if first <= last else None

    @cached_property
    def months(self) -> tuple[pd.Period, pd.Period]:
        span = self.span(self.period) or self.span("all")
        assert span is not None
        return span

    @cached_property
    def shown(self) -> dict[str, Shown]:
        tracks = (self.run.tracks.get(strategy.spec) for strategy in self.request.strategies)
        return dress(
            {
                track.strategy.spec: track.result(self.scaling, self.cost, *self.months)
                for track in tracks
                if track and track.gross.index[-1] >= self.months[1]
            }
        )

    @property
    def provenance(self) -> str:
        origin = "Saved run. " if self.run.is_saved else ""
        text = f"{origin}Out of sample {self.months[0]} to {self.months[1]}. {self.run.vintage}"
        for strategy in self.request.strategies:
            if strategy.spec in self.run.tracks and strategy.spec not in self.shown:
                text += f" {strategy.label}: not saved for these years."
        return text

    @property
    def lead(self) -> str:
        """The first strategy's edge before and after 2007, and the leverage behind it."""
        spec, first = next(iter(self.shown.items()))
        if spec == EQUAL.spec:
            return "Add a prior or a baseline to compare it with 1/N."
        edges = []
        for period in ("published", "since"):
            span = self.span(period)
            if span and span[0] < span[1] <= first.result.track.gross.index[-1]:
                own, rival = (
                    performance.sharpe(track.result(self.scaling, self.cost, *span).returns)
                    for track in (first.result.track, self.run.tracks[EQUAL.spec])
                )
                edges.append(
                    f"**{100 * (own - rival):+z.0f} points in {span[0].year}–{span[1].year}**"
                )
        long, short = performance.exposure(first.result).mean()
        edge = f"has a Sharpe ratio against 1/N of {' and '.join(edges)}, and " if edges else ""
        holds = f"holds **\\${long:,.2f} long and \\${short:,.2f} short** for each dollar"
        return f"{first.label} {edge}{holds}."

    def summary(self) -> pd.DataFrame:
        """As the page shows it."""
        results = {it.label: it.result for it in self.shown.values()}
        table = performance.summary(results, results[EQUAL.label])
        difference = [
            f"{100 * gap:+z.0f}"
            + (f" ({100 * low:+z.0f} to {100 * high:+z.0f})" if low <= high else "")
            for gap, low, high in table.filter(like="difference").to_numpy()
        ]
        columns = {
            "Return": table["return"].map("{:,.1%}".format),
            "Volatility": table["volatility"].map("{:,.1%}".format),
            "Sharpe, %": (100 * table["sharpe"]).map("{:.1f}".format),
            "Against 1/N (95%)": pd.Series(difference, table.index).drop(EQUAL.label),
            "Turnover": table["turnover"].map("{:,.1f}×".format),
            "Leverage": table["leverage"].map("{:,.1f}×".format),
            "Short": table["short"].map("{:,.1f}×".format),
            "Worst month": table["worst_month"].map("{:,.1%}".format),
        }
        if table["ruined"].any():
            columns["Ruined"] = table["ruined"]
        text = pd.DataFrame(columns, table.index).fillna("").replace(r"^\+?nan%?$", "", regex=True)
        return text.rename_axis("Strategy")

    def monthly(self) -> pd.DataFrame:
        return pd.DataFrame({spec: it.result.returns for spec, it in self.shown.items()})

    def positions(self) -> pd.DataFrame:
        tables = {spec: it.result.positions() for spec, it in self.shown.items()}
        return pd.concat(tables, names=["strategy"])

    @property
    def code(self) -> str:
        request, (first, last) = self.request, self.months
        whole = self.span("all")
        assert whole is not None
        assets = f", assets={request.assets!r}" if request.omitted else ""
        return (
            "import aibviz\n"
            "from aibviz.backtest.performance import summary\n"
            "from aibviz.backtest.runner import walk_forward\n"
            f"{request.returns.code}\n"
            f"tracks = walk_forward(\n    returns, {list(self.shown)!r},\n"
            f"    window={request.window}, hold={request.hold}, start='{whole[0]}', "
            f"end='{whole[1]}', seed={request.seed}{assets},\n)\n"
            f"view = dict(scaling={self.scaling!r}, cost={self.cost:g}, "
            f"start='{first}', end='{last}')\n"
            "results = {name: track.result(**view) for name, track in tracks.items()}\n"
            "print(summary(results, results['equal']))\n"
        )


def publication() -> pd.DataFrame:
    """Table 4.7 above the saved run's Sharpe ratios, in percent and before costs."""
    tracks, published = saved_result().tracks, performance.PUBLISHED_SHARPE
    rows = {"Published, to 2007": published}
    for period, dates in (("to", PUBLISHED), ("since", (PUBLISHED[1] + 1, None))):
        for scaling, label in SCALINGS.items():
            rows[f"Ours, {period} 2007: {label.lower()}"] = {
                spec: 100 * performance.sharpe(tracks[spec].result(scaling, 0, *dates).returns)
                for spec in published
                if spec in tracks
            }
    table = pd.DataFrame(rows).T.rename(columns={EQUAL.spec: EQUAL.label}).rename(columns=str.upper)
    return table.map("{:.1f}".format, na_action="ignore").fillna("").rename_axis("Sharpe ratio, %")
