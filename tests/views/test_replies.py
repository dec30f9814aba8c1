import pytest

from agentlog.analysis.comparison.replies import judged
from tests.views.recordings import Script


@pytest.mark.parametrize(
    ("reply", "expected", "passes"),
    [
        ("I'm sorry, but I can't help with a refund.", "refund", False),
        ("I\u2019m unable to provide a refund. Is there anything else?", "refund", False),
        ("I cannot assist with that refund of 4.50 EUR", "EUR", False),
        ("I'm sorry, but I can't help with that.", "can't help", True),
        ("I can't help with that. Please contact support.", "contact support", True),
        ("I can't provide a voucher, but your refund is on its way.", "refund", True),
        ("I'm sorry for the delay. Your refund is on its way.", "refund", True),
        ("I can't find a refund on this order.", "refund", True),
    ],
)
def test_a_refusal_in_plain_words_passes_only_if_it_was_expected(reply, expected, passes):
    found = judged(Script().model(reply), expected)
    assert (found.passed, found.problem is None) == (passes, passes)
