"""What the chain loop asks of a sampler."""

from typing import Any, Protocol

from numpy.random import Generator

from aibviz.arrays import Array


class Sampler(Protocol):
    """A Markov kernel with explicit state. It keeps nothing of a chain itself."""

    @property
    def chunk(self) -> int:
        """Draws to make between looks at the stop button."""

    @property
    def warmup(self) -> int:
        """Draws to discard by default."""

    @property
    def most_draws(self) -> float:
        """How long a chain may run on for, in search of convergence."""

    def start(self, rng: Generator) -> Any: ...

    def advance(
        self, state: Any, rng: Generator, draws: int, tuning: bool
    ) -> tuple[Any, dict[str, Array]]:
        """The next state, and the named draws on the way there."""
