"""The drawn prior: its shape, its handles, and its curves and fits against plain integration."""

import math
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, special, stats

from aibviz import fit_means, get_prior

KAPPAS = np.array([0.02, 0.2, 0.5, 0.8, 0.98])
HANDLES = ["h1", "h2", "h3", "h4", "h5"]
DRAWINGS = {
    "W": (2, 0.7, 1.5, 0.7, 2),
    "bump": (0.05, 0.5, 3, 0.5, 0.05),
    "lopsided": (9, 0.2, 4, 1, 0.3),
    "zigzag": (0.001, 1000, 0.001, 1000, 0.001),
}
drawings = pytest.mark.parametrize("heights", DRAWINGS.values(), ids=DRAWINGS)


def drawn(heights):
    return get_prior("drawn", **dict(zip(HANDLES, heights, strict=True)))


def over_log_lambda(prior, function):
    """QUADPACK's integral against the mixing law, which shares nothing with our quadrature."""

    def integrand(u):
        return math.exp(prior.mixing_logpdf(np.array(u))) * function(u)

    edges = [-150, -20, -5, -2, 0, 2, 5, 20, 150]
    return sum(integrate.quad(integrand, *ends, epsabs=1e-30)[0] for ends in pairwise(edges))


def normal(x, variance):
    return math.exp(-(x**2) / variance / 2) / math.sqrt(2 * math.pi * variance)


@drawings
def test_the_density_passes_through_the_heights_and_has_mass_one(heights):
    prior = drawn(heights)
    density = prior.kappa_pdf(KAPPAS)
    assert_allclose(density / density[0], np.divide(heights, heights[0]), rtol=1e-9)
    assert over_log_lambda(prior, lambda u: 1) == pytest.approx(1, abs=1e-7)


@pytest.mark.parametrize("a", [0.3, 0.5, 1, 3])
def test_the_heights_of_a_symmetric_beta_give_that_beta(a):
    kappa = np.linspace(0.001, 0.999, 50)
    prior = drawn(stats.beta.pdf(KAPPAS, a, a))
    assert_allclose(prior.kappa_pdf(kappa), stats.beta.pdf(kappa, a, a), rtol=1e-7)


def test_the_heights_on_its_card_give_the_horseshoe():
    prior, y = drawn((2, 0.7, 0.56, 0.7, 2)), [0.5, 3, 40]
    assert (prior.tail_index, prior.peak_index) == (0.5, 0.5)
    assert_allclose(prior.posterior_mean(y), get_prior("hs").posterior_mean(y), rtol=1e-8)


@drawings
def test_curves_match_independent_integration(heights):
    prior, tau = drawn(heights), 0.6

    def given(x):
        def variance(u):
            return tau**2 * math.exp(u)

        def likelihood(u):
            return normal(x, 1 + variance(u))

        theta = over_log_lambda(prior, lambda u: normal(x, variance(u)))
        marginal = over_log_lambda(prior, likelihood)
        kappa = over_log_lambda(prior, lambda u: likelihood(u) / (1 + variance(u))) / marginal
        return theta, marginal, (1 - kappa) * x

    x = [0.1, 3, 50]
    ours = [prior.theta_pdf(x, tau), prior.marginal_pdf(x, tau), prior.posterior_mean(x, tau)]
    assert_allclose(np.transpose(ours), list(map(given, x)), rtol=1e-6)


@drawings
def test_the_declared_indices_are_those_of_the_curves(heights):
    prior = drawn(heights)
    [tail] = np.diff(prior.theta_logpdf([1e6, 1e7])) / math.log(10)
    [peak] = np.diff(prior.lambda_logpdf([1e-14, 1e-13])) / math.log(10)
    assert tail == pytest.approx(-1 - 2 * prior.tail_index, abs=1e-5)
    assert peak == pytest.approx(prior.peak_index - 1, abs=1e-5)


def test_each_outer_handle_governs_its_own_end():
    prior = get_prior("drawn")
    heavier, blunter = prior.through("h1", 3), prior.through("h5", 0.3)
    assert heavier.tail_index < 0.5 == heavier.peak_index
    assert blunter.tail_index == 0.5 and not blunter.has_pole


@pytest.mark.parametrize("tau", [0.7, 1, 1.5])
def test_drag_after_drag_ends_under_the_pointer(tau):
    rng, prior = np.random.default_rng(0), get_prior("drawn")
    for name, density in zip(rng.choice(HANDLES, 40), rng.uniform(0.1, 2.5, 40), strict=True):
        prior = prior.through(name, density, tau)
        kappa, _ = prior.handle(name, tau)
        assert prior.kappa_pdf(kappa, tau) == pytest.approx(density, rel=0.01)


def test_raising_handles_in_turn_never_runs_out_of_room():
    prior = get_prior("drawn")
    for name in ["h2", "h4"] * 6:
        prior = prior.through(name, 3.5)
        assert prior.handle(name)[1] == pytest.approx(3.5, rel=0.01)


def test_a_density_out_of_reach_gives_the_nearest_and_a_wrong_request_its_cause():
    prior = get_prior("drawn")
    assert prior.through("h3", 100) == get_prior("drawn", h3=1000)
    with pytest.raises(ValueError, match="handle"):
        prior.through("h6", 1)
    with pytest.raises(ValueError, match="density"):
        prior.through("h1", -1)


@pytest.mark.parametrize("shape", ["bump", "lopsided"])
def test_a_fit_matches_quadrature_over_tau(shape):
    prior = drawn(DRAWINGS[shape])
    y = np.random.default_rng(0).normal(np.repeat([0, 2, 6], [14, 3, 3]))
    log_tau = np.arange(-14, 6, 0.1)[:, None]
    tau = np.exp(log_tau)
    log_prior = log_tau - np.logaddexp(0, 2 * log_tau)
    weights = special.softmax(prior.marginal_logpdf(y, tau).sum(1, keepdims=True) + log_prior)
    exact = [*(weights * prior.posterior_mean(y, tau)).sum(0), (weights * log_tau).sum()]

    table = fit_means(y, prior, se=1).summary()
    assert (np.abs(table["mean"] - exact) < 4 * table.mcse).all()
