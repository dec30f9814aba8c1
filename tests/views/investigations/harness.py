"""A small agent loop in each wire format. A case says what the model replies, and may break the loop."""

import json
import traceback

import anthropic
import openai

import agentlog

SYSTEM = "You are a careful clerk."
SCHEMA = {
    "type": "object",
    "properties": {"customer": {"type": "string"}, "token_limit": {"type": "integer"}},
    "required": ["customer"],
}
RECORD = {"name": "Zoë O'Neil", "balance": 1234.5, "notes": 'Prefers "post".\nPaid late in May.', "vip": None}
OPENAI, ANTHROPIC = openai.OpenAI(max_retries=0), anthropic.Anthropic(max_retries=0)


def ask(arguments=None, name="lookup"):
    return {"calls": [[name, arguments or {"customer": "C-1002"}]]}


@agentlog.tool
def lookup(customer, **_):
    return dict(RECORD)


class Chat:
    def send(self, turn, system, history, tool="lookup"):
        tools = [{"type": "function", "function": {"name": tool, "parameters": SCHEMA}}]
        messages = [{"role": "system", "content": system}] * bool(system) + history
        reply = OPENAI.chat.completions.create(model="m", messages=messages, tools=tools, extra_headers=turn)
        message = reply.choices[0].message
        calls = [(one.id, one.function.arguments) for one in message.tool_calls or ()]
        return [message.model_dump(exclude_none=True)], message.content, calls

    def result(self, call_id, text):
        return {"role": "tool", "tool_call_id": call_id, "content": text}


class Responses:
    def send(self, turn, system, history):
        tools = [{"type": "function", "name": "lookup", "parameters": SCHEMA}]
        reply = OPENAI.responses.create(
            model="m", instructions=system or openai.omit, input=history, tools=tools, extra_headers=turn
        )
        calls = [(one.call_id, one.arguments) for one in reply.output if one.type == "function_call"]
        return [one.model_dump(exclude_none=True) for one in reply.output], reply.output_text, calls

    def result(self, call_id, text):
        return {"type": "function_call_output", "call_id": call_id, "output": text}


class Messages:
    def send(self, turn, system, history):
        reply = ANTHROPIC.messages.create(
            model="m",
            max_tokens=50,
            system=system or anthropic.omit,
            messages=history,
            tools=[{"name": "lookup", "input_schema": SCHEMA}],
            extra_headers=turn,
        )
        calls = [(one.id, json.dumps(one.input)) for one in reply.content if one.type == "tool_use"]
        said = {"role": "assistant", "content": [one.model_dump(exclude_none=True) for one in reply.content]}
        return [said], "".join(one.text for one in reply.content if one.type == "text"), calls

    def result(self, call_id, text):
        return {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call_id, "content": text}]}


def converse(api, *turns, tool=lookup, write=json.dumps, systems=(), question="What is owed?", trim=list):
    history = [{"role": "user", "content": question}]
    for number, turn in enumerate(turns):
        system = systems[number] if number < len(systems) else SYSTEM
        sent = trim(history)
        said, text, calls = api.send({"x-turn": json.dumps(turn)}, system, sent)
        history += said
        for call_id, arguments in calls:
            try:
                written = write(tool(**json.loads(arguments)))
            except (LookupError, TypeError) as error:
                written = f"That failed: {error}"
            history += [api.result(call_id, written)] if written is not None else []
        history += [] if calls else [{"role": "user", "content": "Go on."}]
    return text


def adding_to(cases):
    """Gives a function that adds a case under a name, with its arguments."""

    def add(name, case, *arguments):
        cases.append(lambda _: case(*arguments))
        cases[-1].__name__ = name

    return add


def run_all(cases, apis=(Chat, Responses, Messages)):
    for case in cases:
        for api in apis:
            try:
                with agentlog.session(f"{case.__name__}.{api.__name__}"):
                    case(api())
            except Exception:
                traceback.print_exc()


def complete(turn, content="Hello", **request):
    request = {"messages": [{"role": "user", "content": content}]} | request
    return OPENAI.chat.completions.create(model="m", extra_headers={"x-turn": json.dumps(turn)}, **request)


def reply_to(question, text):
    """In another module than its caller, so the caller's source does not show the model call."""
    return Chat().send({"x-turn": json.dumps({"text": text})}, None, [{"role": "user", "content": question}])[
        1
    ]
