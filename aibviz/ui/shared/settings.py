"""The pages' settings, and how they are read from and written to a URL's query.

Nothing here imports Streamlit: pages and the board route validate with the same code.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from aibviz.priors import Prior, parse_prior
from aibviz.settings import Choice, Flag, Integer, Number, Setting, one_of_options

__all__ = [
    "SEPARATOR",
    "Choice",
    "Choices",
    "Flag",
    "Integer",
    "Number",
    "NumberList",
    "OnePrior",
    "PriorList",
    "Query",
    "Setting",
    "encode",
    "refusal",
]

T = TypeVar("T")

SEPARATOR = ";"
MAX_CHARACTERS = 1000


@dataclass(frozen=True)
class Choices(Setting[tuple[str, ...]]):
    """Any number of `options`, which maps each value to its label."""

    options: Mapping[str, str]

    def parse(self, text: str) -> tuple[str, ...]:
        return tuple(one_of_options(self.options, item) for item in _split(text))

    def format(self, value: tuple[str, ...]) -> str:
        return SEPARATOR.join(value)


@dataclass(frozen=True)
class NumberList(Setting[tuple[float, ...]]):
    """Up to `most` different values of `one`, written like `1;4;10`."""

    one: Number
    most: int

    def parse(self, text: str) -> tuple[float, ...]:
        numbers = tuple(dict.fromkeys(map(self.one.parse, _split(text))))
        if len(numbers) > self.most:
            raise ValueError(f"it can hold at most {self.most} numbers")
        return numbers

    def format(self, value: tuple[float, ...]) -> str:
        return SEPARATOR.join(map(self.one.format, value))

    def nearest(self, text: str) -> tuple[float, ...]:
        return _readable(self.one.parse, text)[: self.most] or self.default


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
        return _readable(parse_prior, text)[: self.most] or self.default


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
            self.notes.append(f"{refusal(setting, text, error)} Using {used or 'none'}.")
            return value


def refusal(setting: Setting[Any], text: str, error: ValueError) -> str:
    """The sentence that says why a setting does not take `text`."""
    return f"{setting.label} cannot be “{text[:60]}”: {str(error).rstrip('.')}."


def encode(values: Iterable[tuple[Setting[Any], Any]]) -> dict[str, str]:
    """The query for these values. Defaults are left out, to keep links short."""
    return {
        setting.name: setting.format(value) for setting, value in values if value != setting.default
    }


def _readable(parse: Callable[[str], T], text: str) -> tuple[T, ...]:
    """The items that `parse` takes: one slip should not cost the whole list."""
    items = []
    for item in _split(text):
        with suppress(ValueError):
            items.append(parse(item))
    return tuple(dict.fromkeys(items))


def _split(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, text.split(SEPARATOR))))
