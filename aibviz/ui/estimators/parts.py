"""What the views of the Estimators board share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeVar

from aibviz.figures.estimators import Chart
from aibviz.priors.parameters import Declared
from aibviz.ui.shared.board_views import BoardView
from aibviz.ui.shared.boards import Button, Handle, Slider, in_words, slider
from aibviz.ui.shared.parameters import Learnable, changed, declared_setting
from aibviz.ui.shared.settings import Choice, Choices, Flag, Integer, Number, Query, Setting, encode

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")
D = TypeVar("D", bound=Declared)

MOST = 6  # rules on show at once
IMPORTS = "import numpy as np\nimport aibviz\nfrom aibviz import estimators\n\n"


@dataclass(frozen=True)
class Shown:
    """A view's result. The first row of `table` is its heading."""

    charts: Sequence[Chart]
    table: Sequence[Sequence[str]]
    readout: str
    code: str
    download: "pd.DataFrame | None" = None  # in place of the charts' points
    handles: Sequence[Handle] = ()


@dataclass
class Panel:
    """Reads settings from a query, and gives each a control as it goes."""

    query: Query
    values: dict[str, tuple[Setting[Any], Any]] = field(default_factory=dict)
    sliders: list[Slider] = field(default_factory=list)
    buttons: list[Button] = field(default_factory=list)

    @property
    def texts(self) -> dict[str, str]:
        return encode(self.values.values())

    @property
    def about(self) -> str:
        """The choices and the numbers, in words. A chart's legend names the rules."""
        choices = [
            f"{setting.label}: {setting.options[value]}"
            for setting, value in self.values.values()
            if isinstance(setting, Choice)
        ]
        return "; ".join(filter(None, [*choices, in_words(self.sliders)]))

    def read(self, setting: Setting[T]) -> T:
        value: Any = self.query[setting]
        if setting.name not in self.values:  # several rules can share a setting
            self.values[setting.name] = setting, value
            if isinstance(setting, Number | Integer):
                self.sliders.append(slider(setting, value))
            elif isinstance(setting, Choice):
                self.buttons += options(setting, value)
            elif isinstance(setting, Learnable):
                self.buttons += setting.buttons(value)
                if isinstance(value, float):
                    self.sliders.append(slider(setting.number, value))
        return self.query[setting]

    def unfold(self, setting: Choice) -> str:
        """Read a choice with many options, which show only while its button is pressed."""
        value = self.query[setting]
        opened = Flag(f"{setting.name}.open", f"The {setting.label} list", False, "")
        is_open = self.read(opened)
        self.values[setting.name] = setting, value
        self.buttons.append(
            Button(
                label=f"{setting.label}: {setting.options[value]} {'▴' if is_open else '▾'}",
                help=setting.help,
                patch={opened.name: opened.format(not is_open)},
            )
        )
        self.buttons += options(setting, value) if is_open else []
        return value

    def pick(self, setting: Choices) -> tuple[str, ...]:
        """Read a list of rules, with a button that turns each on or off."""
        chosen = self.read(setting)
        if len(chosen) > MOST:
            self.query.notes.append(f"At most {MOST} rules fit at once. Using the first {MOST}.")
            chosen = chosen[:MOST]
            self.values[setting.name] = setting, chosen
        for name, label in setting.options.items():
            on = name in chosen
            others = tuple(other for other in chosen if other != name)
            self.buttons.append(
                Button(
                    label=label,
                    help=f"{'Hide' if on else 'Show'} this rule (up to {MOST} at once).",
                    patch={setting.name: setting.format(others if on else (*others, name))},
                    pressed=on,
                    disabled=not on and len(chosen) == MOST,
                )
            )
        return chosen

    def build(self, family: type[D], families: Iterable[type[Declared]], prefix: str = "") -> D:
        """One of `families`. Those that inherit a parameter share its control."""
        values: dict[str, Any] = {}
        # What may be learned is read first, since giving it leaves its prior's parameters idle.
        for key, declared in sorted(family.parameters().items(), key=lambda it: bool(it[1].serves)):
            if values.get(declared.serves) is not None:
                continue
            owner = next(other for other in families if other.parameters().get(key) is declared)
            labelled = replace(declared, label=prefix + declared.label)
            values[key] = self.read(declared_setting(f"{owner.name}.{key}", labelled))
        return changed(family(), values, self.query)


@dataclass(frozen=True)
class EstimatorView(BoardView):
    method: str
    show: Callable[[Panel], Shown]


def options(setting: Choice, value: str, prefix: str = "") -> list[Button]:
    return [
        Button(
            label=prefix + label,
            help=setting.help,
            patch={setting.name: option},
            pressed=option == value,
        )
        for option, label in setting.options.items()
    ]


def titles(catalogue: Mapping[str, Any]) -> dict[str, str]:
    return {name: item.title for name, item in catalogue.items()}


def verdict(holds: bool | None) -> str:
    return "not proved" if holds is None else "✓ yes" if holds else "✗ no"


def refusal(title: str, error: ValueError) -> list[str]:
    """The table's row for a rule outside its domain."""
    return [title, f"Not drawn: {error}."]


def listing(codes: Iterable[str]) -> str:
    return "rules = [\n" + "".join(f"    {code},\n" for code in codes) + "]\n"
