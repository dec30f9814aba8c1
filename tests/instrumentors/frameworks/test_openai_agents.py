from tests.instrumentors.frameworks.running import args, failing_locals, result

PROGRAM = "with_agents.py"
CLERK = ["clerk", "clerk/llm", "clerk/llm", "clerk/price", "clerk/weather", "clerk/weather/fetch"]
HANDED_OFF = [*CLERK, "triage", "triage/llm", "triage/transfer_to_clerk"]


def test_nothing_changes_for_the_program(ran):
    ran.assert_unchanged()


def test_each_request_is_one_step_and_no_tool_is_left_to_be_inferred(ran):
    ran.assert_each_request_counts_once()


def test_each_agent_has_its_own_models_and_tools_however_it_is_run(ran):
    ways = ("blocking", "awaited", "streamed", "with_its_own_tracing")
    assert {way: ran.tree(way) for way in ways} == dict.fromkeys(ways, HANDED_OFF)


def test_a_handoff_says_who_handed_what_to_whom(ran):
    triage, clerk = ran.one("streamed", "triage"), ran.one("streamed", "clerk")
    assert result(triage) == {"handoff": "clerk", "arguments": {}}
    assert args(clerk) == {"input": "<transfer_to_clerk> <weather city=Oslo> <price item=tea>"}
    assert (clerk.fields["handed_by"], result(clerk)) == ("triage", "Done.")


def test_a_tool_has_its_real_values_and_its_call_id(ran):
    weather = ran.one("awaited", "weather")
    assert (args(weather), result(weather)) == ({"city": "Oslo"}, {"city": "Oslo", "degrees": 21})
    assert weather.fields["call_id"] == "call_weather_1"


def test_an_exception_that_the_sdk_swallows_is_kept_with_its_locals(ran):
    assert ran.tree("swallowed") == ["triage", "triage/llm", "triage/llm", "triage/stock error"]
    assert failing_locals(ran.one("swallowed", "stock"))["shelf"] == "B4"


def test_an_agent_fails_when_its_run_does_and_not_for_an_earlier_exception(ran):
    assert ran.tree("crashed") == ["triage error", "triage/llm", "triage/pay error"]
    assert ran.one("out_of_turns", "triage").status == "error"
    assert ran.tree("in_a_handler") == ["fetch", "triage", "triage/llm"]


def test_an_agent_used_as_a_tool_is_that_tools_child(ran):
    assert "triage/research/researcher/llm" in ran.tree("delegated")
