"""Declared parameters: one declaration gives the check, the control and the text form."""

from collections.abc import Container
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Self

from aibviz import checks


@dataclass(frozen=True)
class Parameter:
    """A number in [low, high], or one of `choices`. `slider` is the part worth dragging over."""

    default: Any
    low: float
    high: float
    label: str
    help: str
    log: bool
    slider: tuple[float, float]
    choices: tuple[str, ...] = ()

    def check(self, name: str, value: Any) -> float | str:
        if self.choices:
            return checks.one_of(name, value, self.choices)
        return checks.number(name, value, self.low, self.high)


def parameter(
    default: float,
    low: float,
    high: float,
    label: str,
    help: str,
    *,
    log: bool = True,
    slider: tuple[float, float] | None = None,
) -> Any:
    declared = Parameter(default, low, high, label, help, log, slider or (low, high))
    return field(default=default, metadata={"parameter": declared})


def choice(choices: tuple[str, ...], label: str, help: str) -> Any:
    declared = Parameter(choices[0], 0, 0, label, help, False, (0, 0), choices)
    return field(default=choices[0], metadata={"parameter": declared})


@dataclass(frozen=True)
class Declared:
    """A named, frozen object whose fields are declared parameters."""

    name: ClassVar[str]
    title: ClassVar[str]

    def __post_init__(self) -> None:
        for key, declared in self.parameters().items():
            object.__setattr__(self, key, declared.check(key, getattr(self, key)))

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        return {item.name: item.metadata["parameter"] for item in fields(cls)}

    @classmethod
    def create(cls, /, **values: Any) -> Self:
        known = cls.parameters()
        for key in values:
            if key not in known:
                offer = f"choose from {', '.join(known)}" if known else "it has none"
                raise ValueError(f"unknown parameter {key!r} of {cls.name}; {offer}")
        return cls(**values)

    @property
    def values(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in self.parameters()}

    @property
    def changes(self) -> dict[str, Any]:
        """The values that differ from the defaults."""
        declared = self.parameters()
        return {key: value for key, value in self.values.items() if value != declared[key].default}

    @property
    def spec(self) -> str:
        """The text form, for links and the command line: `ib(a=0.3,b=2)`."""
        inside = ",".join(f"{k}={str(v).removesuffix('.0')}" for k, v in self.changes.items())
        return f"{self.name}({inside})" if inside else self.name

    @property
    def label(self) -> str:
        """A name for legends, with the values that differ from the defaults."""
        return self.label_with(self.changes)

    def label_with(self, keys: Container[str]) -> str:
        """A name for legends, with the values of these parameters."""
        declared = self.parameters()
        inside = ", ".join(
            f"{declared[key].label} {value if isinstance(value, str) else format(value, '.3g')}"
            for key, value in self.values.items()
            if key in keys
        )
        return f"{self.title} ({inside})" if inside else self.title


def split_spec(spec: str) -> tuple[str, dict[str, Any]]:
    """The name and the values in a text such as `ib(a=0.3,b=2)`."""
    name, bracket, rest = "".join(spec.split()).partition("(")
    pairs = [pair.partition("=") for pair in rest.removesuffix(")").split(",") if pair]
    if (bracket and not rest.endswith(")")) or not all(key and value for key, _, value in pairs):
        raise ValueError(f"cannot read {spec!r}; write it as in ib(a=0.3,b=2)")
    return name, {key: _number_or_word(value) for key, _, value in pairs}


def _number_or_word(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text
