"""Curves against independent quadrature and closed forms, to a relative error of 1e-6."""

import itertools
from pathlib import Path

import mpmath as mp
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, special, stats

from aibviz import get_prior
from aibviz.priors import parse_prior

CURVES = pd.read_csv(Path(__file__).parents[1] / "reference" / "curves.csv", keep_default_na=False)
METHODS = ["theta_pdf", "marginal_pdf", "posterior_mean", "posterior_sd"]
SHAPES, TAUS = [0.01, 0.7, 50], [0.001, 1, 1000]


@pytest.mark.parametrize("method", METHODS)
def test_reference_curves(method):
    for (name, values), rows in CURVES.groupby(["prior", "parameters"]):
        prior = parse_prior(f"{name}({values.replace(' ', ',')})")
        assert_allclose(getattr(prior, method)(rows.x, rows.tau), rows[method], rtol=1e-7)


@pytest.mark.parametrize(("a", "b", "tau"), list(itertools.product(SHAPES, SHAPES, TAUS)))
def test_inverted_beta_density_is_a_confluent_hypergeometric(a, b, tau):
    theta = [1e-30, 1e-3, 0.7, 12, 1e4]
    exact = [
        mp.log(mp.gamma(a + 0.5) * mp.hyperu(a + 0.5, 1.5 - b, mp.mpf(x / tau) ** 2 / 2))
        - mp.log(mp.beta(a, b) * mp.sqrt(2 * mp.pi) * tau)
        for x in theta
    ]
    ours = get_prior("ib", a=a, b=b).theta_logpdf(theta, tau)
    assert_allclose(ours, np.array(exact, dtype=float), rtol=0, atol=1e-7)


@pytest.mark.parametrize(("a", "b"), list(itertools.product(SHAPES, SHAPES)))
def test_inverted_beta_posterior_at_tau_one_is_a_kummer_function(a, b):
    prior = get_prior("ib", a=a, b=b)
    for y in [0, 0.3, 4, 15, 300, 1e4]:
        with mp.workdps(40):
            m = [
                mp.beta(k, b) * mp.hyp1f1(k, k + b, -(mp.mpf(y) ** 2) / 2)
                for k in (mp.mpf(a) + 0.5 + i for i in range(3))
            ]
            kappa, square = m[1] / m[0], m[2] / m[0]
            log_marginal = mp.log(m[0] / mp.beta(a, b) / mp.sqrt(2 * mp.pi))
            sd = mp.sqrt(1 - kappa + y * y * (square - kappa**2))
        assert prior.marginal_logpdf(y) == pytest.approx(float(log_marginal), abs=1e-7)
        assert prior.posterior_mean(y) == pytest.approx(float(y * (1 - kappa)), rel=1e-7)
        assert prior.posterior_sd(y) == pytest.approx(float(sd), rel=1e-7)


@pytest.mark.parametrize(("a", "b", "tau"), list(itertools.product(SHAPES, SHAPES, [0.001, 1000])))
def test_inverted_beta_posterior_matches_a_dense_plain_sum(a, b, tau):
    step, start = 0.02, -70.0
    u = start + step * (np.arange(10_000) + 0.5)
    log_mass = b * u - (a + b) * np.logaddexp(0, u) - special.betaln(a, b) + np.log(step)
    rest = log_mass[0] - np.log(np.expm1(b * step))  # the geometric tail below the grid
    log_mass, v = np.append(rest, log_mass), np.append(0, tau**2 * np.exp(u))
    y = np.array([0.1, 3, 8, 20, 38, 42, 50, 1e4])
    terms = log_mass + stats.norm.logpdf(y[:, None], scale=np.sqrt(1 + v))
    weights, kept = special.softmax(terms, axis=1), v / (1 + v)
    mean = weights @ kept
    variance = mean + y**2 * (weights * (kept - mean[:, None]) ** 2).sum(axis=1)
    prior = get_prior("ib", a=a, b=b)
    assert_allclose(prior.marginal_logpdf(y, tau), special.logsumexp(terms, 1), rtol=0, atol=1e-7)
    assert_allclose(prior.posterior_mean(y, tau), y * mean, rtol=1e-7)
    assert_allclose(prior.posterior_sd(y, tau), np.sqrt(variance), rtol=1e-7)


@pytest.mark.parametrize("tau", [0.001, 0.03, 1, 1000])
def test_laplace_posterior_has_its_closed_form(tau):
    prior = get_prior("de", rate=0.5)

    def log_marginal(y):
        c = 1 / mp.mpf(tau)
        sides = mp.exp(-c * y) * mp.ncdf(y - c) + mp.exp(c * y) * mp.ncdf(-y - c)
        return mp.log(c / 2 * sides) + c * c / 2

    for y in [0.5, 5, 33, 995, 1003, 1e4]:
        with mp.workdps(50):
            exact, slope, bend = (float(d) for d in mp.diffs(log_marginal, mp.mpf(y), 2))
        assert prior.marginal_logpdf(y, tau) == pytest.approx(exact, abs=1e-7)
        assert prior.posterior_mean(y, tau) == pytest.approx(y + slope, rel=1e-7)
        assert prior.posterior_sd(y, tau) == pytest.approx(np.sqrt(1 + bend), rel=1e-7)


@pytest.mark.parametrize("shape", SHAPES)
def test_normal_gamma_density_is_a_bessel_function(shape):
    theta, rate, order = np.array([0.01, 1, 30, 1e4]), 3.0, shape - 0.5
    x = np.sqrt(2 * rate) * theta
    exact = (
        shape * np.log(rate) - special.gammaln(shape) + 0.5 * np.log(2 / np.pi)
        + order * np.log(x / (2 * rate)) + np.log(special.kve(order, x)) - x
    )  # fmt: skip
    ours = get_prior("ng", shape=shape, rate=rate).theta_logpdf(theta)
    assert_allclose(ours, exact, rtol=0, atol=1e-7)


@pytest.mark.parametrize(("a", "b"), [*itertools.product(SHAPES, SHAPES), (1, 1), (2, 1)])
def test_kappa_is_beta_at_tau_one(a, b):
    kappa, prior = np.array([0, 1e-9, 0.05, 0.5, 0.95, 1]), get_prior("ib", a=a, b=b)
    assert_allclose(prior.kappa_logpdf(kappa), stats.beta.logpdf(kappa, a, b), rtol=0, atol=1e-8)
    assert_allclose(prior.kappa_cdf(kappa), stats.beta.cdf(kappa, a, b), atol=1e-8)


def test_density_at_zero_is_finite_exactly_when_b_exceeds_one_half():
    assert get_prior("hs").theta_pdf(0) == np.inf
    for b in (0.501, 1, 30):
        exact = special.beta(2.5, b - 0.5) / special.beta(2, b) / np.sqrt(2 * np.pi)
        assert get_prior("ib", a=2, b=b).theta_pdf(0) == pytest.approx(exact, rel=1e-7)


@pytest.mark.parametrize("u", [-3000.0, -8.0, 0.3, 25.0])
def test_aib_integrates_M_and_N_out(u):
    log_M, logit_N = np.meshgrid(np.arange(-25, 4.5, 0.1), np.arange(-30, 30, 0.1))
    M, N = np.exp(log_M), special.expit(logit_N)
    a, b = M * N, M * special.expit(-logit_N)
    hyper = stats.gamma.pdf(M, 3, scale=0.5) * stats.beta.pdf(N, 1, 2) * N * b * 0.01
    density = np.exp(b * u - M * np.logaddexp(0, u) - special.betaln(a, b))
    ours = get_prior("aib", M_shape=3, M_rate=2, N_beta=2).mixing_logpdf(np.array(u))
    assert np.exp(ours) == pytest.approx((hyper * density).sum(), rel=1e-7, abs=0)


THETA = np.array([1e-3, 0.4, 3, 50, 1e4])


@pytest.mark.parametrize("df", [0.05, 1, 30])
def test_student_density(df):
    assert_allclose(get_prior("t", df=df).theta_logpdf(THETA), stats.t.logpdf(THETA, df), atol=1e-7)


@pytest.mark.parametrize("a", [0.01, 0.5, 1])
def test_dirichlet_laplace_density_is_a_bessel_function(a):
    x = np.sqrt(2 * THETA)
    exact = np.log(THETA ** ((a - 1) / 2) * special.kve(1 - a, x) / 2 ** ((1 + a) / 2)) - x
    ours = get_prior("dl", a=a).theta_logpdf(THETA)
    assert_allclose(ours, exact - special.gammaln(a), atol=1e-6, rtol=0)


def test_hypergeometric_inverted_beta_has_its_special_cases():
    kappa = np.array([0.01, 0.4, 0.9])
    exact = stats.beta.pdf(kappa, 2, 0.3) * np.exp(-5 * kappa) / special.hyp1f1(2, 2.3, -5)
    assert_allclose(get_prior("hib", a=2, b=0.3, s=5).kappa_pdf(kappa), exact, rtol=1e-7)
    scaled_horseshoe = get_prior("hs").theta_pdf(THETA, tau=1 / 4)
    assert_allclose(get_prior("hib", delta=4).theta_pdf(THETA), scaled_horseshoe, rtol=1e-7)


@pytest.mark.parametrize(
    ("slab", "law"),
    [
        ("normal", stats.norm(0, 3)),
        ("laplace", stats.laplace(0, 3)),
        ("uniform", stats.uniform(-3, 6)),
    ],
)
def test_spike_and_slab_matches_direct_integration(slab, law):
    prior = get_prior("spike-slab", slab=slab)
    assert_allclose(prior.theta_pdf(THETA[:2]), 0.2 * law.pdf(THETA[:2]), rtol=1e-7)
    for y in (-1.0, 2.9, 7.0):
        m0, m1 = (
            0.2
            * integrate.quad(
                lambda t, y=y, k=k: t**k * law.pdf(t) * stats.norm.pdf(y - t),
                -20,
                20,
                points=[-3, 0, 3],
                epsabs=0,
            )[0]
            for k in (0, 1)
        )
        marginal = m0 + 0.8 * stats.norm.pdf(y)
        assert prior.marginal_pdf(y) == pytest.approx(marginal, rel=1e-7)
        assert prior.posterior_mean(y) == pytest.approx(m1 / marginal, rel=1e-7)
        assert prior.inclusion_probability(y) == pytest.approx(m0 / marginal, rel=1e-7)
    assert prior.posterior_median(1.0) == 0


def test_normal_posterior_is_linear():
    assert_allclose(get_prior("normal").posterior_mean(THETA, tau=2), 0.8 * THETA)
    assert get_prior("normal").posterior_atoms(3.0, tau=2) == (pytest.approx((0.2, 1.0)),)


def test_two_aib_coefficients_are_dependent_with_the_right_margins():
    prior, log_theta = (
        get_prior("aib", M_shape=20, M_rate=2, N_alpha=9, N_beta=9),
        np.arange(-14, 9, 0.1),
    )
    joint = np.exp(prior.joint_logpdf([0.5, 9], np.exp(log_theta)))
    assert_allclose(0.2 * joint @ np.exp(log_theta), prior.theta_pdf([0.5, 9]), rtol=0.01)
    assert prior.joint_logpdf([9], [9]) > 2 * prior.theta_logpdf(9) + 0.5
