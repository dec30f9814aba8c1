"""Buggy programs, run for real among hundreds of unrelated steps. The facts and links are model-labelled."""

import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from agentlog.views.context import render_context
from tests.views.recordings import lines_of
from tests.views.tokenizers import real_count

BUGS = Path(__file__).parent / "bugs"


class Bug(NamedTuple):
    facts: list[str]
    """What an engineer needs to read."""
    sources: set[str]
    """Every tool or model that the failure's central values may be linked to; each must be."""
    also_true: frozenset[str] = frozenset()


CASES = {
    "score": Bug(
        ['"value":{"t":"float","v":1.5}', '"tool":"validate_score"', '\\"score\\": 1.5'], {"small-model"}
    ),
    "customer": Bug(
        ['"v":"C-1002 "', "None in 1 of 40 calls", '{\\"id\\": \\"C-1002 \\"}'],
        {"lookup"},
        frozenset({"small-model"}),
    ),
    "embedding": Bug(
        ['"v":"résumé"', "(384,) in 1 of 30 calls, usually (768,)", "np.stack(vectors)"], {"embed"}
    ),
    "cut_reply": Bug(["JSONDecodeError", "char 700", '"model":"planner"', '"out_end"'], {"planner"}),
    "cents": Bug(["1946.75", '"sku":"SKU-13","price":1575.0', "12.5 to 18.5"], set()),
    "text_amount": Bug(["INV-271", "1.204,50", '"tool":"fetch_invoices"'], {"fetch_invoices"}),
    "column": Bug(["Column not found: revenue", '"Revenue "', "exports/q3.csv"], {"load_sales"}),
    "setting": Bug(['"self.batch_size":{"t":"int","v":0}', '"v":"nightly"'], {"load_settings"}),
    "looping": Bug(["refund policy 2031", "the same call 12 times", '"result":{"t":"list","v":[]}'], set()),
    "silent_none": Bug(["region-23", "None in 1 of 40 calls"], set()),
    "task_group": Bug(['"age":"unknown"', "KeyError", '{"user":"u-bob"}', "int(profile"], {"fetch_profile"}),
    "handover": Bug(['"tool":"book_room"', "free on 03/04/2031", '"session":"sess_'], {"small-model"}),
    "swallowed": Bug(["IndexError", "may not list orders-db", "replicas = list_replicas("], set()),
    "template": Bug(["Review: {review}", "don't see any review", "Lovely kettle"], {"rater"}),
    "coincidence": Bug(['"owner":{"t":"NoneType"}', "acct-7781"], set()),
    "server": Bug(['"owner":"user-07"', '"items":[]', '"tool":"get_cart"'], {"get_cart"}),
    "naive_time": Bug(['"expires":"2031-05-01T00:00:00"}', "initech", "+00:00"], {"read_licence"}),
    "mutated": Bug(["eta_days", "S-2209"], {"get_shipment"}),
    "wrong_tool": Bug(["search_flights", '"model":"agent"', '\\"find_flights\\"'], {"agent"}),
    "pool": Bug(["data/exports-2031-13/rows.csv", '"tool":"latest_export"'], {"latest_export"}),
    "relay": Bug(['"tool":"split_daily"', '"weight_kg"', '"out":{"t":"str","v":"176.4"}'], {"split_daily"}),
    "schema": Bug(["'low' or 'high'", '"model":"triager"', "charged twice"], {"triager"}),
    "retries": Bug(["wrong version number", '"count":5', "ledger.internal:80"], {"resolve_endpoint"}),
    "empty_search": Bug(['"tool":"query_orders"', '"out":{"t":"str","v":"SHIPPED_OK"}'], set()),
}


@pytest.mark.parametrize("name", CASES)
def test_500_tokens_hold_the_facts_and_no_link_is_wrong(project, name):
    for file in ("chores.py", f"{name}.py"):
        shutil.copy(BUGS / file, project.folder)
    project.run("python", f"{name}.py", AGENTLOG="true")
    recording, bug = project.recording, CASES[name]

    context = render_context(recording, 500)
    assert real_count(context) <= 500
    assert [fact for fact in bug.facts if fact not in context] == [], context

    steps = {(step.session.info.id, step.number): step for step in recording.steps}
    links = [link for line in lines_of(project.context, "error")[:1] for link in line.get("origin", [])]
    linked = {steps[link.get("session", recording.session.info.id), link["step"]].name for link in links}
    assert linked - bug.also_true == bug.sources
    if name == "server":
        assert {f"user-{n:02}" for n in range(20) if f"user-{n:02}" in project.context} == {"user-07"}
