"""The code between a model and a tool went wrong, and both did as they were asked."""

import os

import pytest

from agentlog.analysis.leads.weighing import Lead, distinct
from agentlog.views.why import why
from tests.model_server import call
from tests.views.recordings import Script, error, lines_of
from tests.views.test_application_shapes import crash

pytestmark = pytest.mark.slow

LOOKUP = """
    @agentlog.tool
    def find(key):
        return dict(on_hand=3) if key in {known!r} else None

    for n in range(6):
        said = ask(f"Which is item {{n}}?").choices[0].message.content
        item = find({given})
        item["on_hand"]
"""
CODES = ["A1200", "B7731", "C5512", "D9021", "E3318"]
CITIES = ["Paris", "Lima", "Oslo", "Cairo", "Tokyo"]
DAYS = [f"2031-01-{day}" for day in range(10, 15)]


@pytest.mark.parametrize(
    ("known", "last", "given", "fault"),
    [
        (CODES, "S4410", "said.lstrip('S')", "undetermined"),
        (CODES, "S4410", "said + ' ' * (n == 5)", "undetermined"),
        (CITIES, "San Diego", "said.split()[0]", "undetermined"),
        (DAYS, "2031-01-09", "said.replace('-09', '-9')", "undetermined"),
        (CODES, "S4410", "said", "tool"),
    ],
)
def test_a_lookup_is_not_blamed_for_an_argument_that_was_mangled(project, known, last, given, fault):
    crash(project, LOOKUP.format(known=known, given=given), *known, last)
    verdict = why(project.recording)
    assert (verdict["step"], verdict["fault"]) == (12, fault)


@pytest.mark.parametrize("kept", ["[hit for hit in hits if hit > 80]", "filter(lambda hit: hit > 80, hits)"])
def test_a_tool_is_not_named_for_items_that_the_program_filtered_out(project, kept):
    program = f"""
        @agentlog.tool
        def search():
            return [0.91, 0.84]

        hits = search()
        good = {kept}
        max(good)
    """
    crash(project, program)
    verdict = why(project.recording)
    assert (verdict["step"], verdict["leads"][0]["step"]) == (None, 1)


def test_a_tool_is_not_named_for_finding_nothing_on_a_day_that_a_model_chose(project):
    program = """
        @agentlog.tool
        def find_slots(day):
            return []

        slots = find_slots(ask("Book me in for tomorrow.").choices[0].message.content)
        slots[0]
    """
    crash(project, program, "2023-10-06")
    assert why(project.recording)["step"] is None


RETRIEVAL = """
    @agentlog.tool
    def retrieve():
        policy = " ".join(f'Rule {{n}} says "keep the label".\\\\n' for n in range(99))
        return policy + " The window is 45 days from delivery. Ask at the desk for more."

    doc = retrieve()
    answer = ask(f"Context: {{{sent}}} How long is the window?").choices[0].message.content
    assert "45 days" in answer
"""


@pytest.mark.parametrize(
    ("sent", "is_cut"), [("doc[:1500]", True), ("doc", False), ("doc[:300] + json.dumps(doc[300:])", False)]
)
def test_a_document_that_was_cut_in_the_prompt_is_told_with_what_the_assert_sought(project, sent, is_cut):
    crash(project, RETRIEVAL.format(sent=sent), "The context does not say.")
    tool, asked = (next(iter(lines_of(page(project), tag))) for tag in ("tool", "llm"))
    assert ("only the first 1,500 of" in asked.get("odd", "")) == is_cut
    assert "45 days from" in str(tool)
    assert why(project.recording)["fault"] == "undetermined"


def page(project):
    return project.agentlog("context", "--max-tokens", "500").stdout


def test_a_key_that_a_library_missed_comes_with_the_keys_that_it_has():
    script, failure = Script(), error("KeyError", "'technical'")
    inner = error("KeyError", "", values={"label": "technical", "routes": {"billing": 1, "tech": 2}})
    inner.frames[0].own, inner.frames[0].code = False, "return routes[label]"
    failure.frames.insert(0, inner.frames[0])
    script.fail(failure)
    assert lines_of(script.context(500))[0]["raised_locals"]["routes"] == {
        "t": "dict",
        "n": 2,
        "k": ["billing", "tech"],
    }


@pytest.mark.parametrize("mark", ["\ufeff", "\u200b", "\u00a0"])
def test_an_invisible_character_is_printed_as_an_escape(mark):
    script = Script()
    script.tool("read_csv", {f"{mark}email": "ada"})
    assert f"\\u{ord(mark):04x}email" in script.context()


def test_a_key_with_a_byte_order_mark_is_no_typo_of_the_programs(project):
    program = """
        @agentlog.tool
        def read_csv():
            return [{"\\ufeffemail": "ada@example.com", "name": "Ada"}]

        for row in read_csv():
            row["email"]
    """
    crash(project, program)
    assert why(project.recording)["step"] == 1


@pytest.mark.parametrize(("field", "is_odd"), [("lat", False), ("stock", True)])
def test_a_latitude_may_be_the_only_negative_number(field, is_odd):
    script = Script()
    for n, number in enumerate([48.8, -12.0, 59.9, 30.0, 35.6]):
        script.tool("find", {field: number}, item=n)
    assert any("odd" in line for line in lines_of(script.context())) == is_odd


def test_a_lead_is_listed_once():
    first, second = Lead(object(), 0, []), Lead(object(), 0, [])
    assert distinct(first, second, first) == [first, second]


@pytest.mark.parametrize(
    ("result", "is_odd"),
    [
        ({"pair": "USD/EUR", "rate": 0.92}, True),
        ({"EUR": 0.92, "pairs": ["USD/EUR", "USD/JPY"]}, False),
        ({"rate": 0.92}, False),
        (["The EUR and most other currencies fell against the dollar on Monday."], False),
    ],
)
def test_a_result_that_was_meant_for_an_earlier_call_is_odd(result, is_odd):
    script = Script()
    for quote in ("EUR", "JPY"):
        script.tool("get_rate", result, base="USD", quote=quote)
    odd = [line["odd"] for line in lines_of(script.context()) if "odd" in line]
    assert odd == ["the same result as step 1, and it names that call's `quote`"] * is_odd


TOOLS = """
    @agentlog.tool
    def get_order(email, order_id):
        return {"A-1001": 40}[order_id]

    @agentlog.tool
    def read_page(n):
        return ["one", "two"][n]

    @agentlog.tool
    def word_length(text):
        return len(text) / len(text.split())

    @agentlog.tool
    def discounted(price, share):
        return price * (1 - share)

    @agentlog.tool
    def find(key):
        return dict(plan="pro") if key.startswith(("O-", "ada")) else None
"""


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        ('order_id, email = "A-1001", "kim@example.com"; get_order(order_id, email)', "`order_id` as email"),
        ('order_id, email = "A-1002", "kim@example.com"; get_order(email, order_id)', None),
        ("for n in (1, 2): read_page(n)", "index past the end"),
        ('for text in ("a b", "c", ""): word_length(text)', "its text was empty"),
        ('for text in ("a b", "c", " "): word_length(text)', None),
        ("for n in (1, 2, 3, 2, 1, 150): total = discounted(90, n / 10); assert total > 0", "its share was"),
        ('for key in (*map("O-{}".format, range(5)), "C-5"): it = find(key); it["plan"]', "another form"),
        ('for key in (*map("ada{}".format, range(5)), "Ada5"): it = find(key); it["plan"]', "another form"),
    ],
)
def test_a_tool_is_not_blamed_for_what_its_caller_passed(project, lines, reason):
    crash(project, f"{TOOLS}\n    {lines}")
    verdict = why(project.recording)
    assert verdict["fault"] == ("undetermined" if reason else "tool")
    assert (reason or "failed with") in verdict["reason"]


def test_the_line_that_called_a_failed_tool_comes_before_routine_calls(project):
    program = """
    wiki = agentlog.tool(lambda page: f"Page {page}: notes for those who are new to the team, revised.")
    for n in range(30):
        wiki(n)
    get_order("A-1001", "kim@example.com")
    """
    crash(project, TOOLS + program)
    assert lines_of(page(project))[0]["callers"][0]["code"] == 'get_order("A-1001", "kim@example.com")'


@pytest.mark.parametrize(
    ("system", "text", "fault"),
    [("summary", "late", "undetermined"), ("label", "", "undetermined"), ("label", "late", "model")],
)
def test_a_model_is_not_blamed_for_the_one_request_that_differs(project, system, text, fault):
    program = f"""
        for key, text in [*(("label", f"parcel {{n}}") for n in range(6)), ({system!r}, {text!r})]:
            order = dict(role="system", content=f"Reply in JSON with the key {{key}}.")
            messages = [order, dict(role="user", content=f"Ticket: {{text}}")]
            reply = openai.OpenAI().chat.completions.create(model="m", messages=messages)
            data = json.loads(reply.choices[0].message.content)
            data["label"]
    """
    crash(project, program, *['{"label": "bug"}', '{"label": "billing"}'] * 3, '{"summary": "It is late."}')
    assert why(project.recording)["fault"] == fault


def test_a_model_is_not_blamed_for_a_tool_that_its_given_history_calls(project):
    program = """
        old = dict(id="c1", type="function", function=dict(name="search_docs", arguments="{}"))
        history = [dict(role="assistant", tool_calls=[old]), dict(role="tool", tool_call_id="c1", content="")]
        reply = openai.OpenAI().chat.completions.create(
            model="m",
            messages=[*history, dict(role="user", content="And B?")],
            tools=[dict(type="function", function=dict(name="find_docs"))],
        )
        dict(find_docs=print)[reply.choices[0].message.tool_calls[0].function.name]
    """
    crash(project, program, call("search_docs"))
    assert why(project.recording)["reason"].endswith("the history that it was given has a call of it")


def test_a_module_that_is_imported_over_several_lines_may_hold_the_fix(project):
    project.write("shop/rates.py", "RATE = {}")
    project.write("shop/bill.py", "from . import (\n    rates,\n)\nrates.RATE['net']")
    project.launch("import shop.bill", exits=1)
    os.utime(project.write("shop/rates.py", "RATE = {'net': 2}"), (2**32, 2**32))
    assert "# saved since: shop/rates.py" in page(project)
