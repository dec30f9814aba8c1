"""What a format's module says about its API. `formats.py` lists the modules."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from agentlog.wire.content_blocks import read_content
from agentlog.wire.conversation import Message, Prompt, Reply, Tokens, Tool
from agentlog.wire.loose import Object, as_text, dig, mapping, objects, string
from agentlog.wire.stream_frames import Framing

Cut = Callable[[str], Iterator[str]]
"""Cuts a text into the pieces that it came in."""

Framed = tuple[Framing, list[str]]

_FORCES = re.compile('(?i)"(?:required|any|name)"')

# The way to a setting in a request, with dots for objects, and its gen_ai name. Most formats have these.
USUAL_SETTINGS = {
    name: name
    for name in (
        "temperature", "top_p", "top_k", "seed", "frequency_penalty", "presence_penalty", "max_tokens",
        "stop_sequences",
    )
} | {"stop": "stop_sequences"}  # fmt: skip


class Route(NamedTuple):
    pattern: str
    """The end of the path. Its one group, if any, is the model. It ends in plain letters."""
    needs: tuple[str, ...]
    """Keys that the body must have, since other servers have such paths too. "a|b" is either."""
    provider: str | None = None
    """Where it is not the format's own."""


class Provider(NamedTuple):
    name: str
    """As the gen_ai conventions have it."""
    domains: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()
    """How the user agents of its libraries begin, where they send another provider's format."""
    word: str | None = None
    """In the name of an SDK's client class for it."""
    models: str | None = None
    """A pattern for how the names of its own models begin."""
    price_list: str | None = None
    """Where genai-prices has another name for it."""
    is_free: bool = False
    """It charges nothing for a token, whatever the model's maker would."""
    is_imitated: bool = False
    """Many others serve its formats."""


class Service(NamedTuple):
    """Where a fork can be sent, as the user's variables name it."""

    bases: tuple[str, ...]
    """The variables that name its address."""
    default: str | None
    routes: str
    """What may follow the address, as a pattern."""
    keys: Mapping[str, tuple[str, str]]
    """A variable, and the header and prefix that carry it. The first that is set counts."""
    route: str = ""
    """For a call with no recorded address."""
    headers: Mapping[str, str] = {}
    optional_headers: Mapping[str, str] = {}
    """By variable."""
    own_addresses: str | None = None
    """A pattern for further addresses that are the provider's, such as one for each region."""
    sign: str | None = None
    """A pattern for a recorded address that can only be this service's."""
    key_in_query: str | None = None
    """A parameter that programs send the key in."""
    default_port: int | None = None
    """For an address that is given as a bare host."""
    is_keyless: bool = False
    login: Literal["AWS", "Google Cloud"] | None = None
    """Whose library finds the user's credentials, where none of `keys` is set."""
    provider: str | None = None
    """How the name of its provider begins, where that is not the format's own."""


class Charge(NamedTuple):
    """One line of a call's bill. Units and terms have the names that genai-prices gives them."""

    model: str | None = None
    tokens: Tokens | None = None
    """With `model`, the step's own if None."""
    shares: Mapping[str, int | None] = {}
    """Of the tokens, those of a kind that some models price apart."""
    fees: Mapping[str, int | None] = {}
    """What always costs extra. Without a price for it, the call's cost is partial."""
    terms: Mapping[str, str] = {}
    """What changes every price, such as a tier other than the default."""


class Socket(NamedTuple):
    """How a format's calls go over a WebSocket. Each is about one JSON message."""

    is_request: Callable[[Object], bool]
    begins_reply: Callable[[Object], bool]
    ends_reply: Callable[[Object], bool]
    lane: str
    """The key that tells apart replies which are sent at once."""
    own_keys: tuple[str, ...]
    """Of a request, those that it has no use for over HTTP."""


def item_problem(item: Object) -> str | None:
    """Of a message that a user wrote: only what no server would take. The rest is the server's to judge."""
    if type(item.get("role")) is not str or not item["role"]:
        return 'has no "role"'
    if not item.keys() & {"content", "parts", "tool_calls", "function_call", "audio", "refusal"}:
        return 'has no "content"'
    if type(item.get("content")) not in (str, list, type(None)):
        return 'has "content" that is neither text nor an array'
    return None


def listed_tools(body: Object) -> list[Tool]:
    """Each is a name, a description and a schema, on its own or under its kind."""
    found = []
    for item in objects(body.get("tools")) + objects(body.get("functions")):
        tool = mapping(item.get("function") or item.get("custom")) or item
        # A provider ignores Anthropic's key within `function`, and so does its model.
        schema = tool.get("parameters", item.get("input_schema"))
        name = string(tool.get("name")) or string(item.get("type"))
        found.append(Tool(name, string(tool.get("description")), schema))
    return found


def if_asked(url: str, request: Object, events: list[str]) -> Framed | None:
    return ("sse", events) if request.get("stream") is True else None


@dataclass(frozen=True, eq=False, kw_only=True)
class Format:
    name: str
    operation: str = "chat"
    """As the gen_ai conventions name it."""
    provider: str = ""
    providers: tuple[Provider, ...] = ()
    """Those that this module knows of."""
    is_common: bool = False
    """Most servers take it."""
    routes: tuple[Route, ...] = ()
    socket: Socket | None = None

    # Requests
    history: str
    """The key of the messages."""
    read_item: Callable[[Object], Message]
    instructions: tuple[str, ...] = ()
    """The keys that may hold a system prompt apart from the messages."""
    read_instructions: Callable[[Any], list[Any]] = read_content
    tool_keys: tuple[str, ...] = ("tools", "functions")
    read_tools: Callable[[Object], list[Tool]] = listed_tools
    settings: Mapping[str, str] = field(default_factory=dict)
    tool_choice: tuple[str, ...] = ("tool_choice",)
    """The keys that lead to the setting which can force a tool call."""
    held_keys: tuple[str, ...] = ()
    """The keys that name a history which the provider holds."""
    read_more: Callable[[Object, Prompt], None] | None = None
    """Adds to the prompt what only this format has."""

    # Replies
    read_body: Callable[[Object], Reply]
    reply_key: str | None = None
    """A key that only this format's replies have."""
    read_charges: Callable[[Object], list[Charge]] | None = None
    """Where there is more to a reply's bill than its tokens."""
    write_reply: Callable[[Reply], Object] | None = None
    """The body for a reply that is known only from spans."""

    # Streams
    assemble: Callable[[list[Object]], tuple[Object, bool]] | None = None
    """From a stream's events, of which there is at least one: the plain reply, and whether it is whole."""
    piece_keys: tuple[str, ...] = ()
    """The keys whose texts arrive in pieces."""
    counter_keys: tuple[str, ...] = ()
    """The keys that differ from event to event, where only the last value matters."""
    write_stream: Callable[[Object, Cut, bool, bool], Iterator[str]] | None = None
    """Server-sent events for a reply whose own were not stored. It is also told whether the stream came to
    its end, and whether the SDK raised."""
    as_stream: Callable[[str, Object, list[str]], Framed | None] = if_asked
    """Those events as the request to this address wants them. None if it wants a plain reply."""

    # Forks
    services: tuple[Service, ...] = ()
    item_problem: Callable[[Object], str | None] = item_problem
    write_item: Callable[[Object], Object] | None = None
    """Puts `{"role", "content"}`, as people write a message, in the format's shape."""
    write_instructions: Callable[[str], Any] | None = None
    """Set if the system prompt cannot be one of the messages."""
    write_request: Callable[[Prompt], Object] | None = None
    takes_text: bool = False
    """The history may be one text."""
    takes_messages: bool = True
    unrepeatable: Mapping[str, str] = field(default_factory=dict)
    """Keys with which a call cannot be made again, and why."""
    fork_caveat: str | None = None

    @functools.cached_property
    def setting_keys(self) -> frozenset[str]:
        return frozenset(way.partition(".")[0] for way in self.settings)

    def read_message(self, item: object) -> Message:
        if type(item) is dict:
            return self.read_item(item)
        return Message("user", read_content(item if type(item) is str else [item]))

    def forced_choice(self, body: Object) -> object:
        """The request's `tool_choice`, if it leaves the model no way to answer in words."""
        choice = dig(body, *self.tool_choice)
        mode = mapping(choice).get("mode") or dig(choice, "allowed_tools", "mode") or choice
        return choice if choice and _FORCES.search(as_text([mode])) else None

    def read_settings(self, body: Object) -> dict[str, Any]:
        found = {}
        for way, name in self.settings.items():
            if (value := dig(body, *way.split("."))) is None:
                continue
            if name != "output_type":
                found[name] = value
            elif type(value) is dict or "json" in string(value):
                found[name] = "json"
            elif string(value):
                found[name] = value.partition("/")[0]
        return found
