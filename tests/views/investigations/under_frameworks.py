"""Each prompt names the reply that it is to get, after `say:`."""

import argparse
import asyncio
import contextlib
import json
import logging
import threading
import types

import agents
import openai
import pydantic_ai
import workflows
from langchain_core.output_parsers import JsonOutputParser
from langchain_core.runnables import RunnableLambda
from langchain_openai import ChatOpenAI
from workflows.events import StartEvent, StopEvent

import agentlog

agents.set_trace_processors([])
CASES = []
CHAIN = ChatOpenAI(model="m") | JsonOutputParser()
ITEMS = [f"As JSON. say: {reply}" for reply in ("json", "prose", "json")]


def ask(*said):
    messages = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(said)]
    return openai.OpenAI().chat.completions.create(model="m", messages=messages).choices[0].message


def parse_each(*questions):
    said = []
    for question in questions:
        text = ask(*said, question).content
        said += [question, text]
        try:
            json.loads(text)
        except ValueError:
            logging.exception("no JSON")


@CASES.append
def batch():
    CHAIN.batch(ITEMS)


@CASES.append
def awaited_batch():
    asyncio.run(CHAIN.abatch(ITEMS))


@CASES.append
def asked_again():
    parse_each("The total as JSON. say: prose", "Only JSON please. say: json")


@CASES.append
def asked_again_in_vain():
    parse_each("The total as JSON. say: prose", "Only JSON please. say: more_prose")


@CASES.append
def asked_something_else():
    parse_each("The total as JSON. say: prose", "And the tax? say: json")


@CASES.append
def guardrail():
    @agents.output_guardrail
    def no_address(ctx, agent, said):
        return agents.GuardrailFunctionOutput(None, tripwire_triggered="@" not in said)

    agent = agents.Agent("support", model="m", output_guardrails=[no_address])
    agents.Runner.run_sync(agent, "say: prose")


@CASES.append
def no_deps():
    agent = pydantic_ai.Agent("openai-chat:m", deps_type=dict)

    @agent.tool
    def balance(ctx: pydantic_ai.RunContext[dict], account: str):
        return ctx.deps[account]

    agent.run_sync("say: balance")


@CASES.append
def no_output_type():
    out = types.SimpleNamespace(raw=ask("As JSON. say: json").content, pydantic=None)
    print(out.pydantic.title)


def with_unwrapped_tool(balance):
    """As a framework does that logs a tool's exception, and gives the model only its words."""
    messages = [{"role": "user", "content": "say: balance"}]
    said = openai.OpenAI().chat.completions.create(model="m", messages=messages).choices[0].message
    try:
        told = balance("A-1")
    except Exception as error:
        logging.exception("a tool failed")
        told = str(error)
    result = {"role": "tool", "tool_call_id": said.tool_calls[0].id, "content": f"{told} say: apology"}
    int(
        openai.OpenAI()
        .chat.completions.create(model="m", messages=[*messages, said, result])
        .choices[0]
        .message.content
    )


@CASES.append
def logged_error_of_an_unwrapped_tool():
    def balance(account):
        return {}["LEDGER_URL"] + account

    with_unwrapped_tool(balance)


@CASES.append
def logged_error_that_an_unwrapped_tool_got_over():
    def balance(account):
        try:
            return {}[account]
        except KeyError:
            logging.exception("not in the cache")
            return f"{account!r} has 41"

    with_unwrapped_tool(balance)


@CASES.append
def sample_that_is_dropped():
    for _ in range(3):
        parse_each("As JSON. say: in_turn")


@CASES.append
def batch_with_two_failures():
    all_have_begun = threading.Barrier(3)

    def parse(text):
        all_have_begun.wait(30)
        return int(text)

    (RunnableLambda(str.strip) | parse).batch(["1", "x", "y"])


@CASES.append
def parsed_in_a_tool_and_asked_again():
    parse = agentlog.tool("parse")(lambda text: json.loads(text))
    first = ask("As JSON. say: prose").content
    with contextlib.suppress(ValueError):
        parse(first)
    parse(ask("As JSON. say: prose", first, "Only JSON. say: json").content)


@CASES.append
def setting_that_a_library_refuses():
    draft = ask("say: prose").content
    argparse.ArgumentParser().add_argument(draft, required=True)


@CASES.append
def reply_that_lacked_its_context():
    answer = ask("Context: \nHow long do refunds take? say: no_context").content
    assert "14" in answer


def outcome_of(question):
    """As a library's batch does, which puts an error of its own in the place of a reply."""
    try:
        return ask(question)
    except openai.APIError as error:
        return RuntimeError(f"m: {error}")


@CASES.append
def error_in_the_place_of_a_reply():
    for reply in list(map(outcome_of, ["say: refusal", "say: json"])):
        print(reply.content)


@CASES.append
def text_key_among_numbers():
    accounts = {4107: "open"}
    agent = pydantic_ai.Agent("openai-chat:m")

    @agent.tool_plain
    def state(account: str):
        return accounts[account]

    agent.run_sync("say: state")


@CASES.append
def workflow_that_times_out():
    class Slow(workflows.Workflow):
        @workflows.step
        async def write(self, event: StartEvent) -> StopEvent:
            return StopEvent(await agentlog.tool("draft")(asyncio.sleep)(60))

    async def main():
        await Slow(timeout=0.5).run()

    asyncio.run(main())


for case in CASES:
    with contextlib.suppress(Exception), agentlog.session(case.__name__):
        case()
