"""Declared settings, and how they are read from and written to a URL's query.

Nothing here imports Streamlit: pages and the board route validate with the same code.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from aibviz.priors import Prior, parse_prior

T = TypeVar("T")

SEPARATOR = ";"
MAX_CHARACTERS = 1000


@dataclass(frozen=True)
class Setting(ABC, Generic[T]):
    """A value that lives in the URL under `name`."""

    name: str
    label: str
    default: T
    help: str

    @abstractmethod
    def parse(self, text: str) -> T:
        """The value that `text` stands for; a ValueError says why there is none."""

    def format(self, value: T) -> str:
        """The text that `parse` turns back into `value`."""
        return str(value)

    def nearest(self, text: str) -> T:
        """The valid value to use in place of text that `parse` refused."""
        return self.default


@dataclass(frozen=True)
class Number(Setting[float]):
    """A number from `low` to `high`; `slider` is the part of that range worth dragging over."""

    low: float
    high: float
    log: bool = False
    slider: tuple[float, float] | None = None
    step: float | None = None

    def parse(self, text: str) -> float:
        value = _to_number(text)
        if not self.low <= value <= self.high:
            raise ValueError(f"it must be a number from {self.low:g} to {self.high:g}")
        return value

    def format(self, value: float) -> str:
        return f"{value:.12g}"

    def nearest(self, text: str) -> float:
        value = _to_number(text)
        return self.default if math.isnan(value) else self.clip(value)

    def clip(self, value: float) -> float:
        """The valid value closest to `value`."""
        return float(min(max(value, self.low), self.high))


@dataclass(frozen=True)
class Integer(Setting[int]):
    """A whole number from `low` to `high`; `slider` and `log` are as for `Number`."""

    low: int
    high: int
    log: bool = False
    slider: tuple[int, int] | None = None
    step: int = 1

    def parse(self, text: str) -> int:
        value = _to_number(text)
        if not (self.low <= value <= self.high and value.is_integer()):
            raise ValueError(f"it must be a whole number from {self.low:,} to {self.high:,}")
        return int(value)

    def nearest(self, text: str) -> int:
        value = _to_number(text)
        return self.default if math.isnan(value) else round(min(max(value, self.low), self.high))


@dataclass(frozen=True)
class Flag(Setting[bool]):
    """On or off."""

    def parse(self, text: str) -> bool:
        if text not in ("0", "1"):
            raise ValueError("it must be 0 or 1")
        return text == "1"

    def format(self, value: bool) -> str:
        return str(int(value))


@dataclass(frozen=True)
class Choice(Setting[str]):
    """One of `options`, which maps each value to its label."""

    options: Mapping[str, str]

    def parse(self, text: str) -> str:
        return _one_of(self.options, text)


@dataclass(frozen=True)
class Choices(Setting[tuple[str, ...]]):
    """Any number of `options`, which maps each value to its label."""

    options: Mapping[str, str]

    def parse(self, text: str) -> tuple[str, ...]:
        return tuple(_one_of(self.options, item) for item in _split(text))

    def format(self, value: tuple[str, ...]) -> str:
        return SEPARATOR.join(value)


@dataclass(frozen=True)
class OnePrior(Setting[Prior]):
    """A prior, written like `ib(a=0.3,b=2)`."""

    def parse(self, text: str) -> Prior:
        return parse_prior(text)

    def format(self, value: Prior) -> str:
        return value.spec


@dataclass(frozen=True)
class PriorList(Setting[tuple[Prior, ...]]):
    """Up to `most` different priors, written like `hs;ib(a=0.3,b=2)`."""

    most: int = 6

    def parse(self, text: str) -> tuple[Prior, ...]:
        specs = _split(text)
        if len(specs) > self.most:
            raise ValueError(f"it can hold at most {self.most} priors")
        return tuple(dict.fromkeys(map(parse_prior, specs)))

    def format(self, value: tuple[Prior, ...]) -> str:
        return SEPARATOR.join(prior.spec for prior in value)

    def nearest(self, text: str) -> tuple[Prior, ...]:
        """Keep the readable priors: one slip should not cost the whole list."""
        priors: list[Prior] = []
        for spec in _split(text):
            try:
                priors.append(parse_prior(spec))
            except ValueError:
                continue
        return tuple(dict.fromkeys(priors))[: self.most] or self.default


class Query:
    """A URL's query, read as `query[setting]`.

    Reading never fails. A mangled value gives the nearest valid one and adds to `notes`.
    """

    def __init__(self, texts: Mapping[str, str]) -> None:
        self._texts = dict(texts)
        self.notes: list[str] = []

    def __contains__(self, setting: Setting[T]) -> bool:
        return setting.name in self._texts

    def __getitem__(self, setting: Setting[T]) -> T:
        if setting not in self:
            return setting.default
        text = self._texts[setting.name][:MAX_CHARACTERS]
        try:
            return setting.parse(text)
        except ValueError as error:
            value = setting.nearest(text)
            used = self._texts[setting.name] = setting.format(value)
            reason = str(error).rstrip(".")
            self.notes.append(
                f"{setting.label} cannot be “{text[:60]}”: {reason}. Using {used or 'none'}."
            )
            return value


def encode(values: Iterable[tuple[Setting[Any], Any]]) -> dict[str, str]:
    """The query for these values. Defaults are left out, to keep links short."""
    return {
        setting.name: setting.format(value) for setting, value in values if value != setting.default
    }


def _to_number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _one_of(options: Mapping[str, str], text: str) -> str:
    if text not in options:
        raise ValueError(f"it must be one of {', '.join(options)}")
    return text


def _split(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, text.split(SEPARATOR))))
