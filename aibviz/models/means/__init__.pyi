from . import asking as asking
from .fitting import fit_means as fit_means
from .fitting import means_model as means_model
from .fitting import stream_means as stream_means
from .integrating import integrate_means as integrate_means
