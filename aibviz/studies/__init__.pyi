from . import cluster as cluster
from . import runner as runner
from . import validation as validation
