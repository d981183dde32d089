import numpy as np
import pandas as pd

from aibviz.data.tables import ReadOptions, read_table
from aibviz.figures import regression as figures
from aibviz.figures.style import prior_style
from aibviz.models.catalogue import MODELS

MEANS = MODELS["means"]


def test_both_tails_are_drawn_about_a_common_mean():
    rates = np.r_[20, 30, np.linspace(49, 51, 36), 70, 80]
    frame = pd.DataFrame({"school": [f"s{k}" for k in range(40)], "rate": rates})
    table = read_table(frame.to_csv(index=False).encode())
    problem = MEANS.pose(table, estimate="rate", se=1.0, target="mean")
    shown = figures.Weighed.of(problem.fit("hs", draws=50, warmup=50), prior_style("hs"))
    chart = figures.coefficients([shown], figures.Coordinates(*MEANS.unshrunk(problem)))
    labels = chart["layout"]["xaxis"]["ticktext"]
    assert labels[:2] == ["s39", "s38"]
    assert labels[-2:] == ["s1", "s0"]


def test_means_keep_their_names_when_one_repeats():
    def names(column, **options):
        rows = "".join(f"{name},{k}.5\n" for k, name in enumerate(column))
        table = read_table(f"school,rate\n{rows}".encode(), ReadOptions(**options))
        return list(MEANS.unshrunk(MEANS.pose(table, estimate="rate", se=1.0)).names)

    schools = ["Ash", "Elm", "Ash", "", "Oak"]
    assert names(schools) == ["Ash", "Elm", "Ash (2)", "row 4", "Oak"]
    assert names(schools, labels="") == [1, 2, 3, 4, 5]
    assert names(["Ash", "Elm"] * 2) == [1, 2, 3, 4]  # groups, not names
