import gzip
import io
import json

import pytest

from agentlog.trace_import.spans import MAX_BYTES, ImportRefused
from agentlog.trace_import.trace_files import read_file, read_files
from tests.trace_import.traces import chat, lines, request, span

REQUESTS = [request(span(1, "café ☕", chat(7))), request(span(2, "naïve", parent=1))]
PLAIN = lines(*REQUESTS)
LOGS = {"resourceLogs": [{"scopeLogs": []}]}

SAVED = {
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
    b" \n": "f is empty",
    b"name,ms\nlookup,3\n": "line 1 is not JSON",
    b'{"name": "shop"}': "it holds no spans",
    lines(LOGS).encode(): "it holds logs and no spans",
    b'{"resource_spans": []}': "snake case",
    b'{"step": 1, "tokens_in": null}': "needs --format otlp-json",
    gzip.compress(PLAIN.encode(), mtime=0): "not UTF-8 or UTF-16 text",
    json.dumps(REQUESTS[0], indent=2)[:200].encode(): "is cut short",
    b"[" * 200_000: "nested too deeply",
    lines(request(span(1, "a", trace="no"))).encode(): "an id is missing, or is not hexadecimal",
}


@pytest.mark.parametrize(("saved", "cause"), WRONG.items(), ids=WRONG.values())
def test_a_wrong_file_is_refused_with_its_cause(saved, cause):
    with pytest.raises(ImportRefused, match=cause):
        read_file(saved, "f")


def opened(saved):
    file = io.BytesIO(saved)
    file.name = "f"
    return file


def test_several_files_are_read_as_one():
    assert read_files(opened(lines(each).encode()) for each in REQUESTS) == read_file(PLAIN.encode(), "f")


@pytest.mark.parametrize(("before", "cause"), [([], "f is"), ([PLAIN.encode()], "the files together are")])
def test_what_is_past_the_limit_is_refused(before, cause):
    with pytest.raises(ImportRefused, match=f"{cause} larger than the limit of 200 MB"):
        read_files(map(opened, [*before, bytes(MAX_BYTES + 1 - len(before))]))


def test_a_page_of_phoenixs_spans_is_read():
    times = dict.fromkeys(("start_time", "end_time"), "2026-01-02T03:04:05+00:00")
    given = {"name": "find", "span_kind": "TOOL", "context": {"trace_id": "a1", "span_id": "b2"}, **times}
    (found,) = read_file(json.dumps({"data": [given], "next_cursor": None}).encode(), "f").spans
    assert (found.name, found.attributes) == ("find", {"openinference.span.kind": "TOOL"})
