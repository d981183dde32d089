"""The views of a board: what each is called, and the row of buttons that chooses among them."""

from collections.abc import Mapping
from dataclasses import dataclass

from aibviz.ui.shared.boards import Button
from aibviz.ui.shared.settings import Choice

_NAME = "view"


@dataclass(frozen=True)
class BoardView:
    """A page adds the fields that draw it."""

    title: str
    lead: str  # one sentence that says what to look at


def view_setting(views: Mapping[str, BoardView]) -> Choice:
    """The board opens on the first."""
    titles = {name: view.title for name, view in views.items()}
    return Choice(_NAME, "The view", next(iter(views)), "Which charts to show.", titles)


def view_buttons(
    views: Mapping[str, BoardView], current: str, leaving: Mapping[str, None] | None = None
) -> list[Button]:
    """`leaving` is the patch that goes with a move to another view."""
    return [
        Button(
            label=view.title,
            help=view.lead,
            patch={} if name == current else {**(leaving or {}), _NAME: name},
            pressed=name == current,
        )
        for name, view in views.items()
    ]
