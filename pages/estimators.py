"""Estimators: Bayes rules, penalties and James-Stein, in shape and in risk."""

from aibviz.ui.estimators.board import download_table, estimator_board, read_view
from aibviz.ui.shared.boards import show_board
from aibviz.ui.shared.controls import open_page
from aibviz.ui.shared.results import show_exports, show_method

open_page("estimators")
view, shown = read_view(show_board(estimator_board)["query"])

show_method(view.method)
show_exports("estimators", lambda: download_table(shown), shown.code)
