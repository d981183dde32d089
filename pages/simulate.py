"""Simulate: what each prior does on one data set whose truth is known."""

from aibviz.ui.shared.address import open_page
from aibviz.ui.shared.frame import show_frame
from aibviz.ui.simulate.controls import PAGE, SETTINGS

open_page(__file__, SETTINGS)
show_frame(PAGE)
