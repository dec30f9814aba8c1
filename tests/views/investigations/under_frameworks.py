"""Each prompt names the reply that it is to get, after `say:`."""

import asyncio
import contextlib
import json
import logging
import types

import agents
import openai
import pydantic_ai
from langchain_core.output_parsers import JsonOutputParser
from langchain_openai import ChatOpenAI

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


for case in CASES:
    with contextlib.suppress(Exception), agentlog.session(case.__name__):
        case()
