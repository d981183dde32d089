"""Make numba compile the samplers, or load them, before they are needed."""

from aibviz.models.chains import last
from aibviz.ui import comparison
from aibviz.ui.simulate_models import MODELS


def warm_up() -> None:
    """The opening example comes first, since a viewer may be waiting for it."""
    last(comparison.run(comparison.EXAMPLE))
    for model in MODELS.values():
        data = model.build(lambda setting: setting.default).simulate()
        for prior in comparison.PUBLISHED_PRIORS:
            last(model.stream(data, prior, draws=10, chains=1)).sample(1)


if __name__ == "__main__":
    warm_up()
