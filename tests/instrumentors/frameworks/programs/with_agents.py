import agents
import openai
from agents import Agent, OpenAIResponsesModel, Runner, function_tool
from cases import case, run_all

import agentlog

heard = []


class Listener(agents.TracingProcessor):
    def on_span_end(self, span):
        heard.append(span.span_data.type)

    on_trace_start = on_trace_end = on_span_start = shutdown = force_flush = lambda *_: None


agents.set_trace_processors([Listener()])  # In place of the upload.


@agentlog.tool
def fetch(city):
    return 21


@function_tool
async def weather(city: str) -> dict:
    return {"city": city, "degrees": fetch(city)}


@function_tool(name_override="price")
@agentlog.tool
def look_up_price(item: str) -> float:
    return 2.5


@function_tool
def stock(item: str) -> int:
    shelf = "B4"
    raise LookupError(f"no {item} on {shelf}")


@function_tool(failure_error_function=None)
def pay(item: str) -> int:
    raise ValueError("declined")


client, blocking_client = openai.AsyncOpenAI(), openai.AsyncOpenAI()  # One for each event loop.


def triage(client=client):
    model = OpenAIResponsesModel("gpt-4o-mini", client)
    research = Agent("researcher", model=model).as_tool("research", "Asks another agent.")
    clerk = Agent("clerk", model=model, tools=[weather, look_up_price])
    return Agent("triage", model=model, handoffs=[clerk], tools=[stock, pay, research])


HAND_OFF = "<transfer_to_clerk> <weather city=Oslo> <price item=tea>"


@case
def blocking():
    return Runner.run_sync(triage(blocking_client), HAND_OFF).final_output


@case
async def awaited():
    return (await Runner.run(triage(), input=HAND_OFF)).final_output


@case
async def streamed():
    return [event.type async for event in Runner.run_streamed(triage(), HAND_OFF).stream_events()]


@case
async def with_its_own_tracing():
    heard.clear()
    agents.set_tracing_disabled(False)
    await Runner.run(triage(), HAND_OFF)
    agents.set_tracing_disabled(True)
    assert "handoff" in heard
    return sorted(heard)


@case
async def swallowed():
    return (await Runner.run(triage(), "<stock item=tea>")).to_input_list()[-2]


@case
async def crashed():
    await Runner.run(triage(), "<pay item=tea>")


@case
async def delegated():
    return (await Runner.run(triage(), "<research input=tides>")).final_output


@case
async def out_of_turns():
    async for _ in Runner.run_streamed(triage(), "<stock item=tea>", max_turns=1).stream_events():
        pass


@case
async def in_a_handler():
    try:
        raise KeyError("earlier")
    except KeyError:
        await Runner.run(triage(), "Hello")
    return fetch("Oslo")


run_all()
