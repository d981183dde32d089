"""Integrals of many posteriors, each known only by its logarithm on one coarse lattice.

More data make a posterior narrower, but its logarithm no rougher. So the logarithm is
interpolated on a window that closes in on the peak, and summed there by the trapezoid rule.
The first axis of every array counts the posteriors, and positions are in steps of the lattice.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from aibviz.arrays import Array, normalise
from aibviz.inference.quadrature.refining import along_each_axis

_ORDER = 10  # points in an interpolation
_DEPTH = 13.0  # a window holds all that is within this of the peak, in log units
_MOST_PASSES = 8
_MOST_NODES = 200_000  # in one window
_MOST_ON_EDGE = 1e-3  # posterior mass
_MOST_UNEVEN = 0.1  # between the masses on odd and even nodes; the error is about its 4th power


class Integrals(NamedTuple):
    logs: Array  # NaN where the lattice does not hold the posterior
    errors: Array  # how far a rougher interpolation moves each
    weights: Array  # on the lattice: they give the posterior mean of any smooth function


def interpolation(positions: Array, size: int, order: int = _ORDER) -> Array:
    """Lagrange's weights on a lattice of this size, along a new last axis."""
    order = min(order, size)
    first = np.clip(np.floor(positions).astype(np.intp) - (order // 2 - 1), 0, size - order)
    offsets = positions - first - (order - 1) / 2
    powers = np.vander(offsets.ravel(), order).reshape(*positions.shape, order)
    weights = np.zeros((*positions.shape, size))
    np.put_along_axis(weights, first[..., None] + np.arange(order), powers @ _basis(order), axis=-1)
    return weights


@cache
def _basis(order: int) -> Array:
    return np.linalg.inv(np.vander(np.arange(order) - (order - 1) / 2))


def integrate(heights: Array, counts: Sequence[int]) -> Integrals:
    """`counts` are the nodes of a window along each axis. They double where they prove too few."""
    nodes, fine = _close_in(heights, counts)
    steps = [it[:, 1] - it[:, 0] for it in nodes if it.shape[1] > 1]
    masses, logs = normalise(fine.reshape(len(fine), -1))
    masses = masses.reshape(fine.shape)
    rough = _at(heights, nodes, _ORDER - 2).reshape(len(fine), -1)
    errors = np.abs(normalise(rough)[1] - logs)
    logs += np.log(steps).sum(axis=0)
    back = [interpolation(it, size).mT for it, size in zip(nodes, heights.shape[1:], strict=True)]
    weights = along_each_axis(back, masses)

    uneven = np.zeros((len(counts), len(logs)), bool)
    for axis, count in enumerate(counts):
        if count > 1:
            margin = masses.sum(axis=_others(axis, masses))
            logs[margin[:, 0] + margin[:, -1] > _MOST_ON_EDGE] = np.nan
            uneven[axis] = np.abs(margin @ (-1.0) ** np.arange(count)) > _MOST_UNEVEN
            uneven[axis] |= nodes[axis][:, 1] - nodes[axis][:, 0] > 1  # coarser than the lattice
    again = uneven.any(axis=0)
    logs[again] = np.nan
    more = np.where(uneven.any(axis=1), 2, 1) * counts
    if again.any() and more.prod() <= _MOST_NODES and more.max() < 2000:
        logs[again], errors[again], weights[again] = integrate(heights[again], more.tolist())
    return Integrals(logs, errors, weights)


def _close_in(heights: Array, counts: Sequence[int]) -> tuple[list[Array], Array]:
    """Each axis's nodes, once no window shrinks by much, and the heights at them."""
    nodes: list[Array] = [
        np.tile(np.arange(float(n)), (len(heights), 1)) for n in heights.shape[1:]
    ]
    fine = heights
    for done in range(_MOST_PASSES):
        windows = _windows(nodes, fine, counts)
        pairs = zip(windows, nodes, strict=True)
        if done and all((np.ptp(new, 1) >= 0.7 * np.ptp(old, 1)).all() for new, old in pairs):
            break
        nodes = windows
        fine = _at(heights, nodes, _ORDER)
    return nodes, fine


def _windows(nodes: list[Array], heights: Array, counts: Sequence[int]) -> list[Array]:
    """Even nodes over all that is high, with one old node to spare on each side."""
    rows = np.arange(len(heights))
    profiles = [heights.max(axis=_others(axis, heights)) for axis in range(len(nodes))]
    # Between nodes, a peak or a ridge may rise by an eighth of its second difference.
    depth = _DEPTH + sum(_bend_at_top(profile) for profile in profiles) / 4
    windows = []
    for old, profile, count in zip(nodes, profiles, counts, strict=True):
        high = profile > (profile.max(axis=1) - depth)[:, None]
        last = old.shape[1] - 1
        start = np.maximum(high.argmax(axis=1) - 1, 0)
        stop = np.minimum(last - high[:, ::-1].argmax(axis=1) + 1, last)
        windows.append(np.linspace(old[rows, start], old[rows, stop], count, axis=1))
    return windows


def _bend_at_top(profile: Array) -> Array:
    if profile.shape[1] < 3:
        return np.zeros(len(profile))
    top = profile[:, 1:-1].argmax(axis=1)
    return np.abs(np.diff(profile, 2)[np.arange(len(profile)), top])


def _at(heights: Array, nodes: list[Array], order: int) -> Array:
    sizes = heights.shape[1:]
    matrices = [interpolation(it, size, order) for it, size in zip(nodes, sizes, strict=True)]
    return along_each_axis(matrices, heights)


def _others(axis: int, values: Array) -> tuple[int, ...]:
    return tuple(other for other in range(1, values.ndim) if other != axis + 1)
