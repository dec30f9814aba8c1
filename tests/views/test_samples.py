import itertools
import math

import pytest

from agentlog.views.comparison.samples import difference, wilson


def test_intervals_are_those_that_newcombe_published():
    # Statistics in Medicine 17 (1998): 857-872, method 4, and 873-890, method 11.
    assert wilson(81, 263) == pytest.approx((0.2535, 0.3682), abs=1e-4)
    assert wilson(0, 20) == pytest.approx((0, 0.2005), abs=1e-4)
    assert difference(48, 80, 56, 70) == pytest.approx((0.0428, 0.3422), abs=1e-4)


@pytest.mark.parametrize("total", [1, 2, 3, 5, 10, 30])
def test_an_edit_that_changes_nothing_is_seldom_taken_for_a_change(total):
    outcomes = list(itertools.product(range(total + 1), repeat=2))
    claims = [(a, b) for a, b in outcomes if math.prod(difference(a, total, b, total)) > 0]
    assert bool(claims) == (total > 2)
    for rate in (0.1, 0.3, 0.5):
        chance = [math.comb(total, n) * rate**n * (1 - rate) ** (total - n) for n in range(total + 1)]
        assert sum(chance[a] * chance[b] for a, b in claims) < 0.05
