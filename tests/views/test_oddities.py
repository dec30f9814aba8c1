import numpy as np
import pytest

from agentlog.views.oddities import oddities
from tests.views.recordings import Script


def odd_among(results):
    script = Script()
    for n, result in enumerate(results):
        script.tool("fetch", result, item=n)
    return [(oddity.step.number, oddity.text) for oddity in oddities(script.recording.steps)]


@pytest.mark.parametrize(
    ("usual", "odd", "text"),
    [
        (0.5, None, "None in 1 of 40 calls, usually number"),
        (np.zeros(768), np.zeros(384), "(384,) in 1 of 40 calls, usually (768,)"),
        ([0.5] * 768, [0.5] * 384, "length 384 in 1 of 40 calls, usually 768"),
        ({"id": 1, "price": 2}, {"id": 1, "cost": 2}, "lacks price and has cost in 1 of 40 calls"),
        ({"price": 2.5}, {"price": "2.5"}, "price: str in 1 of 40 calls, usually number"),
        ('{"price": 2.5}', '{"price": null}', "price: None in 1 of 40 calls, usually number"),
        ("text", "", "empty in 1 of 40 calls, usually not empty"),
        ("text", "Error: rate limit", "returned an error (1 of 40 calls)"),
        (2.5, float("nan"), "NaN or infinity in the result (1 of 40 calls)"),
        (2.5, 2500, "2500, the other 39 calls gave 2.5 to 2.5"),
        (2.5, -1, "-1, the other 39 calls gave 2.5 to 2.5"),
    ],
)
def test_one_result_unlike_the_rest_is_flagged(usual, odd, text):
    assert odd_among([usual] * 9 + [odd] + [usual] * 30) == [(10, text)]


@pytest.mark.parametrize(
    "results",
    [
        [None, "found"] * 20,
        [1, 2.5, *range(38)],
        [["hit"] * (n % 7) for n in range(40)],
        [{"error": None}] * 40,
        [0.5, 0.5, None],
    ],
)
def test_ordinary_variety_is_not_flagged(results):
    assert odd_among(results) == []


def test_a_repeated_call_is_a_loop_only_while_it_gets_nowhere():
    script = Script()
    for n in range(8):
        script.tool("search", [], query="refunds")
        script.tool("poll", n, job="j-1")
    assert [(one.step.name, one.kind, one.count) for one in oddities(script.recording.steps)] == [
        ("search", "loop", 8)
    ]
