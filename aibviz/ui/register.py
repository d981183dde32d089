"""The dashboard's pages. To add one, write pages/NAME.py and list it here."""

from dataclasses import dataclass

from aibviz.ui.estimators.board import estimator_board, estimator_table
from aibviz.ui.lessons.board import lesson_board
from aibviz.ui.priors.board import prior_board
from aibviz.ui.priors.notes import prior_table
from aibviz.ui.shared.boards import Board, BoardTable


@dataclass(frozen=True)
class Page:
    """A page of the menu, and what the server does for it."""

    name: str  # of its script, and in its address
    title: str
    board: Board | None = None
    table: BoardTable | None = None


PAGES = (
    Page("priors", "Priors", prior_board, prior_table),
    Page("estimators", "Estimators", estimator_board, estimator_table),
    Page("simulate", "Simulate"),
    Page("samplers", "Samplers"),
    Page("studies", "Studies"),
    Page("your_data", "Your data"),
    Page("portfolio", "Portfolio"),
    Page("lessons", "Lessons", lesson_board),
)
