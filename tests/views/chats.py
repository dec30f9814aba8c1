"""A hand-built recording with whole requests, stored in parts as the journal stores them."""

import json

import msgspec

from agentlog.journal.parts import PartTable
from agentlog.journal.records import Request
from tests.views.recordings import Script


class Chat(Script):
    def __init__(self, name="sess_a", system=None):
        super().__init__()
        self.log.info.id = name
        self.recording.sessions = {name: self.log}
        self.messages = [{"role": "system", "content": system}] if system else []
        self._table, self._parts = PartTable(), {}

    def ask(self, question, reply, **settings):
        self.messages += [{"role": "user", "content": question}] if question else []
        return self._send({"role": "assistant", "content": reply}, settings)

    def use(self, name, result, /, *, question=None, **args):
        """The model asks for a tool, and the tool answers."""
        self.messages += [{"role": "user", "content": question}] if question else []
        call = {"id": f"c{len(self.messages)}", "function": {"name": name, "arguments": json.dumps(args)}}
        asking = self._send({"role": "assistant", "content": None, "tool_calls": [call]}, {})
        step = self.tool(name, result, **args)
        step.first.fields = {"asked_by": asking.first.span}
        content = result if isinstance(result, str) else json.dumps(result)
        self.messages.append({"role": "tool", "tool_call_id": call["id"], "content": content})
        return step

    def _send(self, reply, settings):
        step = self.model(reply["content"] or "")
        step.answer.body = _raw({"choices": [{"message": reply}]})
        step.request, step.request_parts = Request(span=step.first.span, format="openai.chat"), self._parts
        body = {key: _raw(data) for key, data in {"messages": self.messages, **settings}.items()}
        self._parts |= {part.id: part for part in self._table.store(step.request, body, lambda _, data: data)}
        self.messages.append(reply)
        return step


def _raw(data):
    return msgspec.Raw(json.dumps(data).encode())
