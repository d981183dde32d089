"""The fits behind the Shrinkage view: every method on each scenario's first data set."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from aibviz.inference.threads import one_blas_thread
from aibviz.studies.declaration import simulate
from aibviz.studies.methods import parse_method
from aibviz.ui.shared.runs import Download, Result
from aibviz.ui.studies.runs import METHOD, StudyRequest, StudyResult, saved_result


@dataclass(frozen=True)
class CurvesRequest(StudyRequest):
    @classmethod
    def of(cls, result: StudyResult) -> "CurvesRequest":
        return cls(replace(result.request.study, datasets=1), result.request.seed)

    @property
    def is_example(self) -> bool:
        return self == self.of(saved_result(self.study.name))

    @property
    def fits(self) -> int:
        return len(self.study.scenarios) * len(self.study.methods)

    def steps(self) -> Iterator[tuple[float, "Curves"]]:
        parts = []
        problems = []
        pairs = [
            (scenario, name) for scenario in self.study.scenarios for name in self.study.methods
        ]
        for done, (scenario, name) in enumerate(pairs, start=1):
            data, seed = simulate(scenario, 0, self.seed)
            method = parse_method(name)
            try:
                with one_blas_thread():
                    outcome = data.outcome(method, seed)
            except (ValueError, ArithmeticError) as error:
                problem = f"Failed: {error}"
            else:
                keys = {"signal": scenario.signal, "percent": scenario.percent, "prior": name}
                values = {"truth": data.truth, "observed": data.mle, "estimate": outcome.estimate}
                parts.append(pd.DataFrame(keys | values))
                problem = outcome.problem
            if problem:
                where = f"size {scenario.signal:g}, {scenario.percent:g}%"
                problems.append(f"{method.label} at {where}: {problem}")
            table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
            yield done / self.fits, Curves(self, done, table, tuple(problems))


@dataclass(frozen=True, eq=False)
class Curves(Result):
    """The estimates of the first `done` fits, and what went wrong in them."""

    request: CurvesRequest
    done: int
    table: pd.DataFrame
    problems: tuple[str, ...]

    @property
    def about(self) -> str:
        return self.request.in_words("each scenario’s first data set")

    @property
    def stem(self) -> str:
        return self.request.stem + (" in part" if self.done < self.request.fits else "")

    @property
    def method(self) -> str:
        return METHOD

    @property
    def code(self) -> str:
        imports = (
            "from aibviz.studies.declaration import simulate\n"
            "from aibviz.studies.methods import parse_method\n"
        )
        return self.request.code_opening(imports) + (
            "for scenario in study.scenarios:\n"
            f"    data, seed = simulate(scenario, 0, seed={self.request.seed})\n"
            "    for name in study.methods:\n"
            "        print(name, data.mle, data.outcome(parse_method(name), seed).estimate)\n"
        )

    @property
    def activity(self) -> str:
        return f"{self.done} of {self.request.fits} fits for this view"

    @property
    def warnings(self) -> Sequence[str]:
        return self.problems

    @property
    def downloads(self) -> Sequence[Download]:
        if self.table.empty:
            return ()
        return [Download("CSV", "shrinkage.csv", lambda: self.table, "The points of these charts.")]
