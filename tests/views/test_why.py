import json

import pytest

from agentlog.views.context.plan import render_context
from agentlog.views.flow import flow
from agentlog.views.why import why, why_text
from tests.model_server import call
from tests.views import investigating
from tests.views.investigating import session
from tests.views.recordings import lines_of

APIS = ("Chat", "Responses", "Messages")

# The fault, its kind, the first step that went wrong, and words of the reason.
IN_EVERY_FORMAT = {
    "result_dropped": ("harness", "result_missing", 3, "lookup (step 2)"),
    "result_cut": ("harness", "result_cut", 3, "40 of"),
    "result_altered": ("harness", "result_altered", 3, "balance: 1234.5 was sent as 12.34"),
    "system_gone": ("harness", "system_prompt_gone", 3, "careful clerk"),
    "template": ("harness", "template_unfilled", 1, "{customer_name}"),
    "unknown_tool": ("model", "unknown_tool", 1, "look_up_customer"),
    "against_schema": ("model", "bad_arguments", 1, "customer: 1002 is not of type 'string'"),
    "prose_for_json": ("model", "value_rejected", 3, "JSONDecodeError"),
    "reply_cut": ("model", "reply_cut", 1, "max_tokens"),
    "tool_fails": ("tool", "tool_failed", 2, "the index is rebuilding"),
}
VERDICTS = {
    **{f"{case}.{api}": verdict for case, verdict in IN_EVERY_FORMAT.items() for api in APIS},
    "looping.Chat": ("model", "loop", 1, "5 times"),
    "looping_without_results.Chat": ("harness", "result_missing", 3, "lookup (step 2)"),
    "history_never_grows.Chat": ("harness", "result_missing", 3, "lookup (step 2)"),
    "failure_swallowed.Chat": ("tool", "tool_failed", 1, "the index is rebuilding"),
    "odd_result.Chat": ("tool", "odd_type", 7, "None in 1 of 7"),
    "broken_invariant.Chat": ("harness", "invariant", 2, "debits equal credits"),
    "provider_down.Chat": ("model", "call_failed", 1, "500"),
}
RAISED_BY_A_FRAMEWORK = {
    "fruitless": ("stations", "no_progress"),
    "repeating": ("m", "no_progress"),
    "advancing": (None, None),
    "unknown_tool": ("m", "unknown_tool"),
    "state": ("station", "value_rejected"),
}
BLAMELESS = [f"{case}.{api}" for case in ("serialised", "trimmed", "sub_agent", "retried") for api in APIS]


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    return investigating.run(tmp_path_factory.mktemp("faults"), "faults.py")


@pytest.mark.parametrize("name", VERDICTS)
def test_the_first_wrong_step_is_named_with_its_fault(faults, name):
    verdict = why(session(faults, name))
    *expected, words = VERDICTS[name]
    assert [verdict["fault"], verdict["kind"], verdict["step"]] == expected, why_text(verdict)
    assert words in verdict["reason"]
    assert verdict["step"] in [cited["step"] for cited in verdict["evidence"]]


@pytest.mark.parametrize("name", BLAMELESS)
def test_sound_steps_are_not_blamed_for_an_unrelated_crash(faults, name):
    verdict = why(session(faults, name))
    assert (verdict["fault"], verdict["step"], verdict["also"]) == ("undetermined", None, []), why_text(
        verdict
    )
    assert verdict["symptom"]["error"] == "KeyError: 'large'"


@pytest.mark.parametrize("api", APIS)
def test_a_healthy_run_has_no_finding(faults, api):
    recording = session(faults, f"healthy.{api}")
    assert why_text(why(recording)) == "Fault: undetermined\nCause: no recorded step went wrong"
    assert '"odd"' not in render_context(recording, 4000)


def test_a_fault_off_the_trail_is_listed_but_not_blamed(faults):
    verdict = why(session(faults, "unrelated.Chat"))
    assert (verdict["fault"], [one["kind"] for one in verdict["also"]]) == (
        "undetermined",
        ["template_unfilled"],
    )


def test_a_schema_elsewhere_is_not_fetched(project, model):
    model.script(call("lookup", customer="C-1"))
    source = """
        import openai
        client = openai.OpenAI()
        schema = {"properties": {"customer": {"$ref": f"{client.base_url}schema"}}}
        tools = [{"type": "function", "function": {"name": "lookup", "parameters": schema}}]
        client.chat.completions.create(model="m", messages=[{"role": "user", "content": "Hi"}], tools=tools)
    """
    project.launch(source, **model.environment)
    assert why(project.recording)["step"] is None
    assert [request.path for request in model.requests] == ["/v1/chat/completions"]


def test_a_stream_that_a_crash_closed_is_not_its_cause(project, model):
    model.script("One two three four five.")
    source = """
        import agentlog, openai
        asked = [{"role": "user", "content": "Count."}]
        with openai.OpenAI().chat.completions.create(model="m", messages=asked, stream=True) as chunks:
            for chunk in chunks:
                print(chunk.choices[0].detla)
    """
    project.launch(source, exits=1, **model.environment)
    assert project.steps[0].status == "cancelled"
    assert "cancelled" not in why_text(why(project.recording))


@pytest.mark.parametrize("name", [name for name in VERDICTS if VERDICTS[name][0] == "harness"][:-1])
def test_a_wrong_request_is_an_oddity_in_the_context(faults, name):
    *_, step, words = VERDICTS[name]
    lines = lines_of(render_context(session(faults, name), 4000), "llm")
    assert words in next(line for line in lines if line["step"] == step)["odd"]


def test_the_command_cites_steps_that_show_takes(faults):
    assert json.loads(faults.agentlog("why", "broken_invariant.Chat", "--json").stdout)["package"] == "ledger"
    command = faults.agentlog("why").stdout.splitlines()[-1].removeprefix("Next: agentlog ").split()
    assert f"step: {command[-1]}\n" in faults.agentlog(*command).stdout


@pytest.mark.slow
def test_recorded_calls_are_pointed_to(project):
    project.write(
        "test_net.py", "def net(gross):\n    return gross * 1.19\ndef test_net():\n    assert net(119) == 100"
    )
    project.run(
        "pytest", "-p", "agentlog", "--agentlog", "--agentlog-calls", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1"
    )
    assert "likeliest first:\n  test_net.py:2 net: " in project.agentlog("why").stdout


def test_runs_of_frameworks_are_judged_and_drawn_alike(tmp_path):
    oslo, atlantis = call("weather", city="Oslo"), call("weather", city="Atlantis")
    over = call("transfer_to_forecaster")
    turns = (oslo, "Mild.", atlantis, over, oslo, "Mild.", over, atlantis, "I could not tell.")
    turns += tuple(call("stations", city=city) for city in ("Oslo", "oslo", "OSLO"))
    turns += (oslo, oslo, oslo, *(call("weather", city=city) for city in ("Oslo", "Bern", "Riga")))
    project = investigating.run(tmp_path, "frameworks.py", *turns, call("forecast", city="Oslo"))
    verdicts = [why(session(project, name)) for name in RAISED_BY_A_FRAMEWORK]
    assert [(one.get("name"), one["kind"]) for one in verdicts] == list(RAISED_BY_A_FRAMEWORK.values())
    for framework in ("by_langchain", "by_agents"):
        healthy, failing = (why(session(project, f"{framework}.{case}")) for case in ("healthy", "failing"))
        assert (healthy["step"], healthy["also"]) == (None, [])
        assert (failing["fault"], failing["name"]) == ("tool", "weather"), why_text(failing)
    spans = lines_of(render_context(session(project, "two_writers"), 700), "span")
    assert {"north", "south"} <= {line["name"] for line in spans}
    chained, handed = (flow(session(project, name)) for name in ("by_langchain.failing", "by_agents.healthy"))
    assert [(one["name"], bool(one["error"])) for one in chained["agents"][1:]] == [("forecaster", True)]
    assert [one["name"] for one in handed["agents"][1:]] == ["triage", "forecaster"]
    assert ("a2", "a3", "handoff") in [(edge["from"], edge["to"], edge["kind"]) for edge in handed["edges"]]
