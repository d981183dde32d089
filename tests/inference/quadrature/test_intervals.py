"""The intervals against a plain sum on grids of its own, with no table, merging or rounding."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special

from aibviz import Scenario
from aibviz.inference.threads import one_blas_thread
from aibviz.studies.methods import parse_method
from aibviz.studies.scenarios import Dataset


def hyperparameters(method):
    """Rows of log tau and any shape, and their log prior."""
    prior = method.rule
    axes = [[0.0] if method.tau else np.arange(-13, 9, 0.4 if prior.learned else 0.1)]
    if prior.learned:
        axes += [np.arange(-4, 3.6, 0.4), np.arange(-8, 10, 0.1 if method.tau else 0.4)]
    points = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, len(axes))
    log_prior = points[:, 0] - np.logaddexp(0, 2 * points[:, 0])
    if prior.learned:
        log_prior += prior.hyperprior.logpdf(points[:, 1:])
    likely = log_prior > log_prior.max() - 18
    return points[likely], log_prior[likely]


@one_blas_thread()
def brute_force(data, method):
    replicates, p = data.y.shape
    prior, x = method.rule, data.mle
    points, log_prior = hyperparameters(method)

    # w = log(prior variance / noise variance); what lies below the nodes is put at zero.
    step = 0.4 if prior.learned else 0.2
    even = np.arange(-18, 42, step)
    w = even + np.exp(even - 30)
    u = w - 2 * points[:, :1] - np.log(replicates)
    density = (
        prior.conditionals(points[:, 1:]).logpdf(u) if prior.learned else prior.mixing_logpdf(u)
    )
    masses = np.exp(np.maximum(density, -200)) * step * (1 + np.exp(even - 30))
    masses = np.column_stack([np.maximum(1 - masses.sum(axis=1), 0), masses[:, w < 50]])
    w = np.append(-60, w[w < 50])
    kept, kappa = special.expit(w), special.expit(-w)

    degrees, scatter = p * (replicates - 1), ((data.y - x) ** 2).sum()
    sigmas = np.sqrt(scatter / degrees) * np.exp(np.linspace(-5, 7, 19) / np.sqrt(2 * degrees))
    se = sigmas[:, None, None] / np.sqrt(replicates)
    likelihoods = np.sqrt(kappa) * np.exp(-kappa * (x[:, None] / se) ** 2 / 2)
    of_sigma = -(degrees + p) * np.log(sigmas) - scatter / (2 * sigmas**2)
    rough = np.log(likelihoods[8] @ masses.T).sum(axis=0) + log_prior
    matters = rough > rough.max() - (14 if prior.learned else np.inf)  # for speed alone
    masses, log_prior = masses[matters], log_prior[matters]
    heights = np.array([np.log(it @ masses.T).sum(axis=0) for it in likelihoods])
    weights = special.softmax(heights + of_sigma[:, None] + log_prior)
    posterior = np.array(
        [
            it * (row / (it @ masses.T) @ masses)
            for it, row in zip(likelihoods, weights, strict=True)
        ]
    )

    ends = []
    for level in (0.025, 0.975):
        theta = x / 2
        for halving in range(16):
            scores = (theta[:, None] - kept * x[:, None]) / (np.sqrt(kept) * se)
            below = (posterior * special.ndtr(scores)).sum(axis=(0, 2))
            theta = theta + np.where(below < level, 8, -8) / 2**halving
        ends.append(theta)
    return np.array(ends)


@pytest.mark.parametrize(
    ("name", "scenario"),
    [
        ("aib", Scenario(1, 5, p=60)),
        ("aib_tau1", Scenario(1, 5)),
        ("hs", Scenario(1, 5)),
        ("hs", Scenario(4, 20, p=10)),
        ("t", Scenario(0, 0, replicates=10)),
        ("de", Scenario(10, 20)),
    ],
)
def test_widths_are_within_one_percent(name, scenario):
    data, method = scenario.simulate(0), parse_method(name)
    ours, exact = data.outcome(method, 0).interval, brute_force(data, method)
    widths = np.ptp(exact, axis=0)
    assert np.ptp(ours, axis=0).mean() == pytest.approx(widths.mean(), rel=0.01)
    assert (np.abs(ours - exact) < 0.04 * widths).all()


@pytest.mark.saved_numbers
@pytest.mark.parametrize("name", ["aib", "aib_tau1", "hs", "de", "spike-slab(weight=0.2)"])
def test_the_last_bit_and_the_order_of_the_data_change_only_last_digits(name):
    """Another processor disturbs the arithmetic in the same two ways."""
    method, rng = parse_method(name), np.random.default_rng(0)
    for scenario in (Scenario(1, 5), Scenario(4, 20), Scenario(10, 50)):
        data = scenario.simulate(rng)
        order = rng.permutation(scenario.p)
        nudged = np.nextafter(data.y, rng.choice([-np.inf, np.inf], data.y.shape))
        other = Dataset(nudged[:, order], data.truth[order], data.se, data.oracle)
        with one_blas_thread():
            first, second = data.outcome(method, 0), other.outcome(method, 0)
        assert_allclose(second.estimate, first.estimate[order], rtol=0, atol=1e-9)
        assert_allclose(second.interval, first.interval[:, order], rtol=0, atol=1e-9)
        assert second.summaries == pytest.approx(first.summaries, rel=1e-9)
