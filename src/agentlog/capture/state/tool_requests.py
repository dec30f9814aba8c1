"""The tool calls that models have asked for, and which tool step answers each."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from agentlog import attributes as names
from agentlog.capture.same_call import short_name
from agentlog.lock import step_lock
from agentlog.originals import time_ns
from agentlog.values import Value, plain, redact_text

if TYPE_CHECKING:
    from agentlog.wire.conversation import ToolCall

MAX_WAITING = 1024
MAX_WAITING_CHARS = 8_000_000
RECENT_MODEL_CALLS = 4
RECENT_TEXTS = 16
_ON_SPAN = {"call_id": names.TOOL_CALL_ID, "asked_by": names.ASKED_BY, "inferred": names.INFERRED}


class ToolRequest(Struct, eq=False):
    call: ToolCall
    """Redacted."""
    asked_by: str
    """The span of the model step."""
    prompt_mark: int
    """Stands for the request that the model was answering."""
    size: int
    at: int
    is_claimed: bool = False

    @property
    def link(self) -> dict[str, Any]:
        return {"call_id": self.call.id, "asked_by": self.asked_by}


class ToolRequests:
    def __init__(self) -> None:
        self._recent: ContextVar[tuple[str, ...]] = ContextVar("agentlog_recent_model_calls", default=())
        """The spans of this thread's or task's last model steps. They tell concurrent conversations apart."""
        self._waiting: dict[ToolRequest, None] = {}
        self._by_key: dict[tuple[str, str], dict[ToolRequest, None]] = {}
        self._size = 0
        self.latest_texts: deque[tuple[str, str]] = deque(maxlen=RECENT_TEXTS)
        """Spans and redacted texts of replies with a code block, by which some agents ask for commands."""

    def any_waiting(self) -> bool:
        return bool(self._waiting)

    def unclaimed(self) -> list[ToolRequest]:
        """Likeliest first."""
        with step_lock:
            found = [each for each in reversed(self._waiting) if not each.is_claimed]
        recent = self._recent.get()
        return sorted(found, key=lambda request: request.asked_by not in recent)

    def remember_text(self, text: str, asked_by: str) -> None:
        if "```" in text or "</" in text:
            self.latest_texts.append((asked_by, text))

    def begin_model_call(self, span: str) -> None:
        self._recent.set((*self._recent.get(), span)[-RECENT_MODEL_CALLS:])

    def remember(self, calls: Iterable[ToolCall], asked_by: str, prompt_mark: int = 0) -> None:
        """Takes a reply's tool calls, redacted. The oldest are forgotten when too many go unanswered."""
        for call in calls:
            request = ToolRequest(call, asked_by, prompt_mark, len(str(call.arguments)), time_ns())
            with step_lock:
                self._waiting[request] = None
                self._size += request.size
                for key in _keys(call):
                    self._by_key.setdefault(key, {})[request] = None
                while len(self._waiting) > MAX_WAITING or (
                    self._size > MAX_WAITING_CHARS and len(self._waiting) > 1
                ):
                    self.forget(next(iter(self._waiting)))

    def forget(self, request: ToolRequest) -> bool:
        """False if it had been forgotten already."""
        with step_lock:
            if request not in self._waiting:
                return False
            del self._waiting[request]
            self._size -= request.size
            for key in _keys(request.call):
                del self._by_key[key][request]
                if not self._by_key[key]:
                    del self._by_key[key]
            return True

    def find(self, call_id: str, name: str = "") -> list[ToolRequest]:
        """Likeliest first. Some servers give no id, and some give the same one to every call."""
        with step_lock:
            found = list(
                self._by_key.get(("id", call_id) if call_id or not name else ("name", short_name(name)), ())
            )
        if len(found) > 1:
            recent = self._recent.get()
            turns = {request.asked_by: place for place, request in enumerate(found)}
            found.sort(key=lambda request: (request.asked_by not in recent, -turns[request.asked_by]))
        return found

    def claim(
        self, name: str, args: Mapping[str, Value] | None = None, call_id: str | None = None
    ) -> dict[str, Any]:
        """The `call_id` and `asked_by` fields for a starting tool step; empty if no model asked for it.

        No step is inferred for a call that was claimed. Every tool step comes through here, whoever made it.
        """
        if not self._waiting:
            return {}
        with step_lock:
            found = self.find(redact_text(call_id)) if call_id else []
            chosen = next((each for each in found if not each.is_claimed), found[0] if found else None)
            # A framework may give ids of its own.
            chosen = chosen or self._by_name(name, args or {})
            if chosen is None:
                return {}
            chosen.is_claimed = True
            return chosen.link

    def set_claimed(self, fields: Mapping[str, Any] | None, is_claimed: bool) -> None:
        """Marks the request that a tool step with these fields is linked to, if any."""
        if fields and "asked_by" in fields:
            for request in self.find(fields["call_id"]):
                if request.asked_by == fields["asked_by"]:
                    request.is_claimed = is_claimed

    def _by_name(self, name: str, args: Mapping[str, Value]) -> ToolRequest | None:
        open_ones = [each for each in self.find("", name or "?") if not each.is_claimed]
        if not open_ones:
            return None
        given = {key: plain(value.data) for key, value in args.items() if value.kept != "opaque"}
        for request in open_ones:
            if _agree(request.call.arguments, given):
                return request
        # The name alone is evidence only while it cannot be another conversation's call.
        first = open_ones[0]
        is_only_asker = all(each.asked_by == first.asked_by for each in open_ones)
        return first if is_only_asker or first.asked_by in self._recent.get() else None


def span_attributes(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {_ON_SPAN[key]: value for key, value in fields.items() if key in _ON_SPAN and value}


def _agree(asked: object, given: dict[str, Any]) -> bool:
    """The function may have more parameters than the model knows of, or take them all as one."""
    if asked in given.values():
        return True
    return isinstance(asked, dict) and all(key in given and given[key] == item for key, item in asked.items())


def _keys(call: ToolCall) -> tuple[tuple[str, str], ...]:
    return ("id", call.id), ("name", short_name(call.name))
