"""What the ids in a request stand for. A provider makes new ones for each run."""

from __future__ import annotations

from dataclasses import dataclass, field

from agentlog.journal.recording import Step
from agentlog.wire.conversation import Message, ToolResult, parts_of

Turn = tuple[int, str]
"""Its number, and the last question up to it."""


@dataclass(slots=True)
class EarlierReplies:
    replies: dict[str, Turn] = field(default_factory=dict)
    places: dict[str, int] = field(default_factory=dict)
    """Where each tool call stood in a reply that had several, from 1."""
    _conversations: dict[str, Turn] = field(default_factory=dict)
    """Unlike a reply's id, a conversation's stands for more with each turn."""

    def add(self, call: Step, continues: str | None, question: str) -> None:
        if call.answer is None or call.status != "ok":
            return
        number, before = self._turn(continues)
        turn = number + 1, question or before
        if continues and continues not in self.replies:
            self._conversations[continues] = turn
        self.replies |= {call.answer.id: turn} if call.answer.id else {}
        asked = call.answer.tool_calls if call.answer.tool_calls[1:] else []
        self.places |= {str(one.get("id")): place for place, one in enumerate(asked, 1)}

    def continued(self, held: str | None) -> dict[str, str]:
        number, question = self._turn(held)
        return (
            {"continues": f"turn {number}: {question}" if number else "a stored conversation"} if held else {}
        )

    def answered_by(self, message: Message) -> list[str]:
        places = (self.places.get(one.id) for one in parts_of([message], ToolResult))
        return [f"answers call {place}" for place in places if place]

    def _turn(self, held: str | None) -> Turn:
        return self.replies.get(held or "") or self._conversations.get(held or "", (0, ""))
