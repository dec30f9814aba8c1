"""Which model calls belong to one conversation, and which tools ran between them."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import takewhile

from agentlog.analysis import exchanges
from agentlog.analysis.histories import Histories
from agentlog.journal.recording import Step
from agentlog.wire.conversation import (
    SYSTEM_ROLES,
    Message,
    Prompt,
    Reply,
    Text,
    ToolCall,
    parts_of,
)
from agentlog.wire.formats import FORMATS

MAX_CALLS_BACK = 64
MAX_REQUESTS_COMPARED = 8
MAX_RUN_AS_CODE = 50


class Conversations:
    """Reads each request and reply once, and only when asked for it."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self.steps = steps
        chats = (step for step in steps if step.request is not None and _is_chat(step.request.format))
        self.calls = [step for step in chats if not exchanges.is_cut(step)]
        self.histories = Histories()
        self._places = {step: place for place, step in enumerate(self.calls)}
        self._prompts: dict[Step, Prompt] = {}
        self._replies: dict[Step, Reply] = {}
        self._before: dict[Step, Step | None] = {}
        self._asked: dict[object, list[Step]] = {}
        for step in steps if self.calls else ():
            if step.tag == "tool" and type(span := step.fields.get("asked_by")) is str:
                self._asked.setdefault(span, []).append(step)

    def __contains__(self, step: Step) -> bool:
        return step in self._places

    def prompt(self, step: Step) -> Prompt:
        if step not in self._prompts:
            self._prompts[step] = self.histories.prompt(step)
        return self._prompts[step]

    def reply(self, step: Step) -> Reply:
        if step not in self._replies:
            self._replies[step] = exchanges.reply(step) or Reply()
        return self._replies[step]

    def tools_of(self, step: Step) -> list[Step]:
        """The tool steps that this call asked for."""
        if step.first.span not in self._asked:
            start = bisect_right(self.steps, step.started, key=lambda other: other.started)
            after = takewhile(lambda other: other.tag != "llm", self.steps[start : start + MAX_RUN_AS_CODE])
            self._asked[step.first.span] = [tool for tool in after if exchanges.calls_in_code(step, tool)]
        return self._asked[step.first.span]

    def tools_before(self, step: Step) -> list[Step]:
        """Those that the turn before asked for."""
        return self.tools_of(turn) if (turn := self.before(step)) else []

    def before(self, step: Step) -> Step | None:
        """The call whose reply this request carries on from; else the one whose messages it sends again."""
        if step not in self._before:
            self._before[step] = self._find_before(step) if step in self else None
        return self._before[step]

    def just_before(self, step: Step) -> list[Step]:
        """The last few calls, of any conversation."""
        return self.calls[max(0, self._places[step] - MAX_REQUESTS_COMPARED) : self._places[step]]

    def after(self, step: Step) -> Step | None:
        place = self._places[step] + 1
        later = self.calls[place : place + MAX_REQUESTS_COMPARED]
        return next((other for other in later if self.before(other) is step), None)

    def carries_reply(self, step: Step, earlier: Step) -> bool:
        """Whether the model's last turn in this request is the earlier call's reply."""
        prompt, reply = self.prompt(step), self.reply(earlier)
        if prompt.continues and prompt.continues == reply.id:
            return True
        turn = last_turn(prompt)[0]
        if calls := parts_of(turn, ToolCall):
            return any((one.id, one.name) == (two.id, two.name) for one in calls for two in reply.tool_calls)
        said = "".join(part.content for part in parts_of(turn, Text)).strip()
        text = reply.text.strip()
        # A reply that was cut may be put after its start, for the model to go on with.
        return bool(text) and (said == text or (" " in text and said.endswith(text) and reply.is_cut))

    def _find_before(self, step: Step) -> Step | None:
        place, prompt = self._places[step], self.prompt(step)
        earlier = [
            other
            for other in reversed(self.calls[max(0, place - MAX_CALLS_BACK) : place])
            if other.end and other.end.ended <= step.started
        ]
        own = dialogue(prompt)
        answered = [other for other in earlier if self.carries_reply(step, other)][:MAX_REQUESTS_COMPARED]
        # Several conversations may have had the same reply.
        for other in answered:
            if len(answered) == 1 or all(message in own for message in dialogue(self.prompt(other))[-1:]):
                return other
        for back, other in enumerate(earlier[:MAX_REQUESTS_COMPARED]):
            theirs = self.prompt(other)
            if prompt.continues and prompt.continues == theirs.continues:
                return other
            sent = dialogue(theirs)
            if sent and own[: len(sent)] == sent and theirs.system == prompt.system:
                # If that one was carried on already, this is the same question asked afresh.
                return None if any(self.carries_reply(newer, other) for newer in earlier[:back]) else other
        return None

    def all_told(self, step: Step) -> str | None:
        """Its request as text, with the turns that the provider held. None if some are not on record."""
        told = [step.request_body() or b""]
        while step in self and (held := self.prompt(step).continues):
            earlier = self.before(step)
            if (
                not (earlier and earlier.answer and self.reply(earlier).id == held)
                or len(told) > MAX_CALLS_BACK
            ):
                return None
            told += [(step := earlier).request_body() or b"", bytes(earlier.answer.body)]
        return None if exchanges.is_cut(step) else b"\n".join(told).decode(errors="replace")

    def later_turns(self, step: Step) -> Iterator[Step]:
        while later := self.after(step):
            yield (step := later)

    def history(self, step: Step) -> Iterator[Step]:
        """The conversation's earlier calls, newest first."""
        while earlier := self.before(step):
            yield (step := earlier)


def dialogue(prompt: Prompt) -> list[Message]:
    return [message for message in prompt.messages if message.role not in SYSTEM_ROLES]


def last_turn(prompt: Prompt) -> tuple[list[Message], list[Message]]:
    """The messages in which the model last spoke, and those that came after them."""
    messages = prompt.messages
    # A request may end with the first words of the answer that it wants.
    is_prefilled = (
        bool(messages) and messages[-1].role == "assistant" and len(messages[-1].text) in range(1, 20)
    )
    end = len(messages) - (is_prefilled and not parts_of(messages[-1:], ToolCall))
    while end and messages[end - 1].role != "assistant":
        end -= 1
    start = end
    while start and messages[start - 1].role == "assistant":
        start -= 1
    return messages[start:end], messages[end:]


def _is_chat(name: str) -> bool:
    return name not in FORMATS or FORMATS[name].operation != "embeddings"
