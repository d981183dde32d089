"""Run each sampler once, so that numba compiles it, or loads it from its cache, before use."""

import numpy as np

import aibviz


def warm_up() -> None:
    y = np.random.default_rng(0).normal(size=(2, 20))
    for prior in ("aib", "hs"):  # with and without learned shapes
        aibviz.fit_means(y, prior, draws=100).sample(10)


if __name__ == "__main__":
    warm_up()
