"""A program that puts each planted text in its place. It is run beside plants.json."""

import array
import collections
import contextlib
import dataclasses
import enum
import json
import logging
import os
import pathlib
import sqlite3
import subprocess
import sys
import types
import typing

import anthropic
import attrs
import numpy
import openai
import pandas
import pydantic
from opentelemetry import trace

import agentlog

if os.environ.get("OWN_PROVIDER"):
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    provider = TracerProvider()
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)

logging.basicConfig(filename=os.devnull)
tracer = trace.get_tracer("shop")
chat = openai.OpenAI(max_retries=0).chat.completions.create
respond = openai.OpenAI(max_retries=0).responses.create
message = anthropic.Anthropic(max_retries=0).messages.create


@dataclasses.dataclass
class Record:
    note: object


@attrs.define
class Slotted:
    note: object


class Model(pydantic.BaseModel):
    note: str


class Row(typing.NamedTuple):
    note: object


class Text(str):
    pass


HOLDERS = {
    "str": str,
    "bytes": str.encode,
    "bytearray": lambda text: bytearray(text.encode()),
    "str subclass": Text,
    "list": lambda text: [1, text],
    "odd item": lambda text: [0] * 40 + [text],
    "far odd item": lambda text: [0] * 10_500 + [text],
    "set": lambda text: {text},
    "frozenset": lambda text: frozenset([text]),
    "deque": lambda text: collections.deque([text]),
    "dict key": lambda text: {text: 1},
    "tuple key": lambda text: {(text, 1): 1},
    "nested": lambda text: {"a": [{"b": (text,)}]},
    "very deep": lambda text: [[[[[[[[{"a": text}]]]]]]]],
    "defaultdict": lambda text: collections.defaultdict(list, a=text),
    "counter": lambda text: collections.Counter([text]),
    "chain map": lambda text: collections.ChainMap({"a": text}),
    "dict keys": lambda text: {text: 1}.keys(),
    "dict values": lambda text: {"a": text}.values(),
    "dict items": lambda text: {"a": text}.items(),
    "mappingproxy": lambda text: types.MappingProxyType({"a": text}),
    "database row": lambda text: sqlite3.Row(sqlite3.connect(":memory:").execute("select 1 as a"), (text,)),
    "object": lambda text: types.SimpleNamespace(note=text),
    "dataclass": Record,
    "attrs": Slotted,
    "pydantic": lambda text: Model(note=text),
    "namedtuple": Row,
    "enum": lambda text: enum.Enum("Choice", {"ONE": text}).ONE,
    "exception": ValueError,
    "array": lambda text: array.array("b", text.encode()),
    "ndarray": lambda text: numpy.array([text]),
    "series": lambda text: pandas.Series([text]),
    "dataframe": lambda text: pandas.DataFrame({"note": [text]}),
    "column label": lambda text: pandas.DataFrame({text: [1]}),
    "json in a text": lambda text: json.dumps({"note": "line\n" + text}),
    "cut at 80": lambda text: [[["x " * 28 + text + " y" * 100]]],
    "cut at 200": lambda text: "x " * 85 + text + " y" * 6000,
}


@agentlog.tool
def echo(item, *rest, **more):
    return item


@agentlog.tool
def run(action):
    return action()


@agentlog.tool
def items(*given):
    yield from given


@agentlog.tool
def crash(make):
    item = make()
    raise LookupError(type(item).__name__)


def throw(error, cause=None, note=None):
    if note:
        error.add_note(note)
    raise error from cause


def block(name="step", args=None, result=None):
    with agentlog.tool_call(name, args) as call:
        call["result"] = result


def declared(model="m", prompt="Hi", response="Hello"):
    with agentlog.llm_call(model, prompt) as call:
        call["response"] = response


def in_session(agent="agent", task="task"):
    with agentlog.session(agent, task):
        echo(1)


def from_source(line):
    path = pathlib.Path(f"made_{len(os.listdir())}.py")
    path.write_text(line)
    run(lambda: exec(compile(line, str(path), "exec"), {}))


def span(name="work", attributes=None, event=("event", None), status=None, error=None, link=None):
    links = [trace.Link(trace.SpanContext(1, 1, False), link)] if link else None
    with tracer.start_as_current_span(name, attributes=attributes, links=links) as opened:
        opened.add_event(*event)
        if status:
            opened.set_status(trace.StatusCode.ERROR, status)
        if error:
            raise error


def user(text):
    return [{"role": "user", "content": text}]


def asking(kind, text):
    """The model server is told its reply out of band, so that the request holds none of it."""
    return {"extra_headers": {"x-reply": json.dumps([kind, text])}}


def tool_turn(arguments="{}", result="done"):
    asked = chat(model="m", messages=user("Go"), **asking("call", arguments)).choices[0].message
    answer = {"role": "tool", "tool_call_id": asked.tool_calls[0].id, "content": result}
    chat(model="m", messages=[*user("Go"), asked.model_dump(exclude_none=True), answer])


def tool(description):
    return [{"type": "function", "function": {"name": "find", "description": description}}]


def claude(**given):
    return message(**{"model": "m", "max_tokens": 9, "messages": user("Hi"), **given})


PLACES = {
    **{f"tool: {name}": lambda t, hold=hold: echo(hold(t)) for name, hold in HOLDERS.items()},
    **{f"local: {name}": lambda t, hold=hold: crash(lambda: hold(t)) for name, hold in HOLDERS.items()},
    "extra argument": lambda t: echo(1, t),
    "keyword argument": lambda t: echo(1, other=t),
    "block": lambda t: block(args={"a": t}, result=t),
    "generator item": lambda t: list(items(1, t)),
    "stdout": lambda t: run(lambda: print(t)),
    "stderr": lambda t: run(lambda: print(t, file=sys.stderr)),
    "stdout by character": lambda t: run(lambda: sum(map(sys.stdout.write, t))),
    "stdout cut at its head": lambda t: run(lambda: print("x " * 7985 + t + " y" * 40_000)),
    "stdout cut at its tail": lambda t: run(lambda: print("x " * 40_000 + t + " y" * 7985)),
    "message": lambda t: run(lambda: throw(ValueError(t))),
    "message cut": lambda t: run(lambda: throw(ValueError("x " * 1985 + t))),
    "key error": lambda t: run(lambda: {}[t]),
    "note": lambda t: run(lambda: throw(ValueError(), note=t)),
    "cause": lambda t: run(lambda: throw(ValueError(), OSError(t))),
    "group": lambda t: run(lambda: throw(ExceptionGroup("many", [ValueError(t)]))),
    "source line": lambda t: from_source(f"len({t!r}) / 0"),
    "source key": lambda t: from_source(f"d = {{{t!r}: 1}}\nd[{t!r}] / 0"),
    "session task": lambda t: in_session(task=t),
    "session task cut": lambda t: in_session(task="x " * 235 + t),
    "declared prompt": lambda t: declared(prompt=t),
    "declared reply": lambda t: declared(response=t),
    "prompt": lambda t: chat(model="m", messages=user(t)),
    "prompt cut": lambda t: chat(model="m", messages=user("x " * 485 + t)),
    "prompt block": lambda t: claude(messages=user([{"type": "text", "text": t}])),
    "responses input": lambda t: respond(model="m", input=t, instructions=t),
    "system prompt": lambda t: claude(system=t),
    "tool definition": lambda t: chat(model="m", messages=user("Hi"), tools=tool(t)),
    "request setting": lambda t: chat(model="m", messages=user("Hi"), stop=[t], user=t, metadata={"a": t}),
    "request query": lambda t: chat(model="m", messages=user("Hi"), extra_query={"q": t}),
    "reply": lambda t: chat(model="m", messages=user("Hi"), **asking("say", t)),
    "chat deltas": lambda t: list(chat(model="m", messages=user("Hi"), stream=True, **asking("say", t))),
    "responses deltas": lambda t: list(respond(model="m", input="Hi", stream=True, **asking("say", t))),
    "messages deltas": lambda t: list(claude(stream=True, **asking("say", t))),
    "reasoning deltas": lambda t: list(claude(stream=True, **asking("reason", t))),
    "argument deltas": lambda t: list(claude(stream=True, **asking("call", json.dumps({"a": t})))),
    "tool-call arguments": lambda t: tool_turn(arguments=json.dumps({"a": t})),
    "tool message": lambda t: tool_turn(result=t),
    "error body": lambda t: chat(model="m", messages=user("Hi"), **asking("fail", t)),
    "error page": lambda t: claude(**asking("page", t)),
    "log message": lambda t: logging.warning("saw %s", t),
    "log extra": lambda t: logging.error("odd", extra={"item": t}),
    "log exception": lambda t: logging.error("odd", exc_info=ValueError(t)),
    "span status": lambda t: span(status=t),
    "span exception": lambda t: span(error=ValueError(t)),
    "their span: attribute": lambda t: span(attributes={"note": t, "notes": [t]}),
    "their span: request attribute": lambda t: span(attributes={"gen_ai.request.stop_sequences": [t]}),
    "their span: message": lambda t: span(
        attributes={"gen_ai.operation.name": "chat", "gen_ai.input.messages": json.dumps(user(t))}
    ),
    "their span: tool input": lambda t: span(
        attributes={"openinference.span.kind": "TOOL", "input.value": t, "output.value": t}
    ),
    "their span: event attribute": lambda t: span(event=("event", {"note": t})),
    "their span: link": lambda t: span(link={"note": t}),
    "their span: name of event": lambda t: span(event=(t, None)),
    "their span: name of span": lambda t: span(name=t),
    "name of tool": lambda t: block(name=t),
    "name of argument": lambda t: echo(1, **{t: 1}),
    "name of agent": lambda t: in_session(agent=t),
    "name of model": lambda t: chat(model=t, messages=user("Hi")),
    "name of declared model": lambda t: declared(model=t),
}


def inner(given):
    raise ValueError(f"refused {given}")


def outer(make):
    password = make()
    inner(password)


def wrapped(make):
    try:
        inner(make())
    except ValueError as error:
        api_key = make()
        raise RuntimeError(len(api_key)) from error


def in_library(make):
    """Only a frame that is not shown calls it a password."""
    scope = {}
    exec(compile("def connect(password, then): then(password)", "<library>", "exec"), scope)
    scope["connect"](make(), inner)


def as_constant(make):
    globals()["DB_PASSWORD"] = make()
    inner(make())


def beside(make, **named):
    """The named copy is in a local that comes after the bare one."""
    run(lambda: (lambda first, second: inner(first))(make(), named))


@agentlog.tool
def lazily(make):
    yield make()
    yield {"password": make()}


@agentlog.tool
def get_password(make):
    print(make())
    return make()


def refused_key(text):
    client = openai.OpenAI(api_key=text, max_retries=0)
    client.chat.completions.create(model="m", messages=user("Hi"), **asking("fail", f"Bad key {text}"))


# Each is given a password that has no shape.
NAMED_ELSEWHERE = {
    "earlier argument": lambda p: echo(p, password=p),
    "earlier bytes": lambda p: echo(p.encode(), password=p),
    "earlier block argument": lambda p: block(args={"a": p, "b": {"secret": p}}),
    "argument, then a text": lambda p: echo(p, f"password={p}"),
    "argument, then a URL": lambda p: echo(p, f"postgres://app:{p}@db/x"),
    "argument, then a login": lambda p: echo(p, auth=("bob", p)),
    "argument, then credentials": lambda p: echo(p, credentials=types.SimpleNamespace(password=p)),
    "argument, then secrets": lambda p: echo(p, secrets={"db": p}),
    "argument, then a SecretStr": lambda p: echo(p, pydantic.SecretStr(p)),
    "escaped": lambda p: echo(json.dumps(f'é"{p}'), repr(f'é"{p}'.encode()), password=f'é"{p}'),
    "inner frame": lambda p: run(lambda: outer(lambda: p)),
    "cause's message": lambda p: run(lambda: wrapped(lambda: p)),
    "library frame": lambda p: run(lambda: in_library(lambda: p)),
    "module constant": lambda p: run(lambda: as_constant(lambda: p)),
    "later local": lambda p: beside(lambda: p, headers={"X-Api-Key": p}),
    "source literal": lambda p: from_source(f"def f(password): 1 / 0\nf({p!r})"),
    "earlier item": lambda p: list(lazily(lambda: p)),
    "printed result": lambda p: get_password(lambda: p),
    "stdout, then stderr": lambda p: run(lambda: print(p) or print(f"token={p}", file=sys.stderr)),
    "series name": lambda p: echo(pandas.Series([p], name="password")),
    "series label": lambda p: echo(pandas.Series({"user": "bob", "password": p})),
    "view of values": lambda p: echo({"password": p}.values()),
    "command": lambda p: echo(["mysql", "--password", p, "orders"]),
    "failed command": lambda p: run(
        lambda: throw(subprocess.CalledProcessError(1, ["a", "--token", p, "b"]))
    ),
    "earlier message": lambda p: chat(model="m", messages=user(p) + user(f'{{"password": "{p}"}}')),
    "message, then metadata": lambda p: chat(model="m", messages=user(p), metadata={"secret": p}),
    "tool-call argument": lambda p: tool_turn(arguments=json.dumps({"a": p, "password": p})),
    "refused key": refused_key,
    "agent, then task": lambda p: in_session(p, f"log in with password={p}"),
    "earlier log field": lambda p: logging.warning(p, extra={"a": p, "password": p}),
    "their span: earlier attribute": lambda p: span(p, attributes={"a": p, "db.password": p}),
}


EXPECTED = (
    ValueError, LookupError, ArithmeticError, RuntimeError, ExceptionGroup, subprocess.SubprocessError,
    openai.APIStatusError, anthropic.APIStatusError,
)  # fmt: skip


def main():
    for place, text in json.loads(pathlib.Path("plants.json").read_text()):
        with contextlib.suppress(*EXPECTED):
            (PLACES | NAMED_ELSEWHERE)[place](text)
    crash(lambda: [1.5] * 7)
