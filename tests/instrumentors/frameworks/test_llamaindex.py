from tests.instrumentors.frameworks.running import args, failing_locals, result

PROGRAM = "with_llamaindex.py"
TWO_TURNS = ["clerk", "clerk/llm", "clerk/llm"]
ENGINE = "RetrieverQueryEngine"
RETRIEVAL = [ENGINE, f"{ENGINE}/VectorIndexRetriever", f"{ENGINE}/VectorIndexRetriever/llm"]


def test_nothing_changes_for_the_program(ran):
    ran.assert_unchanged()


def test_each_request_is_one_step_and_no_tool_is_left_to_be_inferred(ran):
    ran.assert_each_request_counts_once()
    assert ran.tree("read_in_another_thread") == ["llm"]


def test_an_agent_nests_its_models_and_parallel_tools(ran):
    expected = [*TWO_TURNS, "clerk/price", "clerk/weather", "clerk/weather/fetch"]
    assert ran.tree("awaited") == ran.tree("streamed") == expected
    weather = ran.one("streamed", "weather")
    assert (args(weather), result(weather)) == ({"city": "Oslo"}, {"city": "Oslo", "degrees": 21})
    assert weather.fields["call_id"] == "call_weather_0"


def test_an_exception_that_the_agent_swallows_is_kept_with_its_locals(ran):
    assert ran.tree("swallowed") == [*TWO_TURNS, "clerk/stock error"]
    assert failing_locals(ran.one("swallowed", "stock"))["shelf"] == "B4"


def test_a_handoff_says_who_handed_what_to_whom(ran):
    inside = [path.removeprefix("AgentWorkflow/") for path in ran.tree("handed_off")[1:]]
    assert inside == [*TWO_TURNS, "clerk/price", "triage", "triage/handoff", "triage/llm"]
    clerk = ran.one("handed_off", "clerk")
    assert (clerk.fields["handed_by"], result(clerk)) == ("triage", "Done.")
    assert "sale" in args(clerk)["input"]["content"]


def test_a_query_keeps_its_chunks_with_or_without_the_handler(ran):
    ways = ("queried", "queried_async", "by_hand_too", "by_hand_alone")
    assert {way: ran.tree(way) for way in ways} == {way: [*RETRIEVAL, f"{ENGINE}/llm"] for way in ways}
    (chunk,) = result(ran.one("queried", "VectorIndexRetriever"))
    assert 0 < chunk.pop("score") <= 1
    assert chunk == {"text": "Tides follow the moon.", "id": "n1", "metadata": {"page": 3}}


def test_a_streamed_answer_is_asked_for_when_the_program_reads_it(ran):
    assert ran.tree("queried_as_a_stream") == [*RETRIEVAL, "fetch", "llm"]


def test_a_workflow_shows_the_events_that_its_steps_pass_on(ran):
    assert result(ran.one("worked", "Billing")) == 5
    assert ran.tree("crashed") == [
        "Billing error",
        "Billing/count",
        "Billing/count/llm",
        "Billing/divide error",
    ]
    divide = ran.one("crashed", "divide")
    assert result(ran.one("crashed", "count")) == args(divide)["input"] == {"event": "Counted", "people": 0}
    assert failing_locals(divide)["people"] == 0


def test_a_model_without_an_sdk_is_one_step_with_its_messages_and_usage(ran):
    (step,) = ran.of("without_an_sdk")
    assert (step.name, step.answer.usage.input, step.answer.usage.output) == ("local-1", 30, 4)
    assert b"How much is tea?" in step.request_body()
    assert ran.one("streamed_without_an_sdk", "local-1").answer.out["v"] == "It is."
