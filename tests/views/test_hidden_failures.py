"""A crash that is only silenced is not called fixed."""

import json

import pytest

PROGRAM = """
import agentlog, contextlib

@agentlog.tool
def fetch():
    return [{{"amount": 5}}, {last}]

def show(row):
    print(
        row["amount"],
    )

for row in fetch():
{body}
"""
CRASHES = "    show(row)"
HIDES = "    try:\n        show(row)\n    except Exception:\n        pass"

# The loop's new body, the new last row, and whether that only hides the crash.
CHANGES = {
    "except Exception": (HIDES, "{}", True),
    "a bare except on one line": ("    try: show(row)\n    except: continue", "{}", True),
    "suppress": ("    with contextlib.suppress(Exception):\n        show(row)", "{}", True),
    "a handler for that error": (HIDES.replace("Exception", "KeyError"), "{}", False),
    "a handler that does something": (HIDES.replace("pass", "show({'amount': 0})"), "{}", False),
    "a handler that puts in a zero": (HIDES.replace("pass", "amount = 0"), "{}", True),
    "a handler that sets a flag": (HIDES.replace("pass", "is_sound = False"), "{}", False),
    "a handler that only prints": (HIDES.replace("pass", "print('passed over')"), "{}", True),
    "a handler elsewhere": (HIDES.replace("show", "len") + "\n    row and show(row)", "{}", False),
    "the row is mended too": (HIDES, '{"amount": 1}', False),
}  # fmt: skip


@pytest.mark.parametrize(("body", "last", "is_hidden"), CHANGES.values(), ids=CHANGES)
def test_a_handler_that_drops_any_error_is_no_fix(project, body, last, is_hidden):
    project.launch(PROGRAM.format(body=CRASHES, last="{}"), exits=1)
    project.launch(PROGRAM.format(body=body, last=last))
    found = json.loads(
        project.agentlog("validate", "latest~1", "latest", "--json", exits=int(is_hidden)).stdout
    )
    assert [one["rule"] for one in found["findings"]] == ["hidden_failure"] * is_hidden
    assert bool(found["failures"]["fixed"]) != is_hidden


def test_source_that_was_edited_after_the_run_is_no_evidence(project):
    project.launch(PROGRAM.format(body=CRASHES, last="{}"), exits=1)
    project.launch(PROGRAM.format(body="    if row:\n        show(row)", last="{}"))
    project.write("app.py", PROGRAM.format(body=HIDES, last="{}"))
    said = project.agentlog("validate", "latest~1", "latest").stdout
    assert said.startswith("SAFE")
    assert "app.py was saved after the new run" in said


BALANCE = """
import agentlog

@agentlog.tool
def get_balance():
    return -50

def save():
    raise ConnectionError("the database is away")

{}
"""


@pytest.mark.parametrize(
    ("before", "after", "how"),
    [
        ("assert get_balance() > 0", "get_balance()", "the check at app.py:10 is gone"),
        ("assert get_balance() > 0", "assert get_balance() < 0", None),
        (
            "get_balance()\nsave()",
            "get_balance()\ntry: save()\nexcept ConnectionError: pass",
            "app.py:12 now drops it",
        ),
    ],
)
def test_a_check_that_is_deleted_or_an_outage_that_is_dropped_is_no_fix(project, before, after, how):
    project.launch(BALANCE.format(before), exits=1)
    project.launch(BALANCE.format(after))
    assert (how or "SAFE") in project.agentlog("validate", "latest~1", "latest", exits=int(bool(how))).stdout


GATHERS = """
import agentlog, asyncio

@agentlog.tool
def fetch():
    return [{{"amount": 5}}, {{}}]

async def bill(row):
    return row["amount"]

async def main():
    found = await asyncio.gather(*map(bill, fetch()){})
    {}

asyncio.run(main())
"""


@pytest.mark.parametrize(
    ("then", "is_hidden"),
    [
        ("print(found)", True),
        ("print([one for one in found if not isinstance(one, Exception)])", True),
        ("print([0 if isinstance(one, KeyError) else one for one in found])", False),
    ],
)
def test_gathering_exceptions_only_to_drop_them_is_no_fix(project, then, is_hidden):
    project.launch(GATHERS.format("", "print(found)"), exits=1)
    project.launch(GATHERS.format(", return_exceptions=True", then))
    said = project.agentlog("validate", "latest~1", "latest", exits=int(is_hidden)).stdout
    assert ("app.py:11 now gathers it as a result" if is_hidden else "SAFE") in said


def test_what_a_mended_run_goes_on_to_do_is_listed_as_not_compared(project):
    source = """
        from agentlog import tool

        order = tool("get_order")(lambda: {"id": "A-17", "total": 64.75})()
        amount = %s
        tool("get_rate")(lambda: 1.08)()
        tool("send_refund")(lambda order, amount: "sent")(order["id"], amount)
    """
    project.launch(source % 'order["amount"]', exits=1)
    project.launch(source % 'order.get("amount", 0)')

    said = project.agentlog("validate", "latest~1", "latest").stdout
    assert said.endswith('so not compared:\n  - send_refund (step 3), with {"order":"A-17","amount":0}\n')
