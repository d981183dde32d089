"""Priors: what a, b, M, N and τ do to the prior and to the estimate."""

from aibviz.ui.priors.board import prior_board
from aibviz.ui.priors.notes import (
    METHOD,
    curves_code,
    curves_table,
    show_cards,
    show_model_code,
)
from aibviz.ui.priors.panels import VIEW, VIEWS
from aibviz.ui.priors.selection import read_selection
from aibviz.ui.shared.boards import show_board
from aibviz.ui.shared.controls import open_page
from aibviz.ui.shared.results import show_exports, show_method
from aibviz.ui.shared.settings import Query

open_page("priors")
frame = show_board(prior_board)
query = Query(frame["query"])
view = VIEWS[query[VIEW]]
selection = read_selection(query)

show_cards(selection)
show_method(METHOD)
show_exports("priors", lambda: curves_table(view, selection), curves_code(view, selection))
show_model_code(selection)
