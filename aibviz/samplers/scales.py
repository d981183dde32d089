"""One update of lambda, tau and the prior's shape, for any form of `Evidence`.

Tau and the shape are pinned by p local variances, most of which the data say nothing about. So
they move with the small variances carried along at their prior quantiles, and the large ones held
still. Where small ends is tuned during the warm-up.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from aibviz.arrays import Array
from aibviz.samplers.blas import add_multiple, assign
from aibviz.samplers.evidence import Evidence, Factor, evaluate, refresh
from aibviz.samplers.jit import kernel
from aibviz.samplers.law import cdf, logpdf, quantile, set_shape
from aibviz.samplers.sweep import sweep

THRESHOLD, LOG_STEP = range(2)


class Scales(NamedTuple):
    """A chain's state, changed in place."""

    hyper: Array  # log tau, log M, logit N
    u: Array  # log lambda
    v: Array  # tau^2 lambda
    law: Array
    tuned: Array  # THRESHOLD in log v, and the LOG_STEP of the move that scales them all
    steps: Array  # (3, 3): turns standard normals into a step of `hyper`; a fixed one's row is 0
    hyperprior: Array  # log tau_scale; then M_shape, M_rate, N_alpha, N_beta, if adaptive


@kernel
def update_scales(
    rng: Generator,
    evidence: Evidence,
    state: Scales,
    factor: Factor,
    spare: Factor,
    sigma: float,
    gain: float,
) -> tuple[Factor, Factor]:
    """The first factor returned describes the new state; if WIDE, `factor` must the old one.

    `gain` is how fast the moves are tuned: 0 after the warm-up.
    """
    sweep(rng, evidence, factor, state.law, 2 * state.hyper[0], sigma, state.u, state.v)
    loglik = evaluate(evidence, state.v, factor, factor.grams, 1.0)
    moves = 2 if state.steps[1, 1] or len(factor.grams) else 3
    for move in range(moves if state.steps[0, 0] or state.steps[1, 1] else 0):
        threshold = state.tuned[THRESHOLD] + 1.2 * (move - (moves - 1) / 2)
        hyper, law = _wander(rng, state, threshold)
        u, v = state.u.copy(), state.v.copy()
        proposed = (
            refresh(evidence, v, spare) if _carry(state, threshold, hyper, law, u, v) else -np.inf
        )
        accepted = proposed + rng.standard_exponential() > loglik
        state.tuned[THRESHOLD] += gain * (accepted - 0.7)
        if accepted:
            factor, spare, loglik = spare, factor, proposed
            assign(state.hyper, hyper)
            if state.steps[1, 1]:
                assign(state.law.reshape(-1), law.reshape(-1))
            assign(state.u, u)
            assign(state.v, v)

    # Scale every variance alike: by tau or, if that is fixed, by lambda. As sigma is integrated
    # out, this follows the ridge along which sigma^2 x v is constant.
    for _ in range((2 if len(factor.grams) else 1) if state.steps[0, 0] or evidence.degrees else 0):
        hyper, jump = state.hyper.copy(), math.exp(state.tuned[LOG_STEP]) * rng.standard_normal()
        scale, shift = math.exp(2 * jump), 0.0 if state.steps[0, 0] else 2 * jump
        hyper[0] += jump - shift / 2
        proposed = evaluate(evidence, state.v, spare, factor.grams, scale)
        odds = _log_prior(hyper, state.hyperprior) - _log_prior(state.hyper, state.hyperprior)
        for j in range(len(state.u) if shift else 0):
            odds += logpdf(state.law, state.u[j] + shift) - logpdf(state.law, state.u[j])
        accepted = proposed + odds + rng.standard_exponential() > loglik
        state.tuned[LOG_STEP] += gain * (accepted - 0.4)
        if accepted:
            add_multiple(factor.grams.reshape(-1), scale - 1, factor.grams.reshape(-1))
            factor, spare = (
                Factor(factor.grams, spare.triangle, spare.solved, spare.residual),
                Factor(spare.grams, factor.triangle, factor.solved, factor.residual),
            )
            state.hyper[0], loglik = hyper[0], proposed
            for j in range(len(state.v)):
                state.u[j] += shift
                state.v[j] *= scale
    return factor, spare


@kernel
def _wander(rng: Generator, state: Scales, threshold: float) -> tuple[Array, Array]:
    """A reversible walk on the hyperparameters, given only the large variances and their number."""
    adaptive = len(state.hyperprior) > 1
    large, count = np.empty(len(state.u)), 0
    for u in state.u:
        large[count] = u + 2 * state.hyper[0]
        count += large[count] >= threshold
    hyper, new = state.hyper.copy(), state.hyper.copy()
    law, trial = (state.law.copy(), state.law.copy()) if adaptive else (state.law, state.law)
    current = -np.inf
    for step in range(21 if adaptive else 12):  # the first only scores where the walk begins
        length = math.exp(0.5 - 2.2 * rng.random()) if step else 0.0
        new[0], new[1], new[2] = hyper[0], hyper[1], hyper[2]
        for k in range(3 if adaptive else 1):
            move = length * rng.standard_normal()
            for i in range(k, 3):
                new[i] += move * state.steps[i, k]
        proposed = _log_prior(new, state.hyperprior)
        if proposed == -np.inf:
            continue
        if adaptive:
            set_shape(trial, new[1], new[2])
        if count < len(large):
            proposed += (len(large) - count) * math.log(cdf(trial, threshold - 2 * new[0]))
        for j in range(count):
            proposed += logpdf(trial, large[j] - 2 * new[0])
        if proposed + rng.standard_exponential() > current:
            hyper, new, law, trial, current = new, hyper, trial, law, proposed
    return hyper, law


@kernel
def _carry(state: Scales, threshold: float, hyper: Array, law: Array, u: Array, v: Array) -> bool:
    """Move u and v to the new hyperparameters; False where rounding would make that one-way."""
    before, after = 2 * state.hyper[0], 2 * hyper[0]
    ratio = cdf(law, threshold - after) / cdf(state.law, threshold - before)
    for j in range(len(u)):
        if u[j] + before >= threshold:
            u[j] += before - after
            continue
        level = cdf(state.law, u[j])
        if not (1e-200 < level < 1 - 1e-12 and 1e-200 < level * ratio < 1 - 1e-12):
            return False
        u[j] = quantile(law, level * ratio)
        v[j] = math.exp(u[j] + after)
    return True


@kernel
def _log_prior(hyper: Array, hyperprior: Array) -> float:
    if max(abs(hyper[0]) / 10, abs(hyper[1]), abs(hyper[2])) > 25:
        return -np.inf
    relative = hyper[0] - hyperprior[0]
    result = relative - math.log(1 + math.exp(2 * relative))
    if len(hyperprior) > 1:
        result += hyperprior[1] * hyper[1] - hyperprior[2] * math.exp(hyper[1])
        result += hyperprior[3] * hyper[2]
        result -= (hyperprior[3] + hyperprior[4]) * math.log(1 + math.exp(hyper[2]))
    return result
