"""Reads any span's name, attributes and events into journal records, redacting them on the way. Pure."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple, get_args

import msgspec
from msgspec import Raw

from agentlog import attributes as names
from agentlog import settings
from agentlog.capture.spans import adk_spans, span_values
from agentlog.capture.spans.span_kinds import Attributes, Events, Kind, first, first_text, kind_of
from agentlog.capture.texts import cut, kept_message
from agentlog.journal.reader import UNDECODABLE
from agentlog.journal.records import Answer, End, Error, Failure, Flow, Frame, Outcome, StepRecord
from agentlog.journal.results import FAIL, OUTCOME, PASS
from agentlog.values import content, redact_data, redact_start, redact_text, settled, step_result_name
from agentlog.values.snapshots import MAX_STEP_BYTES

if TYPE_CHECKING:
    from agentlog.wire.conversation import Reply

MAX_FIELD_CHARS = 2_000
MAX_NAME_CHARS = 200


_IDENTITY = (
    names.SESSION_ID,
    names.STEP,
    names.JOURNAL,
    names.PARENT_SESSION,
    names.SESSION_AGENT,
    names.SAME_AS,
)
_NEVER_CONTENT = (
    *_IDENTITY, *names.KINDS, *names.TOOL_NAMES, *names.AGENT_NAMES, *names.PROVIDERS,
    *names.ANSWERING_MODELS, *names.FINISHES, names.EXCEPTION_TYPE,
)  # fmt: skip
# Of a model's, tool's or agent's span, these are read into the record or say nothing new.
_CONVENTIONS = (
    "agentlog.", "gen_ai.", "llm.", "embedding.", "tool.", "tool_", "agent.", "agent_name", "model_",
    "input.", "output.", "openinference.", "traceloop.", "ai.", "logfire.", "pydantic_ai.", "final_result",
    "server.", "openai.", "anthropic.", "mcp.", "jsonrpc.", "operation.cost", names.ERROR_TYPE,
)  # fmt: skip
_NOT_FIELDS = (*_IDENTITY, names.FAILURE_ID, names.LOCALS, names.FRAMES)
_OUTPUTS = (names.STDOUT, names.STDERR)
_NUMBERS = (bool, int, float)


class Exchange(NamedTuple):
    """What a model span holds beyond its end record."""

    request: dict[str, Raw]
    """For `SessionWriter.write_request`, which redacts it; empty if the span has no messages."""
    reply: Reply


class _FrameOutline(msgspec.Struct, kw_only=True):
    flows: dict[str, Flow] = {}
    inner: list[list[_FrameOutline]] = []
    """On the first frame: the frames of the exception's causes and members."""
    file: str
    line: int
    function: str
    own: bool
    code: str
    on_line: list[str]
    locals: dict[str, dict[str, Any]]
    span: list[int] = []
    beside: int = 0
    waited: bool = False


def read_start(record: StepRecord, name: str, attributes: Attributes) -> Kind:
    """Fills in the tag, name, arguments and fields."""
    return settled(lambda: _read_start(record, name, attributes))


def _read_start(record: StepRecord, name: str, attributes: Attributes) -> Kind:
    kind = kind_of(name, attributes)
    record.tag, record.name = kind.tag, redact_text(kind.name)
    is_plain = kind.role == "other" and names.TAG not in attributes
    rest = {
        key: value
        for key, value in attributes.items()
        if key not in _NOT_FIELDS and (is_plain or not key.startswith(_CONVENTIONS))
    }
    fields = redacted(rest, MAX_FIELD_CHARS)
    if kind.tag == "tool":
        links = {"call_id": names.CALL_IDS, "asked_by": (names.ASKED_BY,), "inferred": (names.INFERRED,)}
        fields |= {
            key: redact_data(found) for key, keys in links.items() if (found := first(attributes, keys))
        }
    if kind.tag == "log" and (label := attributes.get(names.EVALUATION_LABEL)) in (PASS, FAIL):
        fields[OUTCOME] = label
    if kind.tag != "llm" and not is_plain:
        record.args = span_values.arguments(attributes) or None
    record.fields = fields or None
    return kind


def read_end(end: End, name: str, attributes: Attributes, events: Events = ()) -> Exchange | None:
    """Fills in what `read_start` does, and the result or answer. Only a model's span gives an exchange."""
    attributes = adk_spans.in_gen_ai_terms(attributes)
    kind = read_start(end, name, attributes)
    if (status := first(attributes, (names.STATUS,))) in get_args(Outcome):
        end.status = status
    if kind.tag == "llm":
        return _read_model_call(end, attributes, events)
    if kind.role != "other" or names.TAG in attributes:
        end.result = span_values.result(attributes, step_result_name(end.name, end.args))
        end.stdout, end.stderr = (
            text and content(text) for text in (first_text(attributes, (key,)) for key in _OUTPUTS)
        )
    return None


def read_failure(end: End, attributes: Attributes, events: Events, description: str | None) -> Failure:
    """From the last exception event, which has frames if our processor saw the exception."""
    event = next((found for name, found in reversed(events) if name == names.EXCEPTION_EVENT), {})
    kind = event.get(names.EXCEPTION_TYPE) or attributes.get(names.ERROR_TYPE) or "Error"
    error = Error(
        type=redact_text(str(kind)).rpartition(".")[2],
        message=kept_message(str(event.get(names.EXCEPTION_MESSAGE, description or ""))),
        frames=_frames(_outlines(event)),
    )
    identity = redact_text(str(event.get(names.FAILURE_ID, end.span)))
    return Failure(id=identity, span=end.span, at=end.ended, error=error)


def redacted(attributes: Attributes, longest: int = MAX_STEP_BYTES) -> dict[str, Any]:
    """Each text is cut to `longest` characters, and all of them together to the limit for a step."""
    hides, room = settings.current().shapes_only, MAX_STEP_BYTES

    def shortened(text: str) -> str:
        nonlocal room
        limit = min(longest, max(room, MAX_NAME_CHARS))
        room -= min(len(text), limit)
        return text if len(text) <= limit else cut(redact_start(text, limit), limit)

    def kept(key: str, value: Any) -> Any:
        if hides and _may_be_content(key, value):
            return content(str(value))
        if type(value) in (tuple, list):
            items = [shortened(item) if type(item) is str else item for item in value if room > 0]
            value = type(value)(items if len(items) == len(value) or not items else [*items, "…"])
        return redact_data(shortened(value) if type(value) is str else value, key)

    return {key: kept(key, value) for key, value in attributes.items()}


def _may_be_content(key: str, value: object) -> bool:
    is_setting = key.startswith(names.REQUEST_PREFIX) and (
        key == names.REQUEST_MODEL or type(value) in _NUMBERS
    )
    return not (is_setting or key in _NEVER_CONTENT or key.startswith(("agentlog.", *names.USAGE_PREFIXES)))


def _read_model_call(end: End, attributes: Attributes, events: Events) -> Exchange:
    # Loaded on first use, as most programs' spans are of no model.
    from agentlog.capture.models import model_steps
    from agentlog.capture.spans import span_messages
    from agentlog.wire.formats import GEN_AI

    request = span_messages.request(attributes, events)
    if type(request.get("model")) is str and request["model"]:
        end.name = redact_text(request["model"])
    end.name = end.name[:MAX_NAME_CHARS]
    answer = end.answer = Answer(format=GEN_AI.name, streamed=attributes.get(names.REQUEST_STREAM) is True)
    answer.provider = redact_text(first_text(attributes, names.PROVIDERS)) or None
    answer.pins = {key: request[key] for key in model_steps.PINS if type(request.get(key)) in (int, float)}
    if type(seconds := attributes.get(names.TIME_TO_FIRST_CHUNK)) is float:
        answer.first_chunk_ms = round(seconds * 1000, 3)
    reply = model_steps.read_answer(answer, span_messages.reply(attributes, events) or None)
    fields = {key: Raw(msgspec.json.encode(value)) for key, value in request.items()}
    return Exchange(fields if "messages" in fields else {}, reply)


def inner_frames(event: Attributes) -> list[list[Frame]]:
    """Those of each cause and member of the exception, as far as they fitted on the span."""
    return [_frames(each) for first in _outlines(event)[:1] for each in first.inner]


def _outlines(event: Attributes) -> list[_FrameOutline]:
    try:
        return msgspec.json.decode(str(event.get(names.FRAMES, "[]")), type=list[_FrameOutline])
    except UNDECODABLE:
        return []  # A span limit cut it.


def _frames(outlines: list[_FrameOutline]) -> list[Frame]:
    """Redacted piece by piece: under a name such as `api_key`, a descriptor must stay a descriptor."""
    frames = []
    for outline in outlines:
        values = {redact_text(name): span_values.travelled(d, name) for name, d in outline.locals.items()}
        frame = Frame(
            file=redact_text(outline.file),
            line=outline.line,
            function=redact_text(outline.function),
            code=redact_text(outline.code),
            own=outline.own,
            span=outline.span,
            beside=outline.beside,
            waited=outline.waited,
        )
        frame.values = {name: values.pop(name) for name in outline.on_line if name in values}
        frame.locals = values
        frame.flows = {
            redact_text(name): msgspec.convert(redact_data(msgspec.to_builtins(flow)), Flow)
            for name, flow in outline.flows.items()
        }
        frames.append(frame)
    return frames
