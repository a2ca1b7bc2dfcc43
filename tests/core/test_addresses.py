import pytest

from crowdvoice.core.addresses import shown


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("postgresql://me:pa@ss@host/shop?sslkey=k", "postgresql://host/shop"),
        ("postgresql://me:pa/ss@host/shop", "postgresql://host/shop"),
        ("https://host:8080/me@shop.csv", "https://host:8080/me@shop.csv"),
        ("sqlite:////home/me@work/shop.db", "sqlite:////home/me@work/shop.db"),
    ],
)
def test_an_address_is_shown_without_its_secrets(address, expected):
    assert shown(address) == expected
