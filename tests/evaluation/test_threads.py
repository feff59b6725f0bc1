import numpy as np
import pytest

import betahat as bh
from betahat.evaluation import scores


@pytest.mark.parametrize("threads", [1, 3])
def test_evaluation_keeps_to_the_threads_of_the_fit(monkeypatch, threads):
    asked, real = set(), scores.map_reduce

    def spy(task, merge, items, count):
        asked.add(count)
        return real(task, merge, items, count)

    monkeypatch.setattr(scores, "_ROWS_WORTH_A_THREAD", 0)
    monkeypatch.setattr(scores, "map_reduce", spy)
    model = bh.logit("y ~ x", bh.datasets.load("homes"), threads=threads)
    assert np.isfinite([model.calibration().slope, model.roc().auc]).all()
    bh.compare_roc(model.roc(), model.roc())
    assert asked == {threads} - {1}
