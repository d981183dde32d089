"""Make numba compile the samplers, and fit the opening examples, before they are needed."""

from aibviz.models.chains import last
from aibviz.ui import comparison, data_analysis
from aibviz.ui.data_sources import EXAMPLES, OPENING
from aibviz.ui.simulate_models import MODELS


def warm_up() -> None:
    """For the server's own process. The examples come first, since a viewer may be waiting."""
    last(comparison.run(comparison.EXAMPLE))
    last(data_analysis.run(data_analysis.Request.opening(EXAMPLES[OPENING])))
    load_samplers()


def load_samplers() -> None:
    """Compile each model's sampler, or read it from numba's cache."""
    for model in MODELS.values():
        data = model.build(lambda setting: setting.default).simulate()
        for prior in comparison.PUBLISHED_PRIORS:
            last(model.stream(data, prior, draws=10, chains=1)).sample(1)


if __name__ == "__main__":
    last(comparison.run(comparison.EXAMPLE))
    load_samplers()
