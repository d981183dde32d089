"""Run the opening example, so that numba compiles the sampler, or loads it, before it is needed."""

from aibviz.ui import comparison


def warm_up() -> None:
    for _ in comparison.run(comparison.EXAMPLE):
        pass


if __name__ == "__main__":
    warm_up()
