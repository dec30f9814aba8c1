"""Small OTLP documents, and a store to import them into without a process for each."""

import base64
import io
import json
import re

from google.protobuf.json_format import ParseDict
from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

from agentlog.journal import lookup
from agentlog.trace_import.span_redaction import read_evidence
from agentlog.trace_import.store_update import add_evidence
from agentlog.trace_import.trace_files import read_files

TRACE = "4bf92f3577b34da6a3ce929d0e0e4736"
BEGINNING = 1_790_000_000 * 10**9


def pairs(attributes):
    kinds = {str: "stringValue", int: "intValue", float: "doubleValue", bool: "boolValue"}
    return [
        {"key": key, "value": {kinds[type(value)]: str(value) if type(value) is int else value}}
        for key, value in attributes.items()
    ]


def span(number, name, attributes=None, *, parent=None, until=None, trace=TRACE, raised=None):
    """Its id is its number, and it starts at that second."""
    found = {
        "traceId": trace,
        "spanId": f"{number:016x}",
        "parentSpanId": f"{parent:016x}" if parent else "",
        "name": name,
        "startTimeUnixNano": str(BEGINNING + number * 10**9),
        "endTimeUnixNano": str(BEGINNING + (until or number) * 10**9 + 10**6),
        "attributes": pairs(attributes or {}),
    }
    if raised:
        event = {f"exception.{key}": text for key, text in raised.items()}
        found |= {"status": {"code": 2}, "events": [{"name": "exception", "attributes": pairs(event)}]}
    return found


def own(number, session="sess_7c01e9d2", **more):
    """The attributes of one of our tool steps."""
    named = {"session.id": session, "agentlog.step": number, "agentlog.journal": "sess_7c01e9d2"}
    return named | {"agentlog.tag": "tool", "agentlog.name": f"tool{number}"} | more


def chat(tokens, **more):
    usage = {"gen_ai.usage.input_tokens": tokens, "gen_ai.usage.output_tokens": 1}
    return {"gen_ai.operation.name": "chat", "gen_ai.request.model": "gpt-4o-mini"} | usage | more


def request(*spans):
    resource = {"attributes": pairs({"service.name": "shop"})}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": list(spans)}]}]}


def lines(*requests):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in requests)


def protobuf(document, kind=TracesData):
    def in_base64(match):
        return f'Id": "{base64.b64encode(bytes.fromhex(match[1])).decode()}"'

    given = json.loads(re.sub(r'Id": "(\w+)"', in_base64, json.dumps(document)))
    return ParseDict(given, kind()).SerializeToString()


def opened(saved, name="f"):
    file = io.BytesIO(saved.encode() if type(saved) is str else saved)
    file.name = name
    return file


def read_file(saved, name):
    return read_files([opened(saved, name)])


def take(store, saved, max_bytes=10**9):
    """Imports a text or its bytes, and gives the latest session."""
    batch = read_file(saved, "traces.json")
    add_evidence(read_evidence(batch), store, max_bytes)
    return lookup.load(store)


def take_spans(store, *spans):
    return take(store, lines(request(*spans)))


def files_in(store):
    return {path: path.read_bytes() for path in store.rglob("*") if path.is_file()}
