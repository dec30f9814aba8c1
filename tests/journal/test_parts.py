import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlog.journal.parts import PartTable, rebuild
from agentlog.journal.records import Request

MESSAGES = st.sampled_from([{"role": "user", "content": text} for text in "abcdef"] + ["x" * 200, None, []])


def store_all(bodies, indent=None):
    table, parts, requests = PartTable(), {}, []
    for body in bodies:
        requests.append(Request(span="", format="test"))
        split = msgspec.json.decode(json.dumps(body, indent=indent), type=dict[str, msgspec.Raw])
        parts |= {part.id: part for part in table.store(requests[-1], split, lambda _, raw: raw)}
    return requests, parts


@given(st.lists(st.dictionaries(st.sampled_from(["messages", "tools", "n"]), st.lists(MESSAGES) | MESSAGES)))
def test_every_request_is_rebuilt_as_it_was_sent(bodies):
    requests, parts = store_all(bodies, indent=1)
    assert [list(json.loads(rebuild(request, parts)).items()) for request in requests] == [
        list(body.items()) for body in bodies
    ]
    assert b"\n" not in msgspec.json.encode([*parts.values(), *requests])


HISTORIES = {
    "growing": lambda turn: [f"m{n}" for n in range(turn)],
    "sliding window": lambda turn: ["system", *(f"m{n}" for n in range(max(0, turn - 50), turn))],
    "new system prompt": lambda turn: [f"it is {turn} o'clock", *(f"m{n}" for n in range(turn))],
    "repeated message": lambda turn: [text for n in range(turn) for text in (f"m{n}", "go on")],
    "two conversations": lambda turn: ["system", *(f"{turn % 2}-{n}" for n in range(turn // 2))],
}


@pytest.mark.parametrize("history", HISTORIES)
def test_references_do_not_grow_with_the_history(history):
    bodies = [{"messages": HISTORIES[history](turn)} for turn in range(1, 301)]
    requests, parts = store_all(bodies)
    assert json.loads(rebuild(requests[-1], parts)) == bodies[-1]
    assert max(len(request.lists["messages"]) for request in requests) <= 3
    assert len(parts) <= 3 * len(bodies)
