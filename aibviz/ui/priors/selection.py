"""What the Priors page has selected, and how it is read from a query.

The query holds `prior`, `pins`, `tau`, `view` and the settings of the views. A slider adds its
own parameter, such as `a` or `M`, which is folded into `prior`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from aibviz.figures.prior_views import LARGEST_Y
from aibviz.priors import Parameter, Prior, get_prior
from aibviz.priors.families import InvertedBetaFamily
from aibviz.priors.parameters import Declared
from aibviz.ui.shared.boards import Button
from aibviz.ui.shared.controls import remembered
from aibviz.ui.shared.settings import (
    Choice,
    Integer,
    Number,
    OnePrior,
    PriorList,
    Query,
    Setting,
    encode,
)

_PAGE_NAMES = ("prior", "pins", "tau", "view", "y", "p", "n", "signals")
_PREFIX = "prior."

D = TypeVar("D", bound=Declared)

LEARNED = "learned"


@dataclass(frozen=True)
class Learnable(Setting[Any]):
    """A number that is learned (None) unless it is given, or is one of `words`."""

    number: Number  # its default is the value at which a button fixes it
    words: tuple[str, ...]

    def parse(self, text: str) -> float | str | None:
        if text == LEARNED:
            return None
        return text if text in self.words else self.number.parse(text)

    def format(self, value: float | str | None) -> str:
        return self.number.format(value) if isinstance(value, float) else value or LEARNED

    def nearest(self, text: str) -> float:
        return self.number.nearest(text)

    def buttons(self, value: float | str | None) -> list[Button]:
        """Each is a switch: released, the parameter is learned."""
        ways = [(f"Fix {self.label}", self.format(self.number.default), isinstance(value, float))]
        ways += [(f"{self.label} from {word}", word, value == word) for word in self.words]
        return [
            Button(
                label=label,
                help=f"Otherwise a fit learns it. {self.help}",
                patch={self.name: LEARNED if pressed else text},
                pressed=pressed,
            )
            for label, text, pressed in ways
        ]


def declared_setting(name: str, parameter: Parameter) -> Setting[Any]:
    """The URL setting for a prior's declared parameter."""
    if parameter.choices:
        options = {choice: choice for choice in parameter.choices}
        return Choice(name, parameter.label, str(parameter.default), parameter.help, options)
    learned = parameter.default is None
    number = Number(
        name,
        parameter.label,
        float((parameter.usual or parameter.slider[0]) if learned else parameter.default),
        parameter.help,
        parameter.low,
        parameter.high,
        log=parameter.log,
        slider=parameter.slider,
    )
    if learned:
        return Learnable(name, parameter.label, None, parameter.help, number, parameter.words)
    return number


def settings_of(prior: Prior) -> list[Setting[Any]]:
    """A parameter that is named like one of the page's own settings, such as `p`, gets a prefix."""
    return [
        declared_setting(_PREFIX + name if name in _PAGE_NAMES else name, parameter)
        for name, parameter in prior.parameters().items()
        if name not in prior.idle
    ]


def parameter_of(setting: Setting[Any]) -> str:
    return setting.name.removeprefix(_PREFIX)


def changed(declared: D, values: Mapping[str, Any], query: Query) -> D:
    """With these values or, if they do not go together, as it was and with a note."""
    try:
        return replace(declared, **values)
    except ValueError as error:
        query.notes.append(f"{error}. Using {declared.label}.")
        return declared


PRIOR = OnePrior("prior", "The prior", get_prior("ib"), "The prior that the sliders move.")
PINS = PriorList("pins", "The pinned list", (get_prior("de"),), "Priors to compare.", most=5)
TAU = Number(
    "tau", "τ", 1.0, "Global scale: smaller shrinks everything more.", 1e-6, 1e3, True, (0.01, 100)
)
A, B = (setting for setting in settings_of(PRIOR.default) if isinstance(setting, Number))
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
VIEW = Choice(
    "view",
    "View",
    "shapes",
    "Which charts to show.",
    {
        "shapes": "Shapes",
        "penalty": "Penalty and λ",
        "posterior": "Posterior",
        "belief": "Choose τ",
    },
)
Y = Number("y", "y", 2.5, "The observation, in units of the noise sd.", 0, LARGEST_Y)
P = Integer("p", "p", 100, "How many coefficients there are.", 2, 10**6, True, (10, 10_000))
SAMPLE = Integer("n", "n", 1, "Observations of each coefficient.", 1, 10**6, True, (1, 10_000))
SIGNALS = Number(
    "signals", "signals", 5.0, "How many you expect not to be zero.", 0.1, 1e6, True, (1, 1000)
)


@dataclass(frozen=True)
class Selection:
    """The prior in hand, the priors pinned beside it, the τ that they share, and the view."""

    prior: Prior = PRIOR.default
    pins: tuple[Prior, ...] = PINS.default
    tau: float = TAU.default
    view: str = VIEW.default
    y: float = Y.default
    p: int = P.default
    n: int = SAMPLE.default
    signals: float = SIGNALS.default

    @property
    def priors(self) -> tuple[Prior, ...]:
        return (self.prior, *self.pins)

    @property
    def query(self) -> dict[str, str]:
        return encode((setting, getattr(self, setting.name)) for setting in SETTINGS)


# Named after the fields of Selection.
SETTINGS: tuple[Setting[Any], ...] = (PRIOR, PINS, TAU, VIEW, Y, P, SAMPLE, SIGNALS)


def read_selection(query: Query) -> Selection:
    """What a query selects, with any slider's value folded into the prior."""
    prior = query[PRIOR]
    if is_linked(prior) and any(setting in query for setting in (A, B, M, N)):
        prior = _move_linked(prior, query)
    else:
        moved = {parameter_of(it): query[it] for it in settings_of(prior) if it in query}
        prior = changed(prior, moved, query)
    return replace(Selection(**{it.name: query[it] for it in SETTINGS}), prior=prior)


def current_prior() -> tuple[Prior, float]:
    """The prior and τ that this viewer last had on the Priors page."""
    selection = read_selection(Query(remembered("priors")))
    return selection.prior, selection.tau


def is_linked(prior: Prior) -> bool:
    """Whether a, b, M and N move this prior: the inverted beta, or a named case of it."""
    named_case = isinstance(prior, InvertedBetaFamily) and not prior.parameters()
    return named_case or type(prior) is type(PRIOR.default)


def _move_linked(prior: Prior, query: Query) -> Prior:
    a = query[replace(A, default=prior.tail_index)]
    b = query[replace(B, default=prior.peak_index)]
    if M in query or N in query:
        total, share = query[replace(M, default=a + b)], query[replace(N, default=a / (a + b))]
        # Rounding keeps floating-point dust out of labels and links.
        a, b = (float(f"{total * part:.8g}") for part in (share, 1 - share))
    return get_prior(PRIOR.default.name, a=A.clip(a), b=B.clip(b))
