"""The coefficients of a fit whose chains carry them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from aibviz.arrays import Array, Indices
from aibviz.models.fit import Statistic

_BLOCK_NUMBERS = 1_000_000


@dataclass(frozen=True)
class Stored:
    theta: Array  # (chains, draws, p), in the user's units
    log_lambda: Array
    kappa_at: Callable[[Indices, Indices], Array]  # n chains and n draws -> (n, p)

    in_chain = True
    keys = ("theta", "kappa", "log_lambda")

    def draws(self, key: str) -> Array:
        if key != "kappa":
            return self.theta if key == "theta" else self.log_lambda
        chains, draws = np.indices(self.theta.shape[:2]).reshape(2, -1)
        return self.kappa_at(chains, draws).reshape(self.theta.shape)

    def sample(self, which: Indices) -> dict[str, Array]:
        at = np.divmod(which, self.theta.shape[1])
        return {
            "theta": self.theta[at],
            "kappa": self.kappa_at(*at),
            "log_lambda": self.log_lambda[at],
        }

    def describe(self, key: str, statistic: Statistic) -> Array:
        draws = np.moveaxis(self.draws(key), -1, 0)
        blocks = np.array_split(draws, min(len(draws), 1 + draws.size // _BLOCK_NUMBERS))
        return np.vstack([statistic(np.ascontiguousarray(block)) for block in blocks])

    def moments(self) -> tuple[Array, Array]:
        return self.theta.mean(axis=(0, 1)), self.theta.std(axis=(0, 1))
