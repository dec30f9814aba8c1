import dataclasses
import datetime
import decimal
import enum
import html
import json
import pprint

import pydantic
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlog.analysis.checks.fidelity import difference
from agentlog.values import capture

ROWS = [{"id": 1000 + n, "title": f"Report {n} on the tides"} for n in range(20)]
TEXT = "The tide at Bergen is highest in March. " * 20 + "The harbour closes on Sunday."


class Tier(enum.Enum):
    GOLD = "g"


@dataclasses.dataclass
class Order:
    sku: str
    total: float


class Invoice(pydantic.BaseModel):
    number: str
    due: datetime.date


@pytest.mark.parametrize(
    ("result", "sent"),
    [
        (21.0, "21"),
        (1234567.891, "1,234,567.89"),
        (None, "null"),
        ([], "No results."),
        (("a b", 2), '["a b", 2]'),
        ({1: "one"}, '{"1": "one"}'),
        ("<b>Tom & Jerry</b>", html.escape("<b>Tom & Jerry</b>")),
        ("sunny", '{"result": "sunny"}'),
        ("sunny", [{"type": "text", "text": "sunny"}]),
        ('{"a": [1, 2], "b": "x y"}', '{"b":"x y","a":[1,2]}'),
        ({"text": "It is sunny today", "status": 200}, "It is sunny today"),
        ({"city": "Oslo", "degrees": 21.456}, "Oslo: 21.5 degrees"),
        ({"city": "Oslo", "internal": 17}, '{"city": "Oslo"}'),
        ({"on": datetime.date(2031, 5, 1), "n": 3}, str({"on": datetime.date(2031, 5, 1), "n": 3})),
        ({"tier": Tier.GOLD, "sum": decimal.Decimal("1.50")}, '{"tier": "Tier.GOLD", "sum": 1.5}'),
        (Order("A-1", 2.5), "Order(sku='A-1', total=2.5)"),
        (Invoice(number="N-1", due="2031-05-01"), '{"number":"N-1","due":"2031-05-01"}'),
        (ROWS, json.dumps(ROWS[::-1])),
        (ROWS, "\n".join(row["title"] for row in ROWS)),
        (TEXT, f"<result>{TEXT}</result>"),
    ],
)
def test_another_way_of_writing_a_result_is_no_difference(result, sent):
    assert difference(capture(result), sent) is None


DATA = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**9), 10**9) | st.floats(-1e9, 1e9) | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=6,
)


@given(DATA)
def test_no_serialiser_makes_a_difference(data):
    for write in (json.dumps, str, repr, pprint.pformat, lambda data: f"Result: {json.dumps(data)}"):
        assert difference(capture(data), write(data)) is None, write(data)


@pytest.mark.parametrize(
    ("result", "sent", "kind"),
    [
        (TEXT, TEXT[:100], "cut"),
        (TEXT, TEXT[:100] + "... [truncated]", "cut"),
        (TEXT, TEXT[:5], "cut"),
        (TEXT, TEXT[-100:], "cut"),
        (TEXT, TEXT[:100] + " … " + TEXT[-100:], "cut"),
        (ROWS, json.dumps(ROWS)[:200], "cut"),
        (ROWS, str(ROWS)[:200], "cut"),
        (ROWS, json.dumps(ROWS[:3]), "cut"),
        (json.dumps(ROWS), json.dumps(ROWS)[:200], "cut"),
        ({"body": TEXT}, json.dumps({"body": TEXT[:50]}), "cut"),
        (Order("A-1000 blue kettle", 2.5), json.dumps({"sku": "A-1000 blue kettle", "total": 25}), "altered"),
        ({"paid": False, "id": "A-1"}, '{"paid": true, "id": "A-1"}', "altered"),
        ({"paid": False}, '{"paid": true}', "altered"),
        ({"state": "paid"}, '{"state": "unpaid"}', "altered"),
        ("It is -5 degrees", "It is 5 degrees", "altered"),
        ("The price is 12.50", "The price is 1250", "altered"),
        ("The price is 120", "The price is 1200", "altered"),
        (42, "24", "altered"),
        (ROWS, "<coroutine object search at 0x7f>", "altered"),
        (ROWS, "None", "missing"),
        ("sunny", "", "missing"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_result_that_lost_something_says_how(result, sent, kind):
    found = difference(capture(result), sent)
    assert found is not None
    assert found.kind == kind


def test_a_mask_over_personal_data_is_no_alteration():
    assert difference(capture("Ana, ana@example.com, plan pro"), "Ana, [EMAIL], plan pro") is None
