"""The two notations of a lesson: `{name:.2f}` in its text, and claims such as `a < 2 * b`.

Both are matched, never evaluated, so a lesson cannot run code.
"""

import math
import operator
import re
from collections.abc import Callable, Mapping

_NAME = r"[A-Za-z][\w.]*"
_NUMBER = r"-?\d+(?:\.\d+)?"
# The colon tells a placeholder from the braces of a formula.
_PLACEHOLDER = re.compile(rf"\{{({_NAME}):([^{{}}]*)\}}")
_FORMAT = re.compile(r"\+?z?,?(\.\d)?[efg%]")
_TERM = re.compile(rf"({_NUMBER})|(?:({_NUMBER}) *\* *)?({_NAME})")
_RELATIONS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    ">": operator.gt,
    "=": lambda left, right: math.isclose(left, right, rel_tol=1e-3),
}


def placeholders(text: str) -> set[str]:
    """The names of the numbers in a text."""
    found = _PLACEHOLDER.findall(text)
    for name, shape in found:
        if not _FORMAT.fullmatch(shape):
            raise ValueError(f"“{name}” needs a format such as .2f, .0% or g, not “{shape}”")
    return {name for name, _ in found}


def fill(text: str, numbers: Mapping[str, float]) -> str:
    """The text with its numbers in bold."""
    return _PLACEHOLDER.sub(
        lambda match: f"**{numbers[match[1]]:{match[2]}}**".replace("-", "−"), text
    )


def names_in(claim: str) -> set[str]:
    return {name for _, name in _terms(claim) if name}


def holds(claim: str, numbers: Mapping[str, float]) -> bool:
    values = [factor * (numbers[name] if name else 1) for factor, name in _terms(claim)]
    signs = re.findall("[<>=]", claim)
    return all(_RELATIONS[sign](*values[i : i + 2]) for i, sign in enumerate(signs))


def _terms(claim: str) -> list[tuple[float, str | None]]:
    terms = [_TERM.fullmatch(part.strip()) for part in re.split("[<>=]", claim)]
    if len(terms) < 2 or not all(terms):
        raise ValueError(f"“{claim}” is not a comparison such as “0 < a < 2 * b”")
    return [(float(term[1] or term[2] or 1), term[3]) for term in terms if term]
