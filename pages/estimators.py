"""Estimators: Bayes rules, penalties and James-Stein, in shape and in risk."""

from aibviz.ui.boards import show_board
from aibviz.ui.controls import open_page
from aibviz.ui.estimators.board import download_table, estimator_board, read_view
from aibviz.ui.results import show_exports, show_method

open_page("estimators")
view, shown = read_view(show_board(estimator_board)["query"])

show_method(view.method)
show_exports("estimators", lambda: download_table(shown), shown.code)
