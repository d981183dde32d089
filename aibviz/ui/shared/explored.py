"""The prior in hand on the Priors page, which other pages offer too."""

from aibviz.priors import Prior, get_prior
from aibviz.ui.shared.address import remembered
from aibviz.ui.shared.settings import OnePrior, Query

PRIOR = OnePrior("prior", "The prior", get_prior("ib"), "The prior that the sliders move.")


def explored_prior() -> Prior:
    """The prior that this viewer last had on the Priors page."""
    return Query(remembered("priors"))[PRIOR]
