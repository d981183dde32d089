"""The Landscape view: the marginal likelihood of a table's means under every inverted beta."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import streamlit as st

from aibviz import analysis
from aibviz.figures import landscape as figures
from aibviz.ui.shared.charts import show_charts
from aibviz.ui.shared.results import literal
from aibviz.ui.shared.runs import Download, Result
from aibviz.ui.shared.views import View
from aibviz.ui.your_data.analysis import Analysis
from aibviz.ui.your_data.method import landscape_script
from aibviz.ui.your_data.plan import Plan

_METHOD = r"""
Each point is the prior $p(\lambda) \propto \lambda^{b-1} (1 + \lambda)^{-(a+b)}$. Its colour is the
marginal likelihood of the data, with θ, λ and whatever else is learned integrated out by
quadrature. AIB’s posterior is that likelihood times its default hyperprior, under which a and b are
independent standard exponentials.
"""


class LandscapeRequest(Plan):
    @classmethod
    def of(cls, result: Analysis) -> Self:
        """Without the priors, the length and the seed, on which the plane does not depend."""
        plan = result.request
        return cls(plan.source, plan.model, plan.roles, options=plan.options)

    @property
    def run(self) -> str:
        return "By quadrature."

    @property
    def keywords(self) -> dict[str, Any]:
        return dict(self.options)

    def steps(self) -> Iterator[tuple[float, "Plane | None"]]:
        problem = self.problem
        [y] = problem.inputs
        for share, landscape in analysis.stream_landscape(y, **problem.options, **self.keywords):
            yield share, Plane(self, landscape) if landscape else None


@dataclass(frozen=True, eq=False)
class Plane(Result):
    request: LandscapeRequest
    landscape: "analysis.Landscape"

    @property
    def about(self) -> str:
        return self.request.about

    @property
    def stem(self) -> str:
        return self.request.subject_stem

    @property
    def method(self) -> str:
        return f"{self.request.problem.model.method}\n{_METHOD}"

    @property
    def code(self) -> str:
        return landscape_script(self.request)

    @property
    def downloads(self) -> Sequence[Download]:
        return [Download("CSV", "landscape.csv", self.landscape.table, "A row for each a and b.")]


def _draw(result: Plane) -> None:
    landscape = result.landscape
    posterior = landscape.posterior()
    show_charts([figures.landscape_chart(landscape, posterior)], "landscape", columns=1, height=450)
    st.caption(
        literal(" ".join([figures.key(landscape, posterior), *result.request.problem.notes]))
    )


LANDSCAPE = View(
    "landscape",
    "Landscape",
    "Each point is a prior, and the star explains your data best. Is any named prior in the light?",
    _draw,
    lambda result: "landscape" in result.request.problem.model.views,
    needs=LandscapeRequest.of,
)
