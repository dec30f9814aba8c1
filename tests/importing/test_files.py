import gzip
import json

import pytest

from agentlog.importing.files import read_file
from agentlog.importing.spans import MAX_BYTES, ImportRefused
from tests.importing.traces import chat, lines, request, span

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
    lines(LOGS).encode(): "it holds no spans",
    gzip.compress(PLAIN.encode(), mtime=0): "not UTF-8 or UTF-16 text",
    json.dumps(REQUESTS[0], indent=2)[:200].encode(): "is cut short",
    b"[" * 200_000: "nested too deeply",
    lines(request(span(1, "a", trace="no"))).encode(): "an id is missing, or is not hexadecimal",
}


@pytest.mark.parametrize(("saved", "cause"), WRONG.items(), ids=WRONG.values())
def test_a_wrong_file_is_refused_with_its_cause(saved, cause):
    with pytest.raises(ImportRefused, match=cause):
        read_file(saved, "f")


def test_a_file_past_the_limit_is_refused():
    with pytest.raises(ImportRefused, match="larger than the limit of 200 MB"):
        read_file(bytes(MAX_BYTES + 1), "f")
