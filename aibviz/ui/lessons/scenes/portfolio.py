"""The saved backtest."""

from aibviz.backtest import performance
from aibviz.backtest.strategies import BASELINES, EQUAL
from aibviz.figures import portfolio as figures
from aibviz.ui.lessons.scenes import Drawing, Scene, Texts
from aibviz.ui.portfolio.choosing import PERIOD
from aibviz.ui.portfolio.controls import COST, PRIORS, RIVALS, SCALING
from aibviz.ui.portfolio.report import Report
from aibviz.ui.portfolio.runs import saved_report
from aibviz.ui.portfolio.setups import Setup
from aibviz.ui.shared.settings import Query


def _read(texts: Texts) -> Report:
    query = Query(texts)
    setup = Setup((*query[PRIORS], *(BASELINES[spec] for spec in query[RIVALS]), EQUAL))
    if not saved_report().covers(setup):
        raise ValueError("a lesson can show only the priors of the saved backtest")
    return saved_report().seen(setup, query[SCALING], query[COST], query[PERIOD])


def _draw(report: Report) -> Drawing:
    shown = list(report.shown.values())
    charts = {"growth": figures.growth(shown), "sharpe": figures.rolling_sharpe(shown)}
    charts["growth"]["layout"]["yaxis"]["nticks"] = 6  # on a tall chart, log labels would collide
    return Drawing(charts, note=report.about)


def sharpe(report: Report, strategy: str) -> float:
    return performance.sharpe(report.shown[strategy].result.returns)


def edge(report: Report, strategy: str, end: str) -> float:
    """An end of the 95% interval for the Sharpe ratio minus that of 1/N."""
    own, rival = (report.shown[spec].result.returns for spec in (strategy, EQUAL.spec))
    low, high = performance.sharpe_interval(own, rival)
    return {"low": low, "high": high}[end]


def turnover(report: Report, strategy: str) -> float:
    return 12 * report.shown[strategy].result.turnover.mean()


SCENE = Scene(
    lambda texts: (PERIOD, COST, SCALING, PRIORS, RIVALS),
    _read,
    _draw,
    {it.__name__: it for it in (sharpe, edge, turnover)},
)
