import numpy as np
import pytest

from agentlog.values import capture
from agentlog.views.value_text import short_value


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (None, "None"),
        ({"t": "x", "n": 1}, '{"t":"x","n":1}'),
        (np.arange(48.0), "<ndarray: shape (48,), dtype float64, starts [0.0,1.0,2.0], range [0.0,47.0]>"),
        (object(), "<object>"),
    ],
)
def test_a_value_is_itself_or_is_described_in_words(value, text):
    assert short_value(capture(value)) == text


def test_the_item_that_differs_is_named_by_its_place():
    assert "unlike the rest is item 39 = None" in short_value(capture([0.5] * 39 + [None]))
