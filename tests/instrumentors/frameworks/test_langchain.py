import json

from tests.instrumentors.frameworks.running import args, failing_locals, result

PROGRAM = "with_langchain.py"
TWO_TURNS = ["clerk", "clerk/model", "clerk/model", "clerk/model/llm", "clerk/model/llm", "clerk/tools"]
TWO_TOOLS = [
    *TWO_TURNS,
    "clerk/tools",
    "clerk/tools/price",
    "clerk/tools/weather",
    "clerk/tools/weather/fetch",
]


def test_nothing_changes_for_the_program(ran):
    ran.assert_unchanged()


def test_each_request_is_one_step_and_no_tool_is_left_to_be_inferred(ran):
    ran.assert_each_request_counts_once()


def test_an_agent_nests_its_nodes_models_and_parallel_tools_however_it_is_run(ran):
    ways = (
        "invoked",
        "awaited",
        "streamed",
        "streamed_async",
        "with_anthropic",
        "by_hand_too",
        "by_hand_alone",
    )
    assert {way: ran.tree(way) for way in ways} == dict.fromkeys(ways, TWO_TOOLS)


def test_a_tool_has_its_real_values_and_the_call_that_asked_for_it(ran):
    weather = ran.one("awaited", "weather")
    asking = next(step for step in ran.of("awaited") if step.tag == "llm")
    assert (args(weather), result(weather)) == ({"city": "Oslo"}, {"city": "Oslo", "degrees": 21})
    assert (weather.fields["call_id"], weather.fields["asked_by"]) == ("call_weather_0", asking.first.span)


def test_an_exception_that_the_tool_handles_is_kept_with_its_locals(ran):
    assert ran.tree("swallowed") == [*TWO_TURNS, "clerk/tools/stock error"]
    assert failing_locals(ran.one("swallowed", "stock"))["shelf"] == "B4"


def test_an_agent_within_a_tool_is_its_child(ran):
    assert "clerk/tools/research/researcher/model/llm" in ran.tree("delegated")


def test_the_code_that_reads_a_stream_is_outside_it(ran):
    assert ran.tree("reader_of_a_stream") == ["RunnableSequence", "RunnableSequence/llm", "fetch", "llm"]
    assert ran.tree("left_early") == ["billing cancelled", "billing/count", "billing/count/llm", "fetch"]
    assert args(ran.one("reader_of_a_stream", "RunnableSequence")) == {"input": {"topic": "tides"}}


def test_each_run_of_a_batch_has_its_own_calls(ran):
    calls = [step for step in ran.of("batched") if step.tag == "llm"]
    prompts = {
        args(step.parent)["input"]: json.loads(step.request_body())["messages"][0]["content"]
        for step in calls
    }
    assert prompts == {"a": "a", "b": "b"}


def test_a_crash_shows_what_each_node_was_handed(ran):
    assert ran.tree("crashed") == [
        "billing error",
        "billing/count",
        "billing/count/llm",
        "billing/divide error",
    ]
    divide = ran.one("crashed", "divide")
    assert result(ran.one("crashed", "count")) == args(divide)["input"] == {"total": 0}
    assert failing_locals(divide)["people"] == 0
    assert ran.one("crashed", "billing").failure is divide.failure


def test_tasks_of_the_functional_api_are_nodes(ran):
    inside = [path.removeprefix("LangGraph/survey/") for path in ran.tree("with_tasks")[2:]]
    assert inside == ["measure", "measure", "measure/fetch", "measure/fetch"]


def test_an_interrupt_is_no_error(ran):
    assert [step.status for step in ran.of("interrupted")] == ["ok"] * 4


def test_a_model_without_an_sdk_is_a_step_with_its_messages_and_usage(ran):
    assert ran.tree("without_an_sdk") == [*TWO_TURNS, "clerk/tools/price"]
    first, last = [step for step in ran.of("without_an_sdk") if step.tag == "llm"]
    assert [message["role"] for message in json.loads(last.request_body())["messages"]] == [
        "user",
        "assistant",
        "tool",
    ]
    assert (last.answer.usage.input, last.answer.usage.output, last.answer.out["v"]) == (30, 4, "It is 2.5.")
    assert ran.one("without_an_sdk", "price").fields["asked_by"] == first.first.span
    assert ran.tree("streamed_without_an_sdk") == ["RunnableSequence", "RunnableSequence/llm", "llm"]
    assert ran.tree("failed_without_an_sdk") == ["llm error"]


def test_a_retriever_keeps_its_documents(ran):
    assert result(ran.one("retrieved", "Shelf")) == [
        {"text": "Tides follow the moon.", "metadata": {"page": 3}}
    ]
