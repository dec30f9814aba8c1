import json

from tests.model_server import Call, Say, call

APP = """
import asyncio
import agentlog
from pydantic_ai import Agent

helper = Agent("openai-chat:gpt-4o-mini", name="helper")
agent = Agent("openai-chat:gpt-4o-mini", name="support")

@agent.tool_plain
def lookup(customer: str):
    return {"name": "Ann Arbuthnot", "id": customer}

@agent.tool_plain
@agentlog.tool
def double(n: int):
    return n * 2

@agent.tool_plain
async def delegate(question: str):
    return (await helper.run(question)).output

@agent.tool_plain
def divide(n: int):
    divisor = n - n
    return n / divisor

async def main():
    print((await agent.run("A confidential question")).output)
    async with agent.run_stream("Again") as streamed:
        print(await streamed.get_output())
    try:
        await agent.run("Divide")
    except Exception as error:
        print(repr(error))

async def twice():
    await main()
    agentlog.disable()
    await main()

asyncio.run(twice())
"""
TURNS = (
    Say(calls=[Call("lookup", {"customer": "C-1"}, "a")]),
    Say(calls=[Call("double", {"n": 2}, "b")]),
    Say(calls=[Call("delegate", {"question": "Why?"}, "c")]),
    "Because.",
    "Done.",
    "Streamed.",
    call("divide", n=7),
)


def test_agents_tools_and_model_calls_nest_once_each_and_the_program_is_unchanged(project, model, otlp):
    model.script(*TURNS, *TURNS)
    done = project.launch(APP, **model.environment, OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url)
    steps = project.steps
    assert [(step.number, step.tag, step.name, step.parent and step.parent.number) for step in steps] == [
        (1, "span", "support", None),
        (2, "llm", "gpt-4o-mini", 1),
        (3, "tool", "lookup", 1),
        (4, "llm", "gpt-4o-mini", 1),
        (5, "tool", "double", 1),
        (6, "llm", "gpt-4o-mini", 1),
        (7, "tool", "delegate", 1),
        (8, "span", "helper", 7),
        (9, "llm", "gpt-4o-mini", 8),
        (10, "llm", "gpt-4o-mini", 1),
        (11, "span", "support", None),
        (12, "llm", "gpt-4o-mini", 11),
        (13, "span", "support", None),
        (14, "llm", "gpt-4o-mini", 13),
        (15, "tool", "divide", 13),
    ]
    assert [step.number for step in steps if step.status != "ok"] == [13, 15]
    lookup, double, divide = steps[2], steps[4], steps[14]
    assert (lookup.args["customer"].data, lookup.result.data["name"]) == ("C-1", "Ann Arbuthnot")
    assert (double.fields["call_id"], double.fields["asked_by"]) == ("b", steps[3].first.span)
    assert double.result.data == 4
    assert divide.failure.error.frames[0].values["divisor"].data == 0
    assert steps[12].failure is divide.failure
    assert "# tokens: 119 total" in project.context

    assert sum(span["attributes"].get("gen_ai.usage.input_tokens", 0) for span in otlp.spans) == 7 * 12
    theirs = [span for span in otlp.spans if "agentlog.tag" not in span["attributes"]]
    assert theirs
    assert "confidential" not in str(theirs)
    assert "Arbuthnot" not in str(theirs)

    assert done.stdout == "Done.\nStreamed.\nZeroDivisionError('division by zero')\n" * 2
    sent = [json.loads(request.body) for request in model.requests]
    assert sent[:7] == sent[7:]
