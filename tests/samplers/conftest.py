"""A joint-distribution test, after Geweke (2004), on independent replicates.

Draw the parameters from the prior and data given them: the parameters are then an exact draw from
that posterior. A right sampler leaves them so, and every statistic keeps its mean.
"""

import numpy as np
import pytest
from scipy import stats

from aibviz.priors import laws
from aibviz.samplers.guide import THRESHOLD
from aibviz.samplers.law import set_shape


class Joint:
    def __init__(self):
        self.rng = np.random.default_rng(0)

    def start(self, sampler, largest=1e10):
        """A chain whose scales are a draw from the prior, short of where rounding ends it."""
        chain, prior, rng = sampler.start(self.rng), sampler.prior, self.rng
        state = chain.scales
        self.misguide(chain.guide)
        while True:
            state.hyper[0] = np.log(sampler.tau or sampler.tau_scale * abs(rng.standard_cauchy()))
            if prior.learned:
                state.hyper[1:] = prior.draw_shape(rng, ())
                set_shape(state.law, *state.hyper[1:])
                u = laws.log_inverted_beta_draws(
                    rng, *prior.exponents(state.hyper[1:]), len(state.u)
                )
            else:
                u = prior.draw_log_lambda(rng, len(state.u))
            if u.max() + 2 * state.hyper[0] < np.log(largest):
                state.u[:] = np.where(u == -np.inf, -1e4, u) + 5e-8  # inside an atom's cell
                state.v[:] = np.exp(state.u + 2 * state.hyper[0])
                return chain

    def misguide(self, guide):
        """Whatever a warm-up learns, the posterior must stay the same."""
        guide.sketch[:] = np.exp(self.rng.normal(0, 0.25, guide.sketch.shape).cumsum(axis=1))
        guide.large[0] = self.rng.random(guide.large.shape[1]) ** 4
        guide.tuned[:2, THRESHOLD] = self.rng.uniform(4, 30, 2)
        guide.centre[:] = self.rng.normal(size=3)
        guide.steps[:] = guide.steps @ np.tril(self.rng.uniform(0.5, 2, (3, 3))) @ guide.steps

    @staticmethod
    def of_scales(state):
        w = np.tanh((state.u + 2 * state.hyper[0]) / 4)
        return [*np.tanh(state.hyper / 2), np.tanh(state.u / 4).mean(), w.mean(), (w**2).mean()]

    @staticmethod
    def largest_z(replicate, count):
        """`replicate()` gives bounded statistics before and after some steps."""
        changes = np.array([np.subtract(*replicate()) for _ in range(count)])
        return (np.abs(changes.mean(axis=0)) / (stats.sem(changes) + 1e-6)).max()


@pytest.fixture
def joint():
    return Joint()
