import numpy as np

from betahat.evaluation.standalone import gains
from tests.evaluation.reference import arguments, close, each_case


@each_case
def test_deciles_match_r(case):
    table = gains(**arguments(case)).table
    n, events = (np.array(case["deciles"][name][::-1]) for name in ("n", "events"))
    assert (table["n"].to_list(), table["events"].to_list()) == (list(n), list(events))
    assert table["ks"].max() <= case["ks"] + 1e-12


def test_a_table_worked_by_hand():
    table = gains(observed=[0, 0, 0, 1, 0, 1, 1, 1], predicted=[1, 1, 1, 1, 5, 6, 7, 8], groups=4).table
    assert table.select("group", "n", "events").rows() == [(1, 2, 2), (2, 2, 1), (3, 4, 1)]
    assert table["capture"].to_list() == [0.5, 0.25, 0.25]
    assert table["lift"].to_list() == [2, 1, 0.5]
    assert table["cumulative_share"].to_list() == [0.25, 0.5, 1]
    assert table["cumulative_capture"].to_list() == [0.5, 0.75, 1]
    assert table["cumulative_lift"].to_list() == close([2, 1.5, 1])
    assert table["ks"].to_list() == [0.5, 0.5, 0]
