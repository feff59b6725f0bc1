import pytest

from betahat import datasets
from betahat.errors import OptionError


def test_matrix_has_the_tutorials_cross_products():
    data = datasets.load("matrix")
    assert data.columns == ["y", "X1", "X2", "X3"]
    assert [(data[x] * data["y"]).sum() for x in data.columns[1:]] == [92633, 125762, 133665]


@pytest.mark.parametrize(("name", "columns", "events"), [("homes", "x y", 11), ("cars", "x1 x2 y", 10)])
def test_twenty_families(name, columns, events):
    data = datasets.load(name)
    assert (data.columns, data.height, data["y"].sum()) == (columns.split(), 20, events)


def test_another_name_is_refused_with_the_nearest():
    with pytest.raises(OptionError, match=r'matrix, homes, cars\. Did you mean "homes"'):
        datasets.load("home")
