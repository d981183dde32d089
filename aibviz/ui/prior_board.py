"""The board of the Priors page.

Its query holds `prior`, `tau` and `pins`. A slider adds its own parameter, such as `a` or
`M`, which the board folds into `prior`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from aibviz.figures.priors import VIEWS, curve_styles, curves_chart, map_chart
from aibviz.priors import CATALOGUE, Parameter, Prior, get_prior
from aibviz.ui.boards import Button, Frame, LegendEntry, Slider, slider
from aibviz.ui.controls import remembered
from aibviz.ui.settings import Choice, Number, OnePrior, PriorList, Query, Setting, encode


def _setting(name: str, parameter: Parameter) -> Number | Choice:
    """The URL setting for a prior's declared parameter."""
    if parameter.choices:
        options = {choice: choice for choice in parameter.choices}
        return Choice(name, parameter.label, str(parameter.default), parameter.help, options)
    return Number(
        name,
        parameter.label,
        float(parameter.default),
        parameter.help,
        parameter.low,
        parameter.high,
        log=parameter.log,
        slider=parameter.slider,
    )


def _settings(prior: Prior) -> list[Setting[Any]]:
    return [_setting(name, parameter) for name, parameter in prior.parameters().items()]


PRIOR = OnePrior("prior", "The prior", get_prior("ib"), "The prior that the sliders move.")
PINS = PriorList("pins", "The pinned list", (get_prior("de"),), "Priors to compare.", most=5)
TAU = Number(
    "tau", "τ", 1.0, "Global scale: smaller shrinks everything more.", 1e-3, 1e3, True, (0.01, 100)
)
A, B = (setting for setting in _settings(PRIOR.default) if isinstance(setting, Number))
M = Number(
    "M",
    "M = a + b",
    1.0,
    "Concentration: small M shrinks fully or not at all; large M shrinks all alike.",
    A.low + B.low,
    A.high + B.high,
    log=True,
    slider=(0.02, 50),
)
N = Number(
    "N",
    "N = a / M",
    0.5,
    "Mean shrinkage: the prior mean of κ when τ = 1.",
    A.low / (A.low + B.high),
    A.high / (A.high + B.low),
    slider=(0.01, 0.99),
)
NEAR = 0.1  # how close to an end of its range κ must be to count as near it


@dataclass(frozen=True)
class Selection:
    """The prior in hand, the priors pinned beside it, and the τ that they share."""

    prior: Prior = PRIOR.default
    pins: tuple[Prior, ...] = PINS.default
    tau: float = TAU.default

    @property
    def priors(self) -> tuple[Prior, ...]:
        return (self.prior, *self.pins)

    @property
    def query(self) -> dict[str, str]:
        return encode([(PRIOR, self.prior), (PINS, self.pins), (TAU, self.tau)])


def _preset(label: str, help: str, selection: Selection) -> Button:
    cleared = dict.fromkeys(setting.name for setting in (PRIOR, PINS, TAU))
    return Button(label=label, help=help, patch=cleared | selection.query)


PRESETS = (
    _preset(
        "Figure 2.1",
        "Five common priors, as in Figure 2.1 of Cao (2014).",
        Selection(get_prior("hs"), PINS.parse("sb;neg(shape=2,rate=1);ng(shape=2,rate=1);de")),
    ),
    _preset(
        "Figure 2.2",
        "Four normal-exponential-gamma priors, as in Figure 2.2 of Cao (2014).",
        Selection(
            get_prior("neg", shape=2), PINS.parse("neg(shape=1);neg(shape=5);neg(shape=0.1)")
        ),
    ),
    _preset(
        "AIB prior",
        "The adaptive prior, with M and N integrated out, beside the horseshoe.",
        Selection(get_prior("aib"), (get_prior("hs"),)),
    ),
    _preset("Reset", "Back to the opening view.", Selection()),
)


def read_selection(query: Query) -> Selection:
    """What a query selects, with any slider's value folded into the prior."""
    prior = query[PRIOR]
    if _is_linked(prior) and any(setting in query for setting in (A, B, M, N)):
        prior = _move_linked(prior, query)
    else:
        moved = {setting.name: query[setting] for setting in _settings(prior) if setting in query}
        prior = replace(prior, **moved)
    return Selection(prior, query[PINS], query[TAU])


def current_prior() -> tuple[Prior, float]:
    """The prior and τ that this viewer last had on the Priors page."""
    selection = read_selection(Query(remembered("priors")))
    return selection.prior, selection.tau


def prior_board(texts: Mapping[str, str]) -> Frame:
    """Four views of a prior and its pins, beside its sliders and the (a, b) plane."""
    query = Query(texts)
    selection = read_selection(query)
    priors, tau = selection.priors, selection.tau
    return Frame(
        query=selection.query,
        notes=query.notes,
        lead="Drag a slider: weight near κ = 1 silences noise, and weight near κ = 0 lets "
        "large signals through.",
        presets=PRESETS,
        choices=_choices(selection.prior),
        sliders=[*_sliders(selection.prior), slider(TAU, tau)],
        side_charts=[map_chart(priors)],
        legend=_legend(selection),
        charts=[curves_chart(view, priors, tau) for view in VIEWS],
        readout=_readout(selection.prior, tau),
    )


def _is_linked(prior: Prior) -> bool:
    """Whether a, b, M and N move this prior: an inverted beta, or a fixed point of the plane."""
    on_plane = A.low <= prior.tail_index <= A.high and B.low <= prior.peak_index <= B.high
    return type(prior) is type(PRIOR.default) or (on_plane and not prior.parameters())


def _move_linked(prior: Prior, query: Query) -> Prior:
    a = query[replace(A, default=prior.tail_index)]
    b = query[replace(B, default=prior.peak_index)]
    if M in query or N in query:
        total, share = query[replace(M, default=a + b)], query[replace(N, default=a / (a + b))]
        # Rounding keeps floating-point dust out of labels and links.
        a, b = (float(f"{total * part:.8g}") for part in (share, 1 - share))
    return get_prior(PRIOR.default.name, a=A.clip(a), b=B.clip(b))


def _sliders(prior: Prior) -> list[Slider]:
    if _is_linked(prior):
        a, b = prior.tail_index, prior.peak_index
        return [slider(A, a), slider(B, b), slider(M, a + b), slider(N, a / (a + b))]
    numbers = (setting for setting in _settings(prior) if isinstance(setting, Number))
    return [slider(number, float(prior.values[number.name])) for number in numbers]


def _choices(prior: Prior) -> list[Button]:
    """A button for each family, then for each option of this prior's non-numeric parameters."""
    families = [
        Button(
            label=family.title,
            help=f"Show this prior: {family.source}",
            patch={PRIOR.name: name},
            pressed=name == prior.name,
        )
        for name, family in CATALOGUE.items()
    ]
    options = [
        Button(
            label=f"{setting.label}: {option}",
            help=setting.help,
            patch={setting.name: option},
            pressed=option == prior.values[setting.name],
        )
        for setting in _settings(prior)
        if isinstance(setting, Choice)
        for option in setting.options
    ]
    return families + options


def _legend(selection: Selection) -> list[LegendEntry]:
    prior, pins = selection.prior, selection.pins
    pin = Button(
        label="Pin",
        help=f"Keep this curve to compare with the next (up to {PINS.most}).",
        patch={PINS.name: PINS.format((*pins, prior))},
        disabled=prior in pins or len(pins) == PINS.most,
    )
    unpin = [
        Button(
            label="×",
            help=f"Unpin {pinned.label}",
            patch={PINS.name: PINS.format(tuple(other for other in pins if other != pinned))},
        )
        for pinned in pins
    ]
    styles = curve_styles(selection.priors)
    return [
        LegendEntry(label=shown.label, line=vars(style), buttons=[button])
        for shown, style, button in zip(selection.priors, styles, [pin, *unpin], strict=True)
    ]


def _readout(prior: Prior, tau: float) -> str:
    low, high = prior.kappa_cdf([NEAR, 1 - NEAR], tau)
    peak = "has a pole" if prior.has_pole else "is finite"
    return (
        f"{_percent(low)} of this prior’s mass is nearly left alone (κ < {NEAR:g}) and "
        f"{_percent(1 - high)} is shrunk nearly to zero (κ > {1 - NEAR:g}). "
        f"The density of θ {peak} at 0."
    )


def _percent(share: float) -> str:
    return "<0.1%" if share < 0.001 else ">99.9%" if share > 0.999 else f"{share:.1%}"
