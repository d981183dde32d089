"""The request that the page opens on."""

from aibviz.ui.your_data.sources import EXAMPLES, OPENING
from aibviz.ui.your_data.stages import AnalysisRequest

EXAMPLE = AnalysisRequest.opening(EXAMPLES[OPENING])
