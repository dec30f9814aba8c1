"""What went into a step and what came out, in a form that can be compared between runs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec

from agentlog.analysis import exchanges
from agentlog.analysis.comparison.canonical import canonical
from agentlog.analysis.comparison.earlier_replies import EarlierReplies
from agentlog.analysis.comparison.request_fields import details, other_fields
from agentlog.analysis.comparison.unseen_effects import gives_no_answer
from agentlog.analysis.comparison.volatile import Volatile, masked
from agentlog.analysis.errors import failure_identity
from agentlog.analysis.histories import Head, Histories
from agentlog.analysis.origins.sightings import is_number, leaves
from agentlog.analysis.retries import is_a_credential
from agentlog.journal.recording import Step
from agentlog.journal.records import CUT_OUTPUT, Request
from agentlog.values import Value, plain
from agentlog.values.redaction.text import marker
from agentlog.values.snapshots import CUT
from agentlog.values.tagged import TAG
from agentlog.wire.content_blocks import wording
from agentlog.wire.conversation import Message

CALLS = ("tool", "llm", "span")
RANKED = "dict with the"

_LEAST_RANKED = 6
_PREVIEWED_CHARS = 500
"""Well within the preview of a reply that a span holds."""

_CUT_OUTPUT = re.compile(re.escape(CUT_OUTPUT).replace(re.escape("{}"), r"\d+"))
_WATCHED = re.compile(r"(?:Async)?(?:(?:Azure)?OpenAI|Anthropic)|Logger")
_LANGCHAINS_MESSAGES = tuple(f"langchain_core.messages.{role}:" for role in ("ai", "human", "system", "tool"))
_OF_RIGHTS = re.compile(r"(?i)roles?|permissions?|(?:is_)?admin|env(?:ironment)?")
"""Fields of a hidden dict that say what may be done or where, and not only by whom."""
_BY_NAME = marker("name")
_WORD_WITH_DIGIT = re.compile(r"(?<![\w.-])(?=[\w.-]*\d)[\w.-]+")


class Said(NamedTuple):
    """One message. Ids of tool calls are left out, since a provider makes new ones for every run."""

    role: str
    text: str
    details: str = ""
    """Its other fields, and which calls of a reply it answers."""


class Sent(NamedTuple):
    """The messages of a request, in brief."""

    length: int = 0
    question: str = ""
    last: Said | None = None
    exact_key: int = 0
    steady_key: int = 0


@dataclass(slots=True, eq=False)
class Contents:
    step: Step
    kind: tuple[str, str]
    """Only steps of one kind can stand for each other."""
    given: dict[str, Any]
    """Arguments, logged fields, or a model call's settings and tools."""
    sent: Sent
    outcome: dict[str, Any]
    digests: dict[str, str | None]
    """By field, for each value that was not kept whole. None where it has no digest either."""
    types: dict[str, str]
    """By field, the types in it that plain data does not tell from text or lists, such as Decimal."""
    input_key: int
    """Equal for inputs that differ at most in volatile text."""
    outcome_key: int
    reader: Reader


class Reader:
    """Reads one run. An outline is what a span holds without content: descriptors, and no request."""

    def __init__(
        self,
        volatile: Volatile,
        *,
        in_outline: bool,
        is_same_format: bool,
        has_types: bool,
        has_functions: bool,
    ) -> None:
        self._has_types, self._has_functions = has_types, has_functions
        self.earlier = EarlierReplies()
        self._in_outline, self._is_same_format = in_outline, is_same_format
        self._histories = Histories()
        self._steady, self._without_call_ids = volatile.steady, volatile.without_call_ids
        self._said: dict[int, tuple[Said, int]] = {}
        self._fields: dict[object, dict[str, Any]] = {}

    def contents(self, step: Step) -> Contents:
        given = {name: self._data(value) for name, value in step.args.items()}
        opaque = {name: each for name, each in step.args.items() if each.kept == "opaque"}
        digests = {f"args.{name}": each.digest for name, each in opaque.items() if not _is_watched(each)}
        digests |= {f"args.{name}": None for name, each in step.args.items() if _hides_data(step, each, name)}
        name, sent = step.name, Sent()
        if step.tag == "llm":
            name, given = "", {"model": name}
            if head := None if self._in_outline else self._histories.head(step):
                tools = {tool.name: msgspec.to_builtins(tool) for tool in head.prompt.tools}
                given |= {**head.prompt.settings, "tools": tools}
                if self._is_same_format and step.request:
                    given = self._other_fields(step.request, head) | given
                sent = self._sent(step)
                given |= self.earlier.continued(head.prompt.continues)
            self.earlier.add(step, head.prompt.continues if head else None, sent.question)
            if (step.request or step.session.info.imported) and (not head or exchanges.is_cut(step)):
                digests["request"] = None
        elif step.tag == "log":
            given, name = {"msg": name, **given}, _WORD_WITH_DIGIT.sub("?", name)
        elif step.tag == "span":
            name = masked(name)  # AutoGen names its spans after the UUID of the run.
        elif step.tag == "vars":
            name = ", ".join(sorted(given))
        types = self._types({f"args.{name}": each for name, each in step.args.items()}, step.tag == "tool")
        hidden = (*sorted(digests.items()), *sorted(types.items()))
        input_key = hash((self._key(given, digests, "args."), sent.steady_key, *hidden))
        of_result = self._types({"result": step.result} if step.result else {})
        outcome, of_outcome = self._outcome(step)
        outcome_key = hash((self._key(outcome, of_outcome), *of_outcome.items(), *of_result.items()))
        digests, types = digests | of_outcome, types | of_result
        return Contents(
            step, (step.tag, name), given, sent, outcome, digests, types, input_key, outcome_key, self
        )

    def messages(self, one: Contents) -> list[tuple[int, Said]]:
        found = self._histories.messages(one.step, one.sent.length) if one.sent.length else []
        return [(index, self._read(message)[0]) for index, message in enumerate(found)]

    def instructions(self, one: Contents) -> str:
        return self._histories.instructions(one.step) if one.sent.length else ""

    def unseen_messages(self, one: Contents) -> list[tuple[int, Said]]:
        """Those that this method has not given before."""
        found = self._histories.first_sent(one.step) if one.sent.length else []
        return [(index, self._read(message)[0]) for index, message in found]

    def _key(self, fields: dict[str, Any], digests: dict[str, str | None], prefix: str = "") -> str:
        """A digest stands for all of its value."""
        return self._steady(canonical({key: fields[key] for key in fields if not digests.get(prefix + key)}))

    def _data(self, value: Value) -> Any:
        return self._without_call_ids(value.d if self._in_outline else whole(value, _as_compared))

    def _types(self, fields: dict[str, Value], by_class: bool = False) -> dict[str, str]:
        found = {field: sorted(_tags(one.data, by_class)) for field, one in fields.items() if self._has_types}
        return {field: ", ".join(dict.fromkeys(tags)) for field, tags in found.items() if tags}

    def _other_fields(self, request: Request, head: Head) -> dict[str, Any]:
        """The turns of a conversation share their head."""
        key = id(head), request.format, request.url
        if key not in self._fields:
            self._fields[key] = other_fields(request, head)
        return self._fields[key]

    def _sent(self, step: Step) -> Sent:
        histories = self._histories
        last = [self._read(message)[0] for message in histories.messages(step, 1)]
        keys = histories.hash(step, self._exact_key), histories.hash(step, self._steady_key)
        return Sent(histories.length(step), histories.question(step), next(iter(last), None), *keys)

    def _read(self, message: Message) -> tuple[Said, int]:
        if id(message) not in self._said:
            words = wording(message.parts)
            said = Said(message.role, self._without_call_ids(words), self._details(message, words))
            self._said[id(message)] = said, hash((said.role, self._steady(f"{said.text}\n{said.details}")))
        return self._said[id(message)]

    def _details(self, message: Message, words: str) -> str:
        own = details(self._histories.as_sent(message), words) if self._is_same_format else ""
        return ", ".join(filter(None, [*self.earlier.answered_by(message), own]))

    def _exact_key(self, message: Message) -> int:
        return hash(self._read(message)[0])

    def _steady_key(self, message: Message) -> int:
        return self._read(message)[1]

    def _also_returned(self, step: Step) -> Value | None:
        """By a generator at its end; or beside a framework tool's text, as LangChain's artifacts are."""
        if step.end is None:
            return None
        own = step.end.function.result if self._has_functions and step.end.function else None
        return own if own and own.d.get("t") == "tuple" else step.end.returned

    def _outcome(self, step: Step) -> tuple[dict[str, Any], dict[str, str | None]]:
        found: dict[str, Any] = {"status": step.status}
        digests: dict[str, str | None] = {}
        if step.failure:
            # The pattern of the message, so that the same failure with other values is no change of its own.
            kind, _, _, code, pattern, *_ = failure_identity(step.failure.error)
            found["error"] = f"{kind}: {pattern or code}"
        for name, value in (("result", step.result), ("returned", self._also_returned(step))):
            if value is not None:
                found |= {name: self._data(value), f"{name}_type": value.d.get("t")}
                digests |= {name: value.digest} if value.kept == "opaque" else {}
                is_hidden = is_hidden_whole(value) or _hides_data(step, value, step.name)
                digests |= {name: None} if is_hidden else {}
        printed = step.end.stdout if step.tag == "tool" and step.end else ""
        if printed and step.result and (step.result.data is True or gives_no_answer(step)):
            found["stdout"] = printed  # What it prints is all that it gives.
            digests |= {"stdout": None} if _CUT_OUTPUT.search(printed) else {}
        if step.answer:
            reply = said_in_reply(step)
            is_unread = reply is None or self._in_outline
            if step.status == "ok" and is_unread and not exchanges.is_embedding(step):
                digests["reply"] = None
            reply = reply[:_PREVIEWED_CHARS] if reply and self._in_outline else reply
            found |= {"reply": step.answer.out if reply is None else reply, "finish": step.answer.finish}
            said = exchanges.reply(step) if step.answer.finish[1:] and not is_unread else None
            found |= {"other_replies": [wording(one.parts) for one in said.choices[1:]]} if said else {}
        return found, digests


def texts_given(call: Contents) -> Iterator[str]:
    return (leaf for _, leaf in leaves(call.given) if type(leaf) is str)


def is_volatile(a: Contents, b: Contents) -> bool:
    """Whether all that differs is UUIDs, timestamps and addresses."""
    return (a.input_key, a.outcome_key) == (b.input_key, b.outcome_key)


def lacks_requests(steps: list[Step]) -> bool:
    """The run was exported without its messages."""
    return any(step.tag == "llm" and step.request is None and step.session.info.imported for step in steps)


def whole(value: Value, rewrite: Callable[[dict[str, Any]], Any] = lambda tagged: tagged) -> Any:
    """Plain data; the descriptor where no snapshot was kept. `rewrite` is given each tagged value."""
    is_bare = value.data is None and value.kept == "opaque"
    return value.d if is_bare else plain(_with_sets_sorted(value.data, rewrite))


def said_in_reply(step: Step) -> str | None:
    """The text and tool calls of a model's reply; None where there was none, or it was not kept."""
    if step.answer is None or step.session.info.shapes_only:
        return None
    reply = exchanges.reply(step)
    return wording(reply.choices[0].parts) if reply and reply.choices else None


def is_hidden_whole(value: Value) -> bool:
    """A record that was redacted for its name alone may hold more than a secret."""
    return value.d.get("t") not in ("str", "bytes") and str(value.d.get("v")).startswith("<redacted")


def _is_watched(value: Value) -> bool:
    """A model's client or a logger, all of whose work is on record."""
    return value.digest is None and _WATCHED.fullmatch(str(value.d.get("t"))) is not None


def _hides_data(step: Step, value: Value, name: str) -> bool:
    """Two accounts are redacted alike. A credential is too, but says who acts and not what is done."""
    if step.tag == "tool" and value.d.get("t") == "dict" and is_hidden_whole(value):
        return any(_OF_RIGHTS.fullmatch(str(key)) for key in value.d.get("k") or ())
    found = leaves(value.data) if step.tag == "tool" and value.kept == "redacted" else ()
    keys = ([name, *(key for key in path if type(key) is str)] for path, leaf in found if leaf == _BY_NAME)
    return any(not is_a_credential(path[-1]) for path in keys)


def _tags(data: Any, by_class: bool) -> Iterator[str]:
    """A tool does one thing for a Credit and another for a Debit, and may skip a field that was not set."""
    if type(data) is dict and data.get(TAG, CUT) != CUT:
        name = re.split("[:.]", str(data.get("cls", "")))[-1] if by_class else ""
        unset = " ".join(map(str, data.get("unset") or ())) if by_class else ""
        yield (name or str(data[TAG])) + (unset and f" without {unset}")
    elif type(data) is dict and len(data) >= _LEAST_RANKED:
        yield from _ranking(data)
    for item in data.values() if type(data) is dict else data if type(data) is list else ():
        if type(item) in (dict, list):
            yield from _tags(item, by_class)


def _ranking(data: dict[str, Any]) -> Iterator[str]:
    """Equal dicts may differ in order, but one that is sorted by its numbers was meant to be."""
    numbers = list(data.values())
    if all(map(is_number, numbers)) and len(set(numbers)) >= _LEAST_RANKED and list(data) != sorted(data):
        if numbers == sorted(numbers):
            yield f"{RANKED} least first"
        elif numbers == sorted(numbers, reverse=True):
            yield f"{RANKED} greatest first"


def _with_sets_sorted(data: Any, rewrite: Callable[[dict[str, Any]], Any]) -> Any:
    """A set is recorded in the order of its hashes, which changes with each process."""
    if type(data) is list:
        return [_with_sets_sorted(item, rewrite) for item in data]
    if type(data) is not dict:
        return data
    data = {key: _with_sets_sorted(item, rewrite) for key, item in data.items()}
    if data.get(TAG) in ("set", "frozenset"):
        return data | {"v": sorted(data["v"], key=canonical)}
    return rewrite(data) if TAG in data else data


def _as_compared(tagged: dict[str, Any]) -> Any:
    """Shows what Python's `==` compares, and plain data would lose."""
    inner = tagged.get("v")
    if tagged.get("cls") == "collections:OrderedDict" and type(inner) is dict:
        return inner["v"] if TAG in inner else [[key, item] for key, item in inner.items()]
    if str(tagged.get("cls")).startswith(_LANGCHAINS_MESSAGES) and type(inner) is dict:
        return tagged | {"v": inner | {"id": None}}  # It is made anew in each run.
    private = tagged.get("private")
    if type(inner) is dict and type(private) is dict and TAG not in private:
        return tagged | {"v": inner | private}
    return tagged
