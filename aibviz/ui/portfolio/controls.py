"""The Portfolio page's settings and controls."""

from contextlib import suppress
from dataclasses import dataclass

import streamlit as st

from aibviz.backtest.splits import HOLD, WINDOW, month
from aibviz.backtest.strategies import BASELINES, EQUAL, Strategy
from aibviz.backtest.tracks import SCALINGS
from aibviz.data.download import download_french, downloaded
from aibviz.priors import get_prior
from aibviz.ui.portfolio import runs as portfolio_runs
from aibviz.ui.portfolio.report import PERIODS
from aibviz.ui.portfolio.runs import Request, Returns
from aibviz.ui.shared.controls import (
    choose_view,
    control,
    read,
    run_button,
    set_query,
    stop_button,
    write,
)
from aibviz.ui.shared.jobs import Job
from aibviz.ui.shared.reading import choose_reading
from aibviz.ui.shared.results import literal, showing_errors
from aibviz.ui.shared.settings import Choice, Choices, Integer, Number, PriorList, Setting
from aibviz.ui.your_data.desk import FILE_TYPES, Desk, file_box
from aibviz.ui.your_data.sources import Upload


@dataclass(frozen=True)
class Month(Setting[str]):
    """A month such as 1973-08, or nothing."""

    def parse(self, text: str) -> str:
        return text.strip() and str(month("it", text.strip()))


_RIVALS = {spec: it.label for spec, it in BASELINES.items() if it != EQUAL}
_SOURCES = {
    "french": "Fama-French, 28 assets",
    "sample": "Built-in sample, 12 assets",
    "files": "Upload French’s files",
    "table": "Upload your returns",
}
_UNITS = {"auto": "Judge by their size", "percent": "Percent", "decimals": "Decimals"}
_PERCENT = {"auto": None, "percent": True, "decimals": False}
_UPLOADS = {
    "files": {
        "portfolios": ("Portfolios", "A monthly file, such as 25_Portfolios_5x5_CSV.zip."),
        "factors": ("Factors", "F-F_Research_Data_Factors_CSV.zip, with the risk-free rate."),
    },
    "table": {"own_returns": ("Excess returns", "A column of months, and one for each asset.")},
}

PERIOD = Choice("period", "Years shown", "published", "The dissertation ends in 2007-07.", PERIODS)
COST = Number(
    "cost",
    "Trading cost, basis points",
    0.0,
    "Lost on each dollar traded.",
    0,
    500,
    slider=(0, 100),
    step=1,
)
SCALING = Choice(
    "scaling",
    "Scaling",
    "volatility",
    "How each window’s weights are sized, from its past alone.",
    SCALINGS,
)
PRIORS = PriorList(
    "priors", "Priors", (get_prior("aib"), get_prior("hs")), "Priors on the weights."
)
RIVALS = Choices("baselines", "Baselines", tuple(_RIVALS), "1/N is always shown.", _RIVALS)
DATA = Choice("data", "Data", "french", "The built-in sample runs with no network.", _SOURCES)
UNITS = Choice("units", "Units", "auto", "Whether 1.5 means 1.5%.", _UNITS)
TRAINING = Integer("window", "Window", WINDOW, "Months that each fit learns from.", 6, 600)
HOLDING = Integer("hold", "Hold", HOLD, "Months from one fit to the next.", 1, 120)
START = Month("start", "Start", "", "First month out of sample. Empty: 1973-08, or the earliest.")
END = Month("end", "End", "", "Last month out of sample. Empty: the last there is.")
SEED = Integer("seed", "Seed", 0, "The same seed gives the same weights.", 0, 2**31 - 1)
SETTINGS = (PERIOD, COST, SCALING, PRIORS, RIVALS, DATA, UNITS, TRAINING, HOLDING, START, END, SEED)


def show_controls(desk: Desk) -> tuple[Request, str | None]:
    """What the controls ask for, and why it cannot be run, if so."""
    buttons = st.container(horizontal=True)
    choose_view(PERIOD)
    control(COST, format="%g")
    control(SCALING)
    priors, rivals = control(PRIORS), control(RIVALS)
    returns = _returns(desk)
    with st.expander("Windows and assets"):
        left, right = st.columns(2)
        with left:
            window, start = control(TRAINING), _month(START, "1973-08")
        with right:
            hold, end = control(HOLDING), _month(END, "the last")
        omitted, seed = _omitted(returns), control(SEED)
    strategies: tuple[Strategy, ...] = (*priors, *(BASELINES[spec] for spec in rivals), EQUAL)
    request = Request(strategies, returns, omitted, window, hold, start, end, seed)

    work, obstacle = None, None
    try:
        work = request.plan()
    except ValueError as error:
        obstacle = str(error)
    help = literal(obstacle or "Fit every window afresh.")
    if run_button(buttons, help, enabled=bool(work)) and work:
        desk.stop_backtest()
        desk.backtest = Job(request, portfolio_runs.run(request, work))
    stop_button(buttons, desk.backtest, desk.stop_backtest)
    return request, obstacle


def _returns(desk: Desk) -> Returns:
    kind = control(DATA)
    if kind == "french":
        _download_button(desk)
    for name, (label, help) in _UPLOADS.get(kind, {}).items():
        file_box(name, label, help, (*FILE_TYPES, "zip") if kind == "files" else FILE_TYPES)
        if upload := getattr(desk, name):
            st.caption(literal(upload.name))
    reading = st.container()  # above the units, so that a question about codes is in view
    percent = _PERCENT[control(UNITS)] if kind == "table" else None

    def held(*uploads: Upload | None) -> Returns:
        returns = Returns(kind, uploads, percent)
        if desk.returns is None or desk.returns != returns:  # an equal one has read its files
            desk.returns = returns
        return desk.returns

    if kind == "table" and desk.own_returns:
        with reading:
            desk.own_returns = choose_reading(desk.own_returns, lambda it: held(it).table)
    return held(*(getattr(desk, name) for name in _UPLOADS.get(kind, {})))


def _download_button(desk: Desk) -> None:
    label = "Download French’s files" + (" again" if downloaded() else "")
    if st.button(label, width="stretch", help="Fetch the latest vintage from his data library."):
        with showing_errors(), st.spinner("Downloading"):
            download_french(refresh=True)
            desk.returns = None
            st.toast("Downloaded. Press Run to fit the latest vintage.")


def _month(setting: Month, placeholder: str) -> str:
    key = f"setting:{setting.name}"
    value = st.session_state[key] = read(setting)

    def store() -> None:
        set_query(st.query_params.to_dict() | {setting.name: st.session_state[key]})
        write([(PERIOD, "all")])

    st.text_input(
        setting.label, key=key, on_change=store, help=setting.help, placeholder=placeholder
    )
    return value


def _omitted(returns: Returns) -> frozenset[str]:
    """The link holds positions, and never a viewer's own names."""
    names = {}
    with suppress(ValueError):  # the page says why there are no returns yet
        names = {str(place): name for place, name in enumerate(returns.assets)}
    if not names:
        return frozenset()
    setting = Choices(f"omit_{returns.kind}", "Leave out", (), "Assets not to invest in.", names)
    return frozenset(names[place] for place in control(setting))
