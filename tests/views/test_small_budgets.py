"""A budget that is too small for a line per step."""

import json
import re

import pytest

from agentlog.views.context.plan import render_context
from tests.model_server import Fail, Say
from tests.views.recordings import Script, error, lines_of


@pytest.fixture
def order():
    script = Script()
    for name in ("open_basket", "load_prices", "check_stock", "reserve", "load_address", "quote_postage"):
        script.tool(name, {"done": name, "count": "12"}, basket="B-771", size=3)
    for _ in range(12):
        script.tool("poll", "waiting", basket="B-771")
    script.tool("total", "1.299,50", basket="B-771")
    script.fail(error(message="could not convert '1.299,50'", values={"total": "1.299,50"}))
    return script


def test_bare_values_make_room_for_more_steps_and_the_source_keeps_its_types(order):
    lines = {line["tool"]: line for line in lines_of(order.context(500), "tool")}

    assert lines["total"]["result"] == {"t": "str", "v": "1.299,50"}
    assert len(lines) >= 7
    assert lines["reserve"] == {
        "tag": "tool",
        "step": 4,
        "tool": "reserve",
        "given": {"basket": "B-771", "size": 3},
        "gave": {"done": "reserve", "count": "12"},
    }


def test_a_short_run_gets_bare_values_only_where_a_step_would_be_left_out():
    script = Script()
    for name in ("open_basket", "load_prices", "check_stock", "reserve", "load_address"):
        script.tool(name, {"done": name}, basket="B-771", size=3, shop="Kelso", till=12, rush=False)

    roomy, small = (lines_of(script.context(budget), "tool") for budget in (900, 300))

    assert ["args" in line for line in roomy] == [True] * 5
    assert ["given" in line for line in small].count(True) >= 4


def test_equal_calls_have_one_line(order):
    assert [line["tool"] for line in lines_of(order.context(900), "tool")].count("poll") == 1


def test_from_1000_tokens_every_line_has_its_types(order):
    assert all("args" in line and "given" not in line for line in lines_of(order.context(1000), "tool"))


def test_a_value_whose_type_json_does_not_show_keeps_it(order):
    order.tool("pack", (2, 3), basket="B-771")
    [line] = [line for line in lines_of(order.context(900), "tool") if line["tool"] == "pack"]
    assert line["gave"] == {"t": "tuple", "v": [2, 3]}


ASKS = """
    import agentlog, openai
    def ask(model, **request):
        asked = [{"role": "user", "content": "Which of the four harbours has the highest tide on Friday?"}]
        return openai.OpenAI(max_retries=0).chat.completions.create(model=model, messages=asked, **request)
    for number in range(8):
        ask(f"model-{number}")
    ask("brief", max_tokens=3)
    ask("strict", parallel_tool_calls=True, seed=7, store=False)
"""


def test_model_calls_show_what_went_wrong(project, model):
    thought = Say("Whitby.", reasoning="The tables put Whitby first.")
    refusal = Fail(400, "parallel_tool_calls needs tools.")
    model.script(*["Whitby."] * 7, thought, Say("Whi", cut=True), refusal)
    project.launch(ASKS, exits=1, **model.environment)

    lines = lines_of(render_context(project.recording, 1300), "llm")
    by_model = {line["model"]: line for line in lines}
    assert by_model["strict"]["settings"] == {"parallel_tool_calls": True, "seed": 7}
    assert (by_model["brief"]["finish"], by_model["brief"]["settings"]) == ("length", {"max_tokens": 3})
    assert by_model["model-7"]["reasoning"] == "The tables put Whitby first."


def test_a_line_refers_only_to_text_that_is_on_the_page(project, model):
    model.script("Whitby, I think.", "Filey, I think.")
    compare = """\
    first, second = (ask(name).choices[0].message.content for name in ("one", "two"))
    assert first == second
    """
    project.launch(ASKS.partition("    for")[0] + compare, exits=1, **model.environment)
    recording, references = project.recording, 0

    for budget in range(200, 450):
        lines = lines_of(render_context(recording, budget), "llm")
        having = {line["step"] for line in lines if "Which of the" in json.dumps(line)}
        referred_to = {int(step) for step in re.findall(r"as in step (\d+)", json.dumps(lines))}
        assert referred_to <= having, lines
        references += len(referred_to)
    assert references


def test_a_caught_error_does_not_repeat_the_arguments_of_its_call(project):
    program = """
        import agentlog
        @agentlog.tool
        def refund(order, euros):
            limit = 500
            raise ValueError(f"{euros} for {order} is over {limit}")
        try:
            refund("A-17", 6475.0)
        except ValueError as error:
            said = str(error)
        int(said)
    """
    project.launch(program, exits=1)
    small, ample = (render_context(project.recording, budget) for budget in (600, 1000))
    assert lines_of(small, "tool")[0]["args"].keys() == {"order", "euros"}
    assert lines_of(small, "error")[1]["locals"].keys() == {"limit"}
    assert lines_of(ample, "error")[1]["locals"].keys() == {"order", "euros", "limit"}
