"""Priors: what a, b, M, N and τ do to the prior and to the estimate."""

from aibviz.ui.priors.board import prior_board
from aibviz.ui.priors.notes import (
    METHOD,
    curves_code,
    curves_table,
    show_cards,
    show_model_code,
)
from aibviz.ui.priors.selection import read_selection
from aibviz.ui.shared.boards import show_board
from aibviz.ui.shared.controls import open_page
from aibviz.ui.shared.results import show_exports, show_method
from aibviz.ui.shared.settings import Query

open_page("priors")
frame = show_board(prior_board)
selection = read_selection(Query(frame["query"]))

show_cards(selection)
show_method(METHOD)
show_exports("priors", lambda: curves_table(selection), curves_code(selection))
show_model_code(selection)
