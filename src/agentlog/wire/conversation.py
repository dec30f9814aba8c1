"""A model call in the same terms whatever its format. Parts encode as the gen_ai conventions name them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeVar

from msgspec import Struct

ROLES = {"human": "user", "ai": "assistant", "model": "assistant"}
"""By the names that LangChain and Gemini have for them."""
SYSTEM_ROLES = ("system", "developer")
CUT_SHORT = ("length", "max_tokens", "model_context_window_exceeded")
QUEUED = "queued"
"""The finish reason of a reply that the provider will write later."""


class _Part(Struct, omit_defaults=True):
    pass


class Text(_Part, tag="text"):
    content: str


class Reasoning(_Part, tag="reasoning"):
    content: str


class Refusal(_Part, tag="refusal"):
    content: str


class ToolCall(_Part, tag="tool_call"):
    id: str
    name: str
    arguments: Any
    """Parsed where they are JSON; else the text that the model wrote."""


class ToolResult(_Part, tag="tool_call_response"):
    id: str
    response: Any
    """Text, with a label in place of each image; or data, where the format carries data."""
    name: str = ""
    is_error: bool = False


class Media(_Part, tag="media"):
    """An image, a sound or a file, without its bytes."""

    modality: str
    mime_type: str | None = None
    size: int | None = None
    sha256: str | None = None
    uri: str | None = None
    """The address or file id, where it was not sent inline."""

    @property
    def label(self) -> str:
        facts = (
            self.mime_type or self.modality,
            self.size is not None and f"{self.size} bytes",
            self.sha256 and f"sha256:{self.sha256[:16]}",
            self.uri,
        )
        return f"[{', '.join(fact for fact in facts if fact)}]"


class Other(_Part, tag="other"):
    """Something with no common form, such as a search that the provider ran itself."""

    kind: str


Part = Text | Reasoning | Refusal | ToolCall | ToolResult | Media | Other
P = TypeVar("P", bound=Part)


class Message(Struct, omit_defaults=True):
    role: str
    parts: list[Part]
    finish_reason: str | None = None

    @property
    def text(self) -> str:
        return "".join([part.content for part in self.parts if isinstance(part, Text)])

    @property
    def words(self) -> str:
        """Its text and any refusal, a part to a line."""
        return "\n".join(part.content for part in self.parts if isinstance(part, Text | Refusal))


class Tool(Struct, omit_defaults=True):
    name: str
    description: str = ""
    parameters: Any = None
    """The JSON schema of its arguments."""

    def described(self, schema_key: str) -> dict[str, Any]:
        said = {"description": self.description} if self.description else {}
        return {
            "name": self.name,
            **said,
            schema_key: self.parameters or {"type": "object", "properties": {}},
        }


class Prompt(Struct, kw_only=True):
    """What a request gave the model."""

    model: str | None = None
    instructions: list[Part] = []
    """The system prompt, in formats that keep it apart from the messages."""
    messages: list[Message] = []
    """One for each item of the request's own list, in order."""
    tools: list[Tool] = []
    settings: dict[str, Any] = {}
    """Sampling settings and limits, by their gen_ai names."""
    continues: str | None = None
    """The reply or conversation whose history the provider holds, so that it is not in `messages`."""
    inherits_setup: bool = False
    """The provider holds the system prompt and the tools too, as in an Anthropic thread."""

    @property
    def system(self) -> str:
        inline = [message for message in self.messages if message.role in SYSTEM_ROLES]
        return "\n".join(part.content for part in parts_of([Message("", self.instructions), *inline], Text))

    @property
    def tool_calls(self) -> list[ToolCall]:
        return parts_of(self.messages, ToolCall)

    @property
    def tool_results(self) -> list[ToolResult]:
        return parts_of(self.messages, ToolResult)

    @property
    def media(self) -> list[Media]:
        return parts_of(self.messages, Media)


class Tokens(Struct, kw_only=True):
    """None is unknown. `input` includes both cache counts, and `output` the reasoning."""

    input: int | None = None
    output: int | None = None
    cache_read: int | None = None
    cache_write: int | None = None
    reasoning: int | None = None


class Problem(Struct):
    """An error that the provider reported in place of a reply, or in the middle of one."""

    type: str
    message: str


class ProviderCall(Struct):
    """A tool that the provider ran while it wrote the reply."""

    call: ToolCall
    result: Any = None
    error: str | None = None


class Reply(Struct, kw_only=True):
    """`text`, `reasoning`, `refusal` and `tool_calls` are those of the first choice."""

    id: str | None = None
    model: str | None = None
    choices: list[Message] = []
    tokens: Tokens | None = None
    fingerprint: str | None = None
    vectors: tuple[int, int] | None = None
    """How many embeddings came, and the length of the first."""
    error: Problem | None = None
    provider_calls: list[ProviderCall] = []

    @property
    def text(self) -> str:
        return self.choices[0].text if self.choices else ""

    @property
    def reasoning(self) -> str:
        return "\n".join(part.content for part in parts_of(self.choices[:1], Reasoning))

    @property
    def refusal(self) -> str:
        return "".join(part.content for part in parts_of(self.choices[:1], Refusal))

    @property
    def tool_calls(self) -> list[ToolCall]:
        return parts_of(self.choices[:1], ToolCall)

    @property
    def finish(self) -> list[str]:
        return [choice.finish_reason for choice in self.choices if choice.finish_reason]

    @property
    def counts(self) -> tuple[int, int]:
        """Its input and output tokens, with 0 for unknown."""
        return (self.tokens.input or 0, self.tokens.output or 0) if self.tokens else (0, 0)

    @property
    def is_cut(self) -> bool:
        """A token limit ended it."""
        return any(reason in CUT_SHORT for reason in self.finish)


def parts_of(messages: Iterable[Message], kind: type[P]) -> list[P]:
    return [part for message in messages for part in message.parts if isinstance(part, kind)]
