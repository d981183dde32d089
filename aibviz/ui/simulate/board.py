"""The board of the Simulate page. It loads numba and pandas only once it is asked for a frame."""

from collections.abc import Mapping

from aibviz.ui import simulate
from aibviz.ui.shared.boards import Frame


def simulate_board(texts: Mapping[str, str]) -> Frame:
    return simulate.live.live_frame(texts)
