from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from agentlog.analysis.investigation import Investigation
from agentlog.values import capture, describe
from tests.views.recordings import Script, error


def odd_among(results):
    script = Script()
    for n, result in enumerate(results):
        script.tool("fetch", result, item=n)
    return [(oddity.step.number, oddity.text) for oddity in Investigation(script.recording).odd.values()]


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
        (Decimal("2.50"), Decimal("250"), "250, the other 39 calls gave 2.5 to 2.5"),
        ("reads 21.5 degrees", "reads 2150 degrees", "2150, the other 39 calls gave 21.5 to 21.5"),
        ("text", "Could not reach the host", "returned an error (1 of 40 calls)"),
        ("text", '{"error":[{"type":"int_parsing"}]}', "returned an error (1 of 40 calls)"),
        (2.5, -1, "-1, the other 39 calls gave 2.5 to 2.5"),
        ({"unit": "C"}, {"unit": "F"}, 'unit: "F" in 1 of 40 calls, usually "C"'),
        ({"ok": True}, {"ok": False}, "reports trouble: ok is false (1 of 40 calls)"),
        ('{"status": 200}', '{"status": 403}', "reports trouble: status is 403 (1 of 40 calls)"),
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
        [f"ID-{n * 37}" for n in range(40)],
        ["Lyon", "Graz", "New York", "Bonn", "Pisa", "Faro"],
        [{"has_more": True}, {"has_more": False}],
    ],
)
def test_ordinary_variety_is_not_flagged(results):
    assert odd_among(results) == []


def test_a_repeated_call_is_a_loop_only_while_it_gets_nowhere():
    script = Script()
    for n in range(8):
        script.tool("search", [], query="refunds")
        script.tool("poll", n, job="j-1")
    assert [(one.step.name, one.kind, one.count) for one in Investigation(script.recording).odd.values()] == [
        ("search", "odd_loop", 8)
    ]


def test_an_odd_item_within_one_result_is_flagged():
    rows = [{"id": f"EX-{n}", "currency": "EUR"} for n in range(20)]
    assert odd_among([{"rows": [*rows, {"id": "EX-20", "currency": "JPY"}]}, rows]) == [
        (1, 'item 20: currency: "JPY" in 1 of 21 items, usually "EUR"'),
    ]


def test_a_table_whose_key_is_there_twice_shows_both_rows():
    table = pd.DataFrame({"id": [*range(12), 4], "city": ["Breda"] * 12 + ["Leiden"], "password": "x"})
    assert describe(table)["twice"] == {
        "id": [4, 4],
        "city": ["Breda", "Leiden"],
        "password": "<redacted:name>",
    }
    assert odd_among([table, table[:12], table[["city", "id"]]]) == [
        (1, "two rows have the same first column (1 of 3 calls)")
    ]


def test_a_last_page_that_promises_more_is_flagged():
    assert odd_among([{"has_more": True}]) == [(1, "the last call left more to fetch: has_more is true")]


@pytest.mark.parametrize("period", [2, 3, 4])
def test_each_call_of_a_cycle_is_flagged(period):
    script = Script()
    for n in range(3 * period):
        script.tool("hand_over", "ok", team=f"team-{n % period}")
    text = f"the same call 3 times in a cycle of {period} calls, to step {3 * period}"
    found = [(one.step.number, one.text) for one in Investigation(script.recording).odd.values()]
    assert sorted(found) == [(n + 1, text) for n in range(period)]


def test_a_busy_tools_older_calls_are_compared_until_the_failure_is_traced():
    script = Script()
    cause = script.tool("stock", {"item": "the first kettle", "count": None})
    aside = script.tool("stock", {"item": "a lid", "count": "many"})
    usual = capture({"item": "a cup", "count": 3})
    for _ in range(5_000):
        script.step("tool", "stock", result=usual)
    assert set(Investigation(script.recording).odd) == {cause, aside}
    script.fail(error("TypeError", values={"stock": cause.result.data}))
    odd = Investigation(script.recording).odd
    assert {step: one.text for step, one in odd.items()} == {
        cause: "count: None in 1 of 5001 calls, usually number; older calls were not compared"
    }


@pytest.mark.parametrize(
    ("tool", "text", "is_odd"),
    [
        ("tail_logs", "ERROR: disk full on db-2", False),
        ("readLog", "ERROR: disk full on db-2", False),
        ("read_file", "ERROR: disk full on db-2\nINFO: retrying", False),
        ("tail_logs", "Error: no such file", True),
        ("log_in", "ERROR: wrong password", True),
        ("list_catalogs", "ERROR: timed out", True),
    ],
)
def test_a_log_that_begins_with_an_error_is_no_error_of_the_tool(tool, text, is_odd):
    script = Script()
    script.tool(tool, text, path="db.log")
    assert bool(Investigation(script.recording).odd) == is_odd


@pytest.mark.parametrize(("has_more", "is_odd"), [(False, False), (True, True)])
def test_a_short_page_is_odd_unless_it_is_the_last(has_more, is_odd):
    run = Script()
    for page in range(8):
        rows = [f"order {page}-{row}" for row in range(20 if page < 7 else 1)]
        run.tool("list_orders", {"items": rows, "has_more": page < 7 or has_more}, page=page)

    assert ('"odd"' in run.context()) == is_odd
