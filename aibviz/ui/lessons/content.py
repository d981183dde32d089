"""What a lesson is, and how it is read from TOML. docs/teaching.md describes the format."""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from aibviz.ui.lessons.scenes import SCENES, Texts
from aibviz.ui.lessons.text import names_in, placeholders

_KINDS = {str: "text", int: "a whole number", list: "a list", dict: "a table"}


@dataclass(frozen=True)
class Option:
    text: str
    feedback: str
    when: str  # the claim that would make it the right answer, if one is given


@dataclass(frozen=True)
class Quantity:
    """A call of the scene's quantity `of`. With `at` it holds still, else it follows the reader."""

    of: str
    arguments: Mapping[str, Any]
    at: Texts | None


@dataclass(frozen=True, eq=False)
class Step:
    place: str  # file and step, for messages
    title: str
    question: str
    options: tuple[Option, ...]
    answer: Option
    task: str
    explanation: str
    claims: tuple[str, ...]
    scene: str
    setting: Texts
    controls: Mapping[str, list[Any]]  # each with its range or options; empty for the page's own
    charts: tuple[str, ...]
    numbers: Mapping[str, Quantity]


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[Step, ...]


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Put `place` before the message of a ValueError."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from error


def parse_lesson(source: bytes, file: str) -> Lesson:
    with blaming(file):
        lesson = _table(tomllib.loads(source.decode("utf-8-sig")), {"title": str, "step": list})
    steps = (_step(it, f"{file}, step {i}") for i, it in enumerate(lesson["step"], start=1))
    return Lesson(lesson["title"], tuple(steps))


def _step(table: Any, place: str) -> Step:
    texts = dict.fromkeys(("title", "question", "task", "explanation", "scene"), str)
    required = texts | {"options": list, "answer": int, "controls": dict, "charts": list}
    with blaming(place):
        given = _table(table, required, {"setting": dict, "numbers": dict, "claims": list})
        options = tuple(
            Option(**_table(it, {"text": str, "feedback": str}, {"when": str}))
            for it in given["options"]
        )
        if not 1 <= given["answer"] <= len(options):
            raise ValueError(f"“answer” must be from 1 to {len(options)}")
        if given["scene"] not in SCENES:
            raise ValueError(f"“scene” must be one of {', '.join(SCENES)}")
        step = Step(
            place=place,
            options=options,
            answer=options[given["answer"] - 1],
            claims=tuple(map(str, given["claims"])),
            setting=_texts(given["setting"]),
            controls=_table(given["controls"], {}, dict.fromkeys(given["controls"], list)),
            charts=tuple(map(str, given["charts"])),
            numbers={name: _quantity(name, it) for name, it in given["numbers"].items()},
            **{key: given[key] for key in texts},
        )
        _check_names(step)
    return step


def _quantity(name: str, table: Any) -> Quantity:
    with blaming(f"number “{name}”"):
        keys = table if isinstance(table, dict) else {}
        arguments = {key: keys[key] for key in keys if key not in ("of", "at")}
        given = _table(table, {"of": str}, dict.fromkeys(arguments, object) | {"at": dict})
    return Quantity(given["of"], arguments, _texts(given["at"]) if "at" in keys else None)


def _check_names(step: Step) -> None:
    early = [step.title, step.question, step.task, *(it.text for it in step.options)]
    if any(map(placeholders, early)):
        raise ValueError("computed numbers belong in the explanation and the feedback")
    texts = [step.explanation, *(option.feedback for option in step.options)]
    claims = [*step.claims, *(option.when for option in step.options if option.when)]
    used = set().union(*map(placeholders, texts), *map(names_in, claims))
    if missing := used - {*step.numbers, *step.controls}:
        raise ValueError(f"“{min(missing)}” is not among the step’s numbers or controls")


def _table(
    table: Any, required: Mapping[str, type], optional: Mapping[str, type] | None = None
) -> dict[str, Any]:
    """The table once its keys and their types are checked. Optional keys default to empty."""
    kinds = {**required, **(optional or {})}
    if not isinstance(table, dict):
        raise ValueError(f"expected a table with {', '.join(required)}, not “{table}”")
    for key, value in table.items():
        if key not in kinds:
            raise ValueError(f"“{key}” is not one of {', '.join(kinds)}")
        if not isinstance(value, kinds[key]):
            raise ValueError(f"“{key}” must be {_KINDS[kinds[key]]}")
    if missing := [key for key in required if not table.get(key)]:
        raise ValueError(f"“{missing[0]}” is missing or empty")
    return {key: table.get(key, kind()) for key, kind in kinds.items()}


def _texts(table: Mapping[str, Any]) -> dict[str, str]:
    return {name: str(value) for name, value in table.items()}
