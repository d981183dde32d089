"""Priors: what a, b, M, N and τ do to the prior and to the estimate."""

from aibviz.ui.priors.board import prior_board
from aibviz.ui.priors.notes import METHOD, curves_code, show_cards, show_model_code
from aibviz.ui.priors.panels import VIEW, VIEWS
from aibviz.ui.priors.selection import read_selection
from aibviz.ui.shared.address import open_page
from aibviz.ui.shared.boards import show_board, show_board_exports
from aibviz.ui.shared.results import show_method
from aibviz.ui.shared.settings import Query

open_page(__file__)
frame = show_board(prior_board)
query = Query(frame["query"])
view = VIEWS[query[VIEW]]
selection = read_selection(query)

show_cards(selection)
show_method(METHOD)
show_board_exports(curves_code(view, selection))
show_model_code(selection)
