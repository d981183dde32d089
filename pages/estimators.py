"""Estimators: Bayes rules, penalties and James-Stein, in shape and in risk."""

from aibviz.ui.estimators.board import estimator_board, read_view
from aibviz.ui.shared.address import open_page
from aibviz.ui.shared.boards import show_board, show_board_exports
from aibviz.ui.shared.results import show_method

open_page(__file__)
view, shown = read_view(show_board(estimator_board)["query"])

show_method(view.method)
show_board_exports(shown.code)
