from shop import total


def test_total():
    assert total(["12.50", "7.5", "3.25"]) == 2325
