import pytest

from betahat.errors import OptionError
from betahat.sources.opening import Access


@pytest.mark.parametrize(
    ("memory", "budget"),
    [
        ("256MB", 256 * 10**6),
        ("1.5 GiB", 3 << 29),
        ("1,5 gb", 15 * 10**8),
        ("2G", 2 * 10**9),
        ("64 KiB", 1 << 16),
        ("500B", 500),
        ("1e6", 10**6),
        (4096, 4096),
        (2e9, 2 * 10**9),
    ],
)
def test_amounts_of_memory(memory, budget):
    access = Access(memory=memory)
    assert access.budget == budget
    assert access.order_budget <= budget / 2.3


@pytest.mark.parametrize(
    "memory", ["lots", "", "0MB", "-1GB", "1,000MB", "5 XB", 0, -5, True, float("nan"), [1]]
)
def test_what_is_not_an_amount_is_refused(memory):
    with pytest.raises(OptionError, match="256MB"):
        Access(memory=memory)


@pytest.mark.parametrize("memory", [256, "256"])
def test_a_forgotten_unit_is_refused(memory):
    with pytest.raises(OptionError, match="Add a unit"):
        Access(memory=memory)


def test_the_default_holds_ten_million_rows_of_eleven_numbers():
    assert Access().budget >= 10**7 * 11 * 8


def test_a_cluster_is_an_address_or_a_client():
    with pytest.raises(OptionError, match="scheduler"):
        Access(cluster=8786)
