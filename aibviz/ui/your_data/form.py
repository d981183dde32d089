"""A model's questions about a table's columns, as widgets."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import streamlit as st

from aibviz.models.roles import Question
from aibviz.ui.shared.controls import count_box
from aibviz.ui.shared.files import Upload
from aibviz.ui.shared.uploads import remembered_widget


@dataclass(frozen=True)
class Widgets:
    """A `Form` whose answers are kept with the file."""

    upload: Upload
    topic: str  # the start of each answer's name

    def choose(self, question: Question, labels: Mapping[Any, str], default: Any) -> Any:
        index = None if default is None else 0  # only an empty box can be emptied
        offer = {"options": list(labels), "format_func": labels.__getitem__, "index": index}
        return self._ask(question, default, st.selectbox, **offer)

    def choose_several(
        self,
        question: Question,
        names: Sequence[str],
        default: Sequence[str] = (),
        placeholder: str | None = None,
    ) -> list[str]:
        offer = {"options": names, "placeholder": placeholder}
        return self._ask(question, list(default), st.multiselect, **offer)

    def confirm(self, question: Question, default: bool) -> bool:
        return self._ask(question, default, st.checkbox)

    def count(self, question: Question) -> int:
        return self._ask(question, 0, count_box) or 0

    def about(self, column: str) -> "Widgets":
        return Widgets(self.upload, f"{self.topic}:{column}")

    def folded(self, title: str) -> AbstractContextManager[Any]:
        return st.expander(title)

    def _ask(self, question: Question, default: Any, widget: Any, **arguments: Any) -> Any:
        name = f"{self.topic}:{question.name}"
        arguments |= {"label": question.label, "help": question.help}
        return remembered_widget(self.upload, name, default, widget, **arguments)
