import gzip
import json
import zlib

import pytest
from opentelemetry.proto.logs.v1.logs_pb2 import LogsData

from agentlog.trace_import.spans import MAX_BYTES, ImportRefused
from agentlog.trace_import.trace_files import CHUNK_BYTES, read_files
from tests.trace_import.traces import (
    TRACE,
    chat,
    lines,
    opened,
    pairs,
    protobuf,
    read_file,
    request,
    span,
    take,
)

REQUESTS = [request(span(1, "café ☕", chat(7))), request(span(2, "naïve", parent=1))]
PLAIN = lines(*REQUESTS)
LOGS = {"resourceLogs": [{"scopeLogs": []}]}


def with_lengths(*messages):
    """As the Collector's file exporter writes protobuf."""
    return b"".join(len(each).to_bytes(4) + each for each in messages)


def prefixed(prefix, text=PLAIN):
    return "".join(prefix + line for line in text.splitlines(True)).encode()


def in_parts(size, write, text=PLAIN):
    """As a container runtime splits long lines."""
    parts = (line[at : at + size] for line in text.splitlines(True) for at in range(0, len(line), size))
    return "".join(map(write, parts)).encode()


def kubernetes(part):
    return (
        f"2026-01-02T03:04:05.1Z stdout F {part}"
        if part.endswith("\n")
        else f"2026-01-02T03:04:05.1Z stdout P {part}\n"
    )


def docker(part):
    return json.dumps({"log": part, "stream": "stdout"}) + "\n"


SAVED = {
    "after an empty line": b"\n" + PLAIN.encode(),
    "gzip": gzip.compress(PLAIN.encode(), mtime=0),
    "protobuf": b"".join(map(protobuf, REQUESTS)),
    "protobuf with lengths": with_lengths(*map(protobuf, REQUESTS)),
    "protobuf in gzip": gzip.compress(with_lengths(*map(protobuf, REQUESTS)), mtime=0),
    "from Tempo": PLAIN.replace("resourceSpans", "batches")
    .replace("scopeS", "instrumentationLibraryS")
    .encode(),
    "from Tempo's API": lines(*({"trace": each} for each in REQUESTS)).encode(),
    "docker compose logs": prefixed("\x1b[36mcollector-1  | \x1b[0m"),
    "kubectl logs": prefixed("[pod/otel/collector] 2026-01-02T03:04:05Z "),
    "Kubernetes' file": in_parts(50, kubernetes),
    "Docker's file": in_parts(50, docker),
    "a BOM and CRLF": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": PLAIN.encode("utf-16"),
    "each indented": "\n".join(json.dumps(each, indent=2, sort_keys=True) for each in REQUESTS).encode(),
    "an array": json.dumps(REQUESTS, indent="\t").encode(),
    "two files joined": b"\n\n".join(lines(each).encode("utf-8-sig") for each in REQUESTS),
    "among logs": lines(LOGS, *REQUESTS, LOGS).encode(),
}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_a_file_that_was_saved_another_way_reads_like_the_original(saved):
    found = read_file(saved, "f")
    assert found == read_file(PLAIN.encode(), "f")
    assert [each.name for each in found.spans] == ["café ☕", "naïve"]


def test_wherever_the_last_line_is_cut_the_rest_is_read_and_that_is_said():
    last = lines(REQUESTS[0]).encode()
    for size in range(1, len(last) - 1):
        found = read_file(PLAIN.encode() + last[:size], "f")
        assert len(found.spans) == 2
        assert found.warnings == ["f: the last line (3) is cut short; that document was left out"], size


def test_what_a_restarted_collector_wrote_after_half_a_line_is_read():
    found = read_file((PLAIN[:90] + PLAIN).encode(), "f")
    assert len(found.spans) == 2
    assert "line 1 is not JSON" in found.warnings[0]


WRONG = {
    b" \n": "f: it is empty",
    b"name,ms\nlookup,3\n": "line 1 is not JSON",
    b'{"name": "shop"}': "it holds no spans",
    lines(LOGS).encode(): "it holds logs and no spans",
    b'{"resource_spans": []}': "snake case",
    b'{"step": 1, "tokens_in": null}': "needs --format otlp-json",
    PLAIN.encode("cp1252", "replace"): "not UTF-8 or UTF-16 text",
    b"\x28\xb5\x2f\xfd\x04": "compressed with zstd",
    b"\x1f\x8b not gzip at all": "the gzip data is damaged",
    protobuf(REQUESTS[0])[:-9]: "protobuf message 1 is cut short",
    json.dumps(REQUESTS[0], indent=2)[:200].encode(): "is cut short",
    b"[" * 200_000: "nested too deeply",
    lines(request(span(1, "a", trace="no"))).encode(): "an id is missing, or is not hexadecimal",
}


@pytest.mark.parametrize(("saved", "cause"), WRONG.items(), ids=WRONG.values())
def test_a_wrong_file_is_refused_with_its_cause(saved, cause):
    with pytest.raises(ImportRefused, match=cause):
        read_file(saved, "f")


def test_what_comes_before_a_cut_in_gzip_or_protobuf_is_read():
    packer = zlib.compressobj(wbits=31)
    cut = read_file(packer.compress(PLAIN.encode()) + packer.flush(zlib.Z_SYNC_FLUSH), "f")
    assert (len(cut.spans), cut.warnings) == (2, ["f: the gzip data is cut short"])
    cut = read_file(SAVED["protobuf with lengths"][:-9], "f")
    assert len(cut.spans) == 1
    assert "protobuf message 2 is cut short" in cut.warnings[0]


@pytest.mark.parametrize(
    "save",
    [lambda text: prefixed("2026-01-02T03:04:05Z ", text), lambda text: in_parts(2000, kubernetes, text)],
)
def test_a_long_log_reports_what_was_lost_and_no_more(save):
    rows = [lines(request(span(number, "a"))) for number in range(1, 1501)]
    rows[9], rows[1399] = "info Everything is ready.\n", rows[1399][:-30] + "\n"
    saved = save("".join(rows))
    assert len(saved) > 3 * CHUNK_BYTES
    found = read_file(saved, "f")
    assert len(found.spans) == 1498
    assert found.warnings == [
        "f: line 1400 is not JSON (Invalid control character); that document was left out",
        "f: skipped 1 line with no spans (line 10 is not JSON)",
    ]


def test_the_end_of_a_request_that_began_in_the_previous_file_is_reported_as_lost():
    assert "line 1 is not JSON; that document was left out" in read_file(PLAIN[40:], "f").warnings[0]


def logs(*records):
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": list(records)}]}]}


def logged(number, attributes, **more):
    return {"traceId": TRACE, "spanId": f"{number:016x}", "attributes": pairs(attributes), **more}


RAISED = {
    "exception.type": "KeyError",
    "exception.message": "'XTS'",
    "exception.stacktrace": "Traceback (most recent call last):\n"
    '  File "/app/bill.py", line 7, in rate\n    RATES[code]\n'
    "KeyError: 'XTS'\n",
}
EXCEPTIONS = logs(
    logged(1, RAISED, severityNumber=17), logged(2, RAISED, severityNumber=13), logged(9, RAISED)
)


@pytest.mark.parametrize(
    "saved", [lines(EXCEPTIONS), with_lengths(protobuf(EXCEPTIONS, LogsData))], ids=["json", "protobuf"]
)
def test_logged_exceptions_join_their_spans_unless_they_were_handled(saved):
    found = read_files([opened(saved), opened(PLAIN), opened(saved)])
    assert [each.events for each in found.spans] == [[("exception", RAISED)], []]
    assert found.warnings == ["left out 1 logged exception with no span in these files"]


def test_a_logged_exception_and_logged_messages_are_read_as_the_spans_own(project):
    said = {"kvlistValue": {"values": pairs({"content": "Which rate?"})}}
    records = logs(logged(1, {}, eventName="gen_ai.user.message", body=said), logged(2, RAISED))
    call, failed = take(project.store, PLAIN + lines(records)).steps
    assert b"Which rate?" in call.request_body()
    assert (failed.failure.error.type, failed.failure.error.frames[0].line) == ("KeyError", 7)


def test_several_files_are_read_as_one():
    assert read_files(opened(lines(each).encode()) for each in REQUESTS) == read_file(PLAIN.encode(), "f")


@pytest.mark.parametrize(("before", "cause"), [([], "f is"), ([PLAIN.encode()], "the files together are")])
def test_what_is_past_the_limit_is_refused(before, cause):
    with pytest.raises(ImportRefused, match=f"{cause} larger than the limit of 200 MB"):
        read_files(map(opened, [*before, bytes(MAX_BYTES + 1 - len(before))]))


def phoenix_page(number, following):
    times = dict.fromkeys(("start_time", "end_time"), "2026-01-02T03:04:05+00:00")
    ids = {"id": f"span {number}", "context": {"trace_id": "a1", "span_id": f"b{number}"}}
    given = {"name": "find", "span_kind": "TOOL", **ids, **times}
    return opened(json.dumps({"data": [given], "next_cursor": following and f"span {following}"}))


def test_a_page_of_phoenixs_spans_is_read_and_a_missing_one_is_reported():
    found = read_files([phoenix_page(2, 1)])
    assert (found.spans[0].name, found.spans[0].attributes) == ("find", {"openinference.span.kind": "TOOL"})
    assert "agentlog pull" in found.warnings[0]
    assert read_files([phoenix_page(2, 1), phoenix_page(1, None)]).warnings == []
