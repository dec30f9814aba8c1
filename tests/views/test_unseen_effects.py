"""A tool whose code changed is not called safe on a result that could not have shown the change."""

import json

import pytest

pytestmark = pytest.mark.slow

PROGRAM = """
import agentlog

@agentlog.tool
def price(item):
    return 10

@agentlog.tool
def {tool}

{name}({{"item": "pen", "amount": price("pen")}})
"""

# The tool, an edit to the program, and whether what it does can be seen.
EDITS = {
    "a default": ('send_bill(order, currency="EUR"): return "sent"', ("EUR", "USD"), False),
    "a change in place": ('discount(order): order["amount"] -= 1', ("-=", "+="), False),
    "a change beside a result": ('discount(order): order["amount"] -= 1; return 1', ("-=", "+="), False),
    "a change that is returned": (
        'discount(order): order["amount"] -= 1; return order',
        ("1;", "2 - 1;"),
        True,
    ),
    "a receipt": ('save(order): return {"ok": True, "status": "stored" or 1}', ("or 1", "or 2"), False),
    "a purge": ("purge(order, dry=True): return 12", ("dry=True", "dry=False"), False),
    "a row count": ("update_order(order): return 1 or 2", ("or 2", "or 3"), False),
    "a file's name": ('write_report(order): return "report.csv" or 1', ("or 1", "or 2"), False),
    "a receipt with details": ('save(order): return {"ok": True or 1, "bytes": 71}', ("or 1", "or 2"), False),
    "many rows": ("update_price(order): return 12 or 2", ("or 2", "or 3"), False),
    "a sentence": ('write_report(order): return "Written to May" or 1', ("or 1", "or 2"), False),
    "an id": ('send_bill(order): return {"id": "inv_1001" or 1}', ("or 1", "or 2"), False),
    "a write, whatever the name": (
        'monthly(order): return open("out", "w").write("a")',
        ('"a"', '"b"'),
        False,
    ),
    "a post": ('escalate(order): return {"id": 7} or order.post("high")', ("high", "low"), False),
    "a posted query": ('translate(order): return "Ein Stift" or order.post("high")', ("high", "low"), True),
    "a computed result": ('add_tax(order): return order["amount"] * 2', ("* 2", "* 4 // 2"), True),
    "what is printed": ('report(order): print(order["item"] or 1)', ("or 1", "or 2"), True),
    "another tool": ("save(order): pass", ("return 10", "return 5 * 2"), True),
}


@pytest.mark.parametrize(("tool", "edit", "is_seen"), EDITS.values(), ids=EDITS)
def test_other_code_is_safe_only_if_a_result_shows_what_it_does(project, tool, edit, is_seen):
    name = tool.partition("(")[0]
    source = PROGRAM.format(tool=tool, name=name)
    for version in (source, source.replace(*edit)):
        project.launch(version)
    both = "latest~1", "latest", "--json"
    found = json.loads(project.agentlog("validate", *both, exits=0 if is_seen else 1).stdout)
    compared = json.loads(project.agentlog("diff", *both).stdout)
    said = [] if is_seen else [f"{name} has other code now, and its result does not show what it did"]
    assert (found["decision"], compared["caveats"]) == ("SAFE" if is_seen else "CAUTION", said)


def test_the_tool_whose_failure_was_fixed_may_change(project):
    source = PROGRAM.format(tool='save(order): order["total"]', name="save")
    project.launch(source, exits=1)
    project.launch(source.replace("total", "amount"))
    assert project.agentlog("validate", "latest~1", "latest").stdout.startswith("SAFE")


@pytest.mark.parametrize("wrap", ["tool", "trace"])
def test_a_record_that_was_redacted_whole_is_not_called_unchanged(project, wrap):
    for role in ("viewer", "admin"):
        project.launch(f"import agentlog\nagentlog.{wrap}('issue_token')(lambda: {{'role': '{role}'}})()")
    assert "was not compared in full" in project.agentlog("validate", "latest~1", "latest", exits=1).stdout


@pytest.mark.parametrize("name", ["iban", "credit_card"])
def test_an_action_on_a_redacted_account_is_not_called_unchanged(project, name):
    for number in ("4111111111111111", "5500005555555559"):
        project.launch(f"import agentlog\nagentlog.tool('pay')(lambda {name}: 950)('{number}')")
    said = project.agentlog("validate", "latest~1", "latest", exits=1).stdout

    assert said.startswith("CAUTION")
    assert f"args.{name} had a part redacted" in said


def test_a_rerun_with_a_credential_is_safe(project):
    for _ in range(2):
        project.launch("import agentlog\nagentlog.tool('pay')(lambda api_key: 950)('kq7Zp2Lx9vN4')")

    assert project.agentlog("validate", "latest~1", "latest").stdout.startswith("SAFE")


@pytest.mark.parametrize(
    ("text", "use", "right", "wrong"),
    [
        ("2026-03-04", ".weekday()", "date(2026, 3, 4)", "date(2026, 4, 3)"),
        ("false", " + 1", "False", "True"),
        ("ann, bo and cy", " + []", '["ann", "bo", "cy"]', '["ann"]'),
    ],
)
def test_a_text_may_become_only_the_value_that_it_spelt(project, text, use, right, wrong):
    source = """
        import agentlog
        from datetime import date
        @agentlog.tool
        def get_due(): return {}
        due = get_due()
        due{}
    """
    project.launch(source.format(repr(text), use), exits=1)
    for value in (right, wrong):
        project.launch(source.format(value, use))

    assert project.agentlog("validate", "latest~2", "latest~1").stdout.startswith("SAFE")
    assert (
        "more than the failure needed" in project.agentlog("validate", "latest~2", "latest", exits=1).stdout
    )


def test_a_langchain_tools_artifact_is_compared(project):
    source = """
        from langchain_core.tools import tool
        @tool(response_format="content_and_artifact")
        def lookup(name: str):
            "Look it up."
            return "found 2 rows", [1, 2]
        lookup.invoke({"type": "tool_call", "name": "lookup", "id": "1", "args": {"name": "pens"}})
    """
    for version in (source, source.replace("[1, 2]", "[1, 9]")):
        project.launch(version)
    assert "returned[1][1]: 2 → 9" in project.agentlog("validate", "latest~1", "latest", exits=1).stdout


@pytest.mark.parametrize(("given", "exits"), [('"A1", 42.5', 0), ('"A2", 42.5', 1), ('"A1", 4250', 1)])
def test_a_call_that_crashed_may_change_only_what_it_failed_on(project, given, exits):
    source = """
        import agentlog
        agentlog.tool("price")(len)("pen")
        agentlog.tool("refund")(lambda order, amount: round(amount, 2))({})
    """
    project.launch(source.format('"A1", "42.50"'), exits=1)
    project.launch(source.format(given))
    said = project.agentlog("validate", "latest~1", "latest", exits=exits).stdout
    assert ("changed more than the failure needed" in said) == bool(exits)


def test_a_fix_excuses_no_change_to_a_model_call_that_had_no_part_in_the_crash(project, model):
    source = """
        import agentlog, openai
        agentlog.tool("count")(len)("pens")
        openai.OpenAI().responses.create(model="m", input="{}")
        prices = dict(pen=1)
        prices["{}"]
    """
    project.launch(source.format("Never give prices.", "ink"), exits=1, **model.environment)
    project.launch(source.format("Hello.", "pen"), **model.environment)
    assert "has other input" in project.agentlog("validate", "latest~1", "latest", exits=1).stdout


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("print('Total:', {}); return True", "only in what it printed"),
        ("print('x' * 50_000, {}, 'x' * 50_000)", "was not compared in full: stdout"),
    ],
)
def test_what_a_tool_prints_in_place_of_a_result_is_compared_or_said_not_to_be(project, body, said):
    for total in (6, 3):
        project.launch(f"import agentlog\n@agentlog.tool\ndef show(): {body.format(total)}\nshow()")
    assert said in project.agentlog("validate", "latest~1", "latest", exits=1).stdout


@pytest.mark.parametrize(("rows", "said"), [(2, "SAFE"), (60, "too large to compare")])
def test_a_fix_to_a_table_is_safe_only_if_the_table_was_kept_whole(project, rows, said):
    source = """
        import agentlog, pandas
        load = agentlog.tool("load")(lambda: pandas.DataFrame({{"price": ["2.5"] * {}}}).astype({}))
        load()["price"] * 1.2
    """
    project.launch(source.format(rows, "str"), exits=1)
    project.launch(source.format(rows, "float"))
    assert said in project.agentlog("validate", "latest~1", "latest", exits=int(said != "SAFE")).stdout


@pytest.mark.parametrize(
    ("first", "second", "is_safe"),
    [
        ("[Credit(amount=5)]", "[Debit(amount=5)]", False),
        ("Credit(amount=5)", "Credit(amount=5, note=None)", False),
        ("'firmware at 0x08004000'", "'firmware at 0x08000000'", False),
        ("'<Job at 0x7f3b889b4ae0>'", "'<Job at 0x7fdd63b95e00>'", True),
    ],
)
def test_an_arguments_class_and_every_number_in_it_count(project, first, second, is_safe):
    source = """
        import agentlog, pydantic
        Credit, Debit = (pydantic.create_model(name, amount=int, note=(object, None)) for name in ("C", "D"))
        agentlog.tool("price")(lambda job: 7)({})
    """
    for given in (first, second):
        project.launch(source.format(given))
    said = project.agentlog("validate", "latest~1", "latest", exits=int(not is_safe)).stdout
    assert said.startswith("SAFE") == is_safe
