import pandas as pd

from aibviz.data.export import to_csv


def test_csv_holds_no_formula_and_keeps_negative_numbers():
    table = pd.DataFrame({"=head": [-1.5], "note": ["@cell"]}, pd.Index(["+row"], name="name"))
    assert to_csv(table).decode().splitlines() == ["name,'=head,note", "'+row,-1.5,'@cell"]


def test_the_index_may_share_its_name_with_a_column():
    table = pd.DataFrame({"mean": [2]}, pd.Index(["a"], name="mean"))
    assert to_csv(table).decode().splitlines() == ["mean,mean", "a,2"]
