"""Lessons: predict, move one thing, and read what happened."""

from aibviz.ui.lessons.board import read_place
from aibviz.ui.lessons.reader import show_navigation, show_step
from aibviz.ui.lessons.shelf import read_shelf
from aibviz.ui.shared.address import current_query, open_page
from aibviz.ui.shared.results import show_notes, showing_errors
from aibviz.ui.shared.settings import Query

open_page(__file__)
shelf = read_shelf()
place = read_place(Query(current_query()), shelf)

show_navigation(place, shelf)
with showing_errors():
    show_step(place.step)
show_notes(shelf.faults)
