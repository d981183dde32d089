"""Your data: what the priors say about a real table, built in or the viewer's own."""

from aibviz.ui.shared.address import open_page
from aibviz.ui.shared.frame import show_frame
from aibviz.ui.your_data.page import PAGE, SETTINGS

open_page(__file__, SETTINGS)
show_frame(PAGE)
